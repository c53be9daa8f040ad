//! The limits of one compute capability.

use crate::Cc;
use crate::arch_table::ARCHS;
use crate::limits::WARP;

/// The limits of one compute capability.
///
/// ```
/// let arch = launch_config_arch::Arch::find("sm_86").unwrap();
/// assert_eq!(arch.threads_per_sm(), 1536);
/// assert_eq!(arch.smem_per_block_optin(), 99 * 1024);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arch {
    pub(crate) cc: Cc,
    pub(crate) threads_per_sm: u32,
    pub(crate) blocks_per_sm: u32,
    pub(crate) regs_per_sm: u32,
    pub(crate) regs_per_block: u32,
    pub(crate) sub_partitions: u32,
    pub(crate) smem_per_sm: u32,
    pub(crate) smem_per_block_optin: u32,
    pub(crate) smem_reserved_per_block: u32,
    pub(crate) smem_unit: u32,
    pub(crate) barriers_per_sm: Option<u32>,
    pub(crate) carveouts_kib: &'static [u32],
}

macro_rules! getters {
    ($($(#[$doc:meta])* $field:ident: $type:ty,)*) => {
        $($(#[$doc])* pub const fn $field(&self) -> $type { self.$field })*
    };
}

impl Arch {
    /// Every known compute capability, oldest first.
    ///
    /// ```
    /// let oldest = &launch_config_arch::Arch::all()[0];
    /// assert_eq!(oldest.cc().to_string(), "3.5");
    /// ```
    pub const fn all() -> &'static [Arch] {
        ARCHS
    }

    /// Looks up a capability in any spelling: `"8.6"`, `"86"`, `"sm_86"`, `"compute_86"`, `"sm_90a"`.
    ///
    /// ```
    /// use launch_config_arch::Arch;
    ///
    /// assert_eq!(Arch::find("sm_90a"), Arch::find("9.0"));
    /// assert_eq!(Arch::find("8.5"), None);
    /// ```
    pub const fn find(cc: &str) -> Option<&'static Arch> {
        let cc = some!(Cc::parse(cc));
        let arch = Arch::at_or_before(cc);
        if arch.cc.sm() == cc.sm() && cc.takes_its_suffix() { Some(arch) } else { None }
    }

    getters! {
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

    /// The warps that an SM holds at once.
    pub const fn warps_per_sm(&self) -> u32 {
        self.threads_per_sm / WARP
    }

    /// The newest row that is no newer than `cc`, or else the oldest.
    pub(crate) const fn at_or_before(cc: Cc) -> &'static Arch {
        let row = largest!(row from 0, to ARCHS.len() - 1, where ARCHS[row as usize].cc.sm() <= cc.sm());
        &ARCHS[or!(row, 0) as usize]
    }
}

/// The limits that a device reports through `cuDeviceGetAttribute`.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Reported {
    pub cc: Cc,
    pub threads_per_sm: u32,
    pub blocks_per_sm: u32,
    pub regs_per_sm: u32,
    pub regs_per_block: u32,
    pub smem_per_sm: u32,
    pub smem_per_block_optin: u32,
    pub smem_reserved_per_block: u32,
}

#[doc(hidden)]
impl Reported {
    /// What no attribute tells is taken from the nearest older row of the table.
    pub const fn arch(self) -> Arch {
        let nearest = Arch::at_or_before(self.cc);
        let in_table = nearest.cc.sm() == self.cc.sm();
        Arch {
            cc: self.cc,
            threads_per_sm: self.threads_per_sm,
            blocks_per_sm: self.blocks_per_sm,
            regs_per_sm: self.regs_per_sm,
            regs_per_block: self.regs_per_block,
            smem_per_sm: self.smem_per_sm,
            smem_per_block_optin: self.smem_per_block_optin,
            smem_reserved_per_block: self.smem_reserved_per_block,
            // These two differ between neighbours, and a wrong guess would refuse a good launch.
            barriers_per_sm: if in_table { nearest.barriers_per_sm } else { None },
            carveouts_kib: if in_table { nearest.carveouts_kib } else { &[] },
            ..*nearest
        }
    }
}
