//! A launcher's `launch` and `launch_with`. They allocate nothing, and order streams as cudarc's builder does.

#![allow(missing_docs)]

use crate::kernel::bound::Bound;
use crate::kernel::judge::Judge;
use crate::kernel::sized::Sizes;
use crate::launch::args::{self, Arg};
use crate::launch::dry_run;
use crate::launch::own_work::OwnWork;
use crate::model::setting::Scope;
use crate::{Error, Kernel, Work};
use cudarc::driver::{CudaStream, DriverError, LaunchConfig};
use launch_config_arch::check::{Extent, Key};

/// `extras` is `None` for most launchers, which costs `cargo check` less than empty values do.
///
/// # Safety
/// The arguments must be the kernel's and still be borrowed, and the kernel must stay within the memory that they give it.
#[inline(always)]
pub unsafe fn launch<const N: usize>(
    Kernel(bound): &Kernel,
    stream: &CudaStream,
    work: impl Work,
    extras: Option<(Sizes, &[OwnWork])>,
    args: [Arg; N],
) -> Result<(), Error> {
    let (work, (sizes, own_work)) = (work.extent(), extras.unwrap_or_default());
    bound.device.require_context_of(stream)?;
    let Some(config) = bound.sized(work, sizes)? else { return Ok(()) };
    own_work.iter().try_for_each(|own| own.check(config, work.axes))?;
    // SAFETY: the caller's promise.
    unsafe { bound.submit(stream, config, bound.scope, args) }
}

/// # Safety
/// As for [`launch`].
#[inline(always)]
pub unsafe fn launch_with<const N: usize>(
    Kernel(bound): &Kernel,
    stream: &CudaStream,
    config: LaunchConfig,
    work: Option<Extent>,
    args: [Arg; N],
) -> Result<(), Error> {
    bound.device.require_context_of(stream)?;
    bound.judge().config(config, work)?;
    // A config of the user's own may be for a part of the work, unless the attribute says otherwise.
    let is_partial = bound.scope == Scope::Whole && !bound.plan.planned.spec().has(Key::CoversWork);
    // SAFETY: the caller's promise.
    unsafe { bound.submit(stream, config, if is_partial { Scope::Partial } else { bound.scope }, args) }
}

impl Bound {
    /// # Safety
    /// As for [`launch`].
    #[inline(always)]
    unsafe fn submit<const N: usize>(
        &self,
        stream: &CudaStream,
        config: LaunchConfig,
        scope: Scope,
        mut args: [Arg; N],
    ) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        unsafe { args::order(&mut args, stream) }?;
        if dry_run::is_wanted(&self.known) {
            // SAFETY: an `Arg` has nothing to drop. It is copied for the reason that `Arg::place` gives.
            let args = unsafe { std::ptr::read(&args) };
            // SAFETY: the caller's promise.
            unsafe { dry_run::check(&self.known, &self.function, config, &args, scope, Some(&self.names)) }?;
        }
        let (mut addresses, mut places) = ([0; N], [std::ptr::null_mut(); N]);
        for index in 0..N {
            addresses[index] = args[index].address;
            places[index] = args[index].place(&addresses[index]);
        }
        // SAFETY: the same.
        unsafe { self.mode.launch(&self.function, stream, config, &mut places) }
            .map_err(|source| self.refused(config, source))?;
        args::record(&mut args, stream)
    }

    #[cold]
    fn refused(&self, config: LaunchConfig, source: DriverError) -> Error {
        Judge { kept: None, ..self.judge() }.refusal(self.known.name(&self.function), config, source)
    }
}
