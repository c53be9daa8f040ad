//! The arithmetic of `work`, `requires` and computed sizes, which never panics and never wraps.
//!
//! The macro cannot see types, so it puts the operands of each operation in a [`Pair`] and calls a method on that.
//! For integers the compiler picks the method of `Pair` itself, which works with [`Wide`] numbers. For any other type
//! it picks the method of [`Unchanged`], which leaves the operation as it was written.

#![allow(missing_docs)]

mod wide;

use crate::Error;
use crate::model::error::unmet;
use crate::model::work::{Integer, number};
use launch_config_arch::check::number::{INVALID, Number, Op, apply, is_marker};
use std::cell::Cell;
use std::ops::{Range, RangeFrom, RangeInclusive, RangeTo, RangeToInclusive};
use std::slice::SliceIndex;
use wide::Wide;

/// Notes the first part of an expression that has no value. A closure in the expression cannot return an error, so
/// the expression carries on with a stand-in.
#[derive(Debug)]
pub struct Failure {
    /// The expression's key, or for `requires` the text of the condition.
    subject: &'static str,
    is_condition: bool,
    first: Cell<Option<&'static str>>,
}

impl Failure {
    pub const fn new(subject: &'static str, is_condition: bool) -> Failure {
        Failure { subject, is_condition, first: Cell::new(None) }
    }

    /// `value`, unless a part has failed.
    pub fn check<T>(&self, value: T) -> Result<T, Error> {
        match self.first.get() {
            None => Ok(value),
            Some(part) if self.is_condition => {
                Err(unmet(self.subject, &[(part, &format_args!("out of range or divides by zero"))]))
            }
            part => Err(Error::Overflow { key: self.subject, part }),
        }
    }
}

/// A part of an expression that can fail, with its text.
pub type Part<'a> = (&'a Failure, &'static str);

fn fail<T>((failure, text): Part<'_>, stand_in: T) -> T {
    failure.first.set(failure.first.get().or(Some(text)));
    stand_in
}

/// One of Rust's integer types.
pub trait Primitive: Integer + TryFrom<Number> + From<bool> + Copy {}
impl<T: Integer + TryFrom<Number> + From<bool> + Copy> Primitive for T {}

/// An integer that the user's code knows as a `T`.
pub trait Typed<T>: Integer {}
impl<T: Primitive> Typed<T> for T {}
impl<T: Primitive> Typed<T> for &T {}
impl<T> Typed<T> for Wide<T> {}

/// Where the number does not fit, 1 stands in.
fn narrowed<T: Primitive>(number: Number, part: Part<'_>) -> T {
    T::try_from(number).ok().filter(|_| !is_marker(number)).unwrap_or_else(|| fail(part, true.into()))
}

fn loses_its_sign<T: Primitive>(number: Number) -> bool {
    number < 0 && T::try_from(-1).is_err()
}

/// An operation with one operand has 0 for the second.
#[derive(Debug)]
pub struct Pair<L, R>(pub L, pub R);

