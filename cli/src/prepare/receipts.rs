//! Spares compiling a source again where that would give the same tables.
//!
//! The lock cannot tell that: it is the same on every machine, and the result also depends on this machine's
//! variables, headers and links. So each compiled source leaves a receipt in the target folder, with its tables and
//! one hash of all that went into them. A source without a receipt is compiled.

use super::compile::{Done, Task};
use super::{find, flags, headers};
use launch_config_kernel_info::internal::{hash, hash_file, stamp};
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

/// An `#include` is taken to name a header by no more parts than this, as `cuda/std/__type_traits/is_same.h` does.
const MAX_NAME_PARTS: usize = 4;

/// What the source gave when it was last compiled, if nothing has changed since.
pub fn read(task: &Task<'_>) -> Option<Done> {
    let (hash, done): (String, Done) = serde_json::from_slice(&fs::read(path(task)).ok()?).ok()?;
    (hash == hash_of_all(task, &inputs(task, &done.headers)?)).then_some(done)
}

/// A source gets no receipt if one of its files has been written during the run. The next run then only takes longer.
pub fn write(task: &Task<'_>, done: &Done) -> Option<()> {
    let (inputs, path) = (inputs(task, &done.headers)?, path(task));
    let receipt = serde_json::to_vec(&(hash_of_all(task, &inputs), done)).ok();
    let receipt =
        receipt.filter(|_| !inputs.iter().any(|file| headers::is_written_since(task.start, file)))?;
    fs::create_dir_all(path.parent()?).and_then(|()| fs::write(&path, receipt)).ok()
}

fn path(Task { package, unit, .. }: &Task<'_>) -> PathBuf {
    let name = hash(format!("{:?}", (&package.workspace, &package.dir, &unit.path)).as_bytes());
    package.target_dir.join(format!("launch-config/{name}.json"))
}

/// The files that the compiler has read, and those that it could read in their place. `None` if that is not known.
fn inputs(Task { unit, tools, .. }: &Task<'_>, read: &BTreeSet<PathBuf>) -> Option<BTreeSet<PathBuf>> {
    let included = headers::included(unit);
    if included.has_a_computed_name && tools.nvrtc.is_some() {
        return None;
    }
    let mut files = read.clone();
    files.extend(included.headers.into_iter().chain(unit.file().map(PathBuf::from)));
    let mut folders = BTreeSet::from_iter(flags::paths(unit).into_iter().filter(|path| path.is_dir()));
    let own = files.iter().filter(|file| file.is_relative());
    folders.extend(own.map(|file| Path::new(".").join(file.with_file_name(""))));
    // A file in one of the user's folders can hide a header of the same name, even from the toolkit's own headers.
    let mut names = BTreeSet::new();
    for header in read {
        let below = |folder| header.strip_prefix(folder).ok().filter(|name| name.is_relative());
        names.extend(header.ancestors().skip(1).take(MAX_NAME_PARTS).filter_map(below));
    }
    for folder in folders {
        let entries = find::files_in(&folder);
        let here =
            names.iter().filter(|name| name.iter().take(1).any(|it| entries.contains(&folder.join(it))));
        files.extend(here.map(|name| folder.join(name)).filter(|path| path.is_file()));
    }
    Some(files)
}

fn hash_of_all(Task { unit, tools, .. }: &Task<'_>, inputs: &BTreeSet<PathBuf>) -> String {
    // The machine's own headers are too many to read each time.
    let state = |file: &PathBuf| match file.is_relative() {
        true => format!("{file:?} {:?}", hash_file(file).ok()),
        false => format!("{file:?} {:?}", file.metadata().ok().map(|data| stamp(&data))),
    };
    let this_program = std::env::current_exe().unwrap_or_default();
    let programs = [tools.compiler].into_iter().chain(tools.ptxas).map(|program| &program.path);
    let files = inputs.iter().chain(programs).chain([&this_program]);
    let (files, variables) = (Vec::from_iter(files.map(state)), flags::VARIABLES.map(std::env::var_os));
    let all = (&tools.version, &unit.options, unit.is_included, &unit.files, variables, files);
    hash(format!("{all:?}").as_bytes())
}
