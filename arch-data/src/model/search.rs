//! The model run backwards: the block that keeps the most warps resident, and the most registers or shared memory
//! with which an occupancy is reached.

use super::arch::Arch;
use super::limits::{MAX_REGS, MAX_THREADS, WARP};
use super::resources::Resources;

/// The block that wins a tie, unless the caller names another.
pub const USUAL_THREADS: u32 = 256;

/// One-dimensional blocks of whole warps, each scored by its occupancy on the worst GPU seen so far.
#[derive(Clone, Copy, Debug)]
pub struct BlockSearch {
    /// Bit `n` is set while the block of `n + 1` warps is a candidate.
    candidates: u32,
    /// In thousandths of a percent.
    scores: [u32; 32],
}

/// Runs `body` with the warps of each candidate, in ascending order.
macro_rules! each_candidate {
    ($warps:ident in $candidates:expr => $body:block) => {{
        let mut rest: u32 = $candidates;
        while rest != 0 {
            let $warps = rest.trailing_zeros() % 32 + 1;
            rest &= rest - 1;
            $body
        }
    }};
}

impl BlockSearch {
    /// Every multiple of 32 threads, up to 1024.
    pub const WHOLE_WARPS: BlockSearch = BlockSearch { candidates: u32::MAX, scores: [u32::MAX; 32] };
    /// 32, 64, 128, 256, 512 and 1024 threads.
    pub const POWERS_OF_TWO: BlockSearch = BlockSearch { candidates: 0x8000_808b, scores: [u32::MAX; 32] };

    /// Drops the blocks of fewer than `least` or more than `most` threads.
    pub const fn between(&mut self, least: u32, most: u32) {
        const fn up_to(threads: u32) -> u32 {
            ((1_u64 << (min!(threads, MAX_THREADS) / WARP)) - 1) as u32
        }
        self.candidates &= up_to(most) & !up_to(least.saturating_sub(1));
    }

    pub(crate) const fn keep_powers_of_two(&mut self) {
        self.candidates &= BlockSearch::POWERS_OF_TWO.candidates;
    }

    /// Scores each block on one more GPU, and drops those that cannot launch there.
    pub const fn score_on(&mut self, arch: &Arch, kernel: Resources, smem_per_thread: u32) {
        each_candidate!(warps in self.candidates => {
            let bytes = smem_per_thread.saturating_mul(warps * WARP).saturating_add(kernel.dynamic_smem);
            let occupancy = arch.occupancy(kernel.dynamic_smem(bytes), warps * WARP);
            if occupancy.blocks() == 0 {
                self.candidates &= !(1 << (warps - 1));
            }
            let score = &mut self.scores[warps as usize - 1];
            *score = min!(*score, occupancy.thousandths());
        });
    }

    /// The threads of the best block. Among equals a power of two wins, then the one nearest to `near`, then
    /// the smaller.
    pub const fn best(&self, near: u32) -> Option<u32> {
        let (mut best, mut best_rank) = (None, 0);
        each_candidate!(warps in self.candidates => {
            let closeness = u32::MAX - near.abs_diff(warps * WARP);
            let score = self.scores[warps as usize - 1] << 1 | warps.is_power_of_two() as u32;
            let rank = (score as u64) << 32 | closeness as u64;
            if rank > best_rank {
                (best, best_rank) = (Some(warps * WARP), rank);
            }
        });
        best
    }

    /// The threads of every block that is as good as the best.
    pub fn all_best(&self) -> impl Iterator<Item = u32> {
        let candidates = (0..32).filter(|index| self.candidates >> index & 1 == 1);
        let best = candidates.clone().map(|index| self.scores[index]).max();
        candidates
            .filter(move |&index| Some(self.scores[index]) == best)
            .map(|index| (index as u32 + 1) * WARP)
    }
}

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
    pub const fn best_block(&self, kernel: Resources) -> Option<u32> {
        let mut search = BlockSearch::WHOLE_WARPS;
        search.score_on(self, kernel, 0);
        search.best(USUAL_THREADS)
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
