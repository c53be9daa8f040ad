//! The model run backwards: the best block, and the budgets that reach an occupancy.

use crate::limits::{MAX_REGS, WARP};
use crate::{Arch, Resources};

/// Every block size in warps, in the order that settles a tie: powers of two, then the rest, each by
/// nearness to 256 threads.
pub(crate) const BLOCK_WARPS_BY_PREFERENCE: [u32; 32] = [
    8, 4, 2, 1, 16, 32, 7, 9, 6, 10, 5, 11, 12, 3, 13, 14, 15, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27,
    28, 29, 30, 31,
];

impl Arch {
    /// The threads a block that keep the most warps resident, or `None` if no block can launch.
    ///
    /// Among equals a power of two wins, then the size nearest to 256.
    ///
    /// ```
    /// use launch_config_arch::{Arch, Resources};
    ///
    /// let arch = Arch::find("8.6").unwrap();
    /// assert_eq!(arch.best_block(Resources::new().regs(65)), Some(128));
    /// assert_eq!(arch.best_block(Resources::new().dynamic_smem(40_000)), Some(768));
    /// ```
    #[inline]
    pub const fn best_block(&self, kernel: Resources) -> Option<u32> {
        // Neither bound depends on the block, so both are worked out once.
        let most_blocks = min!(
            min!(self.blocks_by_smem(&kernel), self.blocks_by_barriers(kernel.barriers)),
            self.blocks_per_sm
        );
        let most_warps = match kernel.regs {
            0 => self.warps_per_sm(),
            1..=MAX_REGS => {
                min!(self.warps_per_partition(kernel.regs) * self.sub_partitions, self.warps_per_sm())
            }
            _ => return None,
        };
        let ceiling = min!(most_warps, most_blocks.saturating_mul(32));
        let (mut best, mut best_warps) = (None, 0);
        each!(&block_warps in &BLOCK_WARPS_BY_PREFERENCE => {
            if best_warps == ceiling {
                break;
            }
            let warps = min!(most_warps / block_warps, most_blocks) * block_warps;
            if warps > best_warps && self.block_fits_regs(kernel.regs, block_warps) {
                (best, best_warps) = (Some(block_warps * WARP), warps);
            }
        });
        best
    }

    /// The most registers a thread with which blocks of `threads` keep `warps` warps resident, or
    /// `None` if registers alone cannot get there.
    ///
    /// ```
    /// use launch_config_arch::{Arch, Resources};
    ///
    /// let arch = Arch::find("8.6").unwrap();
    /// assert_eq!(arch.regs_budget(Resources::new(), 256, 48), Some(40));
    /// ```
    pub const fn regs_budget(&self, kernel: Resources, threads: u32, warps: u32) -> Option<u32> {
        largest!(regs from 1, to MAX_REGS, where self.reaches(kernel.regs(regs), threads, warps))
    }

    /// The most dynamic shared bytes with which blocks of `threads` keep `warps` warps resident, or
    /// `None` if dynamic shared memory alone cannot get there.
    ///
    /// ```
    /// use launch_config_arch::{Arch, Resources};
    ///
    /// let arch = Arch::find("8.6").unwrap();
    /// assert_eq!(arch.smem_budget(Resources::new(), 256, 32), Some(24 * 1024));
    /// ```
    pub const fn smem_budget(&self, kernel: Resources, threads: u32, warps: u32) -> Option<u32> {
        let most = self.smem_per_block_optin;
        largest!(bytes from 0, to most, where self.reaches(kernel.dynamic_smem(bytes), threads, warps))
    }

    const fn reaches(&self, kernel: Resources, threads: u32, warps: u32) -> bool {
        self.occupancy(kernel, threads).warps() >= max!(warps, 1)
    }
}
