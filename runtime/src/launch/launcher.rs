//! The launch itself, which allocates nothing and orders streams as cudarc's builder does.

#![allow(missing_docs)]

use crate::kernel::bound::Bound;
use crate::kernel::judge::Judge;
use crate::kernel::sized::Sizes;
use crate::launch::args::{self, Arg};
use crate::model::error::is_sticky;
use crate::{Error, Kernel, Work};
use cudarc::driver::{CudaStream, DriverError, LaunchConfig};
use launch_config_arch::check::{Extent, Fault, faults};

/// # Safety
/// The arguments must be the kernel's and still be borrowed, and the kernel must stay within the memory that they give it.
#[inline(always)]
pub unsafe fn launch<const N: usize>(
    kernel: &Kernel,
    stream: &CudaStream,
    work: impl Work,
    args: [Arg; N],
) -> Result<(), Error> {
    let bound = &*kernel.0;
    bound.device.require_context_of(stream)?;
    let config = match bound.config(work.extent()) {
        Err(Fault::Grid(faults::EmptyWork {})) => return Ok(()),
        config => config?,
    };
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
    args: [Arg; N],
) -> Result<(), Error> {
    let (bound, work) = (&*kernel.0, work.extent());
    bound.device.require_context_of(stream)?;
    let Some(config) = bound.sized(work, sizes)? else { return Ok(()) };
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
    args: [Arg; N],
) -> Result<(), Error> {
    let bound = &*kernel.0;
    bound.device.require_context_of(stream)?;
    bound.judge().config(config, work)?;
    // SAFETY: the caller's promise.
    unsafe { bound.submit(stream, config, args) }
}

impl Bound {
    /// # Safety
    /// As for [`launch`].
    #[inline(always)]
    unsafe fn submit<const N: usize>(
        &self,
        stream: &CudaStream,
        config: LaunchConfig,
        mut args: [Arg; N],
    ) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        unsafe { args::order(&mut args, stream) }?;
        // SAFETY: the same.
        unsafe { self.mode.launch(&self.function, stream, config, &mut args.each_ref().map(Arg::place)) }
            .map_err(|source| self.refused(config, source))?;
        args::record(&mut args, stream)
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
