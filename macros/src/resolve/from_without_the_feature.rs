//! Takes the place of `from.rs` where the feature `lock` is off.

use super::facts::{Facts, Layout, Stale};
use super::name::Named;
use crate::parse::{At, Attr, Diagnostics};
use launch_config_arch::check::{Level, Lint, Target};
use proc_macro2::Span;
use syn::{Expr, Ident};

pub fn kernels(attr: &Attr, item: &Ident, _: &[Target], out: &mut Diagnostics) -> Option<Facts> {
    layout(attr, item, out).and(None)
}

pub fn layout(attr: &Attr, _: &Ident, out: &mut Diagnostics) -> Option<Result<Layout, Stale>> {
    out.error(At::of(attr.value("from")?), "`from` needs the `lock` feature of launch-config");
    None
}

pub fn lookup(_: Option<&Expr>, names: Vec<Named>, out: &mut Diagnostics) -> Option<Facts> {
    out.error(names.first()?.1, "`args!` needs the `lock` feature of launch-config");
    None
}

/// There is no TOML parser here. A look at the lines is enough to keep `lints` from being ignored in silence.
pub fn package_levels(out: &mut Diagnostics) -> Vec<(Lint, Level)> {
    let dir = std::path::PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
    let manifest = std::fs::read_to_string(dir.join("Cargo.toml")).unwrap_or_default();
    let mut lines = manifest.lines().map(str::trim);
    let table =
        lines.clone().skip_while(|line| !line.starts_with("[package.metadata.launch-config]")).skip(1);
    let has_key = table.take_while(|line| !line.starts_with('[')).any(|line| line.starts_with("lints"));
    if has_key || lines.any(|line| line.starts_with("[package.metadata.launch-config.lints]")) {
        out.error(Span::call_site(), "`lints` in `Cargo.toml` needs the `lock` feature of launch-config");
    }
    Vec::new()
}
