//! A launch site: one `LaunchConfig` in a function's body.

use super::slot::{Bounds, Form, Slot};
use crate::util::number::Number;

/// A field of cudarc's `LaunchConfig`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Block,
    Smem,
    Grid,
}

impl Field {
    pub const ALL: [Field; 3] = [Field::Block, Field::Smem, Field::Grid];

    pub const fn name(self) -> &'static str {
        ["block_dim", "shared_mem_bytes", "grid_dim"][self as usize]
    }

    pub const fn axes(self) -> usize {
        self.bounds().axes()
    }

    pub(crate) const fn bounds(self) -> Bounds {
        let form = if let Field::Smem = self { Form::Bytes } else { Form::Axes };
        Bounds { form, least: 0, most: u32::MAX as Number }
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

#[derive(Clone, Copy, Debug)]
pub struct Site {
    /// The three axes of the block, the shared bytes, and the three axes of the grid.
    numbers: [Number; 7],
    slots: [Slot; 3],
    pub(crate) place: Place,
}

impl Site {
    pub const fn new(numbers: [Number; 7], place: Place) -> Site {
        let mut site = Site { numbers, slots: [Slot::Absent; 3], place };
        each!(&field in &Field::ALL => {
            site.slots[field as usize] = Slot::new(field.bounds(), site.numbers(field));
        });
        site
    }

    /// The numbers of a field as they were written.
    pub(crate) const fn numbers(&self, field: Field) -> &[Number] {
        let start = [0, 3, 4][field as usize];
        self.numbers.split_at(start).1.split_at(field.axes()).0
    }

    pub(crate) const fn slot(&self, field: Field) -> &Slot {
        &self.slots[field as usize]
    }

    pub(crate) const fn set(&mut self, field: Field, dims: [u32; 3]) {
        self.slots[field as usize] = Slot::Known(dims);
    }

    pub(crate) const fn smem(&self) -> Option<u32> {
        Some(some!(self.slot(Field::Smem).known())[0])
    }
}
