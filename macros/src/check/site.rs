//! Checks one `LaunchConfig` that a function builds.

use super::launch::{Check, Deferred, report_lint};
use crate::body::site::{FieldValue, Origin, Site};
use crate::body::value::Variant;
use crate::parse::diagnostics::Diagnostics;
use crate::resolve::entry::Entry;
use crate::resolve::num::Num;
use crate::resolve::setup::Setup;
use launch_config_arch::check::number::UNKNOWN;
use launch_config_arch::check::{Field, Level, Lint, Token, Unchecked, Usage};

pub fn check<'a>(site: &Site, setup: &'a Setup, opts_in: bool, out: &mut Diagnostics) -> Vec<Deferred<'a>> {
    let fields = site.unbranched();
    let case = |fields: [FieldValue; 3], arm: Option<&Variant>, tokens: &[Field]| {
        let mut check = Check::of(setup);
        for entry in &mut check.entries {
            if !entry.leaves().iter().all(|leaf| site.position.visible.sees(leaf)) {
                *entry = Entry::known(entry.key, entry.at, UNKNOWN);
            }
        }
        check.levels.extend(site.is_checked.then_some((Lint::UncheckedSite, Level::Allow)));
        let place = site.place(&fields, arm);
        let usage = Usage { opts_in: opts_in || site.is_launched, configures: false };
        Check {
            usage,
            site: Some((fields, place)),
            tokens: tokens.iter().copied().map(Token::Field).collect(),
            ..check
        }
    };
    let whole = case(fields.clone(), None, &Field::ALL);
    let levels = whole.levels();
    let unchecked = |why: Unchecked, at, out: &mut Diagnostics| {
        report_lint(&levels, Lint::UncheckedSite, at, why.message(), out)
    };
    if site.origin == Origin::Unreadable {
        unchecked(Unchecked::Unreadable, site.fields[0].at, out);
    } else if let Some(at) = site.changed_at {
        unchecked(Unchecked::ChangedLater, at, out);
    }
    if site.origin != Origin::Written {
        return Vec::new();
    }
    let mut deferred = Vec::from_iter(whole.run(out));
    for field in Field::ALL {
        let variants = site.variants(field);
        for variant in variants.iter().filter(|variant| variant.fork.is_some()) {
            let mut fields = fields.clone();
            fields[field as usize] = FieldValue { at: variant.at, axes: variant.axes.clone() };
            deferred.extend(case(fields, Some(variant), &[field]).run(out));
        }
        // Nearly every grid is a run-time value, so that is no news.
        if field != Field::Grid && variants.iter().any(|variant| variant.axes.iter().any(Num::is_run_time)) {
            unchecked(Unchecked::RunTimeValue(field), site.fields[field as usize].at, out);
        }
    }
    deferred
}
