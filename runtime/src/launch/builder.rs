//! cudarc's launch builder, with errors that name their cause.

use crate::Error;
use crate::driver::device::Device;
use crate::driver::optional;
use crate::kernel::check;
use crate::launch::pushed::Pushed;
use crate::model::error::{EARLIER_CALL, is_sticky};
use cudarc::driver::sys::CUevent_flags;
use cudarc::driver::{
    CudaEvent, CudaFunction, CudaStream, DriverError, LaunchArgs, LaunchConfig, PushKernelArg,
};
use launch_config_arch::check::{Key, Spec};
use std::ops::{Deref, DerefMut};

/// Gives a stream `checked_builder`, which takes the place of cudarc's `launch_builder`.
///
/// ```no_run
/// # use cudarc::driver::{CudaFunction, CudaSlice, CudaStream, LaunchConfig, PushKernelArg};
/// use launch_config::CheckedLaunch;
///
/// # fn run(stream: &CudaStream, function: &CudaFunction, mut y: CudaSlice<f32>, n: u32) -> Result<(), launch_config::Error> {
/// let mut builder = stream.checked_builder(function);
/// builder.arg(&mut y).arg(&n);
/// unsafe { builder.launch(LaunchConfig::for_num_elems(n)) }?;
/// # Ok(()) }
/// ```
pub trait CheckedLaunch: sealed::StreamOfCudarcVersion0_19 {
    /// Starts a launch of `function` on this stream.
    fn checked_builder<'a>(&'a self, function: &'a CudaFunction) -> CheckedBuilder<'a>;
}

mod sealed {
    use cudarc::driver::CudaStream;

    /// Where the receiver is a reference, rustc prints only the trait's name. So that has the version too.
    #[diagnostic::on_unimplemented(
        message = "`checked_builder` needs a `CudaStream` of cudarc 0.19, and this is `{Self}`",
        note = "if it is a `CudaStream`, your version of cudarc differs from launch-config's; `cargo tree --duplicates` shows both"
    )]
    pub trait StreamOfCudarcVersion0_19 {
        fn as_stream(&self) -> &CudaStream;
    }

    impl StreamOfCudarcVersion0_19 for CudaStream {
        #[inline(always)]
        fn as_stream(&self) -> &CudaStream {
            self
        }
    }
}

// Only `CudaStream` meets the bound. With a plain impl for it, the error for a stream of another cudarc would be
// only "method not found".
impl<S: sealed::StreamOfCudarcVersion0_19> CheckedLaunch for S {
    #[inline(always)]
    fn checked_builder<'a>(&'a self, function: &'a CudaFunction) -> CheckedBuilder<'a> {
        let stream = self.as_stream();
        CheckedBuilder { args: stream.launch_builder(function), stream, function, pushed: Pushed::new() }
    }
}

/// cudarc's [`LaunchArgs`], whose launch fails with an [`Error`] that names the cause and a fix.
///
/// It refuses too few arguments, and one that is smaller than its parameter. With debug assertions it also refuses
/// too many, and one that is larger. That needs a driver of CUDA 12.4, which is asked once for each function.
/// The config is judged only after the driver has refused it.
///
/// It derefs to cudarc's builder, so helpers that take one keep working. What a helper pushes is counted, but its
/// size is not known. A helper that also launches goes around every check.
///
/// ```no_run
/// # use cudarc::driver::{CudaFunction, CudaStream, LaunchArgs, PushKernelArg};
/// # use launch_config::CheckedLaunch;
/// fn push_shape<'a>(builder: &mut LaunchArgs<'a>, [rows, columns]: &'a [u32; 2]) {
///     builder.arg(rows).arg(columns);
/// }
///
/// # fn run(stream: &CudaStream, function: &CudaFunction) {
/// let mut builder = stream.checked_builder(function);
/// push_shape(&mut builder, &[480, 640]);
/// # }
/// ```
#[derive(Debug)]
pub struct CheckedBuilder<'a> {
    args: LaunchArgs<'a>,
    stream: &'a CudaStream,
    function: &'a CudaFunction,
    pushed: Pushed,
}

