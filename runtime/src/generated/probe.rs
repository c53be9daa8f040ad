//! Lets generated code ask what type a constant has, and still compile whatever the answer is.
//!
//! Each probe has a method that exists only for the types of interest. For any other type, method lookup goes on
//! through `Deref` and finds a fallback of the same name.

#![allow(missing_docs)]

use crate::{Kernel, Plan};
use launch_config_arch::check::number::{FRACTIONAL, Number, OPAQUE, Op, apply, from_unsigned};
use std::marker::PhantomData;
use std::num::NonZero;
use std::ops::Deref;
use std::sync::{Arc, LazyLock};

#[derive(Debug)]
pub enum Class {
    Unsigned,
    Signed,
    Float,
    Other,
}

/// Implemented only here, and with `Signed` or `Unsigned` only for types that are laid out as that integer.
pub trait Kind<T> {
    const CLASS: Class;
}

#[derive(Debug)]
pub struct Operand<T>(PhantomData<T>);
#[derive(Debug)]
pub struct Known;
#[derive(Debug)]
pub struct Other;

macro_rules! kinds {
    ($($class:ident: $($type:ty),*;)*) => {$($(
        impl Kind<$type> for Known {
            const CLASS: Class = Class::$class;
        }
    )*)*};
}

kinds! {
    Unsigned: u8, u16, u32, u64, u128, usize, NonZero<u8>, NonZero<u16>, NonZero<u32>, NonZero<u64>, NonZero<usize>;
    Signed: i8, i16, i32, i64, i128, isize, NonZero<i32>, NonZero<i64>;
    Float: f32, f64;
}

impl<T> Kind<T> for Other {
    const CLASS: Class = Class::Other;
}

impl<T> Operand<T>
where
    Known: Kind<T>,
{
    pub fn kind(&self) -> Known {
        Known
    }
}

impl<T> Deref for Operand<T> {
    type Target = Other;

    fn deref(&self) -> &Other {
        &Other
    }
}

impl Other {
    pub fn kind(&self) -> Other {
        Other
    }
}

/// The number that a constant holds. `_kind` is never called, since a `const fn` cannot: its type is the answer.
pub const fn operand<T, K: Kind<T>>(value: &T, _kind: fn(Operand<T>) -> K) -> Number {
    match K::CLASS {
        Class::Float => return FRACTIONAL,
        Class::Other => return OPAQUE,
        Class::Signed | Class::Unsigned => {}
    }
    let mut bytes = [0; 16];
    // SAFETY: `Kind` says that `T` is laid out as an integer, so it has at most 16 bytes and no padding.
    unsafe { std::ptr::from_ref(value).cast::<u8>().copy_to(bytes.as_mut_ptr(), size_of::<T>()) };
    // CUDA has only little-endian hosts.
    match K::CLASS {
        Class::Signed => apply(Op::AsSigned, i128::from_le_bytes(bytes), 8 * size_of::<T>() as Number),
        _ => from_unsigned(u128::from_le_bytes(bytes)),
    }
}

/// The constant whose `check` method a config was given to.
#[derive(Debug)]
pub struct Checker<'a, T>(pub &'a T);

pub trait Checks {}

impl Checks for Plan {}
impl Checks for Kernel {}
impl<T: Checks> Checks for &T {}
impl<T: Checks> Checks for Arc<T> {}
impl<T: Checks> Checks for LazyLock<T> {}

impl<T: Checks> Checker<'_, T> {
    pub fn unchecked_site(&self) {}
}

impl<T> Deref for Checker<'_, T> {
    type Target = Other;

    fn deref(&self) -> &Other {
        &Other
    }
}

impl Other {
    #[deprecated = "this is no `Plan`, so its `check` does not count; pass the config through `launch_config::check(&function, config)?` too"]
    pub fn unchecked_site(&self) {}
}
