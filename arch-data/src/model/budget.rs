//! The model run backwards: the most registers or shared memory with which an occupancy is reached.

use super::arch::Arch;
use super::limits::MAX_REGS;
use super::resources::Resources;

impl Arch {
    /// The most registers a thread with which blocks of `threads` keep `warps` warps resident, or
    /// `None` if registers alone cannot get there.
    ///
    /// ```
    /// use launch_config_arch::{Arch, Resources};
    ///
    /// let arch = Arch::find("8.6").unwrap();
    /// assert_eq!(arch.regs_budget(Resources::new(), 256, 48), Some(40));
    /// ```
    pub const fn regs_budget(&self, kernel: Resources, threads: u32, warps: u32) -> Option<u32> {
        largest!(regs from 1, to MAX_REGS, where self.reaches(kernel.regs(regs), threads, warps))
    }

    /// The most dynamic shared bytes with which blocks of `threads` keep `warps` warps resident, or
    /// `None` if dynamic shared memory alone cannot get there.
    ///
    /// ```
    /// use launch_config_arch::{Arch, Resources};
    ///
    /// let arch = Arch::find("8.6").unwrap();
    /// assert_eq!(arch.smem_budget(Resources::new(), 256, 32), Some(24 * 1024));
    /// ```
    pub const fn smem_budget(&self, kernel: Resources, threads: u32, warps: u32) -> Option<u32> {
        let most = self.smem_per_block_optin;
        largest!(bytes from 0, to most, where self.reaches(kernel.dynamic_smem(bytes), threads, warps))
    }

    const fn reaches(&self, kernel: Resources, threads: u32, warps: u32) -> bool {
        self.occupancy(kernel, threads).warps() >= max!(warps, 1)
    }
}
