//! A builder like cudarc's, which checks a launch before the driver gets it and names the cause of a refusal.

use crate::Error;
use crate::driver::device::Device;
use crate::driver::mode::Mode;
use crate::kernel::check;
use crate::kernel::judge::Judge;
use crate::launch::args::{self, Arg, HandOver};
use crate::launch::dry_run;
use crate::model::error::{EARLIER_CALL, is_sticky};
use crate::model::setting::Scope;
use crate::module::known::Known;
use cudarc::driver::sys::CUevent_flags;
use cudarc::driver::{
    CudaEvent, CudaFunction, CudaSlice, CudaStream, CudaView, CudaViewMut, DeviceRepr, DriverError,
    LaunchArgs, LaunchConfig, PushKernelArg, UnifiedSlice, UnifiedView, UnifiedViewMut,
};
use launch_config_arch::check::params::{count_fault, size_fault};
use launch_config_arch::check::{Key, Spec};

/// Most kernels take no more arguments than this.
const USUAL_ARGS: usize = 12;

/// Gives a stream `checked_builder`, which takes the place of cudarc's `launch_builder`.
///
/// ```no_run
/// # use cudarc::driver::{CudaFunction, CudaSlice, CudaStream, LaunchConfig};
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
        #[inline]
        fn as_stream(&self) -> &CudaStream {
            self
        }
    }
}

// Only `CudaStream` meets the bound. With a plain impl for it, the error for a stream of another cudarc would be
// only "method not found".
impl<S: sealed::StreamOfCudarcVersion0_19> CheckedLaunch for S {
    #[inline]
    fn checked_builder<'a>(&'a self, function: &'a CudaFunction) -> CheckedBuilder<'a> {
        let (stream, args) = (self.as_stream(), Vec::with_capacity(USUAL_ARGS));
        CheckedBuilder { stream, function, args, scope: Scope::Whole, event_flags: None, unchecked: None }
    }
}

/// Takes the place of cudarc's [`LaunchArgs`]. Its launch fails with an [`Error`] that names the cause and a fix.
///
/// It refuses arguments that differ from the kernel's parameters in number or in size. For a module that
/// [`load_module`](crate::load_module) loaded as PTX, it then runs a few of the launch's threads on the host, and refuses
/// the launch if one goes wrong. The config is judged only once the launch has been refused.
///
/// A helper takes this type where it took cudarc's. In most files, one import does that:
///
/// ```no_run
/// # use cudarc::driver::{CudaFunction, CudaStream};
/// use launch_config::{CheckedBuilder as LaunchArgs, CheckedLaunch};
///
/// fn push_shape<'a>(builder: &mut LaunchArgs<'a>, [rows, columns]: &'a [u32; 2]) {
///     builder.arg(rows).arg(columns);
/// }
///
/// # fn run(stream: &CudaStream, function: &CudaFunction) {
/// let mut builder = stream.checked_builder(function);
/// push_shape(&mut builder, &[480, 640]);
/// # }
/// ```
///
/// It does not pass for cudarc's builder, through which a helper could launch with no check:
///
/// ```compile_fail,E0308
/// # use cudarc::driver::{CudaFunction, CudaStream, LaunchArgs};
/// # use launch_config::CheckedLaunch;
/// fn helper(builder: &mut LaunchArgs<'_>) {}
///
/// # fn run(stream: &CudaStream, function: &CudaFunction) {
/// helper(&mut stream.checked_builder(function));
/// # }
/// ```
#[derive(Debug)]
pub struct CheckedBuilder<'a> {
    stream: &'a CudaStream,
    function: &'a CudaFunction,
    /// Each is borrowed for `'a`.
    args: Vec<Arg>,
    scope: Scope,
    event_flags: Option<CUevent_flags>,
    /// cudarc's builder, which has all the arguments once `unchecked` has been called.
    unchecked: Option<LaunchArgs<'a>>,
}

/// The events before and after the kernel, if `record_kernel_launch` has asked for them.
type Events = Option<(CudaEvent, CudaEvent)>;

impl<'a> CheckedBuilder<'a> {
    /// Pushes an argument as cudarc's [`PushKernelArg::arg`] does, and notes its size or its length.
    #[inline]
    pub fn arg<How>(&mut self, arg: impl KernelArg<'a, How>) -> &mut Self {
        arg.push_to(self);
        self
    }

    /// As [`LaunchArgs::record_kernel_launch`].
    pub fn record_kernel_launch(&mut self, flags: CUevent_flags) -> &mut Self {
        self.event_flags = Some(flags);
        self
    }

