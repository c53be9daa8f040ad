//! Launches that are known to pass, worked out beforehand so that a few comparisons can stand in for the rules.
//! A launch that is not among them may pass all the same: only the rules can tell.

use crate::model::limits::{MAX_BLOCK, MAX_GRID, MAX_THREADS, WARP};
use crate::util::dims::same_dims;

#[derive(Clone, Copy, Debug, Default)]
pub struct Passing {
    /// One block that passes, or zeros.
    pub block: [u32; 3],
    /// Bit `n` is set if every block of exactly `n + 1` warps passes, whatever its shape.
    pub warps: u32,
    /// The fewest and the most dynamic shared bytes that pass, with each of those blocks.
    pub smem: (u32, u32),
}

impl Passing {
    #[inline(always)]
    pub const fn has_block(&self, block: [u32; 3]) -> bool {
        let [x, y, z] = block;
        if x.wrapping_sub(1) >= MAX_BLOCK[0]
            || y.wrapping_sub(1) >= MAX_BLOCK[1]
            || z.wrapping_sub(1) >= MAX_BLOCK[2]
        {
            return false;
        }
        let threads = x * y * z;
        (threads <= MAX_THREADS && threads % WARP == 0 && self.warps >> (threads / WARP - 1) & 1 == 1)
            || same_dims(block, self.block)
    }

    #[inline(always)]
    pub const fn has_smem(&self, bytes: u32) -> bool {
        self.smem.0 <= bytes && bytes <= self.smem.1
    }

    /// Only for a plan whose `Tiling` does not restrict the grid.
    #[inline(always)]
    pub const fn has_grid([x, y, z]: [u32; 3]) -> bool {
        x.wrapping_sub(1) < MAX_GRID[0] && y.wrapping_sub(1) < MAX_GRID[1] && z.wrapping_sub(1) < MAX_GRID[2]
    }

    /// The value for `warps`, from a test of one-dimensional blocks.
    pub fn warps_that(mut pass: impl FnMut([u32; 3]) -> bool) -> u32 {
        (0..32).filter(|index| pass([(index + 1) * WARP, 1, 1])).map(|index| 1 << index).sum()
    }
}
