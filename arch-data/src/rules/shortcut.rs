//! The grid of an ordinary launch, with every check done beforehand and no division.

use super::tiling::Tiling;
use crate::plan::extent::Extent;
use crate::util::dims::volume;

/// What `Tiling::grid` gives, for as much work as is known to pass. The default knows of none.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shortcut {
    axes: [AxisShortcut; 3],
    min_axes: u32,
    /// The most blocks on all axes together.
    most_blocks: u64,
}

#[derive(Clone, Copy, Debug, Default)]
struct AxisShortcut {
    most_items: u64,
    most_blocks: u64,
    /// `u64::MAX / tile`. For `items` from 1 up to this number, the high half of their product with it is
    /// `(items - 1) / tile`.
    reciprocal: u64,
}

impl Shortcut {
    pub fn new(tiling: &Tiling) -> Shortcut {
        if volume(tiling.cluster) > 1 {
            return Shortcut::default();
        }
        let resident = tiling.resident.filter(|_| tiling.needs_residency());
        Shortcut {
            axes: [0, 1, 2].map(|axis| AxisShortcut::new(tiling, axis)),
            min_axes: tiling.min_axes,
            most_blocks: resident.map_or(u64::MAX, |(blocks, _)| blocks),
        }
    }

    /// `None` leaves it to `Tiling::grid`.
    #[inline(always)]
    pub fn grid(&self, work: Extent) -> Option<[u32; 3]> {
        // The caller's type fixes `work.axes`, so the optimiser keeps only the axes that there are.
        let blocks = |axis: usize| match axis < work.axes as usize {
            true => self.axes[axis].blocks(work.sizes[axis]),
            false => Some(1),
        };
        let grid = [blocks(0)?, blocks(1)?, blocks(2)?];
        (work.axes >= self.min_axes && (work.axes == 1 || volume(grid) <= self.most_blocks)).then_some(grid)
    }
}

impl AxisShortcut {
    fn new(tiling: &Tiling, axis: usize) -> AxisShortcut {
        let mut shortcut =
            AxisShortcut { reciprocal: u64::MAX / tiling.tile[axis], ..AxisShortcut::default() };
        // Less work never fails where more passes, so the limit is found one bit at a time.
        for bit in (0..u64::BITS).rev() {
            let (items, mut work) = (shortcut.most_items | 1 << bit, [1; 3]);
            work[axis] = items.into();
            if let (true, Ok(grid)) = (items <= shortcut.reciprocal, tiling.grid(Extent::new(&work))) {
                (shortcut.most_items, shortcut.most_blocks) = (items, grid[axis].into());
            }
        }
        shortcut
    }

    #[inline(always)]
    fn blocks(&self, items: i128) -> Option<u32> {
        let items = u64::try_from(items).ok().filter(|items| items.wrapping_sub(1) < self.most_items)?;
        let last_block = ((u128::from(items) * u128::from(self.reciprocal)) >> 64) as u64;
        Some(self.most_blocks.min(last_block + 1) as u32)
    }
}
