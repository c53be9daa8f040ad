//! A launch site: one `LaunchConfig` in a function's body.

use super::key::Key;

/// A field of cudarc's `LaunchConfig`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Block,
    Smem,
    Grid,
}

impl Field {
    pub const ALL: [Field; 3] = [Field::Block, Field::Smem, Field::Grid];

    pub const fn key(self) -> Key {
        [Key::BlockDim, Key::SharedMemBytes, Key::GridDim][self as usize]
    }

    pub const fn name(self) -> &'static str {
        self.key().name()
    }

    pub const fn axes(self) -> usize {
        self.key().bounds().axes()
    }
}

/// How sure it is that a site's values are ever launched, from the surest down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Straight,
    /// A condition stands between the start of the function and the launch, and it may be about the device.
    AfterGuard,
    /// The site is under an `if` or `match`, which may exist for one target only.
    Branch,
    /// A condition tests a constant that the site uses, or the site may be no launch at all.
    Tested,
    /// The value is one arm of an `if` or `match`: a special case, which may well be slow.
    Arm,
    /// It is such a special case, and a condition may also keep it from the launch.
    Guarded,
    /// The numbers are the bounds of a run-time value.
    Bounded,
}
