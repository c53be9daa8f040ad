//! `work`: an expression over a kernel's parameters, of which compile time may know some axes or all.

use super::entry::Entry;
use super::names::Conversion;
use super::num::Num;
use super::values::{Folder, fold};
use crate::parse::{At, Diagnostics, Param, Step, elements, is_in_capitals, peeled, step};
use launch_config_arch::check::Key;
use quote::quote;
use syn::{Expr, Ident, Lit};

pub struct Work {
    /// Its axes; or one expression, which may then be a tuple.
    pub axes: Vec<Expr>,
    /// The names of the parameters that it is written in.
    pub names: Vec<Ident>,
    /// What can be checked at compile time. `None` where even the number of axes is not known.
    pub entry: Option<Entry>,
}

impl Work {
    pub fn new(expr: &Expr, params: &[Param], folder: &Folder<'_>, out: &mut Diagnostics) -> Work {
        let listed = elements(expr);
        let mut axes = Vec::from_iter(listed.clone().unwrap_or_else(|| vec![expr]).into_iter().cloned());
        for axis in &mut axes {
            if matches!(peeled(axis), Expr::Lit(literal) if !matches!(literal.lit, Lit::Int(_))) {
                out.error(At::of(axis), "`work` takes an integer, or two or three in a tuple");
                *axis = Expr::Verbatim(quote!(1));
            }
        }
        let is_constant = |expr: &Expr| matches!(expr, Expr::Path(path) if is_in_capitals(path) && folder.parameter_in(expr).is_none());
        let mut opaque = |expr: &Expr, conversion: Conversion| match is_constant(expr) {
            true => folder.named(expr, 0, conversion),
            false => Num::run_time(At::of(expr)),
        };
        let entry = if listed.is_some() || is_one_number(expr, params) {
            let nums = axes.iter().map(|axis| fold(axis, Conversion::Integer, &mut opaque)).collect();
            Some(Entry::new(Key::Work, At::of(expr), nums))
        } else {
            is_constant(peeled(expr)).then(|| folder.whole(Key::Work, expr, 0))
        };
        // Another count of axes is an error of the entry.
        axes.resize(axes.len().clamp(1, 3), Expr::Verbatim(quote!(1)));
        Work { axes, names: params.iter().map(|param| param.name.clone()).collect(), entry }
    }
}

fn is_one_number(expr: &Expr, params: &[Param]) -> bool {
    match peeled(expr) {
        Expr::Path(path) => params.iter().any(|param| path.path.is_ident(&param.name) && param.is_number()),
        Expr::MethodCall(call) if call.method == "len" => true,
        expr => !matches!(step(expr), Step::Opaque),
    }
}
