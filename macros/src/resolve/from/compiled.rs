//! A compiled file that `from` names.

use super::request::{Refusal, Request};
use launch_config_kernel_info::KernelFile;
use launch_config_kernel_info::internal::FileCache;
use std::path::Path;
use std::sync::Arc;

#[cfg(feature = "from-file")]
pub fn open(request: &Request) -> Result<Arc<KernelFile>, Refusal> {
    static FILES: FileCache<KernelFile> = FileCache::new();
    let file = FILES.get(&request.path, &|| KernelFile::open(&request.path));
    file.map_err(|error| request.blame(&error, request.path_at))
}

#[cfg(not(feature = "from-file"))]
pub fn open(request: &Request) -> Result<Arc<KernelFile>, Refusal> {
    request.path.metadata().map_err(|error| request.blame(&error.into(), request.path_at))?;
    let needs = "reading a compiled file needs the `from-file` feature of launch-config";
    Err((request.path_at, format!("{needs}\n  = note: `{}` is not a source in a lock", request.written)))
}

/// For a source in a lock: whether it is PTX whose bytes the driver takes as they are. That rules out UTF-16 and a
/// byte order mark.
pub fn is_loadable_ptx(path: &Path) -> bool {
    static IS_PLAIN: FileCache<bool> = FileCache::new();
    let read = || {
        let text = std::fs::read_to_string(path)?;
        Ok(!text.starts_with('\u{feff}') && !text.bytes().take(2).any(|byte| byte == 0))
    };
    path.extension().is_some_and(|kind| kind == "ptx")
        && IS_PLAIN.get(path, &read).is_ok_and(|is_plain| *is_plain)
}
