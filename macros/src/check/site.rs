//! Checks one `LaunchConfig` that a function builds.

use super::coverage;
use super::launch::Check;
use crate::body::{Checker, Origin, Site, Value};
use crate::parse::Diagnostics;
use crate::resolve::{Entry, Num, Setup};
use launch_config_arch::check::number::UNKNOWN;
use launch_config_arch::check::{Field, Key, Place, Usage};

/// Judges the numbers of a site. A fault only warns from the place `doubt` on.
pub fn check<'a>(
    site: &Site,
    setup: &'a Setup,
    opts_in: bool,
    doubt: Option<Place>,
    out: &mut Diagnostics,
) -> Vec<Check<'a>> {
    if !matches!(site.origin, Origin::Written | Origin::Guessed) {
        return Vec::new();
    }
    coverage::site(&site.unbranched(false), setup, out);
    let cases = setup.targeted_cases();
    // Behind a condition, a fault is an error only if it holds on every target. With `match cc`, each case sees only
    // some targets, so it cannot tell.
    let of_an_arm = (cases.len() > 1).then_some(Place::AfterGuard);
    // The branch that picks a value may well pick the member of a family too.
    let of_a_family = (setup.members().len() > 1).then_some(Place::Branch);
    let (doubt, mut deferred) = ([doubt, of_an_arm, of_a_family].into_iter().flatten().min(), Vec::new());
    for (fields, place, keys) in launches(site, setup) {
        let place = if doubt.is_some_and(|doubt| place >= doubt) { place.max(Place::Guarded) } else { place };
        for &case in &cases {
            let mut check = Check::of(case, usage(site, &fields, case, opts_in));
            for entry in &mut check.entries {
                if !entry.leaves().iter().all(|leaf| site.position.visible.sees(leaf)) {
                    *entry = Entry::known(entry.key, entry.at, UNKNOWN);
                }
            }
            check.entries.extend(fields.clone());
            deferred.extend(Check { place, keys: keys.clone(), ..check }.run(out));
        }
    }
    deferred
}

/// The launches that a site stands for, each with the fields to report on: the site without its branches, each arm of
/// a field, and each bound of a run-time value.
fn launches(site: &Site, setup: &Setup) -> Vec<([Entry; 3], Place, Vec<Key>)> {
    let place = if site.is_doubtful { Place::Tested } else { site.place };
    // The site's own branch may never be taken together with an arm.
    let arm_place = if place >= Place::Branch { Place::Guarded } else { Place::Arm };
    let mut launches = vec![(site.unbranched(false), place, Field::ALL.map(Field::key).into())];
    for field in Field::ALL {
        // Another block can leave the same bytes too few.
        let needs_smem = setup.targets.iter().any(|target| target.smem_need().is_some());
        let smem = (field == Field::Block && needs_smem).then(|| Field::Smem.key());
        let mut add = |at_most, variant, place| {
            let mut fields = site.unbranched(at_most);
            fields[field as usize] = variant;
            launches.push((fields, place, [field.key()].into_iter().chain(smem).collect()));
        };
        for (exact, mut most) in site.variants(field, false).into_iter().zip(site.variants(field, true)) {
            // A grid's x is left to run time.
            if field == Field::Grid {
                most.nums[0] = Num::run_time(most.at);
            }
            let is_bounded = |(exact, most): (&Num, &Num)| exact.is_run_time() && !most.is_run_time();
            if exact.nums.iter().zip(&most.nums).any(is_bounded) {
                add(true, most, Place::Bounded);
            }
            if site.is_branched(field) {
                add(false, exact, arm_place);
            }
        }
    }
    launches
}

fn usage(site: &Site, fields: &[Entry; 3], setup: &Setup, opts_in: bool) -> Usage {
    let [block, _, grid] = site.fields.each_ref().map(|field| &field.value);
    // A tuple that is computed as a whole may well always have 1 on its other axes.
    let run_time_axes = |value: &Value, field: &Entry| match value {
        Value::Tuple(..) => field.nums.iter().rfold(0, |bits, num| bits << 1 | u8::from(num.is_run_time())),
        _ => 0,
    };
    let is_computed = fields[0].nums[0].is_run_time() && setup.entry(Key::Block).is_none();
    Usage {
        opts_in: opts_in || site.fate.meets_a_launcher,
        // `checked_builder` lets no code fall back on another config, so a value that may not fit is worth a warning
        // there, unless it is a placeholder's.
        is_checked: site.checker().is_some_and(|checker| checker > Checker::Builder || site.fate.is_spare),
        may_be_uneven: is_computed && !block.is_power_of_two(),
        run_time_axes: (run_time_axes(block, &fields[0]), run_time_axes(grid, &fields[2])),
        counts_blocks: site.is_live(Field::Grid)
            && !site.grid_mentions_clusters
            && !matches!(grid, Value::Planned),
        ..Usage::default()
    }
}
