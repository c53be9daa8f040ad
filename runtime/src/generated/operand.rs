//! Has the compiler judge an argument whose type the macro cannot see, in a builder's chain or in `args!`.
//!
//! Everything here is a trait bound, since the compiler settles bounds last, so that the user's inference stays as it
//! was. A bound cannot say "if this type is a number, check it, and otherwise let it pass". So the generated code
//! passes an untyped `0`, and lets the compiler infer its type. One impl applies to every argument and needs the `0`
//! to be a [`No`]. A second applies only to numbers and needs a [`Yes`]. Where both apply, the compiler falls back to
//! `i32`, which is `Yes`.

#![allow(missing_docs)]

use crate::generated::probe::Numbers;
use cudarc::driver::{
    CudaSlice, CudaView, CudaViewMut, DeviceRepr, UnifiedSlice, UnifiedView, UnifiedViewMut,
};
use launch_config_arch::check::types::{Fit, Given, Shape, Taken, refuse_fit};
use std::marker::PhantomData;

type Yes = i32;
type No = u8;

/// Returns `value`, and compiles only if the kernel can take it.
///
/// `Takes` says which numbers and buffers fit, as [`Entry`] reads it. `S` judges any other type by its size.
#[inline(always)]
pub fn argument<'a, A, IsKnown, IsOne, How, Takes, S, Reach, V>(
    value: A,
    _: IsKnown,
    _: IsOne,
    _: PhantomData<(Takes, S, Reach, V)>,
) -> A
where
    A: Judged<'a, IsKnown, Name: Entry<Takes, Verdict = V>> + Pushed<IsOne, How, Reach>,
    // With `V` in this bound, the compiler would blame the whole call and not the argument.
    <A::Name as Entry<Takes>>::Verdict: Tolerates<A::Name>,
    S: BySize<(A, IsKnown, IsOne, How, Reach)>,
{
    const { S::CHECK };
    value
}

/// Returns `value`. It gives generated items a place to stand, with no block around the user's temporaries.
#[inline(always)]
pub fn beside<A>(value: A, _: ()) -> A {
    value
}

/// Never called. It has the type of the argument's verdict, whose `#[must_use]` has the warning.
pub fn warning<Takes, V>(_: PhantomData<(Takes, (), Concrete, V)>) -> V {
    unreachable!()
}

pub trait Judged<'a, IsKnown> {
    /// That of [`Numeric`], or `()` for any other type.
    type Name;
}

impl<A> Judged<'_, No> for A {
    type Name = ();
}

impl<'a, A: Numeric<'a>> Judged<'a, Yes> for A {
    type Name = A::Name;
}

/// A verdict on an argument of type `T`: `()` if it fits, or else a type of the generated code that has the words for
/// the mistake. That type implements this with a bound that nothing meets for an error, and with none for a warning.
pub trait Tolerates<T> {}

impl<T> Tolerates<T> for () {}

/// A number or a buffer of numbers, or a reference to one.
pub trait Numeric<'a> {
    /// The number, or a slice of them. A slice has the inferred `'a`, since a message would show a `'static`.
    type Name;
}

impl<'a, T: Numeric<'a>> Numeric<'a> for &T {
    type Name = T::Name;
}

impl<'a, T: Numeric<'a>> Numeric<'a> for &mut T {
    type Name = T::Name;
}

/// Picks a type's own verdict from two rows, one for numbers and one for buffers.
pub trait Entry<Rows> {
    type Verdict;
}

impl<Rows> Entry<Rows> for () {
    type Verdict = ();
}

impl<T: Entry<(Buffers, ())>, Values, Buffers> Entry<(Values, Buffers)> for &[T] {
    type Verdict = T::Verdict;
}

macro_rules! columns {
    ($($column:ident: $($type:ty)*;)*) => {$($(
        impl<U8, I8, I16, I32, I64, I128, F32, F64, Bool, Buffers>
            Entry<((U8, I8, I16, I32, I64, I128, F32, F64, Bool), Buffers)> for $type
        {
            type Verdict = $column;
        }

        impl Numeric<'_> for $type {
            type Name = $type;
        }
    )*)*};
}

columns! {
    U8: u8;
    I8: i8;
    I16: i16 u16;
    I32: i32 u32;
    I64: i64 u64 isize usize;
    I128: i128 u128;
    F32: f32;
    F64: f64;
    Bool: bool;
}

/// Which types are judged by their size: `Concrete` or `Any`. Where a generic function may test its type before it
/// launches, an instance that would not fit may never get there.
pub trait Within<Reach> {}

pub type Any = u8;
pub type Concrete = ();

impl<T> Within<Any> for T {}
// All plain data has this trait, but a type parameter has it only through a bound that nobody writes.
impl<T: std::panic::RefUnwindSafe> Within<Concrete> for T {}

/// What an argument gives the kernel. That is unknown for a type with the user's own `PushKernelArg`.
pub trait Pushed<IsOne, How, Reach> {
    const GIVEN: Option<Given>;
}