    /// Says that the grid is meant to do only a part of the kernel's work, so that [`Error::WorkLeftOut`] is no
    /// error. All else is still checked.
    ///
    /// ```no_run
    /// # use cudarc::driver::{CudaFunction, CudaSlice, CudaStream, LaunchConfig};
    /// # use launch_config::CheckedLaunch;
    /// # fn run(stream: &CudaStream, clear: &CudaFunction, y: &mut CudaSlice<f32>, capacity: u32, used: u32) -> Result<(), launch_config::Error> {
    /// let config = LaunchConfig::for_num_elems(used);
    /// unsafe { stream.checked_builder(clear).arg(y).arg(&capacity).partial_grid().launch(config) }?;
    /// # Ok(()) }
    /// ```
    pub fn partial_grid(&mut self) -> &mut Self {
        self.scope = Scope::Partial;
        self
    }

    /// cudarc's builder, with the arguments so far. From here on, this builder's arguments get no check and no
    /// dry run.
    ///
    /// ```no_run
    /// # use cudarc::driver::{CudaFunction, CudaStream, LaunchArgs};
    /// # use launch_config::CheckedLaunch;
    /// # fn helper_of_another_crate(_: &mut LaunchArgs<'_>) {}
    /// # fn run(stream: &CudaStream, function: &CudaFunction) {
    /// let mut builder = stream.checked_builder(function);
    /// helper_of_another_crate(builder.arg(&7_u32).unchecked());
    /// # }
    /// ```
    pub fn unchecked(&mut self) -> &mut LaunchArgs<'a> {
        dry_run::report_none(self.function, "`unchecked()` was called on its builder");
        let builder = self.unchecked.get_or_insert_with(|| self.stream.launch_builder(self.function));
        for (data, hand_over) in self.args.drain(..).filter_map(|arg| Some((arg.data, arg.hand_over?))) {
            // SAFETY: `hand_over` was made for the type of `data`, which is borrowed for `'a`.
            unsafe { hand_over(data, std::ptr::from_mut(builder).cast()) };
        }
        match self.event_flags.take() {
            Some(flags) => builder.record_kernel_launch(flags),
            None => builder,
        }
    }

    /// Launches as [`LaunchArgs::launch`] does.
    ///
    /// # Errors
    /// The rule that the launch breaks; or [`Error::Launch`] if the driver refuses one that breaks none.
    ///
    /// # Safety
    /// As for [`LaunchArgs::launch`].
    pub unsafe fn launch(&mut self, config: LaunchConfig) -> Result<Events, Error> {
        // SAFETY: the caller's promise.
        unsafe { self.submit(config, false) }
    }

    /// Launches as [`LaunchArgs::launch_cooperative`] does.
    ///
    /// # Errors
    /// As [`launch`](Self::launch).
    ///
    /// # Safety
    /// As for [`LaunchArgs::launch`].
    pub unsafe fn launch_cooperative(&mut self, config: LaunchConfig) -> Result<Events, Error> {
        // SAFETY: the caller's promise.
        unsafe { self.submit(config, true) }
    }

    /// cudarc tells a buffer's address only as it makes a stream wait for the buffer. So a checked launch is made
    /// here, with the calls that cudarc's builder would make.
    unsafe fn submit(&mut self, config: LaunchConfig, is_cooperative: bool) -> Result<Events, Error> {
        let (stream, function) = (self.stream, self.function);
        let refused = |source| refusal(stream, function, config, is_cooperative, source);
        if self.unchecked.is_some() {
            // cudarc's launch would return a stored error as its own.
            stream.context().check_err().map_err(Error::driver(EARLIER_CALL))?;
            let launch = if is_cooperative { LaunchArgs::launch_cooperative } else { LaunchArgs::launch };
            // SAFETY: the caller's promise.
            return unsafe { launch(self.unchecked(), config) }.map_err(refused);
        }
        let known = Known::of(function);
        if let Some(sizes) = known.param_sizes(function, self.args.len())? {
            compare(&self.args, &sizes)?;
        }
        // SAFETY: the builder borrows each argument.
        unsafe { args::order(&mut self.args, stream) }?;
        // SAFETY: the same.
        if let Err(fault) = unsafe { dry_run::check(&known, function, config, &self.args, self.scope, None) }
        {
            // A config that cannot launch at all is the first thing to mend.
            let impossible = check::check(function, config).err().filter(|error| error.fault().is_some());
            _ = stream.context().bind_to_thread();
            return Err(impossible.unwrap_or(fault));
        }
        let event = || {
            let event = self.event_flags.map(|flags| stream.record_event(Some(flags)));
            event.transpose().map_err(Error::driver("record the launch"))
        };
        let (start, mut places) =
            (event()?, Vec::from_iter(self.args.iter().map(|arg| arg.place(&arg.address))));
        let mode = if is_cooperative { Mode::Cooperative } else { Mode::Plain };
        // SAFETY: the caller's promise.
        unsafe { mode.launch(function, stream, config, &mut places) }.map_err(refused)?;
        let end = event()?;
        args::record(&mut self.args, stream)?;
        Ok(start.zip(end))
    }

    #[inline]
    fn push(&mut self, mut arg: Arg, hand_over: HandOver) {
        arg.hand_over = Some(hand_over);
        self.args.push(arg);
    }
}

