//! Where a thread stood at each test and remainder of its index. The search finds the edges of a launch by these.

use super::compute::{Operation, float};
use super::program::{Compute, Role};
use super::value::{Value, integer};
use crate::syntax::Type;

/// One test or remainder, in one thread. Two threads with the same `floor` went the same way there.
#[derive(Clone, Copy)]
pub struct Mark {
    pub place: u32,
    pub role: Role,
    /// The difference of a test's sides, or the number whose remainder is taken.
    pub value: i64,
    /// The least `value` that goes the same way.
    pub floor: i64,
}

/// The marks at which two threads go different ways, each with its index, up to where their paths part.
pub fn flips<'a>(a: &'a [Mark], b: &'a [Mark]) -> impl Iterator<Item = (usize, &'a Mark, &'a Mark)> {
    let pairs = a.iter().zip(b).take_while(|(a, b)| a.place == b.place).enumerate();
    pairs.filter(|(_, (a, b))| a.floor != b.floor).map(|(at, (a, b))| (at, a, b))
}

/// Adds the mark of an operation that has a role, if its result is known.
#[inline(always)]
pub fn mark(marks: &mut Vec<Mark>, place: u32, op: &Compute, values: &[Value], result: Value) -> Option<()> {
    let (a, b, ty) = (values[op.from[0] as usize], values[op.from[1] as usize], op.ty);
    let (value, floor) = match (op.role, op.operation) {
        _ if !result.is_number() => return None,
        (Role::Wrap { operand }, _) => {
            let value = values[op.from[usize::from(operand)] as usize].integer(ty) as i64;
            (value, value.wrapping_sub(result.integer(ty) as i64))
        }
        (_, Operation::Compare(results)) => {
            let value = match ty {
                Type::Float(_) => ((float(a.bits, ty)? - float(b.bits, ty)?) * 1e6) as i64,
                _ => {
                    (integer(a.bits, ty) - integer(b.bits, ty)).clamp(i64::MIN.into(), i64::MAX.into()) as i64
                }
            };
            let (below, at, above) = (results & 1, results >> 1 & 1, results >> 2);
            match value {
                1.. if at != above => (value, 1),
                0.. if below != at => (value, 0),
                _ => (value, i64::MIN),
            }
        }
        _ => return None,
    };
    marks.push(Mark { place, role: op.role, value, floor });
    Some(())
}
