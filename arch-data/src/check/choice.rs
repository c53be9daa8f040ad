//! The block that a plan stands for: written, required, the best of a range, or chosen.

use super::launch::{same_dims, target_bit};
use super::text::volume;
use super::{Extent, Fault, Key, Spec, Target};
use crate::Occupancy;
use crate::budget::BLOCK_WARPS_BY_PREFERENCE;
use crate::limits::{MAX_THREADS, WARP};

/// Any kernel can take this block: 8 warps of 255 registers fit every GPU but the small Jetsons.
pub(crate) const SAFE_THREADS: u32 = 256;

/// The keys, the targets, and the block that follows from them.
#[derive(Clone, Copy, Debug)]
pub struct Planned<'a> {
    pub(crate) targets: &'a [Target],
    pub(crate) spec: Spec,
    pub(crate) block: [u32; 3],
}

impl<'a> Planned<'a> {
    /// Never fails: where no block fits, the rules say why.
    pub const fn new(targets: &'a [Target], spec: Spec) -> Self {
        // Only beside an error that the macro has raised.
        const NO_TARGET: &[Target] = &[Target::named("8.0")];
        let targets = if targets.is_empty() { NO_TARGET } else { targets };
        let mut planned = Planned { targets, spec, block: [1; 3] };
        planned.block = match (spec.dims(Key::Block), spec.dims(Key::BlockRange)) {
            (Some(block), _) => block,
            (None, Some([least, most, _])) => [planned.best_of_range(least, most), 1, 1],
            (None, None) => or!(targets[0].required_block(), [planned.chosen_threads(), 1, 1]),
        };
        planned
    }

    /// For the block that `new` has given the macro. The search is slow in const evaluation.
    pub const fn with_known_block(targets: &'a [Target], spec: Spec, block: [u32; 3]) -> Self {
        Planned { targets, spec, block }
    }

