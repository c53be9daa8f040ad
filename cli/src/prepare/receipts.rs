//! Tells whether compiling a source again would give the tables that the lock has.
//!
//! The lock cannot tell that: it is the same on every machine, and the result also depends on this machine's
//! variables, headers and links. So each compiled source leaves a receipt in the target folder, with one hash of all
//! that went into it. A source without a receipt is compiled.

use super::compilers::Tools;
use super::progress::Done;
use super::unit::Unit;
use super::{flags, headers};
use crate::package::Package;
use launch_config_kernel_info::internal::{hash, hash_file, stamp};
use serde_json::{Map, Value, json};
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// An `#include` is taken to name a header by no more parts than this, as `cuda/std/__type_traits/is_same.h` does.
const MAX_NAME_PARTS: usize = 4;

pub struct Receipts {
    file: PathBuf,
    by_source: Map<String, Value>,
}

impl Receipts {
    pub fn open(package: &Package) -> Receipts {
        let name = hash(package.dir.as_os_str().as_encoded_bytes());
        let file = package.target_dir.join(format!("launch-config/{name}.json"));
        let by_source = fs::read(&file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        Receipts { file, by_source: by_source.unwrap_or_default() }
    }

    /// The warnings that came with these tables, if nothing has changed since they were made.
    pub fn warnings_if_unchanged(&self, unit: &Unit, tools: &Tools<'_>, tables: &str) -> Option<Vec<String>> {
        let receipt = self.by_source.get(&unit.path)?;
        let headers: Vec<PathBuf> = serde_json::from_value(receipt["headers"].clone()).ok()?;
        let is_unchanged =
            receipt["hash"] == hash_of_all(unit, tools, tables, &inputs(unit, tools, &headers)?);
        serde_json::from_value(receipt["warnings"].clone()).ok().filter(|_| is_unchanged)
    }

    /// A source gets no receipt if one of its files has been written since `start`.
    pub fn add(&mut self, unit: &Unit, tools: &Tools<'_>, done: &Done, start: SystemTime) {
        self.by_source.remove(&unit.path);
        let Some(inputs) = inputs(unit, tools, &done.headers) else { return };
        let hash = hash_of_all(unit, tools, &done.tables, &inputs);
        if let Ok(headers) = serde_json::to_value(&done.headers)
            && !inputs.iter().any(|file| headers::is_written_since(start, file))
        {
            let receipt = json!({ "hash": hash, "headers": headers, "warnings": done.warnings });
            self.by_source.insert(unit.path.clone(), receipt);
        }
    }

    /// Where this fails, the next run only takes longer.
    pub fn save(mut self, units: &[Unit]) {
        self.by_source.retain(|path, _| units.binary_search_by(|unit| unit.path.cmp(path)).is_ok());
        _ = fs::create_dir_all(self.file.with_file_name(""));
        _ = fs::write(&self.file, Value::Object(self.by_source).to_string());
    }
}

/// The files that the compiler has read, and those that it could read in their place. `None` if that is not known.
fn inputs(unit: &Unit, tools: &Tools<'_>, read: &[PathBuf]) -> Option<BTreeSet<PathBuf>> {
    let included = headers::included(unit);
    if included.has_a_computed_name && !tools.lists_its_headers() {
        return None;
    }
    let mut files = BTreeSet::from_iter(
        read.iter().cloned().chain(included.headers).chain(unit.file().map(PathBuf::from)),
    );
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
        let entries = BTreeSet::from_iter(
            folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name()),
        );
        let may_be_here = |name: &&&Path| name.iter().next().is_some_and(|first| entries.contains(first));
        files.extend(
            names.iter().filter(may_be_here).map(|name| folder.join(name)).filter(|path| path.is_file()),
        );
    }
    Some(files)
}

fn hash_of_all(unit: &Unit, tools: &Tools<'_>, tables: &str, inputs: &BTreeSet<PathBuf>) -> String {
    // The machine's own headers are too many to read each time.
    let state = |file: &Path| match file.is_relative() {
        true => format!("{file:?} {:?}", hash_file(file).ok()),
        false => format!("{file:?} {:?}", file.metadata().ok().map(|data| stamp(&data))),
    };
    let this_program = std::env::current_exe().unwrap_or_default();
    let files =
        inputs.iter().map(PathBuf::as_path).chain(tools.files.iter().copied()).chain([&*this_program]);
    let (files, variables) = (Vec::from_iter(files.map(state)), flags::VARIABLES.map(std::env::var_os));
    let all = (tables, &tools.version, &unit.options, unit.is_included, &unit.files, variables, files);
    hash(format!("{all:?}").as_bytes())
}
