//! Skips the turns of a counted loop in which no test flips. Addresses that move in equal steps have their extremes in the
//! turns before and after, and those are run.

use super::compute::{Operation, range};
use super::program::{Compute, Skip};
use super::value::{SHARED, Value, integer};
use crate::syntax::Type;

/// The memory that a skip works in, kept between skips.
#[derive(Default)]
pub struct Skipper {
    first_turn: Vec<Step>,
}

/// What an operation of `Skip::control` does in the next turn.
#[derive(Clone, Copy)]
struct Step {
    /// Its slot's value, before and after.
    before: Value,
    after: Value,
    operands: [Value; 2],
}

impl Skipper {
    /// Called between two turns. It returns how many turns could be skipped, and whether they were.
    pub fn skip(&mut self, skip: &Skip, values: &mut [Value]) -> (u64, bool) {
        // The counters and their tests are worked out for the next turn, and the tests for one more.
        self.first_turn.clear();
        for op in &skip.control {
            let (before, operands) = (values[op.to as usize], op.run(values));
            self.first_turn.push(Step { before, after: values[op.to as usize], operands });
        }
        let mut turns = 0;
        if skip.exits.iter().all(|&(test, stays)| values[test as usize].truth() == Some(stays)) {
            turns = u64::MAX;
            for &(at, precedes_access) in &skip.tests {
                let op = &skip.control[at];
                // The last turn before a flip is run too, unless the flip comes too late in its turn to matter.
                let steady = steady_turns(op, self.first_turn[at].operands, op.run(values));
                turns = turns.min(steady.saturating_sub(precedes_access.into()));
            }
        }
        if !(skip.fewest_turns..u64::MAX - 1).contains(&turns) {
            skip.control
                .iter()
                .zip(&self.first_turn)
                .for_each(|(op, step)| values[op.to as usize] = step.before);
            return (turns, false);
        }
        // What a turn makes from the counters for the next one needs the last skipped turn to be worked out.
        for &at in &skip.counters {
            let Step { before, after, .. } = self.first_turn[at];
            let moved = after.bits.wrapping_sub(before.bits).wrapping_mul(turns - u64::from(skip.hands_on));
            let bits = before.bits.wrapping_add(moved);
            values[skip.control[at].to as usize] = Value { bits, ..before }.or(Value { bits, ..after });
        }
        skip.control
            .iter()
            .filter(|_| skip.hands_on)
            .for_each(|op| values[op.to as usize] = op.result(values));
        skip.forgotten.iter().for_each(|&slot| values[slot as usize] = Value::UNKNOWN);
        (turns, true)
    }
}

/// For how many turns an operation goes on as in the turn that has just ended, given its operands in the next two.
#[inline(always)]
fn steady_turns(op: &Compute, first: [Value; 2], second: [Value; 2]) -> u64 {
    if !matches!(op.operation, Operation::Compare(_) | Operation::Convert(_) | Operation::MadWide)
        || first == second
    {
        return u64::MAX;
    } else if (first[0].tag, first[1].tag) != (second[0].tag, second[1].tag) {
        return 0;
    } else if !first[0].is_known() || !first[1].is_known() {
        return u64::MAX;
    }

    let [(a, a_step, a_turns), (b, b_step, b_turns)] =
        [motion(op.ty, first[0], second[0]), motion(op.ty, first[1], second[1])];
    let turns = match op.operation {
        Operation::Convert(to) if first[0].region() == 0 => turns_within(a, a_step, range(to)),
        Operation::Compare(results) => {
            let (below, at, above) = (results & 1, results >> 1 & 1, results >> 2);
            let span = match a.cmp(&b) {
                std::cmp::Ordering::Equal if below != at && at != above => (0, 0),
                order if order.is_lt() || order.is_eq() && below == at => {
                    (-1 << 66, -i128::from(below != at))
                }
                _ => (i128::from(at != above), 1 << 66),
            };
            turns_within(a - b, a_step - b_step, span)
        }
        _ => u64::MAX,
    };
    turns.min(a_turns).min(b_turns)
}

/// An operand's first value, its step, and the turns until it wraps around.
#[inline(always)]
fn motion(ty: Type, first: Value, second: Value) -> (i128, i128, u64) {
    let signed = Type::Signed(if first.tag & SHARED != 0 { 32 } else { ty.bits() as u8 });
    let ty = if first.region() == 0 { ty } else { signed };
    let (value, step) = (integer(first.bits, ty), integer(second.bits.wrapping_sub(first.bits), signed));
    (value, step, turns_within(value, step, range(ty)))
}

/// For how many turns a value stays in a range, from the next on. It is 0 unless it was there in the turn before too.
fn turns_within(value: i128, step: i128, (least, most): (i128, i128)) -> u64 {
    let room = match step.signum() {
        0 => return u64::MAX,
        _ if !(least..=most).contains(&value) || !(least..=most).contains(&(value - step)) => return 0,
        1 => most - value,
        _ => value - least,
    };
    let size = |number: i128| u64::try_from(number.abs()).unwrap_or(u64::MAX - 2);
    (size(room) / size(step)).min(u64::MAX - 2) + 1
}
