//! Lets generated code ask what a type is, through any alias, and still compile whatever the answer is.
//!
//! Each question is an item of [`Probe`] that exists only for the types of interest. For any other type the compiler
//! finds a fallback of the same name: a constant of [`AnyShape`], or through `Deref` a method of [`Other`].

#![allow(missing_docs)]

use crate::{Kernel, Plan};
use launch_config_arch::check::number::{FRACTIONAL, Number, OPAQUE, Op, apply, from_unsigned};
use launch_config_arch::check::types::{Kind, Shape};
use std::marker::PhantomData;
use std::num::NonZero;
use std::ops::Deref;
use std::sync::{Arc, LazyLock};

#[derive(Debug)]
pub struct Probe<T>(PhantomData<T>);

/// A probe for the type of a value.
pub fn probe<T>(_: &T) -> Probe<T> {
    Probe(PhantomData)
}

#[derive(Debug)]
pub struct Other;

impl<T> Deref for Probe<T> {
    type Target = Other;

    fn deref(&self) -> &Other {
        &Other
    }
}

/// A primitive number, or an array of them.
pub trait Numbers {
    const SHAPE: Shape;
}

macro_rules! scalars {
    ($($kind:ident: $($type:ty),*;)*) => {$($(
        impl Numbers for $type {
            const SHAPE: Shape = Shape::number(Kind::$kind, size_of::<$type>());
        }
    )*)*};
}

scalars! {
    Unsigned: u8, u16, u32, u64, u128, usize, NonZero<u8>, NonZero<u16>, NonZero<u32>, NonZero<u64>, NonZero<usize>;
    Signed: i8, i16, i32, i64, i128, isize, NonZero<i32>, NonZero<i64>;
    Float: f32, f64;
    Bool: bool;
}

impl<T: Numbers, const N: usize> Numbers for [T; N] {
    const SHAPE: Shape = T::SHAPE.times(N);
}

impl<T: Numbers> Probe<T> {
    pub const SHAPE: Shape = T::SHAPE;

    pub fn kind(self) -> Self {
        self
    }
}

pub trait AnyShape {
    const SHAPE: Shape;
}

impl<T> AnyShape for Probe<T> {
    const SHAPE: Shape = Shape::of::<T>();
}

impl Other {
    pub fn kind(&self) -> Other {
        Other
    }

    #[deprecated = "this is no `Plan`, so its `check` does not count; pass the config through `launch_config::check(&function, config)?` too"]
    pub fn unchecked_site(&self) {}
}

/// The result of `kind` for a `T`. Implemented only here.
pub trait Answer<T> {
    const SHAPE: Shape;
}

impl<T: Numbers> Answer<T> for Probe<T> {
    const SHAPE: Shape = T::SHAPE;
}

impl<T> Answer<T> for Other {
    const SHAPE: Shape = Shape::of::<T>();
}

/// The number that a constant holds. `_kind` is never called, since a `const fn` cannot: its type is the answer.
pub const fn operand<T, A: Answer<T>>(value: &T, _kind: fn(Probe<T>) -> A) -> Number {
    match A::SHAPE.kind {
        Kind::Signed | Kind::Unsigned if A::SHAPE.is_number() => {}
        Kind::Float => return FRACTIONAL,
        _ => return OPAQUE,
    }
    let mut bytes = [0; 16];
    // SAFETY: `T` is laid out as one integer, so it has at most 16 bytes and no padding.
    unsafe { std::ptr::from_ref(value).cast::<u8>().copy_to(bytes.as_mut_ptr(), size_of::<T>()) };
    // CUDA has only little-endian hosts.
    match A::SHAPE.kind {
        Kind::Signed => apply(Op::AsSigned, i128::from_le_bytes(bytes), 8 * size_of::<T>() as Number),
        _ => from_unsigned(u128::from_le_bytes(bytes)),
    }
}

/// A constant whose `check` method counts as the check of a config.
pub trait Checks {}

impl Checks for Plan {}
impl Checks for Kernel {}
impl<T: Checks> Checks for &T {}
impl<T: Checks> Checks for Arc<T> {}
impl<T: Checks> Checks for LazyLock<T> {}

impl<T: Checks> Probe<T> {
    pub fn unchecked_site(&self) {}
}
