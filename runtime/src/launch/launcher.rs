//! The launch itself, which allocates nothing and orders streams as cudarc's builder does.

#![allow(missing_docs)]

use crate::driver::handles;
use crate::driver::optional::ExtendedConfig;
use crate::kernel::bound::{Bound, Mode};
use crate::kernel::judge::Judge;
use crate::kernel::sized::Sizes;
use crate::launch::args::{Arg, Source};
use crate::model::error::{EARLIER_CALL, is_sticky};
use crate::{Error, Kernel, Work};
use cudarc::driver::{CudaStream, DriverError, LaunchConfig, result};
use launch_config_arch::check::number::Number;
use launch_config_arch::check::{Extent, Fault, faults};
use std::ffi::c_void;

const ORDERING: &str = "order the launch on its stream";

/// # Safety
/// The arguments must be the kernel's and still be borrowed, and the kernel must stay within the memory that they give it.
#[inline(always)]
pub unsafe fn launch<const N: usize>(
    kernel: &Kernel,
    stream: &CudaStream,
    work: impl Work,
    args: [Source; N],
) -> Result<(), Error> {
    let bound = &*kernel.0;
    bound.device.require_context_of(stream)?;
    let work = work.extent();
    let grid = match bound.shortcut.grid(work) {
        Some(grid) => grid,
        None => match bound.grid_by_the_rules(work.sizes, work.axes)? {
            Some(grid) => grid,
            None => return Ok(()),
        },
    };
    let config = LaunchConfig { grid_dim: grid.into(), ..bound.config };
    // SAFETY: the caller's promise.
    unsafe { bound.submit(stream, config, args) }
}

/// # Safety
/// As for [`launch`].
#[inline(always)]
pub unsafe fn launch_sized<const N: usize>(
    kernel: &Kernel,
    stream: &CudaStream,
    work: impl Work,
    sizes: Sizes,
    args: [Source; N],
) -> Result<(), Error> {
    let (bound, work) = (&*kernel.0, work.extent());
    bound.device.require_context_of(stream)?;
    let config = match bound.sized_quickly(work, sizes) {
        Some(config) => config,
        None => match bound.sized_by_the_rules(work, sizes)? {
            Some(config) => config,
            None => return Ok(()),
        },
    };
    // SAFETY: the caller's promise.
    unsafe { bound.submit(stream, config, args) }
}

/// # Safety
/// As for [`launch`].
#[inline(always)]
pub unsafe fn launch_with<const N: usize>(
    kernel: &Kernel,
    stream: &CudaStream,
    config: LaunchConfig,
    work: Option<Extent>,
    args: [Source; N],
) -> Result<(), Error> {
    let bound = &*kernel.0;
    bound.device.require_context_of(stream)?;
    bound.check(config, work)?;
    // SAFETY: the caller's promise.
    unsafe { bound.submit(stream, config, args) }
}

impl Bound {
    /// `None` for empty work.
    #[cold]
    fn grid_by_the_rules(&self, sizes: [Number; 3], axes: u32) -> Result<Option<[u32; 3]>, Error> {
        match self.config(Extent { sizes, axes }) {
            Ok(config) => Ok(Some(config.grid_dim.into())),
            Err(Fault::Grid(faults::EmptyWork {})) => Ok(None),
            Err(fault) => Err(fault.into()),
        }
    }

    /// # Safety
    /// As for [`launch`].
    #[inline(always)]
    unsafe fn submit<const N: usize>(
        &self,
        stream: &CudaStream,
        config: LaunchConfig,
        sources: [Source; N],
    ) -> Result<(), Error> {
        let context = stream.context();
        let mut args = [Arg::NULL; N];
        for (index, (arg, source)) in args.iter_mut().zip(sources).enumerate() {
            // SAFETY: the caller's promise.
            *arg = unsafe { source.order(stream, index) }?;
        }
        // This returns any error that cudarc has stored in the context, such as that of a failed wait just now.
        context.bind_to_thread().map_err(Error::driver(EARLIER_CALL))?;
        let (mut slots, mut addresses) = ([0; N], [std::ptr::null_mut(); N]);
        for ((arg, slot), address) in args.iter().zip(&mut slots).zip(&mut addresses) {
            *address = arg.address(slot);
        }
        // SAFETY: `args` and `slots` outlive the call, and the caller vouches for the kernel.
        let launched = unsafe { self.call_driver(stream, config, &mut addresses) };
        launched.map_err(|source| self.refused(config, source))?;
        if context.is_managing_stream_synchronization() {
            args.iter_mut().for_each(Arg::record);
            // cudarc stores a failure to record in the same way.
            context.check_err().map_err(Error::driver(ORDERING))?;
        } else {
            for arg in &mut args {
                arg.record_for_the_host().map_err(Error::driver(ORDERING))?;
            }
        }
        Ok(())
    }

    /// # Safety
    /// `args` must point to the kernel's arguments, and the kernel's context must be current.
    #[inline(always)]
    unsafe fn call_driver(
        &self,
        stream: &CudaStream,
        config: LaunchConfig,
        args: &mut [*mut c_void],
    ) -> Result<(), DriverError> {
        let (function, stream) = (handles::of_function(&self.function), stream.cu_stream());
        let LaunchConfig { grid_dim, block_dim, shared_mem_bytes } = config;
        // SAFETY: the function and the stream are alive and of one context; the rest is the caller's promise.
        unsafe {
            match &self.mode {
                Mode::Plain => {
                    result::launch_kernel(function, grid_dim, block_dim, shared_mem_bytes, stream, args)
                }
                Mode::Cooperative => result::launch_cooperative_kernel(
                    function,
                    grid_dim,
                    block_dim,
                    shared_mem_bytes,
                    stream,
                    args,
                ),
                Mode::Extended(launch, attributes) => {
                    let config = ExtendedConfig::new(config, stream, attributes);
                    launch(&config, function, args.as_mut_ptr(), std::ptr::null_mut()).result()
                }
            }
        }
    }

    #[cold]
    fn refused(&self, config: LaunchConfig, source: DriverError) -> Error {
        if is_sticky(source) {
            return Error::launch(self.name(), config, self.device.describe(), source, None);
        }
        Judge::new(&self.function, &self.device, &self.plan.planned, None).refusal(
            self.name(),
            config,
            source,
        )
    }
}