impl<L: Integer, R: Integer> Pair<L, R> {
    /// `is_cast` says that the second operand was written with `as _`, which gives it the first one's type. With
    /// `part`, both operands must be defined.
    pub fn widen<T: Primitive>(self, is_cast: bool, part: Option<Part<'_>>) -> (Wide<T>, Wide<T>)
    where
        L: Typed<T>,
    {
        let (first, second) = (number(self.0), number(self.1));
        let second = if is_cast && loses_its_sign::<T>(second) { INVALID } else { second };
        if let Some(part) = part.filter(|_| is_marker(first) || is_marker(second)) {
            fail(part, ());
        }
        (Wide::new(first), Wide::new(second))
    }

    /// The first operand in its own type, for code that takes no `Wide`.
    pub fn narrow<T: Primitive>(self, part: Part<'_>) -> T
    where
        L: Typed<T>,
    {
        narrowed(number(self.0), part)
    }

    /// A cast that keeps the whole number. `picks_bits` says that the cast is in a condition. There, a cast to 8 or
    /// 16 bits, or of a negative number to an unsigned type, means what it does in Rust.
    pub fn keep<T: Cast>(self, cast: fn(Number) -> T, picks_bits: bool, part: Part<'_>) -> T::Wide {
        let whole = number(self.0);
        cast(whole).wide(whole, picks_bits, part)
    }

    /// The same, but the number must fit the type.
    pub fn fit<T: Cast>(self, cast: fn(Number) -> T, picks_bits: bool, part: Part<'_>) -> T {
        T::narrow(self.keep(cast, picks_bits, part), part)
    }
}

impl<L: Iterator<Item: Integer>, R> Pair<L, R> {
    /// The iterator's product or sum. The call as it was written only gives the type.
    pub fn total<T: Primitive>(self, _written: fn(L) -> T, is_product: bool, part: Part<'_>) -> T
    where
        L::Item: Typed<T>,
    {
        let op = if is_product { Op::Mul } else { Op::Add };
        narrowed(self.0.fold(is_product.into(), |total, item| apply(op, total, number(item))), part)
    }
}

impl<L: Sliced, R: Position> Pair<L, R> {
    /// The second operand, if it is an index into the first.
    pub fn position<T>(self, part: Part<'_>) -> R
    where
        L: AsRef<[T]>,
    {
        let units = &[(); usize::MAX][..self.0.as_ref().len()];
        if units.get(self.1.clone()).is_some() { self.1 } else { fail(part, R::FIRST) }
    }
}

pub trait Unchanged<L, R>: Sized {
    fn widen(self, _: bool, _: Option<Part<'_>>) -> (L, R);

    fn narrow(self, _: Part<'_>) -> L {
        self.widen(false, None).0
    }

    fn keep<T>(self, cast: fn(L) -> T, _: bool, part: Part<'_>) -> T {
        cast(self.narrow(part))
    }

    fn fit<T>(self, cast: fn(L) -> T, _: bool, part: Part<'_>) -> T {
        cast(self.narrow(part))
    }

    fn total<T>(self, written: fn(L) -> T, _: bool, part: Part<'_>) -> T {
        written(self.narrow(part))
    }

    fn position(self, _: Part<'_>) -> R {
        self.widen(false, None).1
    }
}

impl<L, R> Unchanged<L, R> for Pair<L, R> {
    fn widen(self, _: bool, _: Option<Part<'_>>) -> (L, R) {
        (self.0, self.1)
    }
}

/// What an integer can be cast to: another integer, or a float.
pub trait Cast {
    type Wide;

    /// `self` is what Rust's cast has made of `whole`.
    fn wide(self, whole: Number, picks_bits: bool, part: Part<'_>) -> Self::Wide;
    fn narrow(wide: Self::Wide, part: Part<'_>) -> Self;
}

impl<T: Primitive> Cast for T {
    type Wide = Wide<T>;

    fn wide(self, whole: Number, picks_bits: bool, _: Part<'_>) -> Wide<T> {
        let is_bits = picks_bits && !is_marker(whole) && (size_of::<T>() < 4 || loses_its_sign::<T>(whole));
        Wide::new(if is_bits { number(self) } else { whole })
    }

    fn narrow(wide: Wide<T>, part: Part<'_>) -> T {
        narrowed(number(wide), part)
    }
}

macro_rules! floats {
    ($($float:ty)*) => {$(
        impl Cast for $float {
            type Wide = Self;

            fn wide(self, whole: Number, _: bool, part: Part<'_>) -> Self {
                if is_marker(whole) { fail(part, 1.0) } else { self }
            }

            fn narrow(wide: Self, _: Part<'_>) -> Self {
                wide
            }
        }
    )*};
}

floats!(f32 f64);

/// An array or a slice.
pub trait Sliced {}
impl<T, const N: usize> Sliced for [T; N] {}
impl<T> Sliced for [T] {}
impl<T> Sliced for Vec<T> {}
impl<S: Sliced + ?Sized> Sliced for &S {}

/// An index or a range. `FIRST` stands in for one that is out of bounds.
pub trait Position: SliceIndex<[()]> + Clone {
    const FIRST: Self;
}

macro_rules! positions {
    ($($type:ty = $first:expr),*) => {$(
        impl Position for $type {
            const FIRST: Self = $first;
        }
    )*};
}

positions!(usize = 0, Range<usize> = 0..1, RangeFrom<usize> = 0.., RangeTo<usize> = ..1);
positions!(RangeInclusive<usize> = 0..=0, RangeToInclusive<usize> = ..=0);
