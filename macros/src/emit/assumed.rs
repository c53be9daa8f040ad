//! What a lock knows of a kernel's own work, as data that `launch` compares with each grid.

use super::guards;
use super::numbers::as_code;
use crate::parse::{Param, roots};
use crate::resolve::{Member, Setup};
use launch_config_arch::check::{Key, Lint, Target};
use proc_macro2::TokenStream;
use quote::quote;
use syn::Path;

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
    let (items, share) = (items.map(|items| guards::work(&[items], lc)), quote!(#lc::Share::#share));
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
