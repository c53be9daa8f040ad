//! Has the compiler judge an argument whose type the macro cannot see, in a builder's chain or in `args!`.
//!
//! Everything here is a trait bound, since the compiler settles bounds last, so that the user's inference stays as it
//! was. A bound cannot say "if this type is a number, check it, and otherwise let it pass". So the generated code
//! passes an untyped `0`, and lets the compiler infer its type. One impl applies to every argument and needs the `0`
//! to be a [`No`]. A second applies only to numbers and needs a [`Yes`]. Where both apply, the compiler falls back to
//! `i32`, which is `Yes`.

#![allow(missing_docs)]

use crate::generated::types::Numbers;
use cudarc::driver::{
    CudaSlice, CudaView, CudaViewMut, DeviceRepr, UnifiedSlice, UnifiedView, UnifiedViewMut,
};
use launch_config_arch::check::types::{Fit, Given, Shape, Taken, refuse_fit};
use std::marker::PhantomData;

type Yes = i32;
type No = u8;

/// Returns `value`, and compiles only if the kernel can take it.
///
/// `Takes` lists the numbers and the buffers that fit, as [`Column`] reads them. `P` is a type of the generated
/// code that has the words for a mistake. `S` judges any other type by its size.
#[inline(always)]
pub fn argument<'a, A, IsKnown, IsOne, How, Takes, P, S, V, const BYTES: usize>(
    value: A,
    _: IsKnown,
    _: IsOne,
    _: PhantomData<(Takes, P, S, V)>,
) -> A
where
    // Rust 1.88 does not take both of these in one bound.
    A: Judged<'a, IsKnown, Takes, P, BYTES, Verdict: Passes>,
    A: Judged<'a, IsKnown, Takes, P, BYTES, Verdict = V> + Pushed<IsOne, How>,
    S: BySize<Seen<A, IsKnown, IsOne, How>>,
{
    const { S::CHECK };
    value
}

/// Returns `value`. It gives generated items a place to stand, with no block around the user's temporaries.
#[inline(always)]
pub fn beside<A>(value: A, _: ()) -> A {
    value
}

/// Never called. For a wrong argument its type is `P`, whose `#[must_use]` has the warning.
pub fn warning<Takes, P, S, V: Passes>(_: PhantomData<(Takes, P, S, V)>) -> V::Warning {
    unreachable!()
}

pub trait Judged<'a, IsKnown, Takes, P, const BYTES: usize> {
    /// `()` or a [`Wrong`].
    type Verdict;
}

impl<A, Takes, P> Judged<'_, No, Takes, P, 0> for A {
    type Verdict = ();
}

impl<'a, A: Numeric<'a, Takes, BYTES>, Takes, P, const BYTES: usize> Judged<'a, Yes, Takes, P, BYTES> for A {
    type Verdict = <A::Answer as Answer>::Verdict<Wrong<P, A::Name, BYTES>>;
}

/// An argument of type `T` and of this size, which the parameter `P` does not take.
#[derive(Debug)]
pub struct Wrong<P, T, const BYTES: usize>(PhantomData<(P, T)>);

/// The generated code implements it with a bound that nothing meets for an error, and with none for a warning.
pub trait Tolerates<T, const BYTES: usize> {}

pub trait Passes {
    type Warning;
}

impl Passes for () {
    type Warning = ();
}

impl<P: Tolerates<T, BYTES>, T, const BYTES: usize> Passes for Wrong<P, T, BYTES> {
    type Warning = P;
}

/// A number or a buffer of numbers, or a reference to one.
pub trait Numeric<'a, Takes, const BYTES: usize> {
    /// The type's name in a message. A buffer uses the inferred `'a`, since the compiler would print a `'static`.
    type Name;
    type Answer: Answer;
}

impl<'a, T: Numeric<'a, Takes, BYTES>, Takes, const BYTES: usize> Numeric<'a, Takes, BYTES> for &T {
    type Name = T::Name;
    type Answer = T::Answer;
}

