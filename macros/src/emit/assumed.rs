//! What a lock knows of a kernel's own work, as data that `launch` compares with each grid.

use super::guards;
use crate::parse::Param;
use crate::resolve::{Member, Setup};
use launch_config_arch::check::{Key, Lint, Share, Target};
use proc_macro2::TokenStream;
use quote::quote;
use syn::visit_mut::VisitMut;
use syn::{Expr, ExprPath, Path};

/// An `OwnWork` for each axis that has something to check. A family has only what all its members share.
pub fn own_work(setup: &Setup, params: &[Param], lc: &Path) -> Vec<TokenStream> {
    let of_family = |axis| {
        let mut each = setup.members().iter().map(|member| on_axis(setup, member, axis, params, lc));
        let first = each.next()??;
        each.all(|other| other.is_some_and(|other| other.to_string() == first.to_string())).then_some(first)
    };
    let is_trusted = setup.facts.as_ref().is_some_and(|facts| !facts.is_old_lock && !facts.is_stale);
    let ignores_grid = |target: &Target| target.compiled.is_some_and(|compiled| compiled.ignores_grid);
    let is_one_block = setup.targets.iter().all(ignores_grid) && !setup.allows(Lint::UnusedAxis);
    let all = (0..3).filter_map(of_family).chain(is_one_block.then(|| quote!(#lc::OwnWork::OneBlock)));
    all.filter(|_| is_trusted).collect()
}

fn on_axis(setup: &Setup, member: &Member, axis: usize, params: &[Param], lc: &Path) -> Option<TokenStream> {
    let (text, share) = member.work[axis].as_ref()?;
    let share = match *share {
        Share::PerThread(items) => quote!(#lc::Share::PerThread(#items)),
        Share::PerBlock(items) => quote!(#lc::Share::PerBlock(#items)),
    };
    let items = in_rust(text, member, params).map(|items| guards::work(&[items], params, lc));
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

/// The lock's expression, with the signature's names. `None` unless each name in it is a number among `params`.
fn in_rust(text: &str, member: &Member, params: &[Param]) -> Option<Expr> {
    let names =
        member.params.as_ref().filter(|typed| typed.len() == params.len())?.iter().map(|typed| &typed.name);
    let (mut expr, mut rename) =
        (syn::parse_str(text).ok()?, Rename { names: names.zip(params).collect(), is_whole: true });
    rename.visit_expr_mut(&mut expr);
    rename.is_whole.then_some(expr)
}

struct Rename<'a> {
    names: Vec<(&'a String, &'a Param)>,
    is_whole: bool,
}

impl VisitMut for Rename<'_> {
    fn visit_expr_path_mut(&mut self, expr: &mut ExprPath) {
        match self.names.iter().find(|(name, param)| expr.path.is_ident(name) && param.is_number()) {
            Some((_, param)) => expr.path = param.name.clone().into(),
            None => self.is_whole = false,
        }
    }
}
