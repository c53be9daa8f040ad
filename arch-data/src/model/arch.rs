//! The limits of one compute capability.

use super::cc::Cc;
use super::limits::WARP;

macro_rules! with_getters {
    ($(#[$meta:meta])* pub struct Arch { $($(#[$doc:meta])* $field:ident: $type:ty,)* }) => {
        // The fields are public only so that the runtime can fill in what a device reports.
        $(#[$meta])* pub struct Arch { $(#[doc(hidden)] pub $field: $type,)* }

        impl Arch {
            $($(#[$doc])* pub const fn $field(&self) -> $type { self.$field })*
        }
    };
}

with_getters! {
    /// The limits of one compute capability.
    ///
    /// ```
    /// let arch = launch_config_arch::Arch::find("sm_86").unwrap();
    /// assert_eq!(arch.threads_per_sm(), 1536);
    /// assert_eq!(arch.smem_per_block_optin(), 99 * 1024);
    /// ```
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Arch {
        /// The compute capability.
        cc: Cc,
        /// The threads that an SM holds at once.
        threads_per_sm: u32,
        /// The blocks that an SM holds at once.
        blocks_per_sm: u32,
        /// The 32-bit registers of an SM.
        regs_per_sm: u32,
        /// The registers that one block can have.
        regs_per_block: u32,
        /// The parts that an SM's registers are split into. A warp lives in one of them.
        sub_partitions: u32,
        /// The most bytes of shared memory that an SM can have.
        smem_per_sm: u32,
        /// The bytes of shared memory that a block can have once its kernel opts in.
        smem_per_block_optin: u32,
        /// The bytes of shared memory that the system takes for each block.
        smem_reserved_per_block: u32,
        /// The multiple that a block's shared memory is rounded up to, in bytes.
        smem_unit: u32,
        /// The barriers of an SM, where they can limit its blocks.
        barriers_per_sm: Option<u32>,
        /// The sizes that an SM's shared memory can be set to. Empty where the size is fixed.
        carveouts_kib: &'static [u32],
    }
}

impl Arch {
    /// The warps that an SM holds at once.
    pub const fn warps_per_sm(&self) -> u32 {
        self.threads_per_sm / WARP
    }
}