/// Refuses arguments that differ from the parameters, which have these sizes.
fn compare(args: &[Arg], sizes: &[usize]) -> Result<(), Error> {
    let differs = |index: usize| size_fault(index, args[index].size(), sizes[index]);
    let (fault, words) = match count_fault(args.len(), sizes.len()) {
        Some(fault) => {
            (fault, format!("the launch has {} arguments, but the kernel takes {}", args.len(), sizes.len()))
        }
        None => match (0..args.len()).find_map(differs) {
            Some(fault) => (fault, fault.to_string()),
            None => return Ok(()),
        },
    };
    Err(Error::worded(fault, Some(format!("{words}\n  = note: its parameters have {sizes:?} bytes").into())))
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
    let known = Known::of(function);
    let (kernel, mut spec) = (known.name(function), Spec::EMPTY);
    if is_cooperative {
        spec.set(Key::Cooperative, 1);
    }
    let error = match (!is_sticky(source)).then(|| Device::of(function, None)) {
        Some(Ok(device)) => device.require_context_of(stream).err().unwrap_or_else(|| {
            let judge = Judge { function, device: &device, plan: &check::plan(spec), kept: None };
            check::with_fixes(judge.refusal(kernel, config, source), &device, config)
        }),
        _ => Error::launch(kernel, config, format!("device {}", stream.context().ordinal()), source, None),
    };
    // Asking about the function has made its context current, and cudarc's launch leaves the stream's.
    _ = stream.context().bind_to_thread();
    error
}

/// What [`CheckedBuilder::arg`] takes: all that cudarc's builder does, and each type that has a [`PushKernelArg`]
/// for `CheckedBuilder`.
///
/// A generic wrapper needs it as a bound. The compiler infers `How`, which only keeps the impls apart.
///
/// ```
/// use launch_config::{CheckedBuilder, KernelArg};
///
/// pub struct Job<'a>(CheckedBuilder<'a>);
///
/// impl<'a> Job<'a> {
///     pub fn arg<How>(&mut self, value: impl KernelArg<'a, How>) -> &mut Self {
///         self.0.arg(value);
///         self
///     }
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is no argument for a `CheckedBuilder`",
    label = "expected a reference to a `DeviceRepr` value, or to a buffer",
    note = "for a type of your own, implement `PushKernelArg` for `CheckedBuilder` in place of `LaunchArgs`",
    note = "a generic wrapper takes `value: impl launch_config::KernelArg<'a, How>`"
)]
pub trait KernelArg<'a, How> {
    #[doc(hidden)]
    fn push_to(self, builder: &mut CheckedBuilder<'a>);
}

/// The values of `How`.
mod how {
    #[derive(Debug)]
    pub enum Value {}
    #[derive(Debug)]
    pub enum Buffer {}
    #[derive(Debug)]
    pub enum UsersOwn {}
}

#[diagnostic::do_not_recommend]
impl<'a, A> KernelArg<'a, how::UsersOwn> for A
where
    CheckedBuilder<'a>: PushKernelArg<A>,
{
    #[inline]
    fn push_to(self, builder: &mut CheckedBuilder<'a>) {
        PushKernelArg::arg(builder, self);
    }
}

/// Implements `KernelArg` for a reference that cudarc's builder takes. `$make` turns it into an `Arg`.
macro_rules! kernel_arg {
    ($how:ident, $make:ident, $type:ty $(, $mut:tt)? $(; $bound:ident)?) => {
        impl<'a, 'b: 'a, T $(: $bound)?> KernelArg<'a, how::$how> for &'b $($mut)? $type {
            #[inline]
            fn push_to(self, builder: &mut CheckedBuilder<'a>) {
                // SAFETY: `data` is `self`, and `to` is cudarc's builder, which `self` outlives.
                let hand_over: HandOver = |data, to| unsafe {
                    (*to.cast::<LaunchArgs<'a>>()).arg(&$($mut)? *data.cast::<$type>());
                };
                builder.push(args::$make(self), hand_over);
            }
        }
    };
}

kernel_arg!(Value, value, T; DeviceRepr);
kernel_arg!(Buffer, read, CudaSlice<T>);
kernel_arg!(Buffer, read, CudaView<'_, T>);
kernel_arg!(Buffer, read, UnifiedSlice<T>);
kernel_arg!(Buffer, read, UnifiedView<'_, T>);
kernel_arg!(Buffer, read, UnifiedViewMut<'_, T>);
kernel_arg!(Buffer, write, CudaSlice<T>, mut);
kernel_arg!(Buffer, write, CudaViewMut<'_, T>, mut);
kernel_arg!(Buffer, write, UnifiedSlice<T>, mut);
kernel_arg!(Buffer, write, UnifiedViewMut<'_, T>, mut);
