//! What an attribute or `args!` asks `from` for.

use super::package::crate_dir;
use crate::parse::{At, Attr, Diagnostics, name_list, type_list};
use crate::resolve::string;
use launch_config_arch::Cc;
use launch_config_arch::check::pattern;
use launch_config_kernel_info::Error;
use launch_config_kernel_info::internal::{FILE_NAME, split_source};
use std::path::{Path, PathBuf};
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
    pub names: Vec<(String, At)>,
    /// Where `name` is a list of names: the one pattern that stands for them all.
    pub list: Option<String>,
    /// Empty for all that the file has.
    pub ccs: Vec<Cc>,
    pub cc_at: At,
}

impl Request {
    fn of_path(written: String, path_at: At, names: Vec<(String, At)>) -> Request {
        let path = crate_dir().join(split_source(&written).0);
        Request { written, path, path_at, names, list: None, ccs: Vec::new(), cc_at: path_at }
    }

    pub fn of_the_lock(names: Vec<(String, At)>) -> Option<Request> {
        Some(Request::of_path(FILE_NAME.into(), names.first()?.1, names))
    }

    pub fn new(from: &Expr, names: Vec<(String, At)>, out: &mut Diagnostics) -> Option<Request> {
        let expected = "`from` takes a path: a string, or `concat!(env!(\"OUT_DIR\"), \"/…\")`";
        Some(Request::of_path(string::read(from, expected, out)?, At::of(from), names))
    }

    pub fn of_attribute(from: &Expr, attr: &Attr, item: &Ident, out: &mut Diagnostics) -> Option<Request> {
        let request = Request::new(from, Vec::new(), out);
        let mut read = |name: &Expr| {
            let expected = "with `from`, `name` must be a string that the macro can read";
            Some((string::read(name, expected, out)?, At::of(name)))
        };
        // `Name::new` has reported what is wrong with an entry of a list of names.
        let read_quietly = |name| Some((string::read(name, "", &mut Diagnostics::default())?, At::of(name)));
        let names = match attr.value("name").map(|name| (name, type_list(name), name_list(name))) {
            None => vec![(item.unraw().to_string(), item.span().into())],
            Some((name, None, None)) => vec![read(name)?],
            Some((_, Some(entries), _)) => {
                entries.iter().map(|(_, name)| read(name)).collect::<Option<_>>()?
            }
            Some((_, _, Some(entries))) => entries.into_iter().map(read_quietly).collect::<Option<_>>()?,
        };
        let joined = |_| Vec::from_iter(names.iter().map(|(name, _)| name.as_str())).join(pattern::OR);
        let (request, list) = (request?, attr.value("name").and_then(name_list).map(joined));
        let cc_at = attr.value("cc").or(attr.value("gpu")).map_or(request.path_at, At::of);
        Some(Request { names, list, cc_at, ..request })
    }

    /// The name of the one Rust string that `from` picks.
    pub fn string(&self) -> Option<&str> {
        split_source(&self.written).1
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
