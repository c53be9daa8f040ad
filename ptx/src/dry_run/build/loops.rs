//! Finds the loops whose turns can be skipped: those that end only by tests of counters which move in equal steps.

use crate::dry_run::compute::Operation::*;
use crate::dry_run::program::*;
use crate::syntax::Type;
use std::collections::{HashMap, HashSet};

/// A skip forgets what does not move in equal steps, and passes over the turns in which a remainder is largest. So a loop
/// that has such values is run unless it has this many turns left.
const FEWEST_TURNS_IF_UNEVEN: u64 = 64;

/// How a value changes from turn to turn, for as long as no test of a counter flips.
#[derive(Clone, Copy, PartialEq)]
enum Change {
    Steady,
    /// It is this counter as the turn began, plus something steady.
    Follows(Slot),
    /// It moves in equal steps.
    Linear,
}

pub fn find_counters(program: &mut Program) {
    let mut first_writes = HashMap::new();
    for (at, op) in program.ops.iter().enumerate() {
        match *op {
            Op::Compute(op) => _ = first_writes.entry(op.to).or_insert(at),
            Op::Repeat(index) => {
                let this = &mut program.loops[index as usize];
                let turn = Turn::new(&program.ops[..at], this.start as usize + 1);
                this.written = turn.writes.keys().copied().collect();
                this.skip = turn.skip(|slot| first_writes[&slot] < turn.start);
            }
            _ => {}
        }
    }
}

struct Turn<'a> {
    start: usize,
    /// The operations of the loop's body.
    ops: &'a [Op],
    /// For each of them: `None` in an inner loop, and else whether every turn that goes on runs it.
    is_sure: Vec<Option<bool>>,
    /// How many of them write each slot.
    writes: HashMap<Slot, u32>,
}

/// What one pass over a turn has found.
#[derive(Default)]
struct Found {
    /// How each slot changes, and whether every turn computes it so. If not, it can only make a skip shorter: it is no
    /// counter, and no test of a way out.
    changes: HashMap<Slot, (Change, bool)>,
    /// Each operation that has a `Change`, with its place.
    followed: Vec<(usize, Compute)>,
    exits: Vec<(Slot, bool)>,
    has_other_exit: bool,
}

