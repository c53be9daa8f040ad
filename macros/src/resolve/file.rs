//! `from`: the kernel's facts, read from its compiled file.

use super::facts::Facts;
use super::file_cache::FileCache;
use super::string::{self, Input};
use crate::parse::attr::Attr;
use crate::parse::diagnostics::{At, Diagnostics};
use launch_config_arch::check::Target;
use launch_config_kernel_info::{Error, KernelFile};
use std::path::Path;
use syn::ext::IdentExt;
use syn::{Expr, Ident};

static FILES: FileCache<KernelFile> = FileCache::new();

/// The facts about the kernel that `attr` or else `item` names. No `targets` stands for all that the file has.
pub fn read(
    from: &Expr,
    attr: &Attr,
    item: &Ident,
    targets: &[Target],
    inputs: &mut Vec<Input>,
    out: &mut Diagnostics,
) -> Option<Facts> {
    let path_at = At::of(from);
    let expected = "`from` takes a path: a string, or `concat!(env!(\"OUT_DIR\"), \"/…\")`";
    let written = string::read(from, expected, inputs, out);
    let (name, name_at) = match attr.value("name") {
        Some(name) => {
            let expected = "with `from`, `name` must be a string that the macro can read";
            (string::read(name, expected, inputs, out), At::of(name))
        }
        None => (Some(item.unraw().to_string()), item.span().into()),
    };
    let (written, name) = written.zip(name)?;
    let path = Path::new(&std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default()).join(&written);
    // `include_bytes!` would take a relative path from the source file.
    let path = std::path::absolute(&path).unwrap_or(path);

    let facts = FILES.get(&path, || KernelFile::open(&path)).and_then(|file| {
        inputs.push(Input::File(path.clone()));
        let found = file.find_for(&name, &Vec::from_iter(targets.iter().map(|target| target.cc)))?;
        Ok(Facts {
            targets: found.iter().map(|&(target, _)| target).collect(),
            symbol: found.first().map_or(name.as_str(), |(_, kernel)| kernel.name()).into(),
            param_sizes: found.iter().find_map(|(_, kernel)| kernel.param_sizes()).map(Vec::from),
            module: file.is_module().then(|| path.clone()),
        })
    });
    match facts {
        Ok(facts) => return Some(facts),
        Err(error @ (Error::UnknownKernel { .. } | Error::AmbiguousKernel { .. })) => {
            out.error(name_at, error)
        }
        Err(error @ Error::NoCodeFor { .. }) => {
            out.error(attr.value("cc").or(attr.value("gpu")).map_or(path_at, At::of), error)
        }
        Err(error @ Error::Io(_)) if Path::new(&written).is_relative() => {
            let note = "the path starts at the folder with the crate's `Cargo.toml`";
            out.error(path_at, format_args!("cannot read `{written}`: {error}\n  = note: {note}"))
        }
        Err(error) => out.error(path_at, format_args!("cannot read `{written}`: {error}")),
    }
    None
}
