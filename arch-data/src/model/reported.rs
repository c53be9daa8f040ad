//! The limits of a real device, which may be newer than the table.

use super::arch::Arch;
use super::cc::Cc;

/// The limits that a device reports through `cuDeviceGetAttribute`.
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
