//! Skips the turns of a counted loop in which no test flips. Addresses that move in equal steps have their extremes in the
//! turns before and after, and those are run.

use super::compute::{Operation, range};
use super::program::{Compute, Skip};
use super::value::{SHARED, Value, extend};
use crate::syntax::Type;

/// The memory that a skip works in, kept between skips.
#[derive(Default)]
pub struct Skipper {
    /// What each operation of `Skip::control` was about to overwrite.
    saved: Vec<Value>,
    /// The operands of each in the next turn.
    operands: Vec<[Value; 2]>,
    /// Each counter before the next turn, and its step.
    counters: Vec<(Value, Value)>,
}

impl Skipper {
    /// Called between two turns. It returns how many turns could be skipped, and whether they were.
    pub fn skip(&mut self, skip: &Skip, values: &mut [Value]) -> (u64, bool) {
        // The tests and the counters are worked out for the next two turns, and then put back.
        self.saved.clear();
        self.saved.extend(skip.control.iter().map(|(op, _)| values[op.to as usize]));
        self.counters.clear();
        self.counters.extend(skip.counters.iter().map(|&slot| (values[slot as usize], Value::UNKNOWN)));
        self.operands.clear();
        self.operands.extend(skip.control.iter().map(|(op, _)| op.run(values)));
        let mut turns = 0;
        if skip.exits.iter().all(|&(test, stays)| values[test as usize].truth() == Some(stays)) {
            self.counters
                .iter_mut()
                .zip(&skip.counters)
                .for_each(|(counter, &slot)| counter.1 = values[slot as usize]);
            let steady = skip.control.iter().zip(&self.operands).map(|((op, precedes_access), &first)| {
                // The last turn before a flip is run too, unless the flip comes too late in its turn to matter.
                steady_turns(op, first, op.run(values)).saturating_sub((*precedes_access).into())
            });
            turns = steady.min().unwrap_or(u64::MAX);
        }
        skip.control.iter().zip(&self.saved).for_each(|((op, _), &saved)| values[op.to as usize] = saved);
        if turns < skip.fewest_turns || turns == u64::MAX {
            return (turns, false);
        }
        // The last skipped turn is worked out too, for what it makes from the counters.
        for (&slot, &(now, next)) in skip.counters.iter().zip(&self.counters) {
            let bits = now.bits.wrapping_add(next.bits.wrapping_sub(now.bits).wrapping_mul(turns - 1));
            values[slot as usize] = Value { bits, ..now }.or(Value { bits, ..next });
        }
        skip.control.iter().for_each(|(op, _)| values[op.to as usize] = op.result(values));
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
    let bits = op.ty.bits() as u8;
    let [(a, a_step, a_turns), (b, b_step, b_turns)] = [0, 1].map(|at| {
        let (first, mut ty) = (first[at], op.ty);
        if first.region() != 0 {
            ty = Type::Signed(if first.tag & SHARED != 0 { 32 } else { bits });
        }
        let step = i128::from(
            extend(second[at].bits.wrapping_sub(first.bits), Type::Signed(ty.bits() as u8)) as i64,
        );
        (first.integer(ty), step, turns_within(first.integer(ty), step, range(ty)))
    });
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
