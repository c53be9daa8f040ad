//! `work` and `requires`: the expressions over a kernel's parameters that run before each launch.

use super::exact::Exact;
use super::params::Param;
use crate::names::{self, Conversion};
use crate::num::Num;
use crate::output::{At, Output};
use crate::setup::{Entry, Folder};
use crate::step::{Step, elements, is_comparison, peeled, primitive_size, step};
use launch_config_arch::check::Key;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::visit_mut::VisitMut;
use syn::{BinOp, Expr, Ident, Lit};

pub struct Work {
    /// Its axes; or one expression, which may then be a tuple.
    axes: Vec<Expr>,
    /// What can be checked at compile time. `None` where even the number of axes is not known.
    pub entry: Option<Entry>,
}

impl Work {
    pub fn new(expr: &Expr, params: &[Param], folder: &Folder<'_>, out: &mut Output) -> Work {
        let listed = elements(expr);
        let is_one_axis = is_one_number(expr, params);
        let mut axes = Vec::from_iter(listed.clone().unwrap_or_else(|| vec![expr]).into_iter().cloned());
        for axis in &mut axes {
            if matches!(peeled(axis), Expr::Lit(literal) if !matches!(literal.lit, Lit::Int(_))) {
                out.error(At::of(axis), "`work` takes an integer, or two or three in a tuple");
                *axis = Expr::Verbatim(quote!(1));
            }
        }
        let mut constant = |expr: &Expr, conversion: Conversion| match expr {
            Expr::Path(path) if names::is_in_capitals(path) && folder.parameter_in(expr).is_none() => {
                Num::from_named(folder.leaf(expr, 0).to_named(conversion), At::of(expr))
            }
            _ => Num::run_time(At::of(expr)),
        };
        let entry = match peeled(expr) {
            _ if listed.is_some() || is_one_axis => Some(Entry::new(
                Key::Work,
                At::of(expr),
                axes.iter().map(|axis| Folder::fold(axis, &mut constant)).collect(),
            )),
            Expr::Path(_) if constant(peeled(expr), Conversion::Axes).named().is_some() => {
                Some(folder.whole(Key::Work, expr, 0))
            }
            _ => None,
        };
        // Another count of axes is an error of the entry.
        axes.resize(axes.len().clamp(1, 3), Expr::Verbatim(quote!(1)));
        Work { axes, entry }
    }

    /// An expression whose type is `Work`.
    pub fn code(mut self, params: &[Param], lc: &TokenStream) -> TokenStream {
        let exact = Exact { params, lc };
        let axes =
            self.axes.iter_mut().map(|axis| exact.integer(axis).unwrap_or_else(|| axis.to_token_stream()));
        match Vec::from_iter(axes).as_slice() {
            [axis] => axis.clone(),
            axes => quote!((#(#axes),*)),
        }
    }
}

fn is_one_number(expr: &Expr, params: &[Param]) -> bool {
    match peeled(expr) {
        Expr::Path(path) => params.iter().any(|param| path.path.is_ident(&param.name) && is_number(param)),
        Expr::MethodCall(call) if call.method == "len" => true,
        expr => !matches!(step(&mut expr.clone()), Step::Opaque),
    }
}

fn is_number(param: &Param) -> bool {
    param.value_type().and_then(primitive_size).is_some()
}

/// Statements that return an error unless each condition holds.
pub fn requires(conditions: &Expr, params: &[Param], lc: &TokenStream) -> TokenStream {
    match (elements(conditions), peeled(conditions)) {
        (Some(conditions), _) => {
            conditions.into_iter().map(|condition| requires(condition, params, lc)).collect()
        }
        (None, Expr::Binary(both)) if matches!(both.op, BinOp::And(_)) => {
            [&both.left, &both.right].into_iter().map(|condition| requires(condition, params, lc)).collect()
        }
        (None, condition) => guard(condition, params, lc),
    }
}

/// The error shows both sides of a comparison, and each number among the parameters that it uses.
fn guard(condition: &Expr, params: &[Param], lc: &TokenStream) -> TokenStream {
    let text = |expr: &Expr| expr.to_token_stream().to_string();
    let [left, right] = ["left", "right"].map(|name| Ident::new(name, Span::mixed_site()));
    let (mut shown, mut covered) = (Vec::new(), Vec::new());
    let mut exact = condition.clone();
    Exact { params, lc }.visit_expr_mut(&mut exact);
    let (sides, test) = match (condition, &exact) {
        (Expr::Binary(binary), Expr::Binary(exact)) if is_comparison(binary.op) => {
            for (side, value) in [(&binary.left, &left), (&binary.right, &right)] {
                if !matches!(peeled(side), Expr::Lit(_)) {
                    shown.push((text(side), quote!(#value)));
                }
                covered.push(text(if let Expr::Cast(cast) = peeled(side) { &cast.expr } else { side }));
            }
            let (first, op, second) = (&exact.left, exact.op, &exact.right);
            (quote!(let (#left, #right) = (&(#first), &(#second));), quote!(*#left #op *#right))
        }
        _ => (quote!(), quote!({ #exact })),
    };
    let used = names::roots(condition.to_token_stream());
    for Param { name, .. } in params.iter().filter(|param| is_number(param)) {
        if used.contains(&name.to_string()) && !covered.contains(&name.to_string()) {
            shown.push((name.to_string(), quote!(&#name)));
        }
    }
    let (condition, (parts, values)): (_, (Vec<_>, Vec<_>)) = (text(condition), shown.into_iter().unzip());
    quote!({
        #sides
        if let false = #test {
            return ::core::result::Result::Err(#lc::unmet(#condition, &[#((#parts, #values)),*]));
        }
    })
}
