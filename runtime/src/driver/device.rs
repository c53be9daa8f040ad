//! What the driver says about a function and the device that it was loaded on.

use crate::Error;
use crate::driver::optional::Extended;
use crate::model::error::EARLIER_CALL;
use cudarc::driver::sys::{self, CUdevice_attribute as DeviceAttribute, CUfunction_attribute};
use cudarc::driver::{CudaFunction, CudaStream, DriverError, result};
use launch_config_arch::check::{Compiled, MAX_THREADS, Planned, Spec, Target};
use launch_config_arch::{Arch, Cc};

const DESCRIBING: &str = "describe the kernel and its device";

#[derive(Clone, Copy, Debug)]
pub(crate) struct Device {
    /// The device's limits with the function's resources.
    pub(crate) target: Target,
    pub(crate) sms: u32,
    pub(crate) handle: sys::CUdevice,
    /// The address of the function's `CUcontext`, kept only to compare.
    pub(crate) context: usize,
    /// Whether the kernel's file has added what the driver does not tell.
    pub(crate) is_from_a_file: bool,
}

impl Device {
    /// Leaves the function's context current.
    pub(crate) fn of(function: &CudaFunction, planned: Option<&Planned<'_>>) -> Result<Device, Error> {
        // A `CudaFunction` does not show its context, but asking it anything makes that context current.
        let regs = attribute_of(function, CUfunction_attribute::CU_FUNC_ATTRIBUTE_NUM_REGS)?;
        Device::ask(function, regs, planned).map_err(Error::driver(DESCRIBING))
    }

    fn ask(function: &CudaFunction, regs: u32, planned: Option<&Planned<'_>>) -> Result<Device, DriverError> {
        let context = result::ctx::get_current()?.map_or(0, |context| context.addr());
        let (handle, cc) = current()?;

        use DeviceAttribute::*;
        let get = |attribute| self::attribute(handle, attribute);
        let arch = Arch {
            threads_per_sm: get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR)?,
            blocks_per_sm: get(CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR)?,
            regs_per_sm: get(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR)?,
            regs_per_block: get(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK)?,
            smem_per_sm: get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR)?,
            // A device without the opt-in may report 0 for it.
            smem_per_block_optin: get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?
                .max(get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK)?),
            smem_reserved_per_block: get(CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK)?,
            ..Arch::assumed_for(cc)
        };

        // The driver tells neither barriers, a required block nor all about clusters, but the kernel's file may have.
        let from_file = planned.and_then(|planned| planned.compiled_for(cc)).unwrap_or_default();
        let from_source = planned.and_then(|planned| planned.compiled_up_to(cc));
        let (is_from_a_file, from_source) = (from_source.is_some(), from_source.unwrap_or_default());
        let clusters = Extended::get().filter(|_| cc.has_clusters());
        let as_clusters = if from_source.counts_clusters { from_source } else { Compiled::default() };
        let required_cluster = clusters.map_or(Ok(None), |clusters| clusters.required_cluster(function))?;
        let mut compiled = Compiled {
            regs: Some(regs),
            static_smem: unsigned(function.shared_size_bytes()?),
            barriers: from_file.barriers,
            required_block: from_file.required_block.or(as_clusters.required_block),
            required_cluster: required_cluster.or(as_clusters.required_cluster),
            needs_cluster: clusters.map_or(Ok(false), |clusters| clusters.needs_cluster(function))?,
            max_cluster: from_source.max_cluster,
            overruns: from_file.overruns,
            smem_need: from_file.smem_need,
            counts_clusters: from_source.counts_clusters,
            ..Compiled::default()
        };
        let target = Target { cc, arch, compiled: Some(compiled) };

        // This one number stands for both the registers and `__launch_bounds__`. It is the bounds only if
        // the registers would allow more.
        let max_threads = unsigned(function.max_threads_per_block()?);
        if max_threads < MAX_THREADS
            && Planned::new(&[target], Spec::EMPTY).fault([max_threads + 1, 1, 1], 0).is_none()
        {
            compiled.max_threads = Some(max_threads);
        }
        let sms = get(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?;
        Ok(Device { target: target.with(compiled), sms, handle, context, is_from_a_file })
    }

    pub(crate) fn require_cooperative(&self) -> Result<(), Error> {
        let is_able = attribute(self.handle, DeviceAttribute::CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH);
        let unsupported =
            Error::Unsupported { key: "cooperative", needs: "a device that supports cooperative launches" };
        if is_able.map_err(Error::driver("describe the device"))? == 0 { Err(unsupported) } else { Ok(()) }
    }

    #[inline(always)]
    pub(crate) fn require_context_of(&self, stream: &CudaStream) -> Result<(), Error> {
        let context = stream.context();
        if context.cu_ctx().addr() == self.context {
            return Ok(());
        }
        Err(Error::WrongContext { kernel_device: self.ordinal(), stream_device: context.ordinal() })
    }

    /// A `CUdevice` is the device's ordinal.
    pub(crate) fn ordinal(&self) -> usize {
        unsigned(self.handle) as usize
    }

    /// For error messages. It asks the driver.
    pub(crate) fn describe(&self) -> String {
        describe(self.handle, self.target.cc)
    }
}

/// The device of the current context, and its capability.
pub(crate) fn current() -> Result<(sys::CUdevice, Cc), DriverError> {
    let mut handle = 0;
    // SAFETY: the pointer is to a live `CUdevice`.
    unsafe { sys::cuCtxGetDevice(&mut handle) }.result()?;
    let major = attribute(handle, DeviceAttribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?;
    let minor = attribute(handle, DeviceAttribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
    Ok((handle, Cc::new(major, minor)))
}

pub(crate) fn describe(handle: sys::CUdevice, cc: Cc) -> String {
    format!("{}, cc {cc}", result::device::get_name(handle).unwrap_or_else(|_| format!("device {handle}")))
}

fn attribute(device: sys::CUdevice, attribute: DeviceAttribute) -> Result<u32, DriverError> {
    // SAFETY: the handle came from the driver.
    unsafe { result::device::get_attribute(device, attribute) }.map(unsigned)
}

/// No count that the driver reports is negative.
pub(crate) fn unsigned(count: i32) -> u32 {
    count.max(0).unsigned_abs()
}

/// The dynamic shared bytes that the function can be launched with.
pub(crate) fn opted_in(function: &CudaFunction) -> Result<u32, Error> {
    attribute_of(function, CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
}

pub(crate) fn attribute_of(function: &CudaFunction, attribute: CUfunction_attribute) -> Result<u32, Error> {
    // cudarc first returns any error that it has stored in the context. The same call then succeeds.
    function.get_attribute(attribute).map(unsigned).map_err(|source| {
        let action = if function.get_attribute(attribute).is_ok() { EARLIER_CALL } else { DESCRIBING };
        Error::driver(action)(source)
    })
}
