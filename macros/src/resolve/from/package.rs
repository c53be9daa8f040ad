//! The package that is being compiled, and its own levels for lints.

use crate::parse::{Diagnostics, Input};
use launch_config_arch::check::{Level, Lint};
use launch_config_kernel_info::internal::{FileCache, TABLE, read_lints};
use proc_macro2::Span;
use std::path::{Path, PathBuf};

type Levels = Vec<(Lint, Level)>;

/// It is absolute, since `include_bytes!` would take a relative path from the source file.
pub fn crate_dir() -> PathBuf {
    let dir = Path::new(".").join(std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
    std::path::absolute(&dir).unwrap_or(dir)
}

/// Whether the package is from a registry, from git or from a vendored folder, so that whoever builds it cannot mend
/// its lock. Cargo caps the lints of exactly those packages, and a macro runs inside the compiler.
pub fn is_a_dependency() -> bool {
    std::env::args_os().any(|arg| arg.as_encoded_bytes().starts_with(b"--cap-lints"))
        || crate_dir().join(".cargo-checksum.json").is_file()
}

/// The setting `lints`.
pub fn package_levels(out: &mut Diagnostics) -> Levels {
    static LINTS: FileCache<Result<Option<Levels>, String>> = FileCache::new();
    let manifest = crate_dir().join("Cargo.toml");
    let levels = match LINTS.get(&manifest, &|| Ok(read_lints(&std::fs::read(&manifest)?))).as_deref() {
        // Watching a file costs time for each attribute, so a package without settings is spared it.
        Err(_) | Ok(Ok(None)) => return Vec::new(),
        Ok(Ok(Some(levels))) => levels.clone(),
        Ok(Err(message)) => {
            out.error(Span::call_site(), format_args!("under `{TABLE}` in `Cargo.toml`: {message}"));
            Vec::new()
        }
    };
    out.inputs.push(Input::File(manifest));
    levels
}
