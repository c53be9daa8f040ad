//! Why a launch was refused.

use cudarc::driver::DriverError;
use launch_config_arch::check::{Dims, Fault, faults};
use launch_config_arch::{Axis, Cc};
use std::fmt::{self, Debug, Display};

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
            $($(#[$doc])* #[non_exhaustive] $name { $($(#[$field_doc])* $field: $type),* },)*
            /// A condition of `requires` does not hold.
            #[non_exhaustive]
            Requirement {
                /// The condition as it was written.
                condition: &'static str,
                /// Its parts, each with its value.
                values: Vec<(&'static str, String)>,
            },
            /// The stream belongs to another context than the kernel.
            #[non_exhaustive]
            WrongContext {
                /// The ordinal of the kernel's device.
                kernel_device: usize,
                /// The ordinal of the stream's device.
                stream_device: usize,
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
            },
            /// Another call to the driver failed.
            #[non_exhaustive]
            Driver {
                /// What the call was for.
                action: &'static str,
                /// The driver's error.
                source: DriverError,
            },
        }

        #[doc(hidden)]
        impl From<Fault> for Error {
            #[cold]
            fn from(fault: Fault) -> Error {
                $(if let Ok(faults::$name { $($field),* }) = fault.try_into() {
                    return Error::$name { $($field),* };
                })*
                unreachable!("the variants are made from the same list as the faults")
            }
        }

        impl Error {
            fn fault(&self) -> Option<Fault> {
                match *self {
                    $(Error::$name { $($field),* } => Some(faults::$name { $($field),* }.into()),)*
                    _ => None,
                }
            }
        }
    };
}

launch_config_arch::with_faults!(define_error);

impl Error {
    /// For `map_err`. `action` completes "the driver failed to".
    pub(crate) fn driver(action: &'static str) -> impl Fn(DriverError) -> Error + Copy {
        move |source| Error::Driver { action, source }
    }
}

#[doc(hidden)]
#[cold]
pub fn unmet(condition: &'static str, values: &[(&'static str, &dyn Debug)]) -> Error {
    let values = values.iter().map(|(part, value)| (*part, format!("{value:?}"))).collect();
    Error::Requirement { condition, values }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::Requirement { condition, values } => {
                write!(f, "the launch requires `{condition}`")?;
                values.iter().enumerate().try_for_each(|(index, (part, value))| {
                    write!(f, "{} `{part}` is {value}", if index == 0 { ", but" } else { " and" })
                })
            }
            Error::WrongContext { kernel_device, stream_device } => write!(
                f,
                "the stream is from another context (on device {stream_device}) than the kernel (on device {kernel_device})"
            ),
            Error::Unsupported { key, needs } => write!(f, "`{key}` needs {needs}"),
            Error::Load { kernel, source } => {
                write!(f, "the driver failed to load the kernel `{}` ({:?})", kernel.escape_debug(), source.0)
            }
            Error::Launch { kernel, grid, block, smem_bytes, device, source } => write!(
                f,
                "the driver refused to launch `{kernel}` with grid {}, block {} and {smem_bytes} dynamic shared bytes on {device} ({:?})",
                Dims(*grid),
                Dims(*block),
                source.0
            ),
            Error::Driver { action, source } => write!(f, "the driver failed to {action} ({:?})", source.0),
            _ => self.fault().map_or(Ok(()), |fault| Display::fmt(&fault, f)),
        }
    }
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
