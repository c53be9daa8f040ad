//! The most that a run-time value can be, as arithmetic such as `n.min(1024)` shows it.
//!
//! A macro cannot see types. A value whose type is not written is taken to be unsigned, as sizes are.

use crate::parse::{At, IntType};
use crate::resolve::Num;
use launch_config_arch::check::number::{Op, is_marker};

#[derive(Clone, Default)]
pub struct Bounds {
    /// A constant, which may be a named one.
    pub most: Option<Num>,
    /// Whether the value is that constant.
    is_exact: bool,
    /// Whether a signed type is written for it, or for a value that it is computed from.
    is_signed: bool,
    /// A cast wraps a negative value around to anything.
    may_be_negative: bool,
    /// A named constant is taken to be one.
    pub is_power_of_two: bool,
}

impl Bounds {
    pub fn signed() -> Bounds {
        Bounds { is_signed: true, may_be_negative: true, ..Bounds::default() }
    }

    pub fn exactly(num: Num) -> Bounds {
        if !num.is_named() && num.number() < 0 {
            return Bounds::signed();
        }
        let is_power_of_two = num.is_named() || num.number().count_ones() == 1;
        Bounds { most: Some(num), is_exact: true, is_power_of_two, ..Bounds::default() }
    }

    /// The bounds of `self op other`.
    pub fn apply(&self, op: Op, other: &Bounds, at: At) -> Bounds {
        let (a, b) = (self.most.as_ref(), other.most.as_ref());
        let both = a.zip(b).map(|(a, b)| a.apply(op, b, at));
        let is_signed = op == Op::AsSigned || (op != Op::AsUnsigned && (self.is_signed || other.is_signed));
        let mut may_be_negative =
            self.may_be_negative || other.may_be_negative || (op == Op::Sub && is_signed);
        let most = match op {
            Op::Min => both.or(a.or(b).cloned()),
            Op::Max => {
                may_be_negative = self.may_be_negative && other.may_be_negative;
                both
            }
            _ if may_be_negative => None,
            Op::AsUnsigned => a.cloned(),
            Op::AsSigned => {
                let ty = IntType { is_signed: true, bits: b.map_or(8, |bits| bits.number() as u32) };
                let most = a.filter(|most| (0..=ty.max()).contains(&most.number()));
                may_be_negative = most.is_none();
                most.cloned()
            }
            // These never give less for a larger operand.
            Op::Add | Op::Mul | Op::NextPowerOfTwo => both,
            Op::Div | Op::DivCeil | Op::NextMultipleOf if other.is_exact => both,
            Op::Rem => b.map(|b| b.apply(Op::Sub, &Num::known(1, at), at)),
            _ => None,
        };
        let is_power_of_two = match op {
            Op::NextPowerOfTwo => true,
            Op::ShlOfAnyType | Op::Shr | Op::Pow | Op::AsSigned | Op::AsUnsigned => self.is_power_of_two,
            Op::Min | Op::Max | Op::Mul | Op::Div => self.is_power_of_two && other.is_power_of_two,
            _ => false,
        };
        let most = most.filter(|most| most.is_named() || !is_marker(most.number()));
        let most = most.map(|most| Num { at, ..most });
        Bounds { most, is_exact: false, is_signed, may_be_negative, is_power_of_two }
    }
}

#[cfg(test)]
mod tests;
