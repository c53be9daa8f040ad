//! What a kernel's own code assumes about its launch. `launch-config prepare` reads that from its PTX.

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
