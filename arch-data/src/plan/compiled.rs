//! What the compiler made of a kernel for one target.

use super::assumed::{BlockUse, Overrun, SmemNeed};

/// What a compiled kernel needs, as its file or the driver tells it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Compiled {
    pub regs: Option<u32>,
    pub static_smem: u32,
    pub barriers: Option<u32>,
    pub max_threads: Option<u32>,
    pub required_block: Option<[u32; 3]>,
    pub required_cluster: Option<[u32; 3]>,
    pub spills: bool,
    pub stack_bytes: Option<u32>,
    /// Whether a device link is still to come. It adds what the kernel calls, so the figures are lower bounds.
    pub is_unlinked: bool,
    /// The most blocks in a cluster: the third number of `__launch_bounds__`.
    pub max_cluster: Option<u32>,
    /// Whether it cannot be launched without a cluster.
    pub needs_cluster: bool,
    /// Whether the grid that the driver takes counts clusters, as with a `__block_size__` of two tuples.
    pub counts_clusters: bool,
    /// Whether it uses `extern __shared__` memory.
    pub has_extern_smem: bool,
    /// Whether it synchronises its whole grid.
    pub syncs_grid: bool,
    /// Whether it waits for the kernel before it on the stream, with `griddepcontrol.wait`. `None` also for code
    /// from before cc 9.0, which cannot.
    pub waits: Option<bool>,
    /// Bit 1 is set if it is known never to read `threadIdx.y`, and bit 2 likewise for z.
    pub unread_threads: u8,
    /// The same for `blockIdx`.
    pub unread_blocks: u8,
    /// A bit for each axis on which it is known not to loop over its work. Bit 0 is for x.
    pub axes_without_a_loop: u8,
    pub block_use: BlockUse,
    /// The largest value of the 32-bit type in which it counts its work on x.
    pub max_index: Option<u32>,
    /// Whether it is known never to read `blockIdx` and to have no atomics, so that all its blocks do the same.
    pub ignores_grid: bool,
    /// For each axis, the first thread that writes outside a static shared array.
    pub overruns: [Option<Overrun>; 3],
    pub smem_need: Option<SmemNeed>,
}

impl Compiled {
    /// A kernel that needs all that either of the two needs. Each limit on a launch depends on one figure alone,
    /// so a launch fits this kernel exactly when it fits both. Of what their code assumes, it has only what they share.
    pub fn and(self, other: Compiled) -> Compiled {
        let needs = self.smem_need.into_iter().chain(other.smem_need);
        let least = |a: Option<u32>, b| a.into_iter().chain(b).min();
        Compiled {
            regs: self.regs.max(other.regs),
            static_smem: self.static_smem.max(other.static_smem),
            barriers: self.barriers.max(other.barriers),
            max_threads: least(self.max_threads, other.max_threads),
            required_block: self.required_block.or(other.required_block),
            required_cluster: self.required_cluster.or(other.required_cluster),
            spills: self.spills || other.spills,
            stack_bytes: self.stack_bytes.max(other.stack_bytes),
            is_unlinked: self.is_unlinked || other.is_unlinked,
            max_cluster: least(self.max_cluster, other.max_cluster),
            needs_cluster: self.needs_cluster || other.needs_cluster,
            counts_clusters: self.counts_clusters || other.counts_clusters,
            has_extern_smem: self.has_extern_smem || other.has_extern_smem,
            syncs_grid: self.syncs_grid || other.syncs_grid,
            waits: match (self.waits, other.waits) {
                (Some(false), _) | (_, Some(false)) => Some(false),
                (own, other) => own.and(other),
            },
            unread_threads: self.unread_threads & other.unread_threads,
            unread_blocks: self.unread_blocks & other.unread_blocks,
            axes_without_a_loop: self.axes_without_a_loop | other.axes_without_a_loop,
            block_use: self.block_use.and(other.block_use),
            max_index: least(self.max_index, other.max_index),
            ignores_grid: self.ignores_grid && other.ignores_grid,
            overruns: [0, 1, 2].map(|axis| {
                self.overruns[axis].into_iter().chain(other.overruns[axis]).min_by_key(|first| first.thread)
            }),
            smem_need: needs.max_by_key(|need| (need.step, need.first)),
        }
    }
}
