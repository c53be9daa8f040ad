//! Judges a launch against a real function and its device, with no attribute.

use crate::Error;
use crate::device::{DESCRIBING, Device, OCCUPANCY, opted_in};
use crate::driver::Clusters;
use cudarc::driver::{CudaFunction, LaunchConfig};
use launch_config_arch::check::{Fault, Key, Planned, Spec, explain_at_run_time, faults, volume};

/// Checks a launch against the real function and its device, and hands it back unchanged.
///
/// It asks the driver some twenty questions each time, and makes the function's context current. For a hot
/// path, use [`CheckedLaunch`](crate::CheckedLaunch) or [`Kernel::check`](crate::Kernel::check).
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
    let device = Device::of(function, None).map_err(Error::driver(DESCRIBING))?;
    judge(function, &device, config, false).map(|()| config)
}

pub(crate) fn judge(
    function: &CudaFunction,
    device: &Device,
    config: LaunchConfig,
    is_cooperative: bool,
) -> Result<(), Error> {
    let (block, bytes, grid) = (config.block_dim.into(), config.shared_mem_bytes, config.grid_dim.into());
    let refuse = |fault: Fault| {
        let words = explain_at_run_time(fault, &device.target, block, bytes, grid);
        Error::worded(fault, Some(words.as_str().into()))
    };
    let mut spec = Spec::EMPTY;
    if is_cooperative {
        device.require_cooperative()?;
        spec.set(Key::Cooperative, 1);
    }
    let planned = Planned::with_known_block(std::slice::from_ref(&device.target), spec, block);
    planned.check(block, bytes).map_err(refuse)?;
    let limit = opted_in(function).map_err(Error::driver(DESCRIBING))?;
    if bytes > limit {
        return Err(refuse(faults::NotOptedIn { bytes, limit }.into()));
    }
    planned.missing_cluster().map_or(Ok(()), |fault| Err(refuse(fault)))?;

    let mut tiling = planned.tiling(block);
    if is_cooperative {
        tiling = tiling.resident(device.resident_blocks(function, config)?, device.sms);
    }
    tiling.check(grid, None).map_err(|fault| refuse(fault.into()))?;
    if let Some((cluster, calls)) = planned.cluster().zip(Clusters::get()) {
        let (blocks, limit) =
            (volume(cluster), calls.max_size(function, config).map_err(Error::driver(OCCUPANCY))?);
        if blocks > limit.into() {
            return Err(refuse(faults::ClusterTooLarge { blocks, limit }.into()));
        }
    }
    Ok(())
}
