//! What the compiler made of a kernel for one target, and what its code assumes about its launch.
//! `launch-config prepare` reads the latter from its PTX.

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

/// With one item a thread, smaller blocks were slow at any occupancy. docs/occupancy.md has the timings.
pub const FEWEST_FAST_THREADS: u64 = 128;

/// Which blocks the kernel's code is right for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BlockUse {
    #[default]
    Unknown,
    /// Its threads know only their place in the whole grid, and never work together.
    Any,
    /// The same, and each thread does exactly one item.
    AnyWithOneItem,
    /// It reads `threadIdx.x` but never `blockDim.x`, so it is written for one size.
    Fixed,
    /// It halves `blockDim.x` in a loop with a barrier, as a reduction does.
    PowerOfTwo,
}

impl BlockUse {
    pub const fn is_any(self) -> bool {
        matches!(self, BlockUse::Any | BlockUse::AnyWithOneItem)
    }

    /// What a launch of either of two kernels has to go by.
    pub const fn and(self, other: BlockUse) -> BlockUse {
        match self {
            _ if self as u8 == other as u8 => self,
            _ if matches!(self, BlockUse::Fixed) || matches!(other, BlockUse::Fixed) => BlockUse::Fixed,
            _ if self.is_any() && other.is_any() => BlockUse::Any,
            _ => BlockUse::Unknown,
        }
    }
}

/// How many items of work on one axis a thread or a block covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Share {
    PerThread(u32),
    PerBlock(u32),
}

/// The first thread on an axis that writes outside a static shared array, whatever the arguments and the grid are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Overrun {
    /// Its index on that axis, which is also the largest block that stays inside. Its other indices are 0.
    pub thread: u32,
    /// The array's name in the source.
    pub array: &'static str,
    pub array_bytes: u32,
    /// The thread writes the bytes `start..end` of the array.
    pub start: i32,
    pub end: i32,
}

/// The dynamic shared memory that a block writes to, whatever the arguments and the grid are. It may need more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SmemNeed {
    /// The bytes for a block of one thread.
    pub first: u32,
    /// The bytes that each further thread on an axis adds, among the threads whose other indices are 0.
    pub step: [u32; 3],
}

impl SmemNeed {
    pub const fn bytes(&self, block: [u32; 3]) -> u64 {
        let mut most = 0;
        each!((axis, &step) in &self.step => {
            most = max!(most, step as u64 * block[axis].saturating_sub(1) as u64);
        });
        self.first as u64 + most
    }

    /// The largest 1-D block for which `bytes`, and `per_thread` more for each thread, are enough.
    pub const fn most_threads(&self, bytes: u64, per_thread: u32) -> u32 {
        let spare = (bytes + self.step[0] as u64).saturating_sub(self.first as u64);
        let threads = spare.checked_div(self.step[0].saturating_sub(per_thread) as u64);
        min!(or!(threads, u64::MAX), u32::MAX as u64) as u32
    }
}
