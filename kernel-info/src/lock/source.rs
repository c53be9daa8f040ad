//! One source of a lock, and whether what it was compiled from is still there.

use super::settings::Settings;
use super::strings::{RustString, read_strings, split_source};
use crate::Error;
use crate::cache::FileCache;
use crate::text::hash;
use launch_config_arch::Cc;
use std::collections::BTreeMap;
use std::io;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

pub const HEADER: &str = "# Written by `launch-config prepare`.";
pub const VERSION: u32 = 3;
/// The last table. A lock without it has been cut short.
pub const END: &str = "[end]";

#[derive(Debug, Default)]
pub struct Source {
    /// From the package's folder, with `/` between its parts. A Rust string is `src/blur.rs::BLUR`.
    pub path: String,
    /// With its version: "nvcc 13.5.37".
    pub compiler: String,
    pub ccs: Vec<Cc>,
    /// Whether it is a source only because `include_str!` reads it.
    pub is_included: bool,
    pub skipped: Option<Skipped>,
    pub(crate) settings: String,
    /// The source, its prelude and its headers, each named like `path` and with its hash.
    pub files: Vec<(String, String)>,
    /// Where its tables are in the lock's text: all of them, each kernel's with its symbol, and each struct's.
    pub(crate) span: Range<usize>,
    /// A kernel whose parameters differ between targets has several tables.
    pub(crate) kernels: BTreeMap<String, Vec<Range<usize>>>,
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

impl Source {
    /// What has changed since the source was compiled, in words. `dir` is the folder of the lock.
    pub fn change(&self, dir: &Path) -> Option<String> {
        static HASHES: FileCache<String> = FileCache::new();
        static SETTINGS: FileCache<Option<Settings>> = FileCache::new();
        for (path, recorded) in self.files_in(dir) {
            let (file, string) = split_source(path);
            let file = dir.join(file);
            let hash = match string {
                None => HASHES.get(&file, &|| Ok(hash_file(&file)?)).ok().map(|hash| hash.to_string()),
                Some(name) => strings_of(&file)
                    .ok()
                    .and_then(|all| Some(all.iter().find(|own| own.name == name)?.hash.clone())),
            };
            if hash.as_ref() != Some(recorded) {
                return Some(format!("`{path}` {}", if hash.is_some() { "has changed" } else { "is gone" }));
            }
        }
        let manifest = dir.join("Cargo.toml");
        let settings =
            SETTINGS.get(&manifest, &|| Ok(Settings::read(&std::fs::read(&manifest)?).ok().flatten()));
        let options =
            settings.ok().and_then(|all| (*all).as_ref()?.options(&self.path, self.is_included).ok());
        let is_the_same = options.is_some_and(|options| options.hash() == self.settings);
        (!is_the_same).then(|| format!("the settings for `{}` have changed", self.path))
    }

    /// Those of `files` that can be expected in `dir`. The copies that `cargo package` and `cargo vendor` make lack the
    /// files of a sibling package, and each has a file that marks it.
    pub fn files_in(&self, dir: &Path) -> impl Iterator<Item = &(String, String)> {
        let is_a_copy =
            || ["Cargo.toml.orig", ".cargo-checksum.json"].iter().any(|mark| dir.join(mark).is_file());
        self.files.iter().filter(move |(path, _)| !(path.starts_with("../") && is_a_copy()))
    }
}

/// What `read_strings` gives, kept until the file changes.
pub fn strings_of(file: &Path) -> Result<Arc<Vec<RustString>>, Error> {
    static STRINGS: FileCache<Vec<RustString>> = FileCache::new();
    STRINGS.get(file, &|| Ok(read_strings(file)?))
}

/// Neither line ends nor a byte order mark count.
pub fn hash_file(path: &Path) -> io::Result<String> {
    let mut bytes = std::fs::read(path)?;
    bytes.retain(|&byte| byte != b'\r');
    Ok(hash(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes)))
}

/// Without `.` and `..`. The file need not exist.
pub fn normal(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    path.components()
        .for_each(|part| if part == Component::ParentDir { _ = normal.pop() } else { normal.push(part) });
    normal
}
