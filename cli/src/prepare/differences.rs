//! What `prepare --check` says about a lock that would change.

use crate::diff::{self, Change};
use crate::package::Package;
use crate::summary::{Summary, unreadable};
use launch_config_kernel_info::internal::Lock;
use launch_config_kernel_info::{Error, KernelFile};

/// How a lock would change, a line each.
pub fn lines(package: &Package, old: Result<Lock, Error>, new: &Lock) -> String {
    let old = match old {
        Ok(old) => old,
        Err(error) => return format!("{}\n", unreadable(&package.lock_path(), error)),
    };
    let mut lines = Vec::new();
    if !old.is_of_this_version() {
        lines.push("the lock was written by an earlier release, which recorded less\n".to_owned());
    }
    for source in new.sources() {
        let Some(earlier) = old.sources().iter().find(|earlier| earlier.path == source.path) else {
            lines.push(format!("`{}` is not in the lock\n", source.path));
            continue;
        };
        lines.extend(earlier.change(&package.dir).map(|change| change + "\n"));
        let other = format!("the lock was made with {}, and this is {}\n", earlier.compiler, source.compiler);
        lines.extend((earlier.compiler != source.compiler && !lines.contains(&other)).then_some(other));
        let is_new = |path: &&String| earlier.files.iter().all(|(known, _)| known != *path);
        let new_files = source.files.iter().map(|(path, _)| path).filter(is_new);
        lines.extend(new_files.map(|path| format!("`{}` now reads `{path}`\n", source.path)));
    }
    let dropped =
        old.sources().iter().filter(|earlier| new.sources().iter().all(|source| source.path != earlier.path));
    lines.extend(dropped.map(|earlier| format!("`{}` is no longer a source\n", earlier.path)));
    let [old, new] = [&old, new].map(|lock| KernelFile::of_lock(lock, &Vec::from_iter(lock.sources()), None));
    let [old, new] = [&old, &new]
        .map(|file| file.as_ref().ok().and_then(|file| Summary::all(file).ok()).unwrap_or_default());
    lines.into_iter().chain(diff::compare(&old, &new).iter().map(Change::line)).collect()
}
