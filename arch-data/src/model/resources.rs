//! What a kernel asks of an SM.

/// What a kernel asks of an SM, apart from its threads.
///
/// ```
/// use launch_config_arch::{Arch, Resources};
///
/// let kernel = Resources::new().regs(32).static_smem(4096).dynamic_smem(16384).carveout(50);
/// assert_eq!(Arch::find("8.6").unwrap().occupancy(kernel, 128).blocks(), 3);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Resources {
    pub(crate) regs: u32,
    pub(crate) static_smem: u32,
    pub(crate) dynamic_smem: u32,
    pub(crate) barriers: u32,
    pub(crate) carveout: Option<u32>,
}

impl Resources {
    /// A kernel with no registers, no shared memory, one barrier and the driver's default carveout.
    pub const fn new() -> Self {
        Resources { regs: 0, static_smem: 0, dynamic_smem: 0, barriers: 1, carveout: None }
    }

    /// Registers a thread. With 0, registers set no limit.
    pub const fn regs(self, regs: u32) -> Self {
        Resources { regs, ..self }
    }

    /// The bytes of the kernel's own `__shared__` variables: the "smem" that ptxas prints.
    pub const fn static_smem(self, static_smem: u32) -> Self {
        Resources { static_smem, ..self }
    }

    /// The bytes passed as `shared_mem_bytes`. The kernel is taken to have opted in to them.
    pub const fn dynamic_smem(self, dynamic_smem: u32) -> Self {
        Resources { dynamic_smem, ..self }
    }

    /// The barriers that a block uses. With 0, barriers set no limit.
    pub const fn barriers(self, barriers: u32) -> Self {
        Resources { barriers, ..self }
    }

    /// The preferred share of an SM's largest shared memory, in percent. Past 100 it is all of it.
    pub const fn carveout(self, percent: u32) -> Self {
        Resources { carveout: Some(percent), ..self }
    }

    pub(crate) const fn smem_bytes(&self) -> u64 {
        self.static_smem as u64 + self.dynamic_smem as u64
    }
}

impl Default for Resources {
    fn default() -> Self {
        Resources::new()
    }
}
