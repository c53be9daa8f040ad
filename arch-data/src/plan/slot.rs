//! The value of one key or one field, as far as it is known.

use super::extent::Extent;
use crate::util::number::{Number, UNKNOWN};

/// How a key's value is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Count,
    Bytes,
    /// One to three numbers.
    Axes,
    /// The two ends of `a..=b`, written under the name of the key before it in the table.
    Range,
    /// It may have decimals, and is held in thousandths.
    Percent,
    /// The name alone. It holds 1.
    Flag,
    /// `i32` or `u32`. It holds the largest value of that type.
    IndexType,
}

/// The numbers that a key or a field can hold.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub form: Form,
    pub least: Number,
    pub most: Number,
}

/// Why some numbers are outside their `Bounds`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Misfit {
    Axes(usize),
    Value { axis: usize, number: Number },
    EmptyRange(u32, u32),
}

impl Bounds {
    pub const fn axes(&self) -> usize {
        match self.form {
            Form::Axes => 3,
            Form::Range => 2,
            _ => 1,
        }
    }

    const fn holds(&self, number: Number) -> bool {
        // Less than one percent was surely meant as a fraction.
        number >= self.least
            && number <= self.most
            && !matches!((self.form, number), (Form::Percent, 1..1000))
    }

    pub const fn misfit(&self, numbers: &[Number]) -> Option<Misfit> {
        if numbers.len() > self.axes() || numbers.is_empty() {
            return Some(Misfit::Axes(numbers.len()));
        }
        each!((axis, &number) in numbers => {
            if number != UNKNOWN && !self.holds(number) {
                return Some(Misfit::Value { axis, number });
            }
        });
        match *numbers {
            [least, most] if matches!(self.form, Form::Range) && least > most && most != UNKNOWN => {
                Some(Misfit::EmptyRange(least as u32, most as u32))
            }
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Absent,
    /// Written, but not known in full. The axes that are missing or unknown are 1.
    Partial([u32; 3]),
    Known([u32; 3]),
}

impl Slot {
    pub const fn new(bounds: Bounds, numbers: &[Number]) -> Slot {
        let mut extent = Extent::new(numbers);
        let mut is_whole = bounds.misfit(numbers).is_none();
        each!((axis, &size) in numbers.split_at(extent.axes as usize).0 => {
            if !bounds.holds(size) {
                (extent.sizes[axis], is_whole) = (1, false);
            }
        });
        if is_whole { Slot::Known(extent.saturated()) } else { Slot::Partial(extent.saturated()) }
    }

    #[inline]
    pub const fn known(&self) -> Option<[u32; 3]> {
        match *self {
            Slot::Known(dims) => Some(dims),
            _ => None,
        }
    }

    /// The axes that are known, with 1 for the others.
    pub const fn lower_bound(&self) -> Option<[u32; 3]> {
        match *self {
            Slot::Known(dims) | Slot::Partial(dims) => Some(dims),
            Slot::Absent => None,
        }
    }
}
