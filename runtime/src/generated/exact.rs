//! The arithmetic of `work`, `requires` and computed sizes, which never panics and never wraps.
//!
//! The macro cannot see types, so it puts the operands of each operation in a [`Pair`] and calls a method on that.
//! For integers the compiler picks the method of `Pair` itself, which gives [`Wide`] numbers. For any other type it
//! picks the one of [`Unchanged`], which hands the operands back, so the operation is the one that was written.

#![allow(missing_docs)]

mod failure;
mod wide;

pub use failure::{Failure, Part};
pub use wide::Wide;

use crate::model::work::{Integer, integers, number};
use launch_config_arch::check::number::{INVALID, Number, Op, apply, is_marker};
use std::ops::{Range, RangeFrom, RangeInclusive, RangeTo, RangeToInclusive};
use std::slice::SliceIndex;

/// An integer type. Where a number does not fit it, the launch is refused, and until then 1 stands in.
pub trait Primitive: Integer + TryFrom<Number> + Copy {
    const ONE: Self;
    const IS_UNSIGNED: bool;
}

/// An integer that the user's code knows as a `T`.
pub trait Typed<T>: Integer {}

impl<T: Primitive> Typed<T> for T {}
impl<T: Primitive> Typed<T> for &T {}
impl<T> Typed<T> for Wide<T> {}

fn narrowed<T: Primitive>(number: Number, part: Part<'_>) -> T {
    T::try_from(number).ok().filter(|_| !is_marker(number)).unwrap_or_else(|| part.fail(T::ONE))
}

/// An operation with one operand has 0 for the second.
#[derive(Debug)]
pub struct Pair<L, R>(pub L, pub R);

impl<L: Integer, R: Integer> Pair<L, R> {
    /// `is_cast` says that the second operand was written with `as _`, which gives it the first one's type.
    #[inline(always)]
    pub fn widen<T: Primitive>(self, is_cast: bool) -> (Wide<T>, Wide<T>)
    where
        L: Typed<T>,
    {
        let second = number(self.1);
        let loses_its_sign = is_cast && second < 0 && T::IS_UNSIGNED;
        (Wide::new(number(self.0)), Wide::new(if loses_its_sign { INVALID } else { second }))
    }

