//! One source of a lock, and whether what it was compiled from is still there.

use super::settings::Options;
use launch_config_arch::Cc;
use std::io;
use std::ops::Range;
use std::path::Path;
use twox_hash::XxHash64;

pub(crate) const HEADER: &str = "# Written by `launch-config prepare`.";
pub(crate) const VERSION: u32 = 1;
/// The last table. A lock without it has been cut short.
pub(crate) const END: &str = "[end]";

#[derive(Debug, Default)]
pub struct Source {
    /// From the package's folder, with `/` between its parts. So are the paths in `files`.
    pub path: String,
    /// With its version: "nvcc 13.5.37".
    pub compiler: String,
    pub ccs: Vec<Cc>,
    pub(crate) settings: String,
    /// The source and its headers, each with its hash.
    pub files: Vec<(String, String)>,
    /// Where its tables are in the lock's text: all of them, each kernel's with its symbol, and each struct's.
    pub(crate) span: Range<usize>,
    pub(crate) kernels: Vec<(String, Range<usize>)>,
    pub(crate) structs: Vec<Range<usize>>,
}

impl Source {
    /// What has changed since the source was compiled, in words. `hash` is given each path in `files`.
    pub fn change(
        &self,
        options: Option<&Options>,
        mut hash: impl FnMut(&str) -> io::Result<String>,
    ) -> Option<String> {
        let of_file = |(path, recorded): &(String, String)| match hash(path) {
            Ok(hash) => (hash != *recorded).then(|| format!("`{path}` has changed")),
            Err(_) => Some(format!("`{path}` is gone")),
        };
        let has_same_settings = options.is_some_and(|options| hash_options(options) == self.settings);
        let of_settings =
            || (!has_same_settings).then(|| format!("the settings for `{}` have changed", self.path));
        self.files.iter().find_map(of_file).or_else(of_settings)
    }
}

/// Neither line ends nor a byte order mark count.
pub fn hash_file(path: &Path) -> io::Result<String> {
    let mut bytes = std::fs::read(path)?;
    bytes.retain(|&byte| byte != b'\r');
    Ok(hash(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes)))
}

pub(crate) fn hash_options(Options { compiler, ccs, flags }: &Options) -> String {
    let ccs = Vec::from_iter(ccs.iter().map(Cc::to_string)).join(" ");
    hash(format!("{}\0{ccs}\0{}", compiler.name(), flags.join("\0")).as_bytes())
}

fn hash(bytes: &[u8]) -> String {
    format!("{:016x}", XxHash64::oneshot(0, bytes))
}
