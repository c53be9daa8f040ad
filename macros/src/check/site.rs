//! Checks one `LaunchConfig` that a function builds.

use super::launch::{Check, Deferred};
use crate::body::bounds::End;
use crate::body::site::{FieldValue, Origin, Site};
use crate::body::value::Variant;
use crate::parse::diagnostics::{At, Diagnostics};
use crate::resolve::entry::Entry;
use crate::resolve::num::Num;
use crate::resolve::setup::Setup;
use launch_config_arch::Axis;
use launch_config_arch::check::number::UNKNOWN;
use launch_config_arch::check::{Field, Key, Level, Levels, Lint, Place, Token, Unchecked, Usage};

/// Judges the numbers of a site.
pub fn check<'a>(site: &Site, setup: &'a Setup, opts_in: bool, out: &mut Diagnostics) -> Vec<Deferred<'a>> {
    if site.is_unused() || !matches!(site.origin, Origin::Written | Origin::Guessed) {
        return Vec::new();
    }
    let cases = setup.targeted_cases();
    let has_every_target = cases.len() == 1;
    cases
        .into_iter()
        .flat_map(|setup| judge(Checks { site, setup, has_every_target, opts_in, out, deferred: Vec::new() }))
        .collect()
}

fn judge<'a>(mut checks: Checks<'a, '_>) -> Vec<Deferred<'a>> {
    let site = checks.site;
    let fields = site.unbranched(None);
    // A guard may have to do with one field and not with another.
    let places = Field::ALL.map(|field| site.place(field, &fields, None));
    for (index, &place) in
        places.iter().enumerate().filter(|&(index, place)| !places[..index].contains(place))
    {
        let there = Vec::from_iter(
            Field::ALL[index..].iter().copied().filter(|&field| places[field as usize] == place),
        );
        checks.run(fields.clone(), place, &there);
    }
    for field in Field::ALL {
        let variants = site.variants(field, None);
        for variant in variants.iter().filter(|variant| variant.fork.is_some()) {
            let fields = with(&fields, field, variant);
            let place = site.place(field, &fields, Some(variant));
            checks.run(fields, place, &[field]);
        }
        if variants.iter().any(is_run_time) {
            checks.bounds(field, &variants);
        }
    }
    checks.deferred
}

struct Checks<'a, 'b> {
    site: &'b Site,
    setup: &'a Setup,
    /// Whether `setup` has all of the attribute's targets, and not only those of one arm of `match cc`.
    has_every_target: bool,
    opts_in: bool,
    out: &'b mut Diagnostics,
    deferred: Vec<Deferred<'a>>,
}

impl Checks<'_, '_> {
    fn run(&mut self, fields: [FieldValue; 3], place: Place, tokens: &[Field]) {
        let (site, mut check) = (self.site, Check::of(self.setup));
        // Behind a condition, a fault is an error only on every target, and one arm cannot tell that.
        let is_one_arm = !self.has_every_target && place != Place::Straight;
        // The branch that picks a value may well pick the member of a family too.
        let may_be_for_one_member =
            self.setup.facts.as_ref().is_some_and(|facts| facts.members.len() > 1) && place >= Place::Branch;
        let place = if is_one_arm || may_be_for_one_member { place.max(Place::Guarded) } else { place };
        for entry in &mut check.entries {
            if !entry.leaves().iter().all(|leaf| site.position.visible.sees(leaf)) {
                *entry = Entry::known(entry.key, entry.at, UNKNOWN);
            }
        }
        if site.is_checked() {
            check.levels.extend([Lint::UncheckedSite, Lint::UncheckedGrid].map(|lint| (lint, Level::Allow)));
        }
        let check = Check {
            usage: Usage { opts_in: self.opts_in || site.is_launched, ..Usage::NONE },
            site: Some((fields, place)),
            tokens: tokens.iter().copied().map(Token::Field).collect(),
            cap: if site.is_mild { check.cap.min(Level::Warn) } else { check.cap },
            ..check
        };
        self.deferred.extend(check.run(self.out));
    }

