//! The keys that hold numbers, and what each may hold.

use crate::limits::{MAX_BARRIERS, MAX_REGS, MAX_THREADS};

const ANY: u64 = u32::MAX as u64;

macro_rules! keys {
    ($($(#[$doc:meta])* $key:ident $name:literal, $axes:literal, $min:literal..=$max:expr;)*) => {
        /// A key of the attribute or a field of a launch site.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Key {
            $($(#[$doc])* $key),*
        }

        impl Key {
            pub const ALL: &[Key] = &[$(Key::$key),*];

            pub const fn name(self) -> &'static str {
                match self { $(Key::$key => $name),* }
            }

            /// The most numbers that it takes.
            pub const fn max_axes(self) -> usize {
                match self { $(Key::$key => $axes),* }
            }

            /// The least and the most that one of its numbers can be.
            pub(crate) const fn bounds(self) -> (i128, i128) {
                match self { $(Key::$key => ($min, $max as i128)),* }
            }
        }
    };
}

// A block's own limits are rules in `launch.rs`, since run time needs them too. A flag holds 1.
keys! {
    Block "block", 3, 0..=ANY;
    /// The fewest and the most threads of `block = a..=b`.
    BlockRange "block", 2, 1..=ANY;
    Regs "regs", 1, 1..=MAX_REGS;
    Smem "smem", 1, 0..=ANY;
    /// The fewest and the most bytes of `smem = a..=b`.
    SmemRange "smem", 2, 0..=ANY;
    SmemPerThread "smem_per_thread", 1, 0..=ANY;
    StaticSmem "static_smem", 1, 0..=ANY;
    Barriers "barriers", 1, 0..=MAX_BARRIERS;
    Carveout "carveout", 1, 0..=100;
    MaxThreads "max_threads", 1, 1..=MAX_THREADS;
    /// In thousandths of a percent.
    MinOccupancy "min_occupancy", 1, 0..=100_000;
    Sms "sms", 1, 1..=ANY;
    PerThread "per_thread", 3, 1..=ANY;
    PerBlock "per_block", 3, 1..=ANY;
    Cluster "cluster", 3, 1..=ANY;
    /// The largest value of the index type.
    Index "index", 1, 1..=ANY;
    GridStride "grid_stride", 1, 1..=1;
    Cooperative "cooperative", 1, 1..=1;
    NonPortableCluster "non_portable_cluster", 1, 1..=1;
    /// Set by the macro where the function opts in to large shared memory, or binds.
    OptsIn "opts in", 1, 1..=1;
    /// Set by the macro where the function launches what `PLAN.config` computes.
    Configures "configures", 1, 1..=1;
    SiteBlock "block_dim", 3, 0..=ANY;
    SiteSmem "shared_mem_bytes", 1, 0..=ANY;
    SiteGrid "grid_dim", 3, 0..=ANY;
    Work "work", 3, 0..=u64::MAX;
    /// Holds no number. It stands for `cc`, `gpu` or `from`, to be blamed when nothing else can be.
    Targets "cc", 0, 0..=0;
}

impl Key {
    pub(crate) const fn is(self, other: Key) -> bool {
        self as u8 == other as u8
    }

    pub const fn is_range(self) -> bool {
        matches!(self, Key::BlockRange | Key::SmemRange)
    }

    pub const fn is_site_field(self) -> bool {
        matches!(self, Key::SiteBlock | Key::SiteSmem | Key::SiteGrid)
    }
}
