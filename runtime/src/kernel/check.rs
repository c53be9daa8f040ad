//! Judges a launch against a real function and its device, with no attribute.

use crate::Error;
use crate::driver::device::Device;
use crate::kernel::judge::Judge;
use cudarc::driver::{CudaFunction, LaunchConfig};
use launch_config_arch::check::{Planned, Spec, explain_at_run_time};

/// Checks a launch against the real function and its device, and hands it back unchanged.
///
/// It asks the driver some twenty questions each time, and makes the function's context current. For a hot
/// path, use [`CheckedLaunch`](crate::CheckedLaunch) or [`Kernel::check`](crate::Kernel::check).
///
/// The driver does not tell all about a kernel with `__block_size__`. So a wrong block for one passes here, as does
/// a grid that is not whole clusters.
///
/// ```no_run
/// # use cudarc::driver::{CudaFunction, LaunchConfig};
/// # fn run(function: &CudaFunction, rows: u32, columns: u32) -> Result<(), launch_config::Error> {
/// let config = LaunchConfig { grid_dim: (1, rows, 1), block_dim: (columns, 1, 1), shared_mem_bytes: 0 };
/// let config = launch_config::check(function, config)?;
/// # Ok(()) }
/// ```
///
/// # Errors
/// A launch that the driver would refuse, with its cause and a fix; or a failed driver call.
pub fn check(function: &CudaFunction, config: LaunchConfig) -> Result<LaunchConfig, Error> {
    let device = Device::of(function, None)?;
    let judge = Judge { function, device: &device, plan: &plan(Spec::EMPTY), kept: None };
    let verdict = judge.kind().and_then(|()| judge.config(config, None));
    verdict.map(|()| config).map_err(|error| with_fixes(error, &device, config))
}

/// The plan of a launch that has no attribute. Each config brings its own block.
pub(crate) fn plan(spec: Spec) -> Planned<'static> {
    Planned::with_known_block(&[], spec, [1; 3])
}

/// The same error, in words that offer changes to the config or the kernel in place of keys.
#[cold]
pub(crate) fn with_fixes(error: Error, device: &Device, config: LaunchConfig) -> Error {
    let Some((fault, _)) = error.fault() else { return error };
    let LaunchConfig { block_dim: block, shared_mem_bytes: bytes, grid_dim: grid } = config;
    let numbers = [block.0, block.1, block.2, bytes, grid.0, grid.1, grid.2];
    Error::worded(fault, Some(explain_at_run_time(fault, &device.target, numbers).to_string().into()))
}
