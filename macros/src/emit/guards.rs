//! What runs before each launch: `work`, `requires` and computed sizes, which are expressions over a kernel's
//! parameters, and what a lock knows of the kernel's own work.

use super::exact::{Exact, Role};
use super::plan::as_code;
use crate::parse::{Param, elements, is_comparison, mentions, peeled, roots};
use crate::resolve::{Member, Setup};
use launch_config_arch::check::{Key, Lint, Target};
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

/// An `OwnWork` for each axis that has something to check. A family has only what all its members share.
pub fn own_work(setup: &Setup, params: &[Param], lc: &Path) -> Vec<TokenStream> {
    let of_family = |axis| {
        let mut each = setup.members().iter().map(|member| on_axis(setup, member, axis, params));
        let first = each.next()??;
        each.all(|other| other.is_some_and(|other| other.to_string() == first.to_string())).then_some(first)
    };
    let is_trusted = setup.facts.as_ref().is_some_and(|facts| !facts.is_old_lock && !facts.is_stale);
    let ignores_grid = |target: &Target| target.compiled.is_some_and(|compiled| compiled.ignores_grid);
    let is_one_block = setup.targets.iter().all(ignores_grid) && !setup.allows(Lint::UnusedAxis);
    let all = (0..3).filter_map(of_family).chain(is_one_block.then(|| quote!(#lc::OwnWork::OneBlock)));
    all.filter(|_| is_trusted).collect()
}

fn on_axis(setup: &Setup, member: &Member, axis: usize, params: &[Param]) -> Option<TokenStream> {
    let ((text, share), lc) = (member.work[axis].as_ref()?, &setup.lc);
    let (share, names) = (as_code(share), Vec::from_iter(params.iter().map(|param| param.name.clone())));
    let is_number = |name: &String| params.iter().any(|param| param.name == name && param.is_number());
    let items = member.in_rust(text, &names).filter(|items| roots(quote!(#items)).iter().all(is_number));
    let (items, share) = (items.map(|items| work(&[items], lc)), quote!(#lc::Share::#share));
    if axis > 0 {
        // A kernel that may loop can cover its work with any grid.
        let items =
            items.filter(|_| member.strides[axis] == Some(false) && !setup.allows(Lint::UncoveredWork))?;
        return Some(quote!(#lc::OwnWork::Axis { axis: #axis, text: #text, items: #items, share: #share }));
    }
    let limits =
        member.targets.iter().map(|target| target.compiled?.max_index).collect::<Option<Vec<_>>>()?;
    let limit = limits.into_iter().max().filter(|_| setup.entry(Key::Index).is_none())?;
    let loop_end = match items.filter(|_| member.strides[axis] == Some(true)) {
        Some(items) => quote!(#lc::Some(#items)),
        None => quote!(#lc::None),
    };
    Some(quote!(#lc::OwnWork::Index { limit: #limit, share: #share, loop_end: #loop_end }))
}
