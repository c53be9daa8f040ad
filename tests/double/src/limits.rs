//! A GPU's limits, and how many blocks they admit.

use crate::Function;

const TABLE: &str = include_str!("../../../arch-data/tests/data/limits.csv");

/// A row of NVIDIA's table. A test may change it, to make a GPU that is in no table.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Limits {
    pub major: u32,
    pub minor: u32,
    pub threads_per_sm: u32,
    pub blocks_per_sm: u32,
    pub regs_per_sm: u32,
    pub regs_per_block: u32,
    pub sub_partitions: u32,
    pub smem_per_sm: u32,
    pub smem_per_block_optin: u32,
    pub smem_reserved_per_block: u32,
    pub smem_unit: u32,
}

impl Limits {
    /// The row for a capability such as "8.6".
    pub fn of(cc: &str) -> Limits {
        let row =
            TABLE.lines().find(|row| row.split(',').next() == Some(cc)).expect("a capability of the table");
        let mut cells = row.split([',', '.']).map(|cell| cell.parse().expect("a number"));
        let mut next = || cells.next().expect("a full row");
        Limits {
            major: next(),
            minor: next(),
            threads_per_sm: next(),
            blocks_per_sm: next(),
            regs_per_sm: next(),
            regs_per_block: next(),
            sub_partitions: next(),
            smem_per_sm: next(),
            smem_per_block_optin: next(),
            smem_reserved_per_block: next(),
            smem_unit: next(),
        }
    }

    /// The largest block that has registers for its threads.
    pub(crate) fn threads_with_regs(&self, function: &Function) -> u32 {
        (self.regs_per_block / warp_regs(function) / 4 * 4 * 32).min(1024)
    }

    pub(crate) fn blocks_per_sm(&self, function: &Function, threads: u32, dynamic_smem: u32) -> u32 {
        if threads > self.threads_with_regs(function) || dynamic_smem > function.dynamic_smem_limit(self) {
            return 0;
        }
        let by_regs = self.regs_per_sm / self.sub_partitions / warp_regs(function) * self.sub_partitions;
        let smem = (function.static_smem + dynamic_smem + self.smem_reserved_per_block)
            .next_multiple_of(self.smem_unit);
        let by_warps = by_regs.min(self.threads_per_sm / 32) / threads.div_ceil(32);
        by_warps.min(self.smem_per_sm / smem.max(1)).min(self.blocks_per_sm)
    }
}

fn warp_regs(function: &Function) -> u32 {
    (function.regs.max(1) * 32).next_multiple_of(256)
}
