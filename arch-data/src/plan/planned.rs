//! The keys, the targets, and the block that follows from them: a site's own, written, required by the kernel,
//! the best of a range, or chosen.

use super::compiled::{BlockUse, Compiled, Overrun};
use super::key::Key;
use super::spec::Spec;
use super::target::Target;
use crate::model::{Axis, BlockSearch, Cc, MAX_THREADS, Occupancy, USUAL_THREADS, WARP};
use crate::util::volume;

/// Any kernel can take this block: 8 warps of 255 registers fit every GPU but the small Jetsons.
pub const SAFE_THREADS: u32 = 256;

#[derive(Clone, Copy, Debug)]
pub struct Planned<'a> {
    pub(crate) targets: &'a [Target],
    pub(crate) spec: Spec,
    pub(crate) block: [u32; 3],
}

impl<'a> Planned<'a> {
    /// Never fails: where no block fits, the rules say why.
    pub const fn new(targets: &'a [Target], spec: Spec) -> Self {
        // The list is empty only after the macro has reported an error, so any target will do here.
        const STAND_IN: &[Target] = &[Target::new(Cc::new(8, 0))];
        let targets = if targets.is_empty() { STAND_IN } else { targets };
        let mut planned = Planned { targets, spec, block: [1; 3] };
        let written = first!(spec.dims(Key::BlockDim), spec.dims(Key::Block));
        planned.block = match (written, spec.dims(Key::BlockRange)) {
            (Some(block), _) => planned.running_block(block),
            (None, Some([least, most, _])) => [planned.best_of_range(least, most), 1, 1],
            (None, None) => or!(targets[0].required_block(), [planned.chosen_threads(), 1, 1]),
        };
        planned
    }

    /// For a block that the macro has already got from `new`. The search is slow in const evaluation.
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

    /// The most dynamic shared bytes that any block of the plan may have.
    pub const fn most_smem(&self) -> u64 {
        self.spec.dynamic_smem(volume(self.block_bounds().1)).1
    }

    /// The written cluster, or else the one that the kernel was compiled for.
    pub const fn cluster(&self) -> Option<[u32; 3]> {
        first!(self.spec.dims(Key::Cluster), self.targets[0].required_cluster())
    }

    /// Whether the grid that the driver takes counts clusters, and not blocks.
    pub const fn counts_clusters(&self) -> bool {
        matches!(self.targets[0].compiled, Some(Compiled { counts_clusters: true, .. }))
    }

    /// Which blocks the kernel's code is right for, on every target.
    pub const fn block_use(&self) -> BlockUse {
        let mut shared = None;
        each!(target in self.targets => {
            let Some(Compiled { block_use, .. }) = target.compiled else { return BlockUse::Unknown };
            shared = Some(or!(shared, block_use).and(block_use));
        });
        or!(shared, BlockUse::Unknown)
    }

    /// The first of `Compiled::axes_without_a_loop` that holds on every target.
    pub(crate) const fn axis_without_a_loop(&self) -> Option<Axis> {
        let mut axes = u8::MAX;
        each!(target in self.targets => {
            axes &= some!(&target.compiled).axes_without_a_loop;
        });
        if axes == 0 { None } else { Some(Axis::ALL[axes.trailing_zeros() as usize]) }
    }

    /// The first thread on x that overruns a static shared array, on any target.
    pub const fn overrun(&self) -> Option<Overrun> {
        let mut first: Option<Overrun> = None;
        each!(target in self.targets => {
            if let Some(own) = target.overrun(Axis::X) && own.thread <= or!(first, own).thread {
                first = Some(own);
            }
        });
        first
    }

    /// The block that runs. A kernel with `__block_size__` may be launched with a block of 1, and then runs its own.
    /// Source: "Blocks as Clusters" in the CUDA Programming Guide.
    pub const fn running_block(&self, block: [u32; 3]) -> [u32; 3] {
        match self.targets[0].required_block() {
            Some(required) if self.counts_clusters() && volume(block) == 1 => required,
            _ => block,
        }
    }

    /// The occupancy on the worst target.
    pub const fn occupancy(&self) -> Occupancy {
        self.worst(volume(self.block), self.dynamic_smem()).1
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

    pub const fn knows_regs(&self) -> bool {
        each!(target in self.targets => {
            if target.regs(&self.spec).is_none() || (target.is_unlinked() && !self.spec.has(Key::Regs)) {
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

    /// Scores the blocks of `search` on every target, with the plan's largest shared memory.
    pub const fn search(&self, search: BlockSearch) -> BlockSearch {
        self.scored(search, self.spec.dynamic_smem(0).1, or!(self.spec.get(Key::SmemPerThread), 0))
    }

    /// The same with other shared memory.
    pub(crate) const fn scored(&self, mut search: BlockSearch, smem: u64, per_thread: u32) -> BlockSearch {
        if let BlockUse::PowerOfTwo = self.block_use() {
            search.keep_powers_of_two();
        }
        each!(target in self.targets => {
            match target.required_block() {
                Some([threads, 1, 1]) => search.between(threads, threads),
                Some(_) => search.between(0, 0),
                None => {}
            }
            search.between(0, target.most_threads(&self.spec));
            // With no bytes at all, no block has enough, and `missing_smem` says so.
            if let Some(need) = target.smem_need() && (smem > 0 || per_thread > 0) {
                search.between(0, need.most_threads(smem, per_thread));
            }
            search.score_on(&target.arch, target.resources(&self.spec, smem), per_thread);
        });
        search
    }

    const fn best_of_range(&self, least: u32, most: u32) -> u32 {
        let mut search = BlockSearch::WHOLE_WARPS;
        search.between(least, most);
        or!(self.search(search).best(USUAL_THREADS), most)
    }

    const fn chosen_threads(&self) -> u32 {
        let mut search = BlockSearch::POWERS_OF_TWO;
        search.between(WARP, self.suggestion_limit(0));
        if let Some(threads) = self.search(search).best(USUAL_THREADS) {
            return threads;
        }
        // No block of whole warps fits. Take the largest block whose own size is not the fault, so that the error
        // names the real cause.
        let mut threads = SAFE_THREADS;
        while threads > 1 && self.is_too_large(threads) {
            threads /= 2;
        }
        threads
    }

    /// Whether a smaller block could launch where this one cannot.
    const fn is_too_large(&self, threads: u32) -> bool {
        each!(target in self.targets => {
            let kernel = target.resources(&self.spec, self.spec.dynamic_smem(threads as u64).1);
            if threads > target.most_threads(&self.spec)
                || !target.arch.block_fits_regs(kernel.regs, threads.div_ceil(WARP))
                || (self.spec.has(Key::SmemPerThread) && target.arch.blocks_by_smem(&kernel) == 0)
            {
                return true;
            }
        });
        false
    }
}
