//! Why a launch was refused.

use cudarc::driver::{DriverError, LaunchConfig};
use launch_config_arch::check::{Dims, Fault};
use launch_config_arch::{Axis, Cc};
use launch_config_ptx::dry_run::{self, FaultKind};
use std::fmt::{self, Debug, Display};

/// What an error says beyond its fields.
pub(crate) type Words = Option<Box<str>>;

/// The action for an error that cudarc could not return at the time, as in a `Drop`, and has stored in the context.
pub(crate) const EARLIER_CALL: &str = "carry out an earlier call, whose error cudarc had stored";

macro_rules! define_error {
    ($($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty,)* })*) => {
        /// Why a launch was refused. Its words are those of the same error at compile time.
        ///
        /// ```
        /// use launch_config::{Error, Plan, launch_config};
        ///
        /// #[launch_config(cc = "8.6", block = (16, 16))]
        /// const TILES: Plan;
        ///
        /// assert!(matches!(TILES.config((0, 9)), Err(Error::EmptyWork { .. })));
        /// let error = TILES.config((16, 1_612_800)).unwrap_err();
        /// assert!(matches!(error, Error::GridTooLarge { size: 100_800, .. }));
        /// assert_eq!(error.to_string(), "grid y would be 100800 blocks, over the limit of 65535");
        /// ```
        #[derive(Clone, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Error {
            $($(#[$doc])* #[non_exhaustive] $name { $($(#[$field_doc])* $field: $type,)* #[doc(hidden)] words: Words },)*
            /// A thread of the dry run reads or writes outside the buffer that its pointer came from, or through a null pointer.
            #[non_exhaustive]
            OutOfBounds {
                /// The thread, and what it does.
                witness: Box<dry_run::Fault>,
                #[doc(hidden)]
                help: String,
            },
            /// A thread of the dry run writes outside a static shared array, or past the launch's dynamic bytes.
            #[non_exhaustive]
            SharedOutOfBounds {
                /// The thread, and what it does.
                witness: Box<dry_run::Fault>,
                #[doc(hidden)]
                help: String,
            },
            /// A thread of the dry run makes an access that is not aligned to its size.
            #[non_exhaustive]
            MisalignedAccess {
                /// The thread, and what it does.
                witness: Box<dry_run::Fault>,
                #[doc(hidden)]
                help: String,
            },
            /// A thread of the dry run reaches a failing `assert` or a `trap`.
            #[non_exhaustive]
            Assertion {
                /// The thread, and what it does.
                witness: Box<dry_run::Fault>,
                #[doc(hidden)]
                help: String,
            },
            /// The dry run has found a thread that is not launched, and that would have had work to do.
            #[non_exhaustive]
            WorkLeftOut {
                /// The thread, and what it does.
                witness: Box<dry_run::Fault>,
                #[doc(hidden)]
                help: String,
            },
            /// A condition of `requires` does not hold.
            #[non_exhaustive]
            Requirement {
                /// The condition as it was written.
                condition: &'static str,
                /// Its parts, each with its value.
                values: Vec<(&'static str, String)>,
            },
            /// An expression in `work`, `block` or `smem` has no result that could be a size.
            #[non_exhaustive]
            Overflow {
                /// The key.
                key: &'static str,
                #[doc(hidden)]
                part: Option<&'static str>,
            },
            /// No arm of a `match cc` is for the real device.
            #[non_exhaustive]
            NoArm {
                /// The device's capability.
                cc: Cc,
            },
            /// `load_named` was given a name that the pattern in `name` does not match.
            #[non_exhaustive]
            NotInFamily {
                /// The name.
                name: String,
                /// The pattern.
                pattern: &'static str,
            },
            /// The stream belongs to another context than the kernel.
            #[non_exhaustive]
            WrongContext {
                /// The ordinal of the kernel's device.
                kernel_device: usize,
                /// The ordinal of the stream's device.
                stream_device: usize,
            },
            /// A buffer or a pointer is not aligned for what the kernel reads through it.
            #[non_exhaustive]
            Misaligned {
                /// The parameter's place in the signature, from 0.
                index: usize,
                /// The address on the device.
                address: u64,
                /// The bytes that the address must be a multiple of.
                align: u32,
            },
            /// The device or the driver lacks something that a key needs.
            #[non_exhaustive]
            Unsupported {
                /// The key.
                key: &'static str,
                /// What it needs.
                needs: &'static str,
            },
            /// The module has no kernel of this name, or could not load it.
            #[non_exhaustive]
            Load {
                /// The name.
                kernel: String,
                /// The driver's error.
                source: DriverError,
                #[doc(hidden)]
                cause: Words,
            },
            /// The driver refused a launch that passed every check here.
            #[non_exhaustive]
            Launch {
                /// The kernel's name.
                kernel: String,
                /// The blocks on each axis.
                grid: [u32; 3],
                /// The threads on each axis.
                block: [u32; 3],
                /// The dynamic shared memory.
                smem_bytes: u32,
                /// The device's name and compute capability.
                device: String,
                /// The driver's error.
                source: DriverError,
                #[doc(hidden)]
                likely_cause: Option<&'static str>,
            },
            /// Another call to the driver failed.
            #[non_exhaustive]
            Driver {
                /// What the call was for.
                action: &'static str,
                /// The driver's error.
                source: DriverError,
                #[doc(hidden)]
                cause: Words,
            },
        }

        impl Error {
            /// `words` take the place of the fault's own.
            #[cold]
            pub(crate) fn worded(fault: Fault, words: Words) -> Error {
                match fault { $(Fault::$name { $($field),* } => Error::$name { $($field,)* words }),* }
            }

            pub(crate) fn fault(&self) -> Option<(Fault, &Words)> {
                match *self {
                    $(Error::$name { $($field,)* ref words } => Some((Fault::$name { $($field),* }, words)),)*
                    _ => None,
                }
            }
        }
    };
}

launch_config_arch::with_faults!(define_error);

#[doc(hidden)]
impl From<Fault> for Error {
    #[cold]
    fn from(fault: Fault) -> Error {
        Error::worded(fault, None)
    }
}

/// So that `?` works on cudarc's own calls, in a function that returns this error.
impl From<DriverError> for Error {
    #[cold]
    fn from(source: DriverError) -> Error {
        Error::driver("carry out a call")(source)
    }
}

impl Error {
    pub(crate) fn launch(
        kernel: Option<&str>,
        config: LaunchConfig,
        device: String,
        source: DriverError,
        likely_cause: Option<&'static str>,
    ) -> Error {
        let (grid, block, smem_bytes) =
            (config.grid_dim.into(), config.block_dim.into(), config.shared_mem_bytes);
        let kernel = kernel.unwrap_or("a kernel of unknown name").into();
        Error::Launch { kernel, grid, block, smem_bytes, device, source, likely_cause }
    }

    pub(crate) fn witnessed(fault: dry_run::Fault, help: String) -> Error {
        let witness = Box::new(fault);
        match witness.kind {
            FaultKind::OutOfBounds => Error::OutOfBounds { witness, help },
            FaultKind::SharedOutOfBounds => Error::SharedOutOfBounds { witness, help },
            FaultKind::MisalignedAccess => Error::MisalignedAccess { witness, help },
            FaultKind::Assertion => Error::Assertion { witness, help },
            FaultKind::WorkLeftOut => Error::WorkLeftOut { witness, help },
        }
    }

    /// For `map_err`. `action` completes "the driver failed to".
    pub(crate) fn driver(action: &'static str) -> impl Fn(DriverError) -> Error + Copy {
        move |source| Error::Driver { action, source, cause: None }
    }
}

/// Whether the error is that of a kernel that failed while it ran, which the driver then returns from every call
/// in the context. The numbers are those of `CUresult`, of which cudarc names some only for newer versions.
pub(crate) fn is_sticky(error: DriverError) -> bool {
    matches!(error.0 as u32, 214 | 220 | 226 | 700 | 702 | 710 | 714..=719 | 721 | 810 | 911)
}

#[doc(hidden)]
#[cold]
pub fn unmet(condition: &'static str, values: &[(&'static str, &dyn Debug)]) -> Error {
    let values = values.iter().map(|(part, value)| (*part, format!("{value:?}"))).collect();
    Error::Requirement { condition, values }
}

