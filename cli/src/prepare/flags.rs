//! What `prepare` needs to know about a source's flags.

use super::unit::Unit;
use crate::style::warn;
use launch_config_kernel_info::internal::{Compiler, Ptx};
use std::env;
use std::path::PathBuf;

/// The variables that add to nvcc's flags, or to those of the preprocessor that it runs.
pub const VARIABLES: [&str; 6] = [
    "NVCC_PREPEND_FLAGS",
    "NVCC_APPEND_FLAGS",
    "NVCC_CCBIN",
    "CPATH",
    "CPLUS_INCLUDE_PATH",
    "C_INCLUDE_PATH",
];

/// The options whose value, a path, can follow them at once.
const PATH_OPTIONS: [&str; 5] = ["-I", "-isystem", "-iquote", "-include", "@"];

/// The flags without the options of these names. An option that takes a value has it after a `=`, or as the next flag.
pub fn without(flags: &[String], with_a_value: &[&str], plain: &[&str]) -> Vec<String> {
    let (mut kept, mut flags) = (Vec::new(), flags.iter());
    while let Some(flag) = flags.next() {
        let name = flag.split(['=', ' ']).next().unwrap_or_default();
        if with_a_value.contains(&flag.as_str()) {
            flags.next();
        } else if !with_a_value.contains(&name) && !plain.contains(&name) {
            kept.push(flag.clone());
        }
    }
    kept
}

/// The source's own flags, and for nvcc those of the environment.
fn in_effect(unit: &Unit) -> Vec<String> {
    let mut flags = unit.options.flags.clone();
    if unit.options.compiler == Compiler::Nvcc {
        for added in VARIABLES[..2].iter().filter_map(|name| env::var(name).ok()) {
            flags.extend(added.split_whitespace().map(String::from));
        }
        for list in VARIABLES[3..].iter().filter_map(env::var_os) {
            flags.extend(env::split_paths(&list).map(|dir| format!("-I{}", dir.display())));
        }
    }
    flags
}

/// Each part of a flag that could be a path, in order: the folders of headers, and files such as a `--pre-include`.
pub fn paths(unit: &Unit) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for part in in_effect(unit).iter().flat_map(|flag| flag.split(',')) {
        let value = match PATH_OPTIONS.iter().find_map(|name| part.strip_prefix(name)) {
            Some(value) => value.trim_start_matches(['=', ' ']),
            None if part.starts_with("-D") => continue,
            None if part.starts_with('-') => {
                part.split_once(['=', ' ']).unwrap_or_default().1.trim_start_matches("-I")
            }
            None => part,
        };
        paths.extend((!value.is_empty()).then(|| value.trim_matches('"').into()));
    }
    paths
}

/// Most programs ship PTX, and their lock would then promise fewer registers than the driver gives the kernel.
pub fn warn_of_a_register_limit(units: &[Unit]) {
    let has_the_flag = |unit: &&Unit| in_effect(unit).iter().any(|flag| flag.contains("-maxrregcount"));
    if let Some(unit) = units.iter().filter(|unit| unit.options.ptx == Ptx::Unset).find(has_the_flag) {
        warn(format_args!(
            "`{}` is compiled with `-maxrregcount`, which limits a cubin but never reaches PTX\n  = help: set `ptx = true` if you ship PTX, or `ptx = false` if you ship a cubin; `__launch_bounds__` and `__maxnreg__` work in both",
            unit.path
        ));
    }
}
