//! The items that a launch must cover.

use launch_config_arch::check::Extent;
use launch_config_arch::check::number::{INVALID, Number};

/// A size on one to three axes: an integer, or a tuple or array of two or three.
///
/// ```
/// # use launch_config::{Plan, launch_config};
/// #[launch_config(cc = "8.6", block = (16, 16))]
/// const TILES: Plan;
///
/// let (width, height) = (1920_usize, 1080_u32);
/// assert_eq!(TILES.config((width, height))?.grid_dim, (120, 68, 1));
/// assert_eq!(TILES.config([32, 32, 3])?.grid_dim, (2, 2, 3));
/// # Ok::<(), launch_config::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an amount of work",
    label = "expected an integer, or a tuple or array of two or three",
    note = "unless the attribute has `work`, `launch` takes the number of items after the stream"
)]
pub trait Work: sealed::Axes {}

pub(crate) mod sealed {
    use super::{Extent, Number};

    pub trait Axes {
        fn extent(self) -> Extent;
    }

    #[diagnostic::on_unimplemented(message = "expected an integer, found `{Self}`")]
    pub trait Integer {
        fn number(self) -> Number;
    }
}

pub(crate) use sealed::Integer;

macro_rules! work {
    ($([$($generics:ident),*] $type:ty, $pattern:pat => $($axis:ident)+;)*) => {$(
        impl<$($generics: sealed::Integer),*> Work for $type {}

        impl<$($generics: sealed::Integer),*> sealed::Axes for $type {
            #[inline]
            fn extent(self) -> Extent {
                let $pattern = self;
                Extent::new(&[$(number($axis)),+])
            }
        }
    )*};
}

macro_rules! amounts {
    ($($int:ty)*) => {$(
        impl sealed::Integer for $int {
            #[inline]
            fn number(self) -> Number {
                Number::try_from(self).unwrap_or(INVALID)
            }
        }

        work!([] $int, x => x;);
    )*};
}

amounts!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

#[diagnostic::do_not_recommend]
impl<T: Integer + Copy> Integer for &T {
    #[inline]
    fn number(self) -> Number {
        T::number(*self)
    }
}

#[doc(hidden)]
#[diagnostic::do_not_recommend]
impl Work for Extent {}

impl sealed::Axes for Extent {
    #[inline]
    fn extent(self) -> Extent {
        self
    }
}

work! {
    [X, Y] (X, Y), (x, y) => x y;
    [X, Y, Z] (X, Y, Z), (x, y, z) => x y z;
    [T] [T; 2], [x, y] => x y;
    [T] [T; 3], [x, y, z] => x y z;
}

#[doc(hidden)]
#[inline]
pub fn extent(work: impl Work) -> Extent {
    work.extent()
}

#[doc(hidden)]
#[inline]
pub fn number<T: sealed::Integer>(integer: T) -> Number {
    integer.number()
}
