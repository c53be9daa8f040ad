//! One run of a compiler.

use launch_config_arch::Cc;
use std::path::{Path, PathBuf};

/// Debug information leaves out a `__grid_constant__` parameter that the kernel does not use. The qualifier is no
/// part of the type, so the build for types drops it.
pub const PRELUDE_FOR_TYPES: &str = "#undef __grid_constant__\n#define __grid_constant__\n";

pub struct Job<'a> {
    /// The package's folder, which the source's path and the flags start from.
    pub dir: &'a Path,
    pub source: &'a str,
    pub cc: Cc,
    pub flags: &'a [String],
    /// Whether this is the build with debug information, whose figures are not the real ones.
    pub is_for_types: bool,
}

impl Job<'_> {
    /// The build for types leaves out the options for ptxas, which refuses to optimise it.
    pub fn flags(&self) -> Vec<String> {
        let (mut kept, mut flags) = (Vec::new(), self.flags.iter());
        while let Some(flag) = flags.next() {
            match ["-Xptxas", "--ptxas-options"].iter().find_map(|name| flag.strip_prefix(name)) {
                Some("") if self.is_for_types => _ = flags.next(),
                Some(_) if self.is_for_types => {}
                _ => kept.push(flag.clone()),
            }
        }
        kept
    }

    pub fn arch(&self) -> String {
        format!("-arch=sm_{}", self.cc.to_string().replace('.', ""))
    }
}

#[derive(Default)]
pub struct Output {
    pub cubin: Vec<u8>,
    pub ptx: Vec<u8>,
    /// What the source includes, at any depth. A relative path starts at the package's folder.
    pub headers: Vec<PathBuf>,
}