// SAFETY: cudarc's builder gets the very same argument.
unsafe impl<'a, A: Deref> PushKernelArg<A> for CheckedBuilder<'a>
where
    LaunchArgs<'a>: PushKernelArg<A>,
{
    #[inline(always)]
    fn arg(&mut self, arg: A) -> &mut Self {
        self.pushed.note(&*arg);
        self.args.arg(arg);
        self
    }
}

/// The events before and after the kernel, if `record_kernel_launch` has asked for them.
type Events = Option<(CudaEvent, CudaEvent)>;

impl CheckedBuilder<'_> {
    /// As [`LaunchArgs::record_kernel_launch`].
    pub fn record_kernel_launch(&mut self, flags: CUevent_flags) -> &mut Self {
        self.args.record_kernel_launch(flags);
        self
    }

    /// Launches as [`LaunchArgs::launch`] does.
    ///
    /// # Errors
    /// The rule that the launch breaks; or [`Error::Launch`] if the driver refuses one that breaks none.
    ///
    /// # Safety
    /// As for [`LaunchArgs::launch`].
    #[inline(always)]
    #[track_caller]
    pub unsafe fn launch(&mut self, config: LaunchConfig) -> Result<Events, Error> {
        self.before_launch()?;
        // SAFETY: the caller's promise.
        unsafe { self.args.launch(config) }
            .map_err(|source| refusal(self.stream, self.function, config, false, source))
    }

    /// Launches as [`LaunchArgs::launch_cooperative`] does.
    ///
    /// # Errors
    /// As [`launch`](Self::launch).
    ///
    /// # Safety
    /// As for [`LaunchArgs::launch`].
    #[inline(always)]
    #[track_caller]
    pub unsafe fn launch_cooperative(&mut self, config: LaunchConfig) -> Result<Events, Error> {
        self.before_launch()?;
        // SAFETY: the caller's promise.
        unsafe { self.args.launch_cooperative(config) }
            .map_err(|source| refusal(self.stream, self.function, config, true, source))
    }

    #[inline(always)]
    #[track_caller]
    fn before_launch(&self) -> Result<(), Error> {
        // cudarc's launch would return a stored error as its own.
        self.stream.context().check_err().map_err(Error::driver(EARLIER_CALL))?;
        self.pushed.compare(&self.args, self.function)
    }
}

/// Finds out why the driver has refused a launch. If that fails too, the first refusal is the one to report.
#[cold]
fn refusal(
    stream: &CudaStream,
    function: &CudaFunction,
    config: LaunchConfig,
    is_cooperative: bool,
    source: DriverError,
) -> Error {
    let (kernel, mut spec) = (optional::function_name(function), Spec::EMPTY);
    if is_cooperative {
        spec.set(Key::Cooperative, 1);
    }
    let error = match (!is_sticky(source)).then(|| Device::of(function, None)) {
        Some(Ok(device)) => device.require_context_of(stream).err().unwrap_or_else(|| {
            let error = check::judge(function, &device, spec, config).refusal(kernel, config, source);
            check::with_fixes(error, &device, config)
        }),
        _ => Error::launch(kernel, config, format!("device {}", stream.context().ordinal()), source, None),
    };
    // Asking about the function has made its context current, and cudarc's launch leaves the stream's.
    _ = stream.context().bind_to_thread();
    error
}

impl<'a> Deref for CheckedBuilder<'a> {
    type Target = LaunchArgs<'a>;

    fn deref(&self) -> &LaunchArgs<'a> {
        &self.args
    }
}

impl<'a> DerefMut for CheckedBuilder<'a> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut LaunchArgs<'a> {
        self.pushed.lend();
        &mut self.args
    }
}
