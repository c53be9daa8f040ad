//! Why a file or a kernel could not be read.

use launch_config_arch::Cc;
use std::fmt::{self, Display};
use std::io;
use std::sync::Arc;

/// Why a file or a kernel could not be read.
///
/// ```
/// use launch_config_kernel_info::{Error, KernelFile};
///
/// assert!(matches!(KernelFile::from_bytes(Vec::new()), Err(Error::Empty)));
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Error {
    /// The file could not be opened or read.
    Io(Arc<io::Error>),
    /// The file has no bytes.
    Empty,
    /// The file, or an image in it once decompressed, is over the size limit.
    #[non_exhaustive]
    TooLarge {
        /// "the file" or "a decompressed image".
        what: &'static str,
        /// The most bytes that it can have.
        limit: u64,
    },
    /// The file is of no kind that this crate reads.
    Foreign,
    /// The file is a host object, archive or library without a fatbin.
    NoDeviceCode,
    /// The file is of a known kind, but cut short or damaged.
    #[non_exhaustive]
    Damaged {
        /// The kind: "cubin", "fatbin", and so on.
        format: &'static str,
        /// What is wrong with it.
        detail: String,
    },
    /// The file has no code that the driver would load on this capability.
    #[non_exhaustive]
    NoCodeFor {
        /// The capability asked for.
        cc: Cc,
        /// What the file has, as `sm_86` or `compute_90`.
        available: Vec<String>,
    },
    /// The file has code for a capability whose limits are not known.
    #[non_exhaustive]
    UnknownTarget {
        /// That capability.
        cc: Cc,
    },
    /// The file is a log that does not say which capability its figures are for.
    UnnamedTarget,
    /// The file is a lock that git could not merge.
    MergeConflict,
    /// The file is a lock of a format that only a later release reads.
    #[non_exhaustive]
    NewerLock {
        /// Its `version`.
        version: u32,
    },
    /// The file is a lock of version 1, which has only the symbols of its C++ kernels, and the feature `compiled`,
    /// which can demangle them, is off.
    NoCppNames,
    /// No kernel has this name.
    #[non_exhaustive]
    UnknownKernel {
        /// The name asked for.
        name: String,
        /// The capability whose code was searched, if it was only one.
        cc: Option<Cc>,
        /// The most similar names.
        near: Vec<String>,
    },
    /// Several C++ kernels have this name.
    #[non_exhaustive]
    AmbiguousKernel {
        /// The name asked for.
        name: String,
        /// Their full names.
        candidates: Vec<String>,
    },
}

impl Error {
    pub(crate) fn damaged(format: &'static str, detail: impl Display) -> Error {
        Error::Damaged { format, detail: detail.to_string() }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Error {
        Error::Io(Arc::new(error))
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quoted = |names: &[String]| format!("`{}`", names.join("`, `"));
        match self {
            Error::Io(error) if error.kind() == io::ErrorKind::NotFound => {
                f.write_str("there is no such file")
            }
            Error::Io(error) => error.fmt(f),
            Error::Empty => f.write_str("the file is empty"),
            Error::TooLarge { what, limit } => write!(f, "{what} is over the limit of {} GiB", limit >> 30),
            Error::Foreign => f.write_str(
                "it is not a cubin, a fatbin, a host object or library, PTX, a lock, or a log of ptxas, nvlink or cuobjdump",
            ),
            Error::NoDeviceCode => f.write_str("it has host code but no fatbin"),
            Error::Damaged { format: "lock", detail } => {
                write!(f, "the lock is cut short or damaged: {detail}; run `launch-config prepare` to write it anew")
            }
            Error::Damaged { format, detail } => write!(f, "the {format} is cut short or damaged: {detail}"),
            Error::NoCodeFor { cc, available } => {
                write!(f, "the file has no code that loads on cc {cc}, only {}", available.join(", "))
            }
            Error::UnknownTarget { cc } => write!(
                f,
                "it has code for cc {cc}, whose limits are not known; name the other targets in `cc`"
            ),
            Error::MergeConflict => f.write_str("the lock has merge markers in it; run `launch-config prepare` to write it anew"),
            Error::NewerLock { version } => {
                write!(f, "the lock has version {version}, and this release reads only versions 1 to 3; update launch-config")
            }
            Error::NoCppNames => f.write_str(
                "a lock of version 1 lacks the C++ names of its kernels; run `launch-config prepare`, or turn on the feature `from-file`",
            ),
            Error::UnnamedTarget => f.write_str("the log does not name its target; give it as `cc`"),
            Error::UnknownKernel { name, cc, near } => {
                write!(f, "the file has no kernel `{name}`")?;
                cc.iter().try_for_each(|cc| write!(f, " for cc {cc}"))?;
                match near.len() {
                    0 => Ok(()),
                    1 => write!(f, "; did you mean {}?", quoted(near)),
                    _ => write!(f, "; the nearest names are {}", quoted(near)),
                }
            }
            Error::AmbiguousKernel { name, candidates } => {
                write!(f, "`{name}` could be several kernels; write one of {}", quoted(candidates))
            }
        }
    }
}

impl std::error::Error for Error {}
