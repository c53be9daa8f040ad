//! A size on one to three axes.

use crate::util::number::Number;

/// Work, or a block, as the user gave it. A missing axis is 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    pub sizes: [Number; 3],
    pub axes: u32,
}

impl Extent {
    /// From the first three of `numbers`.
    pub const fn new(numbers: &[Number]) -> Extent {
        let (sizes, axes) = match *numbers {
            [] => ([1, 1, 1], 0),
            [x] => ([x, 1, 1], 1),
            [x, y] => ([x, y, 1], 2),
            [x, y, z, ..] => ([x, y, z], 3),
        };
        Extent { sizes, axes }
    }
}
