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

    /// What holds for both of two kernels.
    pub const fn and(self, other: BlockUse) -> BlockUse {
        match self {
            _ if self as u8 == other as u8 => self,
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
