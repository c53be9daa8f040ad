//! What `from` has found out about a kernel.

use launch_config_arch::check::Target;
use std::path::PathBuf;

pub struct Facts {
    /// Each with the kernel's resources on it.
    pub targets: Vec<Target>,
    pub symbol: String,
    pub param_sizes: Option<Vec<u32>>,
    /// The file, if the driver can load it.
    pub module: Option<PathBuf>,
}