impl Display for Error {
    #[rustfmt::skip] // A message reads best on one line.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::OutOfBounds { witness, help }
            | Error::SharedOutOfBounds { witness, help }
            | Error::MisalignedAccess { witness, help }
            | Error::Assertion { witness, help }
            | Error::WorkLeftOut { witness, help } => write!(f, "{witness}\n  = help: {help}"),
            Error::Requirement { condition, values } => {
                write!(f, "the launch requires `{condition}`")?;
                values.iter().enumerate().try_for_each(|(index, (part, value))| {
                    write!(f, "{} `{part}` is {value}", if index == 0 { ", but" } else { " and" })
                })
            }
            Error::WrongContext { kernel_device, stream_device } =>
                write!(f, "the stream is from another context (on device {stream_device}) than the kernel (on device {kernel_device})"),
            Error::Overflow { key, part: Some(part) } => write!(f, "with these arguments, `{part}` in `{key}` is out of range or divides by zero"),
            Error::Overflow { key, part: None } => write!(f, "with these arguments, `{key}` overflows, is negative or divides by zero"),
            Error::NoArm { cc } => write!(f, "`match cc` has no arm for this device, which is cc {cc}"),
            Error::NotInFamily { name, pattern } =>
                write!(f, "`{}` does not match `name = {pattern:?}`, so it has not been checked", name.escape_debug()),
            Error::Unsupported { key, needs } => write!(f, "`{key}` needs {needs}"),
            Error::Misaligned { index, address, align } =>
                write!(f, "parameter {} is at {address:#x}, but the kernel needs an address that is a multiple of {align}", index + 1),
            Error::Load { source, .. } | Error::Launch { source, .. } | Error::Driver { source, .. } if is_sticky(*source) =>
                write!(f, "an earlier kernel has failed, and its context can launch nothing more; `CUDA_LAUNCH_BLOCKING=1` or compute-sanitizer shows which ({:?})", source.0),
            Error::Load { kernel, source, cause } => failed(f, &format!("load the kernel `{}`", kernel.escape_debug()), cause, source),
            Error::Launch { kernel, grid, block, smem_bytes, device, source, likely_cause } => {
                write!(f, "the driver refused to launch `{kernel}` with grid {}, block {}", Dims(*grid), Dims(*block))?;
                write!(f, " and {smem_bytes} dynamic shared bytes on {device} ({:?})", source.0)?;
                likely_cause.iter().try_for_each(|cause| write!(f, "\n  = note: {cause}"))
            }
            Error::Driver { action, source, cause } => failed(f, action, cause, source),
            _ => match self.fault() {
                Some((_, Some(words))) => f.write_str(words),
                Some((fault, None)) => Display::fmt(&fault, f),
                None => Ok(()),
            },
        }
    }
}

fn failed(f: &mut fmt::Formatter<'_>, action: &str, cause: &Words, source: &DriverError) -> fmt::Result {
    let cause = cause.as_ref().map_or(String::new(), |cause| format!(": {cause}"));
    let (headline, notes) = cause.split_at(cause.find('\n').unwrap_or(cause.len()));
    write!(f, "the driver failed to {action}{headline} ({:?}){notes}", source.0)
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match self {
            Error::Load { source, .. } | Error::Launch { source, .. } | Error::Driver { source, .. } => {
                Some(source)
            }
            _ => None,
        }
    }
}