    /// Judges the ends of each run-time value that has bounds. `exact` are the field's own variants.
    fn bounds(&mut self, field: Field, exact: &[Variant]) {
        // Only a block can be too small, and only for an attribute or a kernel that says which it must be.
        let is_fixed = self.setup.entry(Key::Block).or(self.setup.entry(Key::BlockRange)).is_some()
            || self.setup.targets.iter().any(|target| target.required_block().is_some());
        for end in [End::Most].into_iter().chain((field == Field::Block && is_fixed).then_some(End::Least)) {
            let (fields, said) = (self.site.unbranched(Some(end)), self.out.0.len());
            for (mut variant, exact) in self.site.variants(field, Some(end)).into_iter().zip(exact) {
                // An axis that is a constant has been judged already, and a grid's x is left to run time.
                let mut axes = variant.axes.iter_mut().zip(&exact.axes).enumerate();
                let mut is_bounded = false;
                for (axis, (num, exact)) in axes.by_ref() {
                    if field == Field::Grid && (axis == 0 || !exact.is_run_time()) {
                        *num = Num::known(UNKNOWN, num.at);
                    } else {
                        is_bounded |= exact.is_run_time() && !num.is_run_time();
                    }
                }
                if is_bounded {
                    self.run(with(&fields, field, &variant), Place::Bounded, &[field]);
                }
            }
            if self.out.0.len() > said {
                break;
            }
        }
    }
}

fn with(fields: &[FieldValue; 3], field: Field, variant: &Variant) -> [FieldValue; 3] {
    let mut fields = fields.clone();
    fields[field as usize] = FieldValue { at: variant.at, axes: variant.axes.clone() };
    fields
}

fn is_run_time(variant: &Variant) -> bool {
    variant.axes.iter().any(Num::is_run_time)
}

/// What compile time cannot prove about a site, whether or not a check sees it.
pub fn unproved(site: &Site) -> Vec<(Unchecked, At)> {
    let mut found = Vec::from_iter(site.changed_at.map(|at| (Unchecked::ChangedLater, at)));
    match site.origin {
        _ if site.is_unused() => return Vec::new(),
        Origin::Unreadable => found.push((Unchecked::Unreadable, site.fields[0].at)),
        Origin::Foreign if found.is_empty() => {
            found.extend(site.launched_unchecked_at.map(|at| (Unchecked::BuiltElsewhere, at)))
        }
        _ => {}
    }
    for field in Field::ALL {
        let (variants, at) = (site.variants(field, Some(End::Most)), site.fields[field as usize].at);
        if field != Field::Grid {
            found.extend(variants.iter().any(is_run_time).then_some((Unchecked::RunTimeValue(field), at)));
            continue;
        }
        // Nearly every grid's x is a run-time value, and its limit is far off.
        let is_open = |&axis: &Axis| variants.iter().any(|variant| variant.axes[axis as usize].is_run_time());
        found
            .extend([Axis::Y, Axis::Z].into_iter().find(is_open).map(|axis| (Unchecked::GridAxis(axis), at)));
    }
    found
}

/// Warns of what neither compile time nor a check sees.
pub fn report_unchecked(site: &Site, levels: &Levels, out: &mut Diagnostics) {
    for (why, at) in unproved(site) {
        let (lint, is_seen) = match why {
            Unchecked::ChangedLater => (Lint::UncheckedSite, site.has_met_a_check && !site.escapes_changed),
            Unchecked::GridAxis(_) => (Lint::UncheckedGrid, site.is_checked()),
            Unchecked::BuiltElsewhere => (Lint::UncheckedSite, false),
            _ => (Lint::UncheckedSite, site.is_checked()),
        };
        if !is_seen {
            out.lint(levels, lint, at, why.message());
        }
    }
}
