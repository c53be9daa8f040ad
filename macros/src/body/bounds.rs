//! The least and the most that a run-time value can be, as arithmetic such as `n.min(1024)` shows them.
//!
//! A macro cannot see types. A value whose type is not written is taken to be unsigned, as sizes are.

use crate::parse::diagnostics::At;
use crate::parse::step::IntType;
use crate::resolve::num::Num;
use launch_config_arch::check::number::{Number, Op, is_marker};

#[derive(Clone, Copy, PartialEq)]
pub enum End {
    Least,
    Most,
}

/// Each end is a constant, which may be a named one.
#[derive(Clone)]
pub struct Bounds {
    /// `None` if the value may be negative.
    least: Option<Num>,
    most: Option<Num>,
    /// Whether a signed type is written for it, or for a value that it is computed from.
    is_signed: bool,
    /// A named constant is taken to be one.
    pub is_power_of_two: bool,
}

impl Bounds {
    const ANY: Bounds = Bounds::between(None, None);

    const fn between(least: Option<Num>, most: Option<Num>) -> Bounds {
        Bounds { least, most, is_signed: false, is_power_of_two: false }
    }

    pub fn unsigned(at: At) -> Bounds {
        Bounds::between(Some(Num::known(0, at)), None)
    }

    pub fn exactly(num: Num) -> Bounds {
        match num.number() {
            number if !num.is_named() && (number < 0 || is_marker(number)) => Bounds::ANY,
            number => Bounds {
                is_power_of_two: num.is_named() || number.count_ones() == 1,
                ..Bounds::between(Some(num.clone()), Some(num))
            },
        }
    }

    /// The end of a type of 32 bits or more is past every limit, and says nothing about the code.
    pub fn of_type(ty: IntType, at: At) -> Bounds {
        match ty.is_signed {
            true => Bounds { is_signed: true, ..Bounds::ANY },
            false => {
                Bounds { most: (ty.bits < 32).then(|| Num::known(ty.max(), at)), ..Bounds::unsigned(at) }
            }
        }
    }

    /// `None` unless it has both ends. A value that may be 0 is left to run time, so the least is 1 or more.
    pub fn end(&self, end: End, at: At) -> Option<Num> {
        let (least, most) = (self.least.as_ref()?, self.most.as_ref()?);
        let num = if end == End::Most { most.clone() } else { least.apply(Op::Max, &Num::known(1, at), at) };
        Some(Num { at, ..num })
    }

    /// The bounds of `self op other`.
    pub fn apply(&self, op: Op, other: &Bounds, at: At) -> Bounds {
        let is_signed = op == Op::AsSigned || (op != Op::AsUnsigned && (self.is_signed || other.is_signed));
        let is_power_of_two = match op {
            Op::NextPowerOfTwo => true,
            Op::Shl | Op::Shr | Op::Pow | Op::AsSigned | Op::AsUnsigned => self.is_power_of_two,
            Op::Min | Op::Max | Op::Mul | Op::Div => self.is_power_of_two && other.is_power_of_two,
            _ => false,
        };
        Bounds { is_signed, is_power_of_two, ..self.ends(op, other, at) }
    }

    /// The bounds of the same value, once it is known to be at most (`Op::Min`) or at least (`Op::Max`) `limit`.
    pub fn within(&self, op: Op, limit: &Bounds, at: At) -> Bounds {
        let Bounds { least, most, .. } = self.ends(op, limit, at);
        match op {
            Op::Min => Bounds { most, ..self.clone() },
            _ => Bounds { least, ..self.clone() },
        }
    }

    fn ends(&self, op: Op, other: &Bounds, at: At) -> Bounds {
        let known = |number: Number| Some(Num::known(number, at));
        let with = |op, left: &Option<Num>, right: &Option<Num>| {
            let num = left.as_ref()?.apply(op, right.as_ref()?, at);
            Some(num).filter(|num| num.is_named() || !is_marker(num.number()))
        };
        let either = |op, left: &Option<Num>, right: &Option<Num>| {
            with(op, left, right).or_else(|| left.clone()).or_else(|| right.clone())
        };
        let (Bounds { least: a, most: b, .. }, Bounds { least: c, most: d, .. }) = (self, other);
        // Nothing is divided by 0, since that panics.
        let divisor = |end| with(Op::Max, end, &known(1));
        let (least, most) = match op {
            Op::Min => return Bounds::between(with(op, a, c), either(op, b, d)),
            Op::Max => return Bounds::between(either(op, a, c), with(op, b, d)),
            Op::AsSigned | Op::AsUnsigned => return self.cast(op, c.as_ref().map_or(0, Num::number), at),
            _ if a.is_none() || c.is_none() => return Bounds::ANY,
            Op::Add | Op::Mul | Op::Shl | Op::NextPowerOfTwo => (with(op, a, c), with(op, b, d)),
            Op::Div | Op::DivCeil => (with(op, a, &divisor(d)), with(op, b, &divisor(c))),
            Op::Shr => (with(op, a, d), with(op, b, c)),
            Op::Rem => (None, either(Op::Min, b, &with(Op::Sub, &divisor(d), &known(1)))),
            Op::And => (None, either(Op::Min, b, d)),
            Op::NextMultipleOf if other.is_exact() => (with(op, a, c), with(op, b, d)),
            Op::NextMultipleOf => (a.clone(), with(Op::Add, b, &with(Op::Sub, &divisor(d), &known(1)))),
            Op::AndNot if other.is_low_mask() => (with(op, a, c), with(op, b, d)),
            Op::AndNot => (None, b.clone()),
            // A difference that may be under 0 can wrap around to anything.
            Op::Sub => match with(op, a, d).filter(|least| least.number() >= 0) {
                Some(least) => (Some(least), with(op, b, c)),
                None if self.is_signed || other.is_signed => return Bounds::between(None, with(op, b, c)),
                None => (None, None),
            },
            _ => (None, None),
        };
        Bounds::between(least.or(known(0)), most)
    }

    fn is_exact(&self) -> bool {
        self.least.as_ref().zip(self.most.as_ref()).is_some_and(|(least, most)| least.is_same(most))
    }

    /// Whether it is one less than a power of two, so that clearing its bits rounds down.
    fn is_low_mask(&self) -> bool {
        let mask = self.most.as_ref().and_then(|most| u64::try_from(most.number()).ok());
        self.is_exact() && mask.is_some_and(|mask| mask & mask.wrapping_add(1) == 0)
    }

    fn cast(&self, op: Op, bits: Number, at: At) -> Bounds {
        let ty = IntType { is_signed: op == Op::AsSigned, bits: bits.clamp(8, 128) as u32 };
        match (&self.least, &self.most) {
            // A named bound may be past the type's end. An unsigned value then only wraps to a smaller one.
            (Some(_), Some(most))
                if (most.is_named() && ty.bits >= 32 && !ty.is_signed)
                    || (0..=ty.max()).contains(&most.number()) =>
            {
                self.clone()
            }
            _ => Bounds::of_type(ty, at),
        }
    }
}

#[cfg(test)]
mod tests;
