//! `from`: the kernel's facts, read from its compiled file.

use super::{FromFile, Setup, Subject, string};
use crate::attr::Attr;
use crate::output::{At, Output};
use launch_config_kernel_info::{Error, KernelFile};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use std::collections::BTreeMap;
use std::fs::Metadata;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use syn::Expr;
use syn::ext::IdentExt;

/// The compiler runs all of a crate's attributes in one process, and an editor keeps its process for hours.
static FILES: Mutex<BTreeMap<PathBuf, Opened>> = Mutex::new(BTreeMap::new());

struct Opened {
    stamp: u64,
    file: KernelFile,
    /// `include_bytes!` is slow for a large file, so a crate gets one to rebuild by and one to load from.
    is_tracked: bool,
    embedded_as: Option<u64>,
}

impl Setup {
    pub(super) fn read_file(&mut self, expr: &Expr, attr: &Attr, subject: &Subject<'_>, out: &mut Output) {
        let path_at = At::of(expr);
        let written =
            string::read(expr, "`from` takes a path: a string, or `concat!(env!(\"OUT_DIR\"), \"/…\")`", out);
        let (name, name_at) = match attr.value("name") {
            Some(name) => (
                string::read(name, "with `from`, `name` must be a string that the macro can read", out),
                At::of(name),
            ),
            None => (Some(subject.ident.unraw().to_string()), subject.ident.span().into()),
        };
        let Some((written, name)) = written.zip(name) else { return };
        let path = Path::new(&std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default()).join(&written);
        // `include_bytes!` would take a relative path from the source file.
        let path = std::path::absolute(&path).unwrap_or(path);

        let mut files = FILES.lock().unwrap_or_else(PoisonError::into_inner);
        let result = open(&mut files, &path).and_then(|opened| {
            let bytes = opened.include(&path, subject, &self.private, out);
            Ok(FromFile { bytes, ..self.look_up(&opened.file, &name)? })
        });
        match result {
            Ok(file) => self.file = Some(file),
            Err(error @ (Error::UnknownKernel { .. } | Error::AmbiguousKernel { .. })) => out.error(name_at, error),
            Err(error @ Error::NoCodeFor { .. }) => out.error(attr.value("cc").or(attr.value("gpu")).map_or(path_at, At::of), error),
            Err(error @ Error::Io(_)) if Path::new(&written).is_relative() => out.error(
                path_at,
                format_args!("cannot read `{written}`: {error}\n  = note: the path starts at the folder with the crate's `Cargo.toml`"),
            ),
            Err(error) => out.error(path_at, format_args!("cannot read `{written}`: {error}")),
        }
    }

    fn look_up(&mut self, file: &KernelFile, name: &str) -> Result<FromFile, Error> {
        let found = file.find_for(name, &Vec::from_iter(self.targets.iter().map(|target| target.cc)))?;
        self.targets = found.iter().map(|&(target, _)| target).collect();
        self.name = found.first().map(|(_, kernel)| kernel.name().to_token_stream());
        Ok(FromFile {
            param_sizes: found.iter().find_map(|(_, kernel)| kernel.param_sizes()).map(Vec::from),
            bytes: None,
        })
    }
}

fn open<'a>(files: &'a mut BTreeMap<PathBuf, Opened>, path: &Path) -> Result<&'a mut Opened, Error> {
    let stamp = stamp(&path.metadata()?);
    let opened = match files.remove(path).filter(|opened| opened.stamp == stamp) {
        Some(opened) => opened,
        None => Opened { stamp, file: KernelFile::open(path)?, is_tracked: false, embedded_as: None },
    };
    Ok(files.entry(path.into()).or_insert(opened))
}

/// Changes when the file does, even if a tool has put its time of modification back.
fn stamp(metadata: &Metadata) -> u64 {
    #[cfg(unix)]
    let identity = {
        use std::os::unix::fs::MetadataExt;
        (metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
    };
    #[cfg(not(unix))]
    let identity = metadata.created().ok();
    hash((metadata.len(), metadata.modified().ok(), identity))
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Opened {
    /// Makes a change to the file rebuild the crate. For a launcher, returns an expression for its bytes.
    fn include(
        &mut self,
        path: &Path,
        subject: &Subject<'_>,
        private: &TokenStream,
        out: &mut Output,
    ) -> Option<TokenStream> {
        let path = path.to_string_lossy();
        let bytes = quote!(::core::include_bytes!(#path));
        if !subject.is_signature || !self.file.is_module() {
            if !self.is_tracked {
                out.outermost.extend(quote!(const _: &[u8] = #bytes;));
                self.is_tracked = !out.may_vanish;
            }
            return None;
        } else if out.may_vanish {
            return Some(bytes);
        }
        self.is_tracked = true;
        let id = *self.embedded_as.get_or_insert_with(|| {
            // Two crates must not give one file the same number.
            let here = proc_macro::Span::call_site();
            let id = hash((&path, here.file(), here.line(), std::env::var_os("CARGO_CRATE_NAME")));
            out.outermost.extend(quote! {
                const _: () = {
                    pub enum Marker {}
                    impl #private::Embedded<#id, Marker> for #private::Files {
                        #[inline]
                        fn bytes() -> &'static [u8] { #bytes }
                    }
                };
            });
            id
        });
        Some(quote!(<#private::Files as #private::Embedded<#id, _>>::bytes()))
    }
}
