//! `work`, `requires` and computed sizes: the expressions over a kernel's parameters that run before each launch.

use super::exact::{Exact, Role};
use crate::parse::signature::Param;
use crate::parse::step::{elements, is_comparison, peeled};
use crate::parse::tokens::roots;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::visit_mut::VisitMut;
use syn::{BinOp, Expr, Ident};

/// An expression whose type is `Work`.
pub fn work(axes: &[Expr], params: &[Param], lc: &TokenStream) -> TokenStream {
    with_axes(axes.iter(), &Exact { params, lc, role: Role::Work })
}

/// An expression whose type is `Sizes`, from the expressions before `in`.
pub fn sizes([block, smem]: [Option<&Expr>; 2], params: &[Param], lc: &TokenStream) -> TokenStream {
    let exact = Exact { params, lc, role: Role::Size };
    let optional = |convert, value: Option<TokenStream>| {
        value.map_or(quote!(::core::option::Option::None), |value| quote!(#lc::Some(#lc::#convert(#value))))
    };
    let block = optional(
        quote!(extent),
        block.map(|block| with_axes(elements(block).unwrap_or(vec![block]).into_iter(), &exact)),
    );
    let smem = optional(quote!(number), smem.map(|smem| with_axes([smem].into_iter(), &exact)));
    quote!(#lc::Sizes { block: #block, smem: #smem })
}

fn with_axes<'a>(axes: impl Iterator<Item = &'a Expr>, exact: &Exact<'_>) -> TokenStream {
    let axes = axes.map(|axis| exact.integer(axis).unwrap_or_else(|| axis.to_token_stream()));
    match Vec::from_iter(axes).as_slice() {
        [axis] => axis.clone(),
        axes => quote!((#(#axes),*)),
    }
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
    Exact { params, lc, role: Role::Condition }.visit_expr_mut(&mut exact);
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
    let used = roots(condition.to_token_stream());
    for Param { name, .. } in params.iter().filter(|param| param.is_number()) {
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