impl<'a, T: Numeric<'a, Takes, BYTES>, Takes, const BYTES: usize> Numeric<'a, Takes, BYTES> for &mut T {
    type Name = T::Name;
    type Answer = T::Answer;
}

/// Picks a number's own entry from a row. An entry is a number type where that type fits, and `()` where it does
/// not. A row in which nothing fits is `()` too.
pub trait Column<Row> {
    type Answer: Answer;
}

pub trait Answer {
    type Verdict<W>;
}

impl Answer for () {
    type Verdict<W> = W;
}

macro_rules! columns {
    ($($column:ident: $($type:ty)*;)*) => {$($(
        impl<U8, I8, I16, I32, I64, I128, F32, F64, Bool> Column<(U8, I8, I16, I32, I64, I128, F32, F64, Bool)> for $type
        where
            $column: Answer,
        {
            type Answer = $column;
        }

        impl Column<()> for $type {
            type Answer = ();
        }

        impl Answer for $type {
            type Verdict<W> = ();
        }

        impl<Values, Buffers> Numeric<'_, (Values, Buffers), { size_of::<$type>() }> for $type
        where
            $type: Column<Values>,
        {
            type Name = $type;
            type Answer = <$type as Column<Values>>::Answer;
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

/// What an argument gives the kernel. That is unknown for a type with the user's own `PushKernelArg`.
pub trait Pushed<IsOne, How> {
    const GIVEN: Option<Given>;
}

impl<A> Pushed<No, ()> for A {
    const GIVEN: Option<Given> = None;
}

// `How` only keeps these impls apart.
impl<T: DeviceRepr> Pushed<Yes, ()> for T {
    const GIVEN: Option<Given> = Some(Given::Value(Shape::of::<T>()));
}

impl<T: DeviceRepr> Pushed<Yes, &'static ()> for &T {
    const GIVEN: Option<Given> = Some(Given::Value(Shape::of::<T>()));
}

macro_rules! buffers {
    ($($type:ty),*) => {$(
        impl<'a, T: Column<Buffers> + 'a, Values, Buffers> Numeric<'a, (Values, Buffers), 8> for $type {
            type Name = &'a [T];
            type Answer = T::Answer;
        }

        impl<T> Pushed<Yes, *const ()> for &$type {
            const GIVEN: Option<Given> = Some(Given::Buffer(Shape::of::<T>()));
        }

        impl<T> Pushed<Yes, *const ()> for &mut $type {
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

/// An argument, with all that the compiler has found out about it.
#[derive(Debug)]
pub struct Seen<A, IsKnown, IsOne, How>(PhantomData<(A, IsKnown, IsOne, How)>);

pub trait Opaque {
    /// What it passes, where only its size can tell whether that fits.
    const GIVEN: Option<Given>;
}

impl<A: Pushed<IsOne, How>, IsKnown, IsOne, How> Opaque for Seen<A, IsKnown, IsOne, How> {
    const GIVEN: Option<Given> = if size_of::<IsKnown>() == size_of::<No>() { A::GIVEN } else { None };
}

/// `cargo build` evaluates `CHECK`, for each instance of a generic function.
pub trait BySize<A> {
    const CHECK: ();
}

impl<A> BySize<A> for () {
    const CHECK: () = ();
}

// These two stand for a parameter that is a number or points to one. They spare the generated code a constant,
// which would cost `cargo check` as much as all the rest.
impl<A: Opaque, T: Numbers> BySize<A> for (T,) {
    const CHECK: () = require_size(A::GIVEN, Taken::Value(T::SHAPE), UNNAMED, "");
}

impl<A: Opaque, T: Numbers> BySize<A> for *const T {
    const CHECK: () = require_size(A::GIVEN, Taken::Pointer(T::SHAPE), UNNAMED, "");
}

const UNNAMED: &str = "an argument of `args!` is not what the kernel takes; the last note shows which";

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
