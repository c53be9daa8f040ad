//! Finds a source in the locks of the packages.

use crate::package::{Manifest, Package, resolved};
use crate::style::warn;
use crate::summary::unreadable;
use launch_config_kernel_info::internal::{Lock, split_source};
use launch_config_kernel_info::{Error, KernelFile};
use std::path::Path;

const PREPARE: &str = "run `launch-config prepare`";

/// The sources that `path` names: a file, a Rust string, or all strings of a Rust file.
/// There is at least one, and each is fresh and has been compiled.
pub fn find(manifest: &Manifest, path: &Path) -> Result<(Package, Vec<KernelFile>), String> {
    let written = path.to_string_lossy();
    let (file, string) = split_source(&written);
    for package in manifest.packages()? {
        let unreadable = |error| unreadable(&package.lock_path(), error);
        let lock = match Lock::open(&package.lock_path()) {
            Err(Error::Io(error)) if error.kind() == std::io::ErrorKind::NotFound => continue,
            lock => lock.map_err(unreadable)?,
        };
        let places = [resolved(Path::new(file)), resolved(&package.dir.join(file))];
        let is_named = |(own_file, own_string)| {
            (string.is_none() || string == own_string)
                && places.contains(&resolved(&package.dir.join(own_file)))
        };
        let named =
            Vec::from_iter(lock.sources().iter().filter(|source| is_named(split_source(&source.path))));
        let mut files = Vec::new();
        for source in &named {
            match (source.change(&package.dir), &source.skipped) {
                (Some(change), _) => return Err(format!("{change} since the lock was written; {PREPARE}")),
                (_, Some(it)) => warn(format_args!("`{}` was skipped, since {}", source.path, it.why)),
                (None, None) => files.push(KernelFile::of_lock(&lock, &[source], None).map_err(unreadable)?),
            }
        }
        if !files.is_empty() {
            if !lock.is_of_this_version() {
                warn(format_args!("the facts in a lock of an earlier release can be wrong; {PREPARE}"));
            }
            return Ok((package, files));
        } else if !named.is_empty() {
            return Err(format!("the lock has no kernel of `{written}`"));
        }
    }
    Err(format!("no lock has `{written}`; add it to `sources`, and {PREPARE}"))
}