impl<A, Reach> Pushed<No, (), Reach> for A {
    const GIVEN: Option<Given> = None;
}

// `How` only keeps these impls apart.
impl<T: DeviceRepr + Within<Reach>, Reach> Pushed<Yes, (), Reach> for T {
    const GIVEN: Option<Given> = Some(Given::Value(Shape::of::<T>()));
}

impl<T: DeviceRepr + Within<Reach>, Reach> Pushed<Yes, &'static (), Reach> for &T {
    const GIVEN: Option<Given> = Some(Given::Value(Shape::of::<T>()));
}

macro_rules! buffers {
    ($($type:ty),*) => {$(
        impl<'a, T: Numeric<'a, Name = T> + 'a> Numeric<'a> for $type {
            type Name = &'a [T];
        }

        impl<T: Within<Reach>, Reach> Pushed<Yes, *const (), Reach> for &$type {
            const GIVEN: Option<Given> = Some(Given::Buffer(Shape::of::<T>()));
        }

        impl<T: Within<Reach>, Reach> Pushed<Yes, *const (), Reach> for &mut $type {
            const GIVEN: Option<Given> = Some(Given::Buffer(Shape::of::<T>()));
        }
    )*};
}

buffers!(
    CudaSlice<T>,
    CudaView<'_, T>,
    CudaViewMut<'_, T>,
    UnifiedSlice<T>,
    UnifiedView<'_, T>,
    UnifiedViewMut<'_, T>
);

/// An argument's type, in a tuple with all that the compiler has found out about it.
pub trait Opaque {
    /// What it passes, where only its size can tell whether that fits.
    const GIVEN: Option<Given>;
}

impl<A: Pushed<IsOne, How, R>, IsKnown, IsOne, How, R> Opaque for (A, IsKnown, IsOne, How, R) {
    const GIVEN: Option<Given> = if size_of::<IsKnown>() == size_of::<No>() { A::GIVEN } else { None };
}

/// `cargo build` evaluates `CHECK`, for each instance of a generic function.
pub trait BySize<A> {
    const CHECK: ();
}

impl<A> BySize<A> for () {
    const CHECK: () = ();
}

/// A parameter that is a number or points to one, as most are: `P` is `f32` or `&[f32]`, and `N` counts from 1.
/// Its check needs no generated items, which cost `cargo check` several times as much as all the rest.
#[derive(Debug)]
pub struct Plain<P, const N: usize>(PhantomData<P>);

impl<P: Parameter, const N: usize> Plain<P, N> {
    /// As [`argument`].
    #[inline(always)]
    pub fn argument<'a, A, IsKnown, IsOne, How>(value: A, _: IsKnown, _: IsOne) -> A
    where
        A: Judged<'a, IsKnown, Name: Fits<P, N>> + Pushed<IsOne, How, Concrete>,
    {
        const UNNAMED: &str =
            "an argument of `args!` is not what the kernel takes; the last note shows which";
        const { require_size(<(A, IsKnown, IsOne, How, Concrete) as Opaque>::GIVEN, P::TAKEN, UNNAMED, "") };
        value
    }
}

pub trait Parameter {
    const TAKEN: Taken;
}

/// What `fit` in arch-data says, for these parameters. A test compares the two.
#[diagnostic::on_unimplemented(
    message = "argument {N} is `{Self}`, but the kernel takes `{P}`",
    label = "not what the kernel takes",
    note = "if this is deliberate, write `allow(arg_type)`"
)]
pub trait Fits<P, const N: usize> {}

#[diagnostic::do_not_recommend]
impl<P, const N: usize> Fits<P, N> for () {}

macro_rules! plain {
    ($($takes:ty: $($own:ty)*;)*) => {$(
        impl Parameter for $takes {
            const TAKEN: Taken = Taken::Value(<$takes>::SHAPE);
        }

        impl Parameter for &[$takes] {
            const TAKEN: Taken = Taken::Pointer(<$takes>::SHAPE);
        }

        $(plain!($takes = $own); plain!(&[$takes] = &[$own]);)*
        // Bytes fit any pointer, and so does an address.
        plain!(&[$takes] = &[u8], i64, u64, isize, usize);
    )*};
    ($takes:ty = $($own:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<const N: usize> Fits<$takes, N> for $own {}
    )*};
}

plain! {
    i32: i32 u32;
    u32: i32 u32;
    i64: i64 u64 isize usize;
    u64: i64 u64 isize usize;
    f32: f32;
    f64: f64;
}

// Where a type has only one impl, the compiler's error would quote that impl.
plain!(() = f32, f64, &[f32], &[f64]);

#[track_caller]
pub const fn require_size(given: Option<Given>, taken: Taken, message: &str, help: &str) {
    if let Some(given) = given {
        refuse_fit(given, taken, &[Fit::OtherKind, Fit::OtherSize], message, help);
    }
}

/// For `args!` with no operands, whose result is the builder itself.
pub trait Unchanged {
    fn __unchanged(&mut self) -> &mut Self {
        self
    }
}

impl<T> Unchanged for T {}
