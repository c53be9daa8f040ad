//! Judges a launch against a real function and its device. `check`, `bind`, a `Kernel` and `checked_builder` all
//! come here.

use crate::Error;
use crate::driver::device::{Device, opted_in};
use crate::driver::optional::{self, Extended};
use cudarc::driver::{CudaFunction, DriverError, LaunchConfig};
use launch_config_arch::check::{Extent, Fault, Key, PORTABLE_CLUSTER, Planned, Tiling, volume};

const OCCUPANCY: &str = "work out the kernel's occupancy";

// Values of `CUresult`. cudarc names some only for newer versions of CUDA.
const INVALID_VALUE: u32 = 1;
const COOPERATIVE_LAUNCH_TOO_LARGE: u32 = 720;
const INVALID_CLUSTER_SIZE: u32 = 912;

pub(crate) struct Judge<'a> {
    pub(crate) function: &'a CudaFunction,
    pub(crate) device: &'a Device,
    /// The plan, for its own targets.
    pub(crate) plan: &'a Planned<'a>,
    /// With these, the driver is asked only about a launch that would otherwise be refused.
    pub(crate) kept: Option<&'a Kept>,
}

/// The driver's answers from when a kernel was bound.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Kept {
    /// The dynamic shared bytes that the function is known to take.
    pub(crate) smem_limit: u32,
    /// The plan's blocks that the device holds at once.
    pub(crate) resident: u64,
}

