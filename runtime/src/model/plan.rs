//! What an attribute has proved, before there is a device.

use crate::{Error, Work};
use cudarc::driver::LaunchConfig;
use launch_config_arch::check::{Extent, Planned, Spec, Target};
use launch_config_arch::{Cc, Occupancy};
use std::fmt;

/// A block and its shared memory, checked against the attribute's targets.
///
/// Only [`launch_config`](macro@crate::launch_config) makes one. `Display` shows the occupancy on each
/// target and how it came about. With `match cc`, a plan stands for its oldest target until it is bound.
///
/// ```
/// use launch_config::{Plan, launch_config};
///
/// #[launch_config(cc = ["8.0", "8.6"], regs = 32)]
/// pub const ELEMENTWISE: Plan;
///
/// assert_eq!(ELEMENTWISE.block(), (256, 1, 1));
/// assert_eq!(ELEMENTWISE.occupancy().percent(), 100.0);
/// assert_eq!(ELEMENTWISE.config(1_000_000)?.grid_dim, (3907, 1, 1));
/// # Ok::<(), launch_config::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    pub(crate) planned: Planned<'static>,
    /// The kernel's symbol, or "" where the attribute does not know it.
    #[doc(hidden)]
    pub name: &'static str,
    /// Whether its function binds a kernel and then launches it with bytes of its own choice.
    pub(crate) opts_in: bool,
    /// With `match cc`, the plan for each run of capabilities. `planned` is then that of the oldest target.
    pub(crate) arms: &'static [Arm],
    /// What `with_block` and `with_smem` have chosen, which must hold for the real device's arm too.
    narrowed: (Option<Extent>, Option<u64>),
}

/// The first and the last capability of an arm of `match cc`, as the number in `sm_86`, and its plan.
type Arm = (u32, u32, Plan);

/// `block` is all zeros unless the macro could work it out.
#[doc(hidden)]
pub const fn plan(
    name: &'static str,
    targets: &'static [Target],
    spec: Spec,
    block: [u32; 3],
    opts_in: bool,
) -> Plan {
    let planned = match block {
        [0, ..] => Planned::new(targets, spec),
        _ => Planned::with_known_block(targets, spec, block),
    };
    Plan { planned, name, opts_in, arms: &[], narrowed: (None, None) }
}

#[doc(hidden)]
pub const fn with_arms(plan: Plan, arms: &'static [Arm]) -> Plan {
    Plan { arms, ..plan }
}

impl Plan {
    /// The plan for a real device.
    pub(crate) fn arm_for(&self, cc: Cc) -> Result<Plan, Error> {
        let arm = self.arms.iter().find(|(first, last, _)| (*first..=*last).contains(&cc.sm()));
        let planned = arm.ok_or(Error::NoArm { cc })?.2.planned;
        let planned = self.narrowed.0.map_or(Ok(planned), |block| planned.with_block(block))?;
        Ok(Plan { planned: self.narrowed.1.map_or(Ok(planned), |bytes| planned.with_smem(bytes))?, ..*self })
    }

    /// The threads of a block on each axis. Until it is narrowed, a range stands for its best block.
    pub const fn block(&self) -> (u32, u32, u32) {
        let [x, y, z] = self.planned.block();
        (x, y, z)
    }

    /// The occupancy on the worst target. Until it is narrowed, a range of `smem` stands for its end.
    pub const fn occupancy(&self) -> Occupancy {
        self.planned.occupancy()
    }

    /// The launch that covers `work`. It makes no driver call.
    ///
    /// # Errors
    /// [`Error::EmptyWork`], since no `LaunchConfig` means "nothing"; or work that is negative, has too
    /// few axes, or needs a grid that cannot launch.
    #[inline]
    pub fn config(&self, work: impl Work) -> Result<LaunchConfig, Error> {
        let grid = self.planned.own_tiling().grid(work.extent())?;
        Ok(self.config_for(grid))
    }

    #[inline]
    pub(crate) fn config_for(&self, grid: [u32; 3]) -> LaunchConfig {
        // The attribute has proved that the bytes fit a block.
        let shared_mem_bytes = u32::try_from(self.planned.dynamic_smem()).unwrap_or(u32::MAX);
        LaunchConfig { grid_dim: grid.into(), block_dim: self.block(), shared_mem_bytes }
    }

    /// The plan with one block out of its range.
    ///
    /// ```
    /// # use launch_config::{Plan, launch_config};
    /// #[launch_config(cc = "8.6", regs = 40, block = 32..=1024, smem_per_thread = 4)]
    /// const REDUCE: Plan;
    ///
    /// assert_eq!(REDUCE.with_block(128)?.config(1000)?.shared_mem_bytes, 512);
    /// assert!(REDUCE.with_block(16).is_err());
    /// # Ok::<(), launch_config::Error>(())
    /// ```
    ///
    /// # Errors
    /// A block whose threads are outside the range; without a range, any but the plan's own.
    pub fn with_block(&self, block: impl Work) -> Result<Plan, Error> {
        let block = block.extent();
        let planned = self.planned.with_block(block)?;
        Ok(Plan { planned, narrowed: (Some(block), self.narrowed.1), ..*self })
    }

    /// The plan with one size out of its range of `smem`. Bytes for `smem_per_thread` come on top.
    ///
    /// ```
    /// # use launch_config::{Plan, launch_config};
    /// #[launch_config(cc = "8.6", smem = ..=16384)]
    /// const STAGED: Plan;
    ///
    /// assert_eq!(STAGED.with_smem(4096)?.config(1)?.shared_mem_bytes, 4096);
    /// assert!(STAGED.with_smem(16385).is_err());
    /// # Ok::<(), launch_config::Error>(())
    /// ```
    ///
    /// # Errors
    /// A size outside the range; without a range, any but the plan's own.
    pub fn with_smem(&self, bytes: usize) -> Result<Plan, Error> {
        let planned = self.planned.with_smem(bytes as u64)?;
        Ok(Plan { planned, narrowed: (self.narrowed.0, Some(bytes as u64)), ..*self })
    }

    /// Checks a launch by its own block, grid and bytes, as a constant one is at compile time, and
    /// hands it back unchanged. Lints do not apply.
    ///
    /// ```
    /// # use cudarc::driver::LaunchConfig;
    /// # use launch_config::{Error, Plan, launch_config};
    /// #[launch_config(cc = "8.6", regs = 65)]
    /// const HEAVY: Plan;
    ///
    /// let error = HEAVY.check(LaunchConfig::for_num_elems(5000)).unwrap_err();
    /// assert!(matches!(error, Error::Registers { needed: 73728, .. }));
    /// ```
    ///
    /// # Errors
    /// A launch that cannot run on some target, has another block than a written `block`, or more bytes
    /// than a written `smem`.
    #[inline]
    pub fn check(&self, config: LaunchConfig) -> Result<LaunchConfig, Error> {
        self.planned.check(config.block_dim.into(), config.shared_mem_bytes)?;
        self.planned.tiling(config.block_dim.into()).check(config.grid_dim.into(), None)?;
        Ok(config)
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.planned.fmt(f)
    }
}
