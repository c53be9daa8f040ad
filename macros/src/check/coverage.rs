//! `uncovered_work`: whether the written `work`, `per_thread` and `per_block` give a grid that covers the work that the
//! kernel's own code tests for. `launch-config-arch` judges `grid_stride`.

use super::amount::Amount;
use crate::parse::diagnostics::{At, Diagnostics};
use crate::parse::signature::Param;
use crate::resolve::entry::with_numbers;
use crate::resolve::facts::{Member, Typed};
use crate::resolve::setup::Setup;
use launch_config_arch::Axis;
use launch_config_arch::check::types::Taken;
use launch_config_arch::check::{Case, Key, Lint, Planned, Share};
use syn::Expr;
use syn::ext::IdentExt;

/// The `work` of a signature, and the parameters that it is written in.
pub struct Written<'a> {
    pub axes: &'a [Expr],
    pub params: &'a [Param],
}

/// Without `written`, the work that run time gives is taken to be the kernel's.
pub fn check(setup: &Setup, written: Option<&Written<'_>>, out: &mut Diagnostics) {
    let members = setup.members();
    if members.iter().all(|member| member.strides == [None; 3]) {
        return;
    }
    let in_case = |case: &Setup| {
        with_numbers(&case.entries, |entries| {
            let planned = *Case::new(&case.targets, entries).planned();
            let gap =
                |member| Axis::ALL.into_iter().find_map(|axis| gap(case, &planned, member, written, axis));
            // A family has only the faults that all its members share.
            members.iter().map(gap).collect::<Option<Vec<_>>>()?.into_iter().next()
        })
    };
    if let Some((at, message)) = setup.targeted_cases().into_iter().find_map(in_case) {
        out.lint(&setup.levels, Lint::UncoveredWork, at, message);
    }
}

fn gap(
    setup: &Setup,
    planned: &Planned<'_>,
    member: &Member,
    written: Option<&Written<'_>>,
    axis: Axis,
) -> Option<(At, String)> {
    let index = axis as usize;
    // A kernel that may loop can cover its work with any grid.
    member.strides[index].filter(|strides| !strides)?;
    let (items, share) = member.work[index].as_ref()?;
    let key = setup.entry(Key::PerBlock).or(setup.entry(Key::PerThread));
    let own_share = match key.map(|key| key.key) {
        Some(Key::PerBlock) => Share::PerBlock(planned.spec().dims(Key::PerBlock)?[index]),
        Some(key) => Share::PerThread(planned.spec().dims(key)?[index]),
        None => Share::PerThread(1),
    };
    let is_known = || !setup.entries.iter().any(|entry| entry.key == Key::BlockRange || entry.is_named());
    let tile = |share| match share {
        Share::PerThread(items) => i128::from(items) * i128::from(planned.block()[index]),
        Share::PerBlock(items) => items.into(),
    };
    if matches!(share, Share::PerThread(_)) != matches!(own_share, Share::PerThread(_)) && !is_known() {
        return None;
    }
    let names = Vec::from_iter(member.params.as_ref()?.iter().map(|param| param.name.clone()));
    let needed = Amount::of(&syn::parse_str(items).ok()?, &names)?;
    let (given, expr) = match written {
        // The kernel may count in vectors where the caller counts their lanes.
        None if member.params.iter().flatten().any(points_to_vectors) => return None,
        None => (needed.clone(), None),
        Some(Written { params, .. }) if params.len() != names.len() => return None,
        Some(Written { axes, params }) => {
            let names = Vec::from_iter(params.iter().map(|param| param.name.unraw().to_string()));
            let expr = axes.get(index);
            (expr.map_or(Some(Amount::from(1)), |expr| Amount::of(expr, &names))?, expr)
        }
    };
    let covers = |own_tile, tile| given.over(own_tile)?.covers(&needed.over(tile)?);
    if covers(tile(own_share), tile(*share))? {
        return None;
    }

    let (at, fault) = match (expr, setup.entry(Key::Work)) {
        _ if covers(1, 1)? => {
            let (own, theirs) = (words(own_share), words(*share));
            let at = key.or(setup.entry(Key::Block)).map_or(setup.targets_at, |key| key.at);
            (at, format!("the grid is computed for {own} on {axis}, but the kernel does {theirs}"))
        }
        (Some(expr), _) => (
            At::of(expr),
            format!("`work` can leave items out on {axis}, where the kernel works up to `{items}`"),
        ),
        (None, work) => {
            (work?.at, format!("`work` has no {axis} axis, where the kernel works up to `{items}`"))
        }
    };
    Some((
        at,
        format!(
            "{fault}\n  = help: `launch-config declare` prints the keys that the kernel's code calls for"
        ),
    ))
}

fn points_to_vectors(param: &Typed) -> bool {
    matches!(param.taken, Taken::Pointer(element) if element.size > element.lane)
}

fn words(share: Share) -> String {
    let (items, owner) = match share {
        Share::PerThread(items) => (items, "thread"),
        Share::PerBlock(items) => (items, "block"),
    };
    format!("{items} item{} a {owner}", if items == 1 { "" } else { "s" })
}
