//! Looks for the gaps of `uncovered_work`: compares the written `work`, `per_thread` and `per_block`, or a site, with
//! the work that each kernel's own code tests for.

use super::amount::Amount;
use super::notes;
use crate::parse::{At, Diagnostics};
use crate::resolve::{Entry, Member, Setup, Typed, Work, spec};
use launch_config_arch::Axis;
use launch_config_arch::check::types::Taken;
use launch_config_arch::check::{BlockUse, Gap, Key, Lint, Planned, Share, Usage, Weight};
use quote::format_ident;
use syn::parse_quote;

/// Without `written`, the work that run time gives is taken to be the kernel's.
pub fn keys(setup: &Setup, written: Option<&Work>, usage: Usage, out: &mut Diagnostics) {
    let (members, weight) = (setup.members(), Weight::wrong_if(setup.usage(usage).is_strict()));
    for case in setup.targeted_cases() {
        let planned = Planned::new(&case.targets, spec(&case.entries));
        let first =
            |member| Axis::ALL.into_iter().find_map(|axis| gap(case, &planned, member, written, axis));
        let gaps = Vec::from_iter(members.iter().filter_map(|member| Some((member, first(member)?))));
        let Some((member, (at, gap))) = gaps.first() else { continue };
        let note = notes::member(member, gaps.len(), members.len());
        let help = "`launch-config declare` prints the keys that the kernel's code calls for";
        let message = format!("{gap}{note}\n  = help: {help}");
        return out.weighed(&setup.levels, Lint::UncoveredWork, weight, *at, message);
    }
}

/// Warns of a site that has one thread on a y or z where each of its kernels has work.
pub fn site([block, _, grid]: &[Entry; 3], setup: &Setup, out: &mut Diagnostics) {
    let members = setup.members();
    let gap = |axis: Axis| {
        let bounds =
            members.iter().map(|member| Some(&*work(member, axis)?.0)).collect::<Option<Vec<_>>>()?;
        let is_one = [block, grid].iter().all(|field| field.nums[axis as usize].number() == 1);
        bounds.first().filter(|_| is_one).map(|bound| Gap::OneThread(axis, bound))
    };
    if let Some(gap) = gap(Axis::Y).or(gap(Axis::Z)) {
        let help = "give the grid a size on that axis, or let a launcher compute it";
        out.lint(&setup.levels, Lint::UncoveredWork, grid.at, format_args!("{gap}\n  = help: {help}"));
    }
}

/// The kernel's work on an axis, unless it may loop, and so cover that work with any grid.
fn work(member: &Member, axis: Axis) -> Option<&(String, Share)> {
    member.work[axis as usize].as_ref().filter(|_| member.strides[axis as usize] == Some(false))
}

fn gap<'a>(
    setup: &Setup,
    planned: &Planned<'_>,
    member: &'a Member,
    written: Option<&Work>,
    axis: Axis,
) -> Option<(At, Gap<'a>)> {
    let (index, (items, share)) = (axis as usize, work(member, axis)?);
    let key = setup.entry(Key::PerBlock).or(setup.entry(Key::PerThread));
    let own_share = match key.map(|key| key.key) {
        Some(Key::PerBlock) => Share::PerBlock(planned.spec().dims(Key::PerBlock)?[index]),
        Some(key) => Share::PerThread(planned.spec().dims(key)?[index]),
        None => Share::PerThread(1),
    };
    // `assumed_block` asks for the block of such a kernel, and the right one may close the gap.
    let lacks_block = planned.block_use() == BlockUse::Fixed && setup.entry(Key::Block).is_none();
    let is_open = |entry: &Entry| entry.key == Key::BlockRange || !entry.leaves().is_empty();
    let is_known =
        || (!lacks_block || setup.allows(Lint::AssumedBlock)) && !setup.entries.iter().any(is_open);
    let tile = |share| match share {
        Share::PerThread(items) => i128::from(items) * i128::from(planned.block()[index]),
        Share::PerBlock(items) => items.into(),
    };
    if matches!(share, Share::PerThread(_)) != matches!(own_share, Share::PerThread(_)) && !is_known() {
        return None;
    }
    let places = || (0..member.params().len()).map(|place| format_ident!("p{place}")).collect();
    let names: Vec<_> = written.map_or_else(places, |work| work.names.clone());
    let needed = Amount::of(&member.in_rust(items, &names)?, &names)?;
    let expr = written.and_then(|work| work.axes.get(index));
    let given = match written {
        Some(_) => Amount::of(expr.unwrap_or(&parse_quote!(1)), &names)?,
        // The kernel may count in vectors where the caller counts their lanes.
        None if member.params().iter().any(points_to_vectors) => return None,
        None => needed.clone(),
    };
    let covers = |own_tile, tile| given.covers(own_tile, &needed, tile);
    if covers(tile(own_share), tile(*share))? {
        return None;
    }
    Some(match expr {
        _ if covers(1, 1)? => {
            let at = key.or(setup.entry(Key::Block)).map_or(setup.targets_at, |key| key.at);
            (at, Gap::Share(axis, own_share, *share))
        }
        Some(expr) => (At::of(expr), Gap::ShortWork(axis, items)),
        None => (setup.entry(Key::Work)?.at, Gap::NoAxis(axis, items)),
    })
}

fn points_to_vectors(param: &Typed) -> bool {
    matches!(param.taken, Taken::Pointer(element) if element.size > element.lane)
}