    /// The same plan and block on a real device, whose figures replace the written ones.
    pub const fn on<'b>(&self, device: &'b Target) -> Planned<'b> {
        let mut spec = self.spec;
        spec.remove(Key::Regs);
        spec.remove(Key::StaticSmem);
        spec.remove(Key::MaxThreads);
        Planned { targets: core::slice::from_ref(device), spec, block: self.block }
    }

    pub const fn targets(&self) -> &'a [Target] {
        self.targets
    }

    pub const fn spec(&self) -> &Spec {
        &self.spec
    }

    pub const fn block(&self) -> [u32; 3] {
        self.block
    }

    /// The most dynamic shared bytes that the plan's block may have.
    pub const fn dynamic_smem(&self) -> u64 {
        self.spec.dynamic_smem(volume(self.block)).1
    }

    /// The smallest and the largest block that the plan allows.
    pub const fn block_bounds(&self) -> ([u32; 3], [u32; 3]) {
        match self.spec.dims(Key::BlockRange) {
            Some([least, most, _]) if !self.spec.has(Key::Block) => ([least, 1, 1], [most, 1, 1]),
            _ => (self.block, self.block),
        }
    }

    /// The occupancy on the worst target.
    pub const fn occupancy(&self) -> Occupancy {
        self.worst(volume(self.block), self.dynamic_smem()).1
    }

    /// Takes one block out of a written range.
    pub const fn with_block(mut self, block: Extent) -> Result<Self, Fault> {
        let dims = block.saturated();
        if self.spec.has(Key::BlockRange) {
            let threads = block.sizes[0].saturating_mul(block.sizes[1]).saturating_mul(block.sizes[2]);
            if let Some(fault) = first!(self.range_fault(threads), self.fault(dims, 0)) {
                return Err(fault);
            }
        } else if !same_dims(dims, self.block) {
            return Err(Fault::BlockMismatch { block: dims, planned: self.block });
        }
        self.spec.set_dims(Key::Block, dims);
        self.block = dims;
        Ok(self)
    }

    /// Takes one size out of a written range.
    pub const fn with_smem(mut self, bytes: u64) -> Result<Self, Fault> {
        let (min, max) = match self.spec.dims(Key::SmemRange) {
            Some([least, most, _]) => (least, most),
            None => or!(self.spec.smem_bounds(), (0, 0)),
        };
        if bytes < min as u64 || bytes > max as u64 {
            return Err(Fault::SmemOutOfRange { bytes, min: min as u64, max: max as u64 });
        }
        self.spec.set(Key::Smem, bytes as u32);
        Ok(self)
    }

    pub const fn occupancy_on(&self, target: &Target, threads: u64, dynamic_smem: u64) -> Occupancy {
        let threads = min!(threads, u32::MAX as u64) as u32;
        target.arch.occupancy(target.resources(&self.spec, dynamic_smem), threads)
    }

    /// The target with the lowest occupancy.
    pub const fn worst(&self, threads: u64, dynamic_smem: u64) -> (&'a Target, Occupancy) {
        let first = &self.targets[0];
        let mut worst = (first, self.occupancy_on(first, threads, dynamic_smem));
        each!(target in self.targets.split_at(1).1 => {
            let occupancy = self.occupancy_on(target, threads, dynamic_smem);
            if occupancy.thousandths() < worst.1.thousandths() {
                worst = (target, occupancy);
            }
        });
        worst
    }

    pub(crate) const fn all_targets(&self) -> u64 {
        target_bit(self.targets.len()).wrapping_sub(1)
    }

    pub const fn knows_regs(&self) -> bool {
        each!(target in self.targets => {
            if target.regs(&self.spec).is_none() {
                return false;
            }
        });
        true
    }

    /// The largest block worth suggesting. Without a register count, a larger one might not fit.
    pub(crate) const fn suggestion_limit(&self, current_threads: u64) -> u32 {
        match self.knows_regs() {
            true => MAX_THREADS,
            false => min!(max!(current_threads, SAFE_THREADS as u64), MAX_THREADS as u64) as u32,
        }
    }

    /// The worst occupancy of a 1-D block in thousandths, or `None` if it cannot launch.
    pub const fn score(&self, threads: u32, dynamic_smem: u64) -> Option<u32> {
        match self.fault([threads, 1, 1], dynamic_smem) {
            Some(_) => None,
            None => Some(self.worst(threads as u64, dynamic_smem).1.thousandths()),
        }
    }

    /// The best of the first `candidates` sizes that lie from `least` to `most`.
    const fn best_among(&self, candidates: usize, least: u32, most: u32) -> Option<u32> {
        let (mut best, mut best_score) = (None, 0);
        each!(&warps in BLOCK_WARPS_BY_PREFERENCE.split_at(candidates).0 => {
            let threads = warps * WARP;
            if threads >= least
                && threads <= most
                && best_score < 100_000
                && let Some(score) = self.score(threads, self.spec.dynamic_smem(threads as u64).1)
                && score > best_score
            {
                (best, best_score) = (Some(threads), score);
            }
        });
        best
    }

    const fn best_of_range(&self, least: u32, most: u32) -> u32 {
        or!(self.best_among(BLOCK_WARPS_BY_PREFERENCE.len(), least, most), most)
    }

    const fn chosen_threads(&self) -> u32 {
        const POWERS_OF_TWO: usize = 6;
        if let Some(threads) = self.best_among(POWERS_OF_TWO, WARP, self.suggestion_limit(0)) {
            return threads;
        }
        // Bytes that do not grow with the block are no reason for a smaller one.
        let grows = self.spec.has(Key::SmemPerThread);
        let mut threads = SAFE_THREADS;
        while threads > 1
            && (self.block_failure([threads, 1, 1]).is_some()
                || (grows && self.smem_failure(self.spec.dynamic_smem(threads as u64).1).is_some()))
        {
            threads /= 2;
        }
        threads
    }
}
