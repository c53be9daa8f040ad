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
//! It also reads `launch-config.lock`, which takes only a TOML parser and a hash. The other readers are the default
//! feature `compiled`, which adds `object`, two decompressors and a demangler. It starts no process.

#![forbid(unsafe_code)]

#[allow(missing_docs)]
mod assumptions;
#[allow(missing_docs)]
mod c_type;
#[allow(missing_docs)]
mod cache;
#[cfg(feature = "compiled")]
#[allow(missing_docs)]
mod compiled;
mod error;
mod file;
mod image;
mod kernel;
#[allow(missing_docs)]
mod lock;
mod text;

pub use error::Error;
pub use file::KernelFile;
pub use image::{Image, ImageKind};
pub use kernel::Kernel;

/// What the macro and the command share about locks. None of this is public API.
#[doc(hidden)]
pub mod internal {
    pub use crate::assumptions::{Assumptions, BLOCK_USES, INDEX_TYPES, VARIABLES};
    pub use crate::c_type::{CType, MAX_DEPTH, Param, Struct};
    pub use crate::cache::{FileCache, stamp};
    #[cfg(feature = "prepare")]
    pub use crate::compiled::debug_info::DebugInfo;
    #[cfg(feature = "compiled")]
    pub use crate::compiled::ptx::{kernels_of, parse_ptx};
    pub use crate::lock::read::kept;
    pub use crate::lock::settings::{Compiler, Options, Ptx, Settings, TABLE, read_lints};
    pub use crate::lock::source::{END, HEADER, Skipped, Source, VERSION, hash_file, normal, strings_of};
    pub use crate::lock::strings::{
        PACKAGE_DIR, Piece, RustString, kernel_names, read_strings, split_source,
    };
    pub use crate::lock::{FILE_NAME, Lock};
    pub use crate::text::{cc_name, hash};
}
