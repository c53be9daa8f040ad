//! What an attribute or `args!` asks `from` for, and the compiled file that it may name.

use super::package::crate_dir;
use crate::parse::{At, Attr, Diagnostics, each_name, name_list};
use crate::resolve::name::{self, Named};
use crate::resolve::string;
use launch_config_arch::Cc;
use launch_config_kernel_info::internal::{FILE_NAME, FileCache, split_source};
use launch_config_kernel_info::{Error, KernelFile};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use syn::ext::IdentExt;
use syn::{Expr, Ident};

/// An error, with what it underlines.
pub type Refusal = (At, String);

pub struct Request {
    /// `from` as it is written.
    pub written: String,
    /// Its file, as an absolute path.
    pub path: PathBuf,
    pub path_at: At,
    /// Names and patterns.
    pub names: Vec<Named>,
    /// Whether the names make one family, and are not a name for each type.
    pub is_list: bool,
    /// Empty for all that the file has.
    pub ccs: Vec<Cc>,
    pub cc_at: At,
}

impl Request {
    /// Without `from`, it is for the package's lock. `None` after an error.
    pub fn new(from: Option<&Expr>, names: Vec<Named>, out: &mut Diagnostics) -> Option<Request> {
        let expected = "`from` takes a path: a string, or `concat!(env!(\"OUT_DIR\"), \"/…\")`";
        let (written, path_at) = match from {
            Some(from) => (string::read(from, expected, out)?, At::of(from)),
            None => (FILE_NAME.into(), names.first()?.1),
        };
        let (path, is_list) = (crate_dir().join(split_source(&written).0), names.len() > 1);
        Some(Request { written, path, path_at, names, is_list, ccs: Vec::new(), cc_at: path_at })
    }

    pub fn of_attribute(attr: &Attr, item: &Ident, out: &mut Diagnostics) -> Option<Request> {
        let names = match attr.value("name") {
            Some(value) => name::read_all(&each_name(value), out)?,
            None => vec![(item.unraw().to_string(), item.span().into())],
        };
        let request = Request::new(attr.value("from"), names, out)?;
        let cc_at = attr.value("cc").or(attr.value("gpu")).map_or(request.path_at, At::of);
        Some(Request { is_list: attr.value("name").and_then(name_list).is_some(), cc_at, ..request })
    }

    pub fn blame(&self, error: &Error, name_at: At) -> Refusal {
        match error {
            Error::UnknownKernel { .. } | Error::AmbiguousKernel { .. } => (name_at, error.to_string()),
            Error::NoCodeFor { .. } => (self.cc_at, error.to_string()),
            _ => {
                let note = "\n  = note: the path starts at the folder with the crate's `Cargo.toml`";
                let has_note = matches!(error, Error::Io(_)) && Path::new(&self.written).is_relative();
                let note = if has_note { note } else { "" };
                (self.path_at, format!("cannot read `{}`: {error}{note}", self.written))
            }
        }
    }
}

#[cfg(feature = "from-file")]
pub fn open(request: &Request) -> Result<Arc<KernelFile>, Refusal> {
    static FILES: FileCache<KernelFile> = FileCache::new();
    let file = FILES.get(&request.path, &|| KernelFile::open(&request.path));
    file.map_err(|error| request.blame(&error, request.path_at))
}

#[cfg(not(feature = "from-file"))]
pub fn open(request: &Request) -> Result<Arc<KernelFile>, Refusal> {
    request.path.metadata().map_err(|error| request.blame(&error.into(), request.path_at))?;
    let needs = "reading a compiled file needs the `from-file` feature of launch-config";
    Err((request.path_at, format!("{needs}\n  = note: `{}` is not a source in a lock", request.written)))
}

/// For a source in a lock: whether it is PTX whose bytes the driver takes as they are. That rules out UTF-16 and a
/// byte order mark.
pub fn is_loadable_ptx(path: &Path) -> bool {
    static IS_PLAIN: FileCache<bool> = FileCache::new();
    let read = || {
        let text = std::fs::read_to_string(path)?;
        Ok(!text.starts_with('\u{feff}') && !text.bytes().take(2).any(|byte| byte == 0))
    };
    path.extension().is_some_and(|kind| kind == "ptx")
        && IS_PLAIN.get(path, &read).is_ok_and(|is_plain| *is_plain)
}
