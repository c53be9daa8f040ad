//! `work`, `requires` and computed sizes: the expressions over a kernel's parameters that run before each launch.

use super::exact::{Exact, Role};
use crate::parse::{Param, elements, is_comparison, mentions, peeled, roots};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{BinOp, Expr, Path};

/// An expression whose type is `Extent`. It may return an error.
pub fn work(axes: &[Expr], lc: &Path) -> TokenStream {
    let work = Exact::new(Role::Work).amount(&syn::parse_quote!((#(#axes),*)), &quote!(#lc::extent));
    names(&work, "work", false, lc).map_or(work.clone(), |names| quote!({ #names __failure.check(#work)? }))
}

/// An expression whose type is `Sizes`, from the expressions before `in`.
pub fn sizes([block, smem]: [Option<&Expr>; 2], lc: &Path) -> TokenStream {
    let size = |expr: Option<&Expr>, convert: TokenStream, key| {
        let Some(expr) = expr else { return quote!(#lc::None) };
        let size = Exact::new(Role::Size).amount(expr, &convert);
        let Some(names) = names(&size, key, false, lc) else { return quote!(#lc::Some(#size)) };
        // Empty work needs no block and no bytes, so the launch decides whether a failure is an error.
        quote!(#lc::Some({ #names (|| __failure.check(#size))().unwrap_or(#convert(#lc::INVALID)) }))
    };
    let (block, smem) = (size(block, quote!(#lc::extent), "block"), size(smem, quote!(#lc::number), "smem"));
    quote!(#lc::Sizes { block: #block, smem: #smem })
}

/// Statements that return an error unless each condition holds.
pub fn requires(conditions: &Expr, params: &[Param], lc: &Path) -> TokenStream {
    let each = match (elements(conditions), peeled(conditions)) {
        (Some(each), _) => each,
        (None, Expr::Binary(both)) if matches!(both.op, BinOp::And(_)) => vec![&*both.left, &both.right],
        (None, condition) => return guard(condition, params, lc),
    };
    each.into_iter().map(|condition| requires(condition, params, lc)).collect()
}

/// The error shows both sides of a comparison, and each number among the parameters that it uses.
fn guard(condition: &Expr, params: &[Param], lc: &Path) -> TokenStream {
    let text = |expr: &Expr| expr.to_token_stream().to_string();
    let (mut exact, mut shown, mut covered) = (Exact::new(Role::Condition), Vec::new(), Vec::new());
    let (sides, test) = match condition {
        Expr::Binary(binary) if is_comparison(binary.op) => {
            for (side, value) in [(&binary.left, quote!(__0)), (&binary.right, quote!(__1))] {
                if !matches!(peeled(side), Expr::Lit(_)) {
                    shown.push((text(side), value));
                }
                covered.push(text(if let Expr::Cast(cast) = peeled(side) { &cast.expr } else { side }));
            }
            let op = binary.op;
            (exact.sides(binary), quote!(*__0 #op *__1))
        }
        _ => (quote!(), exact.narrow(condition)),
    };
    let used = roots(condition.to_token_stream());
    for Param { name, .. } in params.iter().filter(|param| param.is_number()) {
        if used.contains(&name.to_string()) && !covered.contains(&name.to_string()) {
            shown.push((name.to_string(), quote!(&#name)));
        }
    }
    let (condition, (parts, values)): (_, (Vec<_>, Vec<_>)) = (text(condition), shown.into_iter().unzip());
    let names = names(&quote!(#sides #test), &condition, true, lc);
    let test = if names.is_some() { quote!(__failure.check(#test)?) } else { quote!({ #test }) };
    let unmet = quote!(::core::result::Result::Err(#lc::unmet(#condition, &[#((#parts, #values)),*])));
    quote!({ #names #sides if let false = #test { return #unmet; } })
}

/// Statements that declare the names which rewritten code uses, if it uses any.
fn names(code: &TokenStream, subject: &str, is_condition: bool, lc: &Path) -> Option<TokenStream> {
    mentions(code.clone(), "__exact").then(|| {
        quote! {
            use #lc::exact::{self as __exact, Unchanged as _};
            let __failure = __exact::Failure::new(#subject, #is_condition);
        }
    })
}
