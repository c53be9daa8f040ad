//! A plan on a real function and device.

use crate::driver::device::Device;
use crate::driver::mode::Mode;
use crate::kernel::judge::{Judge, Kept};
use crate::model::setting::Scope;
use crate::module::known::Known;
use crate::{Error, Plan, Waves, Work};
use cudarc::driver::{CudaFunction, LaunchConfig};
use launch_config_arch::Occupancy;
use launch_config_arch::check::{Extent, Fault, Tiling};
use std::fmt;
use std::sync::Arc;

/// A [`Plan`] that has been checked against a real function and its device.
///
/// It comes from [`Plan::bind`] or from a launcher's `kernel()`. `Display` shows its real occupancy and
/// how that came about. A clone is cheap.
///
/// ```no_run
/// # use launch_config::{Plan, launch_config};
/// # fn run(function: cudarc::driver::CudaFunction, stream: &cudarc::driver::CudaStream)
/// # -> Result<(), Box<dyn std::error::Error>> {
/// #[launch_config(cc = "8.6", regs = 32)]
/// const ELEMENTWISE: Plan;
///
/// let kernel = ELEMENTWISE.bind(function)?;
/// kernel.verify()?;
/// println!("{}, in {}", kernel.occupancy(), kernel.waves(1_000_000)?);
/// unsafe { stream.launch_builder(kernel.function()).launch(kernel.config(1_000_000)?) }?;
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Kernel(pub(crate) Arc<Bound>);

pub(crate) struct Bound {
    pub(crate) plan: Plan,
    pub(crate) function: CudaFunction,
    pub(crate) device: Device,
    pub(crate) mode: Mode,
    /// The plan's launch, but for its grid.
    pub(crate) config: LaunchConfig,
    pub(crate) tiling: Tiling,
    /// Why the launch that a plan with ranges stands for cannot run here, though a smaller one can.
    pub(crate) fault: Option<Fault>,
    pub(crate) kept: Kept,
    pub(crate) known: Arc<Known>,
    /// These two are a launcher's: the names of its parameters, and what its attribute leaves of the dry run.
    pub(crate) names: Vec<&'static str>,
    pub(crate) scope: Scope,
}

impl Kernel {
    /// The launch that covers `work` on this device. It makes no driver call.
    ///
    /// # Errors
    /// As [`Plan::config`].
    #[inline]
    pub fn config(&self, work: impl Work) -> Result<LaunchConfig, Error> {
        Ok(self.0.config(work.extent())?)
    }

    /// Checks a launch against the plan on the real function and device, and hands it back unchanged. Unlike
    /// [`Plan::check`], it does not ask whether the attribute's other targets could run it too.
    ///
    /// ```no_run
    /// # fn run(kernel: launch_config::Kernel, tile: cudarc::driver::LaunchConfig) -> Result<(), launch_config::Error> {
    /// let config = kernel.check(tile)?;
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    /// A launch that cannot run here, has another block than a written `block`, or more bytes than a written
    /// `smem` or than the function has opted in to.
    pub fn check(&self, config: LaunchConfig) -> Result<LaunchConfig, Error> {
        self.0.judge().config(config, None).map(|()| config)
    }

    /// The function, opted in to the shared memory that the plan needs.
    pub fn function(&self) -> &CudaFunction {
        &self.0.function
    }

    /// Whether the real kernel is within the attribute's `regs` and `static_smem`, or with `from` within
    /// what the file said. It is meant for tests: a kernel that is not still launches if it fits.
    ///
    /// # Errors
    /// [`Error::RegsOverBudget`] or [`Error::StaticSmemOverBudget`].
    pub fn verify(&self) -> Result<(), Error> {
        self.0.plan.planned.outgrown_by(&self.0.device.target).map_or(Ok(()), |fault| Err(fault.into()))
    }

    /// The occupancy with the function's real registers and shared memory, on the real device.
    pub fn occupancy(&self) -> Occupancy {
        self.0.judge().planned().occupancy()
    }

    /// How the blocks for `work` fill the device.
    ///
    /// # Errors
    /// As [`Plan::config`].
    pub fn waves(&self, work: impl Work) -> Result<Waves, Error> {
        Ok(Waves::new(self.0.tiling.blocks_of(self.config(work)?.grid_dim.into()), self.0.kept.resident))
    }
}

impl Bound {
    #[inline(always)]
    pub(crate) fn config(&self, work: Extent) -> Result<LaunchConfig, Fault> {
        let grid = self.tiling.grid(work)?;
        match self.fault {
            Some(fault) => Err(fault),
            None => Ok(LaunchConfig { grid_dim: grid.into(), ..self.config }),
        }
    }

    #[inline(always)]
    pub(crate) fn judge(&self) -> Judge<'_> {
        Judge {
            function: &self.function,
            device: &self.device,
            plan: &self.plan.planned,
            kept: Some(&self.kept),
        }
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.judge().planned().fmt(f)
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Kernel")
            .field("name", &self.0.plan.name)
            .field("block", &self.0.config.block_dim)
            .field("smem_bytes", &self.0.config.shared_mem_bytes)
            .field("device", &self.0.device.ordinal())
            .finish_non_exhaustive()
    }
}
