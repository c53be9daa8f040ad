//! Tells generated code what kind of type a parameter has, through any alias.
//!
//! As in `probe.rs`, `SHAPE` exists only for the types that it knows, with a fallback of the same name for all others.

#![allow(missing_docs)]

use launch_config_arch::check::types::{Kind, Shape};
use std::marker::PhantomData;

/// A primitive number, or an array of them.
pub trait Numbers {
    const SHAPE: Shape;
}

macro_rules! scalars {
    ($($kind:ident: $($type:ty)*;)*) => {$($(
        impl Numbers for $type {
            const SHAPE: Shape = Shape::number(Kind::$kind, size_of::<$type>());
        }
    )*)*};
}

scalars! {
    Signed: i8 i16 i32 i64 i128 isize;
    Unsigned: u8 u16 u32 u64 u128 usize;
    Float: f32 f64;
    Bool: bool;
}

impl<T: Numbers, const N: usize> Numbers for [T; N] {
    const SHAPE: Shape = T::SHAPE.times(N);
}

/// `<Written<T>>::SHAPE` is the shape of a type that can be named.
#[derive(Debug)]
pub struct Written<T>(PhantomData<T>);

impl<T: Numbers> Written<T> {
    pub const SHAPE: Shape = T::SHAPE;
}

pub trait AnyShape {
    const SHAPE: Shape;
}

impl<T> AnyShape for Written<T> {
    const SHAPE: Shape = Shape::of::<T>();
}
