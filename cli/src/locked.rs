//! Finds a source in the locks of the packages.

use crate::package::{Manifest, Package, resolved};
use crate::style::warn;
use crate::summary::unreadable;
use launch_config_kernel_info::Error;
use launch_config_kernel_info::internal::{Lock, split_source};
use std::path::Path;

const PREPARE: &str = "run `launch-config prepare`";

/// The sources that `path` names, by their places in the lock: a file, a Rust string, or all strings of a Rust file.
/// There is at least one, and each is fresh and has been compiled.
pub fn find(manifest: &Manifest, path: &Path) -> Result<(Package, Lock, Vec<usize>), String> {
    let written = path.to_string_lossy();
    let (file, string) = split_source(&written);
    for package in manifest.packages()? {
        let lock = match Lock::open(&package.lock_path()) {
            Err(Error::Io(error)) if error.kind() == std::io::ErrorKind::NotFound => continue,
            lock => lock.map_err(|error| unreadable(&package.lock_path(), error))?,
        };
        let places = [resolved(Path::new(file)), resolved(&package.dir.join(file))];
        let (mut compiled, mut has_skipped) = (Vec::new(), false);
        for (index, source) in lock.sources().iter().enumerate() {
            let (own_file, own_string) = split_source(&source.path);
            if string.is_some() && string != own_string
                || !places.contains(&resolved(&package.dir.join(own_file)))
            {
                continue;
            } else if let Some(change) = source.change(&package.dir) {
                return Err(format!("{change} since the lock was written; {PREPARE}"));
            }
            match &source.skipped {
                Some(skipped) => warn(format_args!("`{}` was skipped, since {}", source.path, skipped.why)),
                None => compiled.push(index),
            }
            has_skipped |= source.skipped.is_some();
        }
        if !compiled.is_empty() {
            if !lock.is_of_this_version() {
                warn(format_args!("the facts in a lock of an earlier release can be wrong; {PREPARE}"));
            }
            return Ok((package, lock, compiled));
        } else if has_skipped {
            return Err(format!("the lock has no kernel of `{written}`"));
        }
    }
    Err(format!("no lock has `{written}`; add it to `sources`, and {PREPARE}"))
}
