//! Takes the place of `from.rs` where the feature `from-file` is off.

use super::facts::{Facts, Layout};
use super::string::Input;
use crate::parse::attr::Attr;
use crate::parse::diagnostics::{At, Diagnostics};
use launch_config_arch::check::Target;
use syn::{Expr, Ident};

pub fn kernels(
    from: &Expr,
    attr: &Attr,
    item: &Ident,
    _: &[Target],
    inputs: &mut Vec<Input>,
    out: &mut Diagnostics,
) -> Option<Facts> {
    layout(from, attr, item, inputs, out).and(None)
}

#[allow(clippy::ptr_arg)] // It has the signature of the real one.
pub fn layout(
    from: &Expr,
    _: &Attr,
    _: &Ident,
    _: &mut Vec<Input>,
    out: &mut Diagnostics,
) -> Option<Result<Layout, String>> {
    out.error(At::of(from), "`from` needs the `from-file` feature of launch-config");
    None
}