    /// The same for a comparison that decides something else, and so must have a result.
    #[inline(always)]
    pub fn widen_defined<T: Primitive>(self, is_cast: bool, part: Part<'_>) -> (Wide<T>, Wide<T>)
    where
        L: Typed<T>,
    {
        let sides = self.widen(is_cast);
        if is_marker(number(sides.0)) || is_marker(number(sides.1)) { part.fail(sides) } else { sides }
    }

    /// The first operand in its own type, for code that takes no `Wide`.
    #[inline(always)]
    pub fn narrow<T: Primitive>(self, part: Part<'_>) -> T
    where
        L: Typed<T>,
    {
        narrowed(number(self.0), part)
    }

    /// The start of a cast: generated code casts the second result, and gives that to the first.
    #[inline(always)]
    pub fn split(self) -> (Uncast, Number) {
        let number = number(self.0);
        (Uncast(number), number)
    }
}

impl<L: Iterator<Item: Integer>> Pair<L, u8> {
    #[inline(always)]
    pub fn items(self, part: Part<'_>) -> Items<'_, L> {
        Items(self.0, part)
    }
}

impl<L: Sliced, R: Position> Pair<L, R> {
    /// The second operand, if it is an index into the first.
    #[inline(always)]
    pub fn position(self, part: Part<'_>) -> R {
        let units = &[(); usize::MAX][..self.0.len()];
        if units.get(self.1.clone()).is_some() { self.1 } else { part.fail_index(units.len(), R::FIRST) }
    }
}

pub trait Unchanged<L, R>: Into<(L, R)> {
    #[inline(always)]
    fn widen(self, _: bool) -> (L, R) {
        self.into()
    }

    #[inline(always)]
    fn widen_defined(self, _: bool, _: Part<'_>) -> (L, R) {
        self.into()
    }

    #[inline(always)]
    fn narrow(self, _: Part<'_>) -> L {
        self.into().0
    }

    #[inline(always)]
    fn split(self) -> (NoInteger, L) {
        (NoInteger, self.into().0)
    }

    #[inline(always)]
    fn items(self, _: Part<'_>) -> L {
        self.into().0
    }

    #[inline(always)]
    fn position(self, _: Part<'_>) -> R {
        self.into().1
    }
}

impl<L, R> Unchanged<L, R> for Pair<L, R> {}

impl<L, R> From<Pair<L, R>> for (L, R) {
    #[inline(always)]
    fn from(pair: Pair<L, R>) -> (L, R) {
        (pair.0, pair.1)
    }
}

/// An integer as it was before a cast. `picks_bits` says that the cast is in a condition, where one to 8 or 16 bits
/// and one of a negative number are there for what Rust makes of them.
#[derive(Debug)]
pub struct Uncast(Number);

impl Uncast {
    /// The result in its own type, which the number must fit.
    #[inline(always)]
    pub fn fit<T: Cast>(self, cast: T, picks_bits: bool, part: Part<'_>) -> T {
        let meant = self.meant(cast, picks_bits);
        if is_marker(meant) || cast.integer().is_some_and(|cast| cast != meant) {
            part.fail(T::ONE)
        } else {
            cast
        }
    }

    /// The whole number, even if it does not fit.
    #[inline(always)]
    pub fn keep<T: Cast>(self, cast: T, picks_bits: bool, part: Part<'_>) -> T::Wide {
        cast.wide(self.meant(cast, picks_bits), part)
    }

    #[inline(always)]
    fn meant<T: Cast>(&self, cast: T, picks_bits: bool) -> Number {
        match cast.integer() {
            Some(cast)
                if picks_bits
                    && !is_marker(self.0)
                    && (size_of::<T>() < 4 || self.0 < 0 && T::IS_UNSIGNED) =>
            {
                cast
            }
            _ => self.0,
        }
    }
}

/// Takes the place of `Uncast` for a float, a `bool`, an enum or a pointer.
#[derive(Debug)]
pub struct NoInteger;

impl NoInteger {
    #[inline(always)]
    pub fn fit<T>(self, cast: T, _: bool, _: Part<'_>) -> T {
        cast
    }

    #[inline(always)]
    pub fn keep<T>(self, cast: T, _: bool, _: Part<'_>) -> T {
        cast
    }
}

/// What an integer can be cast to.
pub trait Cast: Copy {
    type Wide;
    const ONE: Self;
    const IS_UNSIGNED: bool = false;

    fn integer(self) -> Option<Number>;
    fn wide(self, whole: Number, part: Part<'_>) -> Self::Wide;
}

impl<T: Primitive> Cast for T {
    type Wide = Wide<T>;
    const ONE: T = <T as Primitive>::ONE;
    const IS_UNSIGNED: bool = <T as Primitive>::IS_UNSIGNED;

    #[inline(always)]
    fn integer(self) -> Option<Number> {
        Some(number(self))
    }

    #[inline(always)]
    fn wide(self, whole: Number, _: Part<'_>) -> Wide<T> {
        Wide::new(whole)
    }
}

macro_rules! primitives {
    ($($int:ty)*) => {$(
        impl Primitive for $int {
            const ONE: Self = 1;
            const IS_UNSIGNED: bool = <$int>::MIN == 0;
        }
    )*};
}

integers!(primitives);

macro_rules! floats {
    ($($float:ty)*) => {$(
        impl Cast for $float {
            type Wide = Self;
            const ONE: Self = 1.0;

            fn integer(self) -> Option<Number> {
                None
            }

            fn wide(self, whole: Number, part: Part<'_>) -> Self {
                if is_marker(whole) { part.fail(self) } else { self }
            }
        }
    )*};
}

floats!(f32 f64);

/// An iterator over integers.
#[derive(Debug)]
pub struct Items<'a, I>(I, Part<'a>);

impl<I: Iterator<Item: Integer>> Items<'_, I> {
    pub fn sum<T: Primitive>(self) -> T
    where
        I::Item: Typed<T>,
    {
        narrowed(self.0.fold(0, |sum, item| apply(Op::Add, sum, number(item))), self.1)
    }

    pub fn product<T: Primitive>(self) -> T
    where
        I::Item: Typed<T>,
    {
        narrowed(self.0.fold(1, |product, item| apply(Op::Mul, product, number(item))), self.1)
    }
}

/// An array or a slice.
#[allow(clippy::len_without_is_empty)]
pub trait Sliced {
    fn len(&self) -> usize;
}

impl<T, const N: usize> Sliced for [T; N] {
    fn len(&self) -> usize {
        N
    }
}

impl<T> Sliced for [T] {
    fn len(&self) -> usize {
        <[T]>::len(self)
    }
}

impl<T> Sliced for Vec<T> {
    fn len(&self) -> usize {
        Vec::len(self)
    }
}

impl<S: Sliced + ?Sized> Sliced for &S {
    fn len(&self) -> usize {
        S::len(self)
    }
}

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
