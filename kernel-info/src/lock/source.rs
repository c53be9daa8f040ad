//! One source of a lock, and whether what it was compiled from is still there.

use super::settings::{Options, Ptx, Settings};
use super::strings::{RustString, split_source};
use crate::text::hash;
use launch_config_arch::Cc;
use std::io;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

#[cfg(feature = "compiled")]
pub(crate) const HEADER: &str = "# Written by `launch-config prepare`.";
pub(crate) const VERSION: u32 = 3;
/// The last table. A lock without it has been cut short.
pub(crate) const END: &str = "[end]";

#[derive(Debug, Default)]
pub struct Source {
    /// From the package's folder, with `/` between its parts. A Rust string is `src/blur.rs::BLUR`.
    pub path: String,
    /// With its version: "nvcc 13.5.37".
    pub compiler: String,
    pub ccs: Vec<Cc>,
    /// The target of the PTX, where one PTX is assembled for all of `ccs`.
    pub ptx: Option<Cc>,
    /// Whether it is a source only because `include_str!` reads it.
    pub is_included: bool,
    pub skipped: Option<Skipped>,
    pub(crate) settings: String,
    /// The source, its prelude and its headers, each named like `path` and with its hash.
    pub files: Vec<(String, String)>,
    /// Where its tables are in the lock's text: all of them, each kernel's with its symbol, and each struct's.
    pub(crate) span: Range<usize>,
    pub(crate) kernels: Vec<(String, Range<usize>)>,
    pub(crate) structs: Vec<Range<usize>>,
}

/// Text with kernels in it that could not be compiled.
#[derive(Clone, Debug)]
pub struct Skipped {
    /// A clause, such as "it does not compile for cc 8.6: …".
    pub why: String,
    /// The names of its kernels, with `*` for each part that is filled in at run time.
    pub kernels: Vec<String>,
}

/// Reads files by their paths in a lock, and gives `None` for one that is gone.
pub trait Files {
    /// What [`hash_file`] gives.
    fn hash(&self, file: &str) -> Option<String>;
    fn strings(&self, file: &str) -> Option<Arc<Vec<RustString>>>;
    /// Whether the file can be expected to be there.
    fn has(&self, _file: &str) -> bool {
        true
    }
}

impl Source {
    /// What has changed since the source was compiled, in words.
    pub fn change(&self, settings: Option<&Settings>, files: &dyn Files) -> Option<String> {
        for (path, recorded) in &self.files {
            let hash = match split_source(path) {
                (file, _) if !files.has(file) => continue,
                (file, None) => files.hash(file),
                (file, Some(name)) => files
                    .strings(file)
                    .and_then(|all| Some(all.iter().find(|string| string.name == name)?.hash.clone())),
            };
            match hash {
                Some(hash) if hash == *recorded => {}
                Some(_) => return Some(format!("`{path}` has changed")),
                None => return Some(format!("`{path}` is gone")),
            }
        }
        let options = settings.and_then(|settings| settings.options(&self.path, self.is_included).ok());
        let is_the_same = options.is_some_and(|options| hash_options(&options) == self.settings);
        (!is_the_same).then(|| format!("the settings for `{}` have changed", self.path))
    }
}

/// Neither line ends nor a byte order mark count.
pub fn hash_file(path: &Path) -> io::Result<String> {
    let mut bytes = std::fs::read(path)?;
    bytes.retain(|&byte| byte != b'\r');
    Ok(hash(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes)))
}

/// Without `ptx` and `prelude`, this is the hash that a lock of version 1 has.
pub(crate) fn hash_options(Options { compiler, ccs, flags, ptx, prelude }: &Options) -> String {
    let ccs = Vec::from_iter(ccs.iter().map(Cc::to_string)).join(" ");
    let ptx = match ptx {
        Ptx::Unset | Ptx::No => String::new(),
        Ptx::ForEachTarget => "\nptx".into(),
        Ptx::For(cc) => format!("\nptx {cc}"),
        Ptx::ForTheDefault => "\nptx default".into(),
    };
    let prelude =
        if prelude.is_empty() { String::new() } else { format!("\nprelude {}", prelude.join("\0")) };
    hash(format!("{}\0{ccs}\0{}{ptx}{prelude}", compiler.name(), flags.join("\0")).as_bytes())
}
