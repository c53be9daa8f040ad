//! An integer of 128 bits that stands for one of the user's own type.

use crate::model::work::{Integer, Work, sealed};
use launch_config_arch::check::Extent;
use launch_config_arch::check::number::{INVALID, Number, Op, apply, is_marker};
use std::marker::PhantomData;
use std::{fmt, ops};

/// After an overflow of 128 bits or a division by zero it is undefined. So is all that is computed from it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Wide<T>(Number, PhantomData<T>);

impl<T> Wide<T> {
    pub(super) fn new(number: Number) -> Self {
        Wide(number, PhantomData)
    }

    fn map<U>(self, other: Number, function: impl FnOnce(Number, Number) -> Option<Number>) -> Wide<U> {
        let is_defined = !is_marker(self.0) && !is_marker(other);
        Wide::new(is_defined.then(|| function(self.0, other)).flatten().unwrap_or(INVALID))
    }
}

/// The methods of integers that can overflow or panic. The macro has the same list.
#[allow(clippy::should_implement_trait)]
impl<T> Wide<T> {
    pub fn clamp(self, least: Self, most: Self) -> Self {
        self.max(least).min(most)
    }

    pub fn next_power_of_two(self) -> Self {
        Wide::new(apply(Op::NextPowerOfTwo, self.0, 0))
    }

    pub fn abs(self) -> Self {
        self.map(0, |number, _| number.checked_abs())
    }

    pub fn isqrt(self) -> Self {
        self.map(0, |number, _| number.checked_isqrt())
    }

    pub fn div_euclid(self, divisor: Self) -> Self {
        self.map(divisor.0, Number::checked_div_euclid)
    }

    pub fn rem_euclid(self, divisor: Self) -> Self {
        self.map(divisor.0, Number::checked_rem_euclid)
    }

    pub fn ilog(self, base: Self) -> Wide<u32> {
        self.map(base.0, |number, base| number.checked_ilog(base).map(Number::from))
    }

    pub fn ilog2(self) -> Wide<u32> {
        self.ilog(Wide::new(2))
    }

    pub fn ilog10(self) -> Wide<u32> {
        self.ilog(Wide::new(10))
    }
}

macro_rules! operations {
    (operators: $($operator:ident $function:ident $op:ident),*; methods: $($method:ident $method_op:ident),*) => {
        $(impl<T> ops::$operator for Wide<T> {
            type Output = Self;

            fn $function(self, other: Self) -> Self {
                Wide::new(apply(Op::$op, self.0, other.0))
            }
        })*

        impl<T> Wide<T> {$(
            pub fn $method(self, other: Self) -> Self {
                Wide::new(apply(Op::$method_op, self.0, other.0))
            }
        )*}
    };
}

operations! {
    operators: Add add Add, Sub sub Sub, Mul mul Mul, Div div Div, Rem rem Rem, Shl shl Shl, Shr shr Shr,
        BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor;
    methods: min Min, max Max, pow Pow, div_ceil DivCeil, next_multiple_of NextMultipleOf
}

impl<T> ops::Neg for Wide<T> {
    type Output = Self;

    fn neg(self) -> Self {
        Wide::new(apply(Op::Sub, 0, self.0))
    }
}

/// Only for `a & !b`. A `!` alone depends on the bits of its type.
impl<T> ops::Not for Wide<T> {
    type Output = Self;

    fn not(self) -> Self {
        Wide::new(apply(Op::AndNot, -1, self.0))
    }
}

impl<T> fmt::Debug for Wide<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<T> Integer for Wide<T> {
    fn number(self) -> Number {
        self.0
    }
}

#[doc(hidden)]
#[diagnostic::do_not_recommend]
impl<T> Work for Wide<T> {}

impl<T> sealed::Axes for Wide<T> {
    fn extent(self) -> Extent {
        Extent::new(&[self.0])
    }
}
