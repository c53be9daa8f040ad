//! Checks one `LaunchConfig` that a function builds.

use super::coverage;
use super::launch::{Check, Deferred};
use crate::body::bounds::End;
use crate::body::site::{Checker, FieldValue, Origin, Site};
use crate::body::value::{Value, Variant};
use crate::parse::diagnostics::Diagnostics;
use crate::resolve::entry::Entry;
use crate::resolve::num::Num;
use crate::resolve::setup::Setup;
use launch_config_arch::check::number::UNKNOWN;
use launch_config_arch::check::{Field, Key, Place, Token, Usage};

/// Judges the numbers of a site. A fault only warns if the site is at least as doubtful as `doubt`.
pub fn check<'a>(
    site: &Site,
    setup: &'a Setup,
    opts_in: bool,
    doubt: Option<Place>,
    out: &mut Diagnostics,
) -> Vec<Deferred<'a>> {
    if site.is_unused() || !matches!(site.origin, Origin::Written | Origin::Guessed) {
        return Vec::new();
    }
    if site.origin == Origin::Written {
        coverage::site(&site.unbranched(None), setup, out);
    }
    let cases = setup.targeted_cases();
    // Behind a condition, a fault is an error only if it holds on every target. With `match cc`, each case sees only
    // some targets, so it cannot tell.
    let of_an_arm = (cases.len() > 1).then_some(Place::AfterGuard);
    // The branch that picks a value may well pick the member of a family too.
    let of_a_family =
        setup.facts.as_ref().is_some_and(|facts| facts.members.len() > 1).then_some(Place::Branch);
    let doubt = [doubt, of_an_arm, of_a_family].into_iter().flatten().min();
    cases
        .into_iter()
        .flat_map(|setup| judge(Checks { site, setup, doubt, opts_in, out, deferred: Vec::new() }))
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
        if variants.iter().any(Variant::is_run_time) {
            checks.bounds(field, &variants);
        }
    }
    checks.deferred
}

struct Checks<'a, 'b> {
    site: &'b Site,
    setup: &'a Setup,
    doubt: Option<Place>,
    opts_in: bool,
    out: &'b mut Diagnostics,
    deferred: Vec<Deferred<'a>>,
}

impl Checks<'_, '_> {
    fn run(&mut self, fields: [FieldValue; 3], place: Place, tokens: &[Field]) {
        let site = self.site;
        // `checked_builder` does not count as a check here, since it launches the config anyway.
        let is_checked = site.checker() > Some(Checker::Builder);
        let [block, _, grid] = site.fields.each_ref().map(|field| &field.value);
        // A tuple that is computed as a whole may well always have 1 on its other axes.
        let run_time_axes = |field: Field| match site.fields[field as usize].value {
            Value::Tuple(..) => fields[field as usize]
                .axes
                .iter()
                .rfold(0, |bits, num| bits << 1 | u8::from(num.is_run_time())),
            _ => 0,
        };
        let is_computed = fields[0].axes[0].is_run_time() && self.setup.entry(Key::Block).is_none();
        let usage = Usage {
            opts_in: self.opts_in || site.is_launched,
            is_checked,
            may_be_uneven: is_computed && !block.is_power_of_two(),
            run_time_axes: (run_time_axes(Field::Block), run_time_axes(Field::Grid)),
            counts_blocks: !site.grid_mentions_clusters && !matches!(grid, Value::Planned),
            ..Usage::NONE
        };
        let mut check = Check::of(self.setup, usage);
        let place = if site.is_mild { place.max(Place::Branch) } else { place };
        let place =
            if self.doubt.is_some_and(|doubt| place >= doubt) { place.max(Place::Guarded) } else { place };
        for entry in &mut check.entries {
            if !entry.leaves().iter().all(|leaf| site.position.visible.sees(leaf)) {
                *entry = Entry::known(entry.key, entry.at, UNKNOWN);
            }
        }
        let check = Check {
            site: Some((fields, place)),
            tokens: tokens.iter().copied().map(Token::Field).collect(),
            ..check
        };
        self.deferred.extend(check.run(self.out));
    }

    /// Judges the ends of each run-time value that has bounds. `exact` are the field's own variants.
    fn bounds(&mut self, field: Field, exact: &[Variant]) {
        // The least bound matters only for a block, and only if the attribute or the kernel fixes the block.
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
