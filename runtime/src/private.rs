//! What generated code calls. None of this is public API.

#![allow(missing_docs)]

pub use crate::generated::load::{embedded_module, family_member};
pub use crate::generated::operand::*;
pub use crate::generated::probe::*;
pub use crate::kernel::bind::bind;
pub use crate::kernel::sized::Sizes;
pub use crate::launch::args::{pointer, read, read_or_null, tensor_map, value, write, write_or_null};
pub use crate::launch::launcher::{launch, launch_with};
pub use crate::launch::own_work::OwnWork;
pub use crate::model::error::unmet;
pub use crate::model::plan::{plan, with_arms};
pub use crate::model::setting::Scope;
pub use crate::model::work::{extent, number};
pub use crate::{Kernel, Listed, Plan, Work, load_function};
pub use cudarc::driver::sys::CUdeviceptr;
pub use cudarc::driver::{
    CudaContext, CudaFunction, CudaModule, CudaStream, DevicePtr, DevicePtrMut, DeviceRepr, LaunchConfig,
};
pub use launch_config_arch::check::number::{Axes, INVALID, OPAQUE, Op, UNKNOWN, apply, integer, percent};
pub use launch_config_arch::check::params::{layout_of, total_fault};
pub use launch_config_arch::check::types::*;
pub use launch_config_arch::check::{
    Attribute, BlockUse, Compiled, Key, Level, Levels, Lint, Outcome, Overrun, Place, Share, SmemNeed, Spec,
    Suffix, Target, Usage, Warn, deny, refuse,
};
pub use launch_config_macros::launch_config;
pub use std::option::Option::{None, Some};
pub use std::sync::Arc;

pub mod exact {
    pub use crate::generated::exact::{Failure, Pair, Unchanged};
    pub use std::option::Option::{None, Some};
}

/// Stand-ins for a name that may be a generic parameter, which a `const` item cannot see.
pub type Triple = (i128, i128, i128);

#[derive(Debug)]
pub struct Config {
    pub grid_dim: Triple,
    pub block_dim: Triple,
    pub shared_mem_bytes: i128,
}

pub type Result<T> = std::result::Result<T, crate::Error>;

pub fn debug(launcher: &str, kernel: &Kernel, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
    f.debug_tuple(launcher).field(kernel).finish()
}

/// The macro reads these two. Cargo rebuilds this crate when they change, and so every crate that uses it.
pub const ENVIRONMENT: [Option<&str>; 2] =
    [option_env!("LAUNCH_CONFIG_CC"), option_env!("LAUNCH_CONFIG_LINTS")];
