//! `work`, `requires` and computed sizes: the expressions over a kernel's parameters that run before each launch.

use super::exact::{Exact, Role};
use crate::parse::signature::Param;
use crate::parse::step::{elements, is_comparison, peeled};
use crate::parse::tokens::{mentions, roots};
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{BinOp, Expr};

/// An expression whose type is `Extent`. It may return an error.
pub fn work(axes: &[Expr], params: &[Param], lc: &dyn ToTokens) -> TokenStream {
    let mut exact = Exact::new(params, Role::Work);
    let work = match axes {
        [axis] => exact.amount(axis, &quote!(#lc::extent)),
        _ => {
            let elems = axes.iter().cloned().collect();
            let tuple = syn::ExprTuple { attrs: Vec::new(), paren_token: Default::default(), elems };
            exact.amount(&Expr::Tuple(tuple), &quote!(#lc::extent))
        }
    };
    in_scope(&exact, if exact.can_fail { quote!(__failure.work(#work)?) } else { work }, lc)
}

/// An expression whose type is `Sizes`, from the expressions before `in`.
pub fn sizes([block, smem]: [Option<&Expr>; 2], params: &[Param], lc: &dyn ToTokens) -> TokenStream {
    let size = |expr: Option<&Expr>, convert, key| {
        let (Some(expr), mut exact) = (expr, Exact::new(params, Role::Size(key))) else {
            return quote!(#lc::None);
        };
        let (size, key) = (exact.amount(expr, &quote!(#lc::#convert)), format_ident!("{key}"));
        let size = in_scope(&exact, if exact.can_fail { quote!(__failure.#key(#size)) } else { size }, lc);
        quote!(#lc::Some(#size))
    };
    let (block, smem) = (size(block, quote!(extent), "block"), size(smem, quote!(number), "smem"));
    quote!(#lc::Sizes { block: #block, smem: #smem })
}

/// Statements that return an error unless each condition holds.
pub fn requires(conditions: &Expr, params: &[Param], lc: &dyn ToTokens) -> TokenStream {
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
fn guard(condition: &Expr, params: &[Param], lc: &dyn ToTokens) -> TokenStream {
    let text = |expr: &Expr| expr.to_token_stream().to_string();
    let (mut exact, mut shown, mut covered) = (Exact::new(params, Role::Condition), Vec::new(), Vec::new());
    let (sides, test) = match condition {
        Expr::Binary(binary) if is_comparison(binary.op) => {
            for (side, value) in [(&binary.left, quote!(&__0)), (&binary.right, quote!(&__1))] {
                if !matches!(peeled(side), Expr::Lit(_)) {
                    shown.push((text(side), value));
                }
                covered.push(text(if let Expr::Cast(cast) = peeled(side) { &cast.expr } else { side }));
            }
            match (exact.sides(binary, false), binary.op) {
                ((statements, [left, right]), op) if !statements.is_empty() => {
                    (statements, quote!(#left #op #right))
                }
                ((_, [left, right]), op) => {
                    (quote!(let (__0, __1) = (&(#left), &(#right));), quote!(*__0 #op *__1))
                }
            }
        }
        _ => {
            let test = exact.condition(condition);
            (quote!(), quote!({ #test }))
        }
    };
    let used = roots(condition.to_token_stream());
    for Param { name, .. } in params.iter().filter(|param| param.is_number()) {
        if used.contains(&name.to_string()) && !covered.contains(&name.to_string()) {
            shown.push((name.to_string(), quote!(&#name)));
        }
    }
    let (condition, (parts, values)): (_, (Vec<_>, Vec<_>)) = (text(condition), shown.into_iter().unzip());
    let test = if exact.can_fail { quote!(__failure.condition(#test, #condition)?) } else { test };
    let unmet = quote!(::core::result::Result::Err(#lc::unmet(#condition, &[#((#parts, #values)),*])));
    let names = names(&exact, quote!(#sides #test), lc);
    quote!({ #names #sides if let false = #test { return #unmet; } })
}

fn in_scope(exact: &Exact<'_>, code: TokenStream, lc: &dyn ToTokens) -> TokenStream {
    names(exact, code.clone(), lc).map_or(code.clone(), |names| quote!({ #names #code }))
}

/// Statements that declare the names which rewritten code uses, if it uses any.
fn names(exact: &Exact<'_>, code: TokenStream, lc: &dyn ToTokens) -> Option<TokenStream> {
    let failure = exact.can_fail.then(|| quote!(let __failure = __exact::Failure::new();));
    mentions(code, "__exact").then(|| quote!(use #lc::exact::{self as __exact, Unchanged as _}; #failure))
}
