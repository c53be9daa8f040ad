//! Reads what NVIDIA's compiler recorded about each kernel: from a cubin, a fatbin, a host object,
//! archive or shared library with fatbins inside, PTX, or a log with the output of `ptxas -v`, `nvlink -v` or
//! `cuobjdump -res-usage`.
//!
//! ```
//! use launch_config_kernel_info::KernelFile;
//!
//! let log = "ptxas info    : Compiling entry function 'saxpy' for 'sm_86'
//!            ptxas info    : Used 10 registers, used 1 barriers, 2048 bytes smem";
//! let file = KernelFile::from_bytes(log.into())?;
//! let kernel = &file.images()[0].kernels()?[0];
//! assert_eq!((kernel.name(), kernel.regs(), kernel.static_smem()), ("saxpy", Some(10), 2048));
//! # Ok::<(), launch_config_kernel_info::Error>(())
//! ```
//!
//! It also reads `launch-config.lock`. It depends on `object`, two decompressors, a demangler, a TOML parser, a hash
//! and a stripper of colour codes, and on `launch-config-arch` for compute capabilities. It starts no process.

#![forbid(unsafe_code)]

#[allow(missing_docs)]
mod assumptions;
mod bytes;
#[allow(missing_docs)]
mod c_type;
mod cubin;
#[cfg(feature = "prepare")]
#[allow(missing_docs)]
mod debug_info;
#[cfg(feature = "prepare")]
mod dwarf;
mod error;
mod fatbin;
mod file;
mod host;
mod image;
mod kernel;
#[allow(missing_docs)]
mod lock;
mod log;
mod lookup;
mod ptx;
mod text;

pub use error::Error;
pub use file::KernelFile;
pub use image::{Image, ImageKind};
pub use kernel::Kernel;

/// What the macro and the command share about locks. None of this is public API.
#[doc(hidden)]
#[allow(missing_docs)]
pub mod internal {
    pub use crate::assumptions::Assumptions;
    #[cfg(feature = "prepare")]
    pub use crate::assumptions::read::{Reading, read_assumptions};
    pub use crate::c_type::{CType, Param, Struct};
    #[cfg(feature = "prepare")]
    pub use crate::debug_info::DebugInfo;
    pub use crate::lock::settings::{Compiler, Options, Settings, TABLE};
    pub use crate::lock::source::{Source, hash_file};
    #[cfg(feature = "prepare")]
    pub use crate::lock::write::{Build, Prepared, lock_text};
    pub use crate::lock::{FILE_NAME, Lock};
}
