//! The keys of the attribute that hold numbers, and the fields of a site. The macro's parser and the command's
//! flags are both made from this one table.

use crate::model::{MAX_BARRIERS, MAX_REGS, MAX_THREADS};
use crate::util::number::Number;

/// How a key's value is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Count,
    Bytes,
    /// One to three numbers.
    Axes,
    /// The two ends of `a..=b`, written under the name of the key before it in the table.
    Range,
    /// It may have decimals, and is held in thousandths.
    Percent,
    /// The name alone. It holds 1.
    Flag,
    /// `i32` or `u32`. It holds the largest value of that type.
    IndexType,
}

/// The numbers that a key can hold.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub form: Form,
    pub least: Number,
    pub most: Number,
}

impl Bounds {
    pub const fn axes(&self) -> usize {
        match self.form {
            Form::Axes => 3,
            Form::Range => 2,
            _ => 1,
        }
    }

    pub(crate) const fn holds(&self, number: Number) -> bool {
        // Less than one percent was surely meant as a fraction.
        let is_fraction = matches!((self.form, number), (Form::Percent, 1..1000));
        number >= self.least && number <= self.most && !is_fraction
    }
}

macro_rules! keys {
    ($($key:ident $name:literal $form:ident $least:literal..=$most:expr, $example:literal $summary:literal
        $(, only on signatures: $why:expr)?;)*) => {
        /// A part of the user's code that holds numbers. A finding points at one, and a fix changes one.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Key {
            $(#[doc = $summary] $key),*
        }

        impl Key {
            pub const ALL: &[Key] = &[$(Key::$key),*];

            pub const fn name(self) -> &'static str {
                match self { $(Key::$key => $name),* }
            }

            pub const fn bounds(self) -> Bounds {
                match self { $(Key::$key => Bounds { form: Form::$form, least: $least, most: $most as Number }),* }
            }

            /// A value that it could have, for messages.
            pub const fn example(self) -> &'static str {
                match self { $(Key::$key => $example),* }
            }

            /// What it means, for the command's help.
            pub const fn summary(self) -> &'static str {
                match self { $(Key::$key => $summary),* }
            }

            /// Why only a kernel's signature can have it, if that is so.
            pub const fn signature_only(self) -> Option<&'static str> {
                match self { $(Key::$key => first!($(Some($why),)? None)),* }
            }
        }
    };
}

const ANY: u32 = u32::MAX;
const NOT_CARRIED: &str = "a `LaunchConfig` cannot carry it";

// A block has no upper limit here. The rules check that, since run time needs the check too.
keys! {
    Sms "sms" Count 1..=ANY, "82" "The SMs of the GPU";
    Block "block" Axes 0..=ANY, "256" "Threads a block: 256, 16x16 or 32..=1024; chosen if not given";
    BlockRange "block" Range 1..=ANY, "32..=1024" "The fewest and the most threads that run time picks from";
    Regs "regs" Count 1..=MAX_REGS, "64" "Registers a thread";
    Smem "smem" Bytes 0..=ANY, "2048" "Dynamic shared bytes a block: 2048, 48K or ..=4096";
    SmemRange "smem" Range 0..=ANY, "..=4096" "The fewest and the most bytes that run time picks from";
    SmemPerThread "smem_per_thread" Bytes 0..=ANY, "4" "More dynamic shared bytes for each thread";
    StaticSmem "static_smem" Bytes 0..=ANY, "2048" "The kernel's own shared bytes: the \"smem\" that ptxas prints";
    Barriers "barriers" Count 0..=MAX_BARRIERS, "2" "Barriers a block; 1 if not given";
    Carveout "carveout" Count 0..=100, "50" "The preferred shared carveout, in percent";
    MaxThreads "max_threads" Count 1..=MAX_THREADS, "512" "The kernel's __launch_bounds__";
    MinOccupancy "min_occupancy" Percent 0..=100_000, "50" "The least occupancy that passes; 50 if not given";
    PerThread "per_thread" Axes 1..=ANY, "4" "Items that a thread covers";
    PerBlock "per_block" Axes 1..=ANY, "1" "Items that a block covers";
    GridStride "grid_stride" Flag 1..=1, "true" "The kernel loops over its work";
    Index "index" IndexType 1..=ANY, "i32" "The type of the kernel's indices";
    Work "work" Axes 0..=u64::MAX, "n" "Items to cover: 1000000 or 1920x1080",
        only on signatures: Key::ABOUT_PARAMETERS;
    CoversWork "covers_work" Flag 1..=1, "true" "`launch_with` refuses a grid that leaves work out",
        only on signatures: Key::ABOUT_PARAMETERS;
    Cooperative "cooperative" Flag 1..=1, "true" "The kernel synchronises its grid",
        only on signatures: NOT_CARRIED;
    Cluster "cluster" Axes 1..=ANY, "2" "Blocks a cluster", only on signatures: NOT_CARRIED;
    NonPortableCluster "non_portable_cluster" Flag 1..=1, "true" "Allow a cluster of more than 8 blocks",
        only on signatures: NOT_CARRIED;
    Dependent "dependent" Flag 1..=1, "true" "The kernel may start before the one ahead of it has ended",
        only on signatures: NOT_CARRIED;

    // A new key of the attribute goes above. The rest are the other things that a finding can blame.
    BlockDim "block_dim" Axes 0..=ANY, "(256, 1, 1)" "The block of a site";
    SharedMemBytes "shared_mem_bytes" Bytes 0..=ANY, "2048" "The dynamic shared bytes of a site";
    GridDim "grid_dim" Axes 0..=ANY, "(n, 1, 1)" "The grid of a site";
    Targets "cc" Count 0..=0, "86" "`cc`, `gpu` or `from`, which is blamed where no written number can be";
}

impl Key {
    /// One of the reasons that `signature_only` gives.
    pub const ABOUT_PARAMETERS: &str = "it is about the kernel's parameters";

    pub const fn form(self) -> Form {
        self.bounds().form
    }

    /// The attribute's keys that have a name of their own, which the ranges have not.
    pub fn named() -> impl Iterator<Item = Key> + Clone {
        Key::ALL.iter().copied().take_while(|key| !key.is_field()).filter(|key| !key.is_range())
    }

    /// The key that takes this one's place when its value is a range.
    pub fn as_range(self) -> Option<Key> {
        Key::ALL.get(self as usize + 1).copied().filter(|next| next.is_range())
    }

    /// Whether what it does depends on the SMs of the GPU.
    pub const fn needs_sms(self) -> bool {
        matches!(self, Key::GridStride | Key::Cooperative)
    }

    pub const fn is_range(self) -> bool {
        matches!(self.form(), Form::Range)
    }

    pub const fn is_field(self) -> bool {
        matches!(self, Key::BlockDim | Key::SharedMemBytes | Key::GridDim)
    }

    pub(crate) const fn is(self, other: Key) -> bool {
        self as u8 == other as u8
    }
}
