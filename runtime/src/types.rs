//! Tells generated code what kind of type a parameter or an argument has, through any alias.
//!
//! As in `probe.rs`, each probe has an item that exists only for the types that it knows, and a fallback of the
//! same name for all others.

#![allow(missing_docs)]

use cudarc::driver::{
    CudaSlice, CudaView, CudaViewMut, DeviceRepr, UnifiedSlice, UnifiedView, UnifiedViewMut,
};
use launch_config_arch::check::types::{Given, Kind, Shape};
use std::marker::PhantomData;
use std::ops::Deref;

/// A primitive number, or an array of them.
pub trait Numbers {
    const SHAPE: Shape;
}

/// A primitive number.
pub trait Scalar: Numbers {
    /// The type itself. A bound on this, unlike one on the type, cannot decide what type `2.0` has.
    type Same: 'static;
}

macro_rules! scalars {
    ($($kind:ident: $($type:ty)*;)*) => {$($(
        impl Numbers for $type {
            const SHAPE: Shape = Shape::number(Kind::$kind, size_of::<$type>());
        }

        impl Scalar for $type {
            type Same = $type;
        }

        impl Class for $type {}

        impl Class for &[$type] {}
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

pub trait BySize {
    const SHAPE: Shape;
}

impl<T> BySize for Written<T> {
    const SHAPE: Shape = Shape::of::<T>();
}

/// What the argument of a builder turns out to be: a number, `&[number]` for a buffer, or one of the three below.
pub trait Class {
    /// What it passes, where only its size tells whether that fits.
    const BY_SIZE: Option<Given> = None;
}

#[derive(Debug)]
pub struct Opaque<T>(PhantomData<T>);
#[derive(Debug)]
pub struct OpaqueBuffer<T>(PhantomData<T>);
/// A type with a `PushKernelArg` of the user's, which can push anything.
#[derive(Debug)]
pub struct Custom;

impl<T> Class for Opaque<T> {
    const BY_SIZE: Option<Given> = Some(Given::Value(Shape::of::<T>()));
}

impl<T> Class for OpaqueBuffer<T> {
    const BY_SIZE: Option<Given> = Some(Given::Buffer(Shape::of::<T>()));
}

impl Class for Custom {}

pub trait Buffer {
    type Element;
}

macro_rules! buffers {
    ($($type:ty),*) => {$(
        impl<T> Buffer for $type {
            type Element = T;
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

/// Stands for the type `A` of an argument. `STEP` counts the guesses that `class` has been through.
#[derive(Debug)]
pub struct Argument<A, const STEP: u8 = 0>(PhantomData<fn() -> A>);

impl<A> Argument<A> {
    pub const NEW: Self = Argument(PhantomData);

    /// Makes `A` the type of this argument.
    pub fn is(self, _: &A) {}
}

impl<A> Clone for Argument<A> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A> Copy for Argument<A> {}

macro_rules! guesses {
    ($($step:literal => $class:ty where [$($bounds:tt)*];)*) => {$(
        impl<A: Deref> Argument<A, $step> where $($bounds)* {
            pub fn class(&self) -> PhantomData<$class> {
                PhantomData
            }

            pub fn pushes_one(&self) -> One {
                One
            }
        }

        impl<A> Deref for Argument<A, $step> {
            type Target = Argument<A, { $step + 1 }>;

            fn deref(&self) -> &Self::Target {
                &Argument(PhantomData)
            }
        }
    )*};
}

type Element<A> = <<A as Deref>::Target as Buffer>::Element;

guesses! {
    0 => <A::Target as Scalar>::Same where [A::Target: Scalar];
    1 => &'static [<Element<A> as Scalar>::Same] where [A::Target: Buffer, Element<A>: Scalar];
    2 => OpaqueBuffer<Element<A>> where [A::Target: Buffer];
    3 => Opaque<A::Target> where [A::Target: DeviceRepr + Sized];
}

impl<A> Argument<A, 4> {
    pub fn class(&self) -> PhantomData<Custom> {
        PhantomData
    }

    pub fn pushes_one(&self) -> Custom {
        Custom
    }
}

/// Says that an argument is one parameter. `a.or(b)` is `Custom` if either is.
#[derive(Debug)]
pub struct One;

impl One {
    pub fn or<T>(self, other: T) -> T {
        other
    }
}

impl Custom {
    pub fn or<T>(self, _: T) -> Custom {
        self
    }
}
