//! Arithmetic on the user's numbers that cannot overflow or panic. The macro folds literals with it,
//! and generated code folds named constants with it.

use super::text::{Percent, Text};

/// Any integer that a user can write, or one of the markers below.
pub type Number = i128;

/// Not known here: a run-time value, or a named constant as the macro sees it.
pub const UNKNOWN: Number = i128::MIN;
/// The result of an overflow or of a division by zero.
pub const INVALID: Number = i128::MIN + 1;
/// A floating-point constant.
pub const FRACTIONAL: Number = i128::MIN + 2;
/// A constant that the compiler cannot work out where the checks stand, or that is not a number.
pub const OPAQUE: Number = i128::MIN + 3;

pub const fn is_marker(number: Number) -> bool {
    number <= OPAQUE
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Shl,
    /// `<<` on a value whose type is not known. Rust drops the bits that leave the type, so a result past 31 bits
    /// is `OPAQUE`.
    ShlOfAnyType,
    Shr,
    And,
    /// `a & !b`. A `!` alone depends on its type.
    AndNot,
    Or,
    Xor,
    Min,
    Max,
    Pow,
    DivCeil,
    NextMultipleOf,
    /// Takes no right-hand side.
    NextPowerOfTwo,
    /// `as` an unsigned type of as many bits as the right-hand side says.
    AsUnsigned,
    /// `as` a signed type of as many bits as the right-hand side says.
    AsSigned,
}

#[inline]
pub const fn apply(op: Op, a: Number, b: Number) -> Number {
    if is_marker(a) || is_marker(b) {
        return min!(a, b);
    }
    match exactly(op, a, b) {
        Some(result) if matches!(op, Op::ShlOfAnyType) && result.unsigned_abs() >> 31 != 0 => OPAQUE,
        Some(result) if !is_marker(result) => result,
        _ => INVALID,
    }
}

#[inline]
const fn exactly(op: Op, a: i128, b: i128) -> Option<i128> {
    let small = if b < 0 || b > 128 { u32::MAX } else { b as u32 };
    let spare_bits = 128 - min!(max!(small, 1), 128);
    match op {
        Op::Add => a.checked_add(b),
        Op::Sub => a.checked_sub(b),
        Op::Mul => a.checked_mul(b),
        Op::Div => a.checked_div(b),
        Op::Rem => a.checked_rem(b),
        Op::Shl | Op::ShlOfAnyType => a.checked_mul(some!(2i128.checked_pow(small))),
        Op::Shr => a.checked_shr(small),
        Op::And => Some(a & b),
        Op::AndNot => Some(a & !b),
        Op::Or => Some(a | b),
        Op::Xor => Some(a ^ b),
        Op::Min => Some(min!(a, b)),
        Op::Max => Some(max!(a, b)),
        Op::Pow if small != u32::MAX => a.checked_pow(small),
        Op::DivCeil if a >= 0 && b > 0 => Some((a as u128).div_ceil(b as u128) as i128),
        Op::NextMultipleOf => some!(exactly(Op::DivCeil, a, b)).checked_mul(b),
        Op::NextPowerOfTwo if a >= 0 => Some(some!((a as u128).checked_next_power_of_two()) as i128),
        Op::AsUnsigned => Some(from_unsigned((a as u128) << spare_bits >> spare_bits)),
        Op::AsSigned => Some(a << spare_bits >> spare_bits),
        Op::Pow | Op::DivCeil | Op::NextPowerOfTwo => None,
    }
}

pub const fn from_unsigned(number: u128) -> Number {
    if number > i128::MAX as u128 { INVALID } else { number as i128 }
}

#[diagnostic::on_unimplemented(message = "expected an integer, found `{Self}`", label = "not an integer")]
pub trait Primitive: Copy {
    const IS_INTEGER: bool = true;
}

impl Primitive for f32 {
    const IS_INTEGER: bool = false;
}

impl Primitive for f64 {
    const IS_INTEGER: bool = false;
}

/// `integer(X, X as i128)`: a `const fn` cannot convert a generic value, so the caller does.
pub const fn integer<T: Primitive>(_value: T, converted: i128) -> Number {
    if T::IS_INTEGER { converted } else { FRACTIONAL }
}

/// A named constant that may be an integer, or a tuple or array of two or three.
#[derive(Debug)]
pub struct Axes<T>(pub T);

macro_rules! integers {
    ($($int:ty)*) => {$(
        impl Primitive for $int {}
        axes!($int, 1, x => x);
        axes!(($int, $int), 2, (x, y) => x y);
        axes!(($int, $int, $int), 3, (x, y, z) => x y z);
        axes!([$int; 2], 2, [x, y] => x y);
        axes!([$int; 3], 3, [x, y, z] => x y z);
    )*};
}

macro_rules! axes {
    ($type:ty, $len:literal, $pattern:pat => $($axis:ident)+) => {
        impl Axes<$type> {
            pub const fn numbers(self) -> [Number; $len] {
                let $pattern = self.0;
                [$($axis as Number),+]
            }
        }
    };
}

integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

/// A percentage in thousandths, which is how `min_occupancy` is held.
pub const fn percent(value: f64) -> Number {
    if value.is_nan() {
        INVALID
    } else {
        // The cast saturates, and the lowest value is `UNKNOWN`.
        (value * 1000.0 + 0.5_f64.copysign(value)) as i128
    }
}

/// A percentage as it was typed. `1.0` is taken for a fraction, as `0.5` is; `1` is not.
#[allow(clippy::result_large_err)] // Called once for an attribute, and there is no `Box` here.
pub fn parse_percent(typed: &str) -> Result<Number, impl core::fmt::Display + use<>> {
    let mut text = Text::EMPTY;
    match typed.parse() {
        Ok(1.0) if typed.contains('.') => say_fraction(&mut text, 1000),
        Ok(value) => return Ok(percent(value)),
        Err(_) => say!(&mut text, "expected a percentage, such as `50` or `66.7`"),
    }
    Err(text)
}

/// The error for a `min_occupancy` that was written as a fraction of 1.
pub(crate) const fn say_fraction(text: &mut Text, thousandths: u32) {
    say!(text, "`min_occupancy` is a percentage; did you mean `", Percent(thousandths * 100), "`?");
}