impl<'a> Judge<'a> {
    /// The plan, on the device.
    #[inline(always)]
    pub(crate) fn planned(&self) -> Planned<'a> {
        self.plan.on(&self.device.target)
    }

    /// Checks the kind of launch, where nothing can be added to what the plan says.
    pub(crate) fn kind(&self) -> Result<(), Error> {
        if self.plan.spec().has(Key::Cooperative) {
            self.device.require_cooperative()?;
        }
        refuse(self.planned().missing_cluster())
    }

    /// Checks a launch that the user has computed, before the driver gets it.
    #[inline(always)]
    pub(crate) fn config(&self, config: LaunchConfig, work: Option<Extent>) -> Result<(), Error> {
        let mut tiling = self.tiling(config.block_dim.into(), config.shared_mem_bytes)?;
        // The driver describes `__cluster_dims__(2)`, whose grid must be even, just as it does a `__block_size__`
        // with clusters of 2, whose grid counts those. Only the kernel's file tells them apart.
        if !self.device.is_from_a_file && !self.plan.spec().has(Key::Cluster) {
            tiling = tiling.with_any_grid();
        }
        refuse(tiling.check(config.grid_dim.into(), work).err())
    }

    /// Checks a block and its bytes, and gives the tiling for them.
    #[inline(always)]
    pub(crate) fn tiling(&self, block: [u32; 3], bytes: u32) -> Result<Tiling, Error> {
        self.block(block, bytes)?;
        let (plan, tiling) = (self.plan, self.planned().tiling(block));
        let resident = match self.kept {
            None if tiling.needs_residency() => self.resident(block, bytes)?,
            None => return self.cluster(block, bytes).map(|()| tiling),
            Some(_) if !tiling.needs_residency() => return Ok(tiling),
            Some(kept) if (block, bytes.into()) == (plan.block(), plan.dynamic_smem()) => kept.resident,
            Some(_) => self.resident_by_model(block, bytes),
        };
        Ok(tiling.resident(resident, self.device.sms))
    }

    #[inline(always)]
    fn block(&self, block: [u32; 3], bytes: u32) -> Result<(), Error> {
        let fault = match self.planned().check(block, bytes) {
            Ok(()) if self.kept.is_some_and(|kept| bytes <= kept.smem_limit) => return Ok(()),
            // Someone else may have opted in since the kernel was bound.
            Ok(()) => match opted_in(self.function)? {
                limit if bytes <= limit => return Ok(()),
                limit => Fault::NotOptedIn { bytes, limit },
            },
            Err(fault @ Fault::SharedMemory { .. }) => fault,
            Err(fault) => return Err(fault.into()),
        };
        // With a mode the driver ignores the opt-in, and some modes allow more than any opt-in. It is left to judge.
        match (optional::smem_mode(self.function), fault) {
            (optional::OVERSIZED_SMEM.., _) => Ok(()),
            (optional::PORTABLE_SMEM.., Fault::NotOptedIn { .. }) => Ok(()),
            _ => Err(fault.into()),
        }
    }

    /// Asks the driver whether the device allows the cluster, which is written or compiled into the kernel.
    fn cluster(&self, block: [u32; 3], bytes: u32) -> Result<(), Error> {
        // For a kernel that leaves the size of its cluster to the launch, this query fails.
        let target = &self.device.target;
        let is_left_open = target.compiled.is_some_and(|compiled| compiled.needs_cluster)
            && target.required_cluster().is_none();
        let Some((cluster, calls)) = self.planned().cluster().zip(Extended::get()).filter(|_| !is_left_open)
        else {
            return Ok(());
        };
        let (blocks, config) = (volume(cluster), one_cluster(cluster, block, bytes));
        let limit = calls.max_cluster(self.function, config).map_err(|source| failed(source, blocks))?;
        refuse((blocks > limit.into()).then_some(Fault::ClusterTooLarge { blocks, limit }))
    }

    /// The blocks that the device holds at once. Where the driver would refuse more, it is asked too.
    pub(crate) fn resident(&self, block: [u32; 3], bytes: u32) -> Result<u64, Error> {
        self.cluster(block, bytes)?;
        let block = self.planned().running_block(block);
        let by_driver = match self.planned().cluster().zip(Extended::get()) {
            Some((cluster, calls)) => {
                let (blocks, config) = (volume(cluster), one_cluster(cluster, block, bytes));
                let clusters = calls.max_active_clusters(self.function, config);
                u64::from(clusters.map_err(|source| failed(source, blocks))?) * blocks
            }
            None if self.plan.spec().has(Key::Cooperative) => {
                let (threads, bytes) = (volume(block) as u32, bytes as usize);
                let blocks =
                    self.function.occupancy_max_active_blocks_per_multiprocessor(threads, bytes, None);
                u64::from(blocks.map_err(Error::driver(OCCUPANCY))?) * u64::from(self.device.sms)
            }
            None => u64::MAX,
        };
        Ok(by_driver.min(self.resident_by_model(block, bytes)))
    }

    fn resident_by_model(&self, block: [u32; 3], bytes: u32) -> u64 {
        let (_, occupancy) = self.planned().worst(volume(self.planned().running_block(block)), bytes.into());
        u64::from(occupancy.blocks()) * u64::from(self.device.sms)
    }

    /// Why the driver has refused a launch: a rule that it breaks, or else [`Error::Launch`] with the likely cause.
    #[cold]
    pub(crate) fn refusal(&self, kernel: Option<&str>, config: LaunchConfig, source: DriverError) -> Error {
        let verdict = self.kind().and_then(|()| self.config(config, None)).and_then(|()| {
            // The driver has now told what its description of the kernel did not.
            let is_in_blocks = source.0 as u32 == INVALID_CLUSTER_SIZE;
            let tiling = self.planned().tiling(config.block_dim.into());
            refuse(tiling.check(config.grid_dim.into(), None).err().filter(|_| is_in_blocks))
        });
        match verdict {
            Ok(()) | Err(Error::Driver { .. }) => {
                let cause = self.likely_cause(config, source);
                Error::launch(kernel, config, self.device.describe(), source, cause)
            }
            Err(cause) => cause,
        }
    }

    /// What the function's attributes do not show.
    fn likely_cause(&self, config: LaunchConfig, source: DriverError) -> Option<&'static str> {
        let has_smem = config.shared_mem_bytes > 0;
        Some(match source.0 as u32 {
            INVALID_VALUE
                if has_smem && optional::smem_mode(self.function) != optional::DEFAULT_SMEM_MODE =>
            {
                "the function's `CU_FUNC_ATTRIBUTE_SHARED_MEMORY_MODE` may not allow that many bytes"
            }
            INVALID_VALUE if !self.device.is_from_a_file => {
                "the kernel may be compiled for another block, with `__block_size__` or `.reqntid`"
            }
            COOPERATIVE_LAUNCH_TOO_LARGE => {
                "the device holds fewer of these blocks at once; launch a smaller grid"
            }
            INVALID_CLUSTER_SIZE => "the device may have no room for a cluster of these blocks",
            _ => return None,
        })
    }
}

#[inline]
pub(crate) fn refuse(fault: Option<Fault>) -> Result<(), Error> {
    fault.map_or(Ok(()), |fault| Err(fault.into()))
}

fn one_cluster(cluster: [u32; 3], block: [u32; 3], shared_mem_bytes: u32) -> LaunchConfig {
    LaunchConfig { grid_dim: cluster.into(), block_dim: block.into(), shared_mem_bytes }
}

/// The error for a failed query about clusters of `blocks`. The driver gives no limit for one that is too large.
fn failed(source: DriverError, blocks: u64) -> Error {
    if source.0 as u32 == INVALID_CLUSTER_SIZE && blocks > PORTABLE_CLUSTER.into() {
        Fault::ClusterTooLarge { blocks, limit: PORTABLE_CLUSTER }.into()
    } else {
        Error::driver(OCCUPANCY)(source)
    }
}