impl<'a> Turn<'a> {
    fn new(up_to_repeat: &'a [Op], start: usize) -> Turn<'a> {
        let mut turn =
            Turn { start, ops: &up_to_repeat[start..], is_sure: Vec::new(), writes: HashMap::new() };
        let (mut depth, mut jumped_to) = (0, 0);
        for (at, op) in (start as u32..).zip(turn.ops) {
            turn.is_sure.push((depth == 0).then_some(at >= jumped_to));
            match *op {
                Op::Compute(op) => *turn.writes.entry(op.to).or_default() += 1,
                Op::Branch { to, .. } => {
                    jumped_to = to
                        .into_iter()
                        .filter(|&to| to as usize <= up_to_repeat.len())
                        .fold(jumped_to, u32::max)
                }
                Op::Enter(_) => depth += 1,
                Op::Repeat(_) => depth -= 1,
                _ => {}
            }
        }
        turn
    }

    fn skip(&self, is_set_before: impl Fn(Slot) -> bool) -> Option<Skip> {
        // The first pass takes each slot for a counter. Those that are not drop out, which may show that others are not.
        let (mut counters, mut found) = (HashSet::from_iter(self.writes.keys().copied()), Found::default());
        let is_settled = (0..4).any(|_| {
            let before = counters.len();
            found = self.follow(&counters, &found);
            counters.retain(|&slot| found.changes.get(&slot) == Some(&(Change::Follows(slot), true)));
            counters.len() == before
        });
        if !is_settled || found.has_other_exit || found.exits.is_empty() {
            return None;
        }
        let last_access = self.ops.iter().rposition(|op| matches!(op, Op::Visit { .. }));
        // The operations that are chosen, with those that they depend on, each with its place.
        let slice = |among: &[(usize, Compute)], is_chosen: &dyn Fn(&Compute) -> bool| {
            let mut wanted = HashSet::new();
            let is_wanted = |&(_, op): &(usize, Compute)| {
                (is_chosen(&op) || wanted.contains(&op.to)).then(|| wanted.extend(op.from)).is_some()
            };
            let backwards = Vec::from_iter(among.iter().rev().copied().filter(is_wanted));
            Vec::from_iter(backwards.into_iter().rev())
        };
        let exits = HashSet::<Slot>::from_iter(found.exits.iter().map(|exit| exit.0));
        let control = slice(&found.followed, &|op| {
            counters.contains(&op.to)
                || is_set_before(op.to)
                || exits.contains(&op.to)
                || matches!(op.operation, Compare(_))
        });
        let (places, control): (Vec<usize>, Vec<Compute>) = control.into_iter().unzip();
        let numbered = Vec::from_iter(control.iter().copied().enumerate());
        let tests = slice(&numbered, &|op| matches!(op.operation, Compare(_) | Convert(_) | MadWide));
        let tests = tests.into_iter().map(|(at, _)| (at, Some(places[at]) < last_access)).collect();
        let hands_on = control.iter().any(|op| is_set_before(op.to) && !counters.contains(&op.to));
        let is_kept = |slot: &Slot| counters.contains(slot) || hands_on && found.changes[slot].1;
        let kept = HashSet::<Slot>::from_iter(control.iter().map(|op| op.to).filter(is_kept));
        let forgotten = self.writes.keys().copied().filter(|slot| !kept.contains(slot)).collect();
        let counters = (0..control.len()).filter(|&at| counters.contains(&control[at].to)).collect();
        let is_uneven = |op: &Compute| {
            let is_wrap = matches!(op.role, Role::Wrap { .. })
                || matches!(op.operation, Rem | And | Xor) && op.ty != Type::Predicate;
            !found.changes.contains_key(&op.to)
                && op.from[0] != ALWAYS_UNKNOWN
                && (is_wrap || is_set_before(op.to))
        };
        let fewest_turns =
            if self.ops.iter().filter_map(Op::compute).any(is_uneven) { FEWEST_TURNS_IF_UNEVEN } else { 1 };
        Some(Skip { control, counters, tests, hands_on, forgotten, exits: found.exits, fewest_turns })
    }

    fn follow(&self, counters: &HashSet<Slot>, last_pass: &Found) -> Found {
        let (mut found, mut is_written) = (Found::default(), HashSet::new());
        for (at, op) in self.ops.iter().enumerate() {
            let change_of = |slot: Slot| match slot {
                _ if !self.writes.contains_key(&slot) => Some((Change::Steady, true)),
                _ if is_written.contains(&slot) => found.changes.get(&slot).copied(),
                _ if counters.contains(&slot) => Some((Change::Follows(slot), true)),
                // The turn before has made it from a counter.
                _ => last_pass.changes.get(&slot).map(|_| (Change::Linear, false)),
            };
            match *op {
                Op::Compute(op) => {
                    if let ([Some(a), Some(b), Some(c)], Some(is_sure), 1) =
                        (op.from.map(change_of), self.is_sure[at], self.writes[&op.to])
                        && let Some(change) = change(&op, [a.0, b.0, c.0])
                    {
                        found.changes.insert(op.to, (change, is_sure && a.1 && b.1 && c.1));
                        found.followed.push((at, op));
                    }
                    is_written.insert(op.to);
                }
                Op::Branch { test, to } => {
                    let stays = to.map(|to| to as usize <= self.start + self.ops.len());
                    if stays != [true; 2] {
                        found.has_other_exit |=
                            change_of(test) != Some((Change::Steady, true)) || stays == [false; 2];
                        found.exits.push((test, stays[1]));
                    }
                }
                _ => {}
            }
        }
        found
    }
}

/// A conversion, a wide product and a comparison hold only until an operand wraps around. A skip stops there.
fn change(op: &Compute, operands: [Change; 3]) -> Option<Change> {
    use Change::{Linear, Steady};
    Some(match (op.operation, operands) {
        (_, [Steady, Steady, Steady]) => Steady,
        (Mov, [a, ..]) => a,
        _ if matches!(op.ty, Type::Float(_) | Type::Predicate) => return None,
        (Compare(_), _) => Steady,
        (Add | Sub | Convert(_), [a, Steady, _])
        | (Add, [Steady, a, _])
        | (Mad | MadWide, [Steady, Steady, a]) => a,
        (Add | Sub, _) | (Mad | MadWide, [Steady, _, _] | [_, Steady, _]) | (Shl, [_, Steady, _]) => Linear,
        _ => return None,
    })
}
