//! Applies the rules and the lints to a case, and decides how seriously to take each finding.

use super::finding::{Cause, Finding, Verdict};
use super::levels::Levels;
use crate::lints::{Level, Lint};
use crate::plan::{Case, Key, Place};
use crate::rules::values::{self, Mistake::Value};
use crate::rules::{Details, Fault, Rule, Weight};
use crate::util::number::{self, Number};

/// A case with the levels of its lints.
#[derive(Clone, Copy, Debug)]
pub struct Review<'a> {
    pub case: Case<'a>,
    pub levels: Levels,
    /// The member of a family and the compiler that the kernel's figures come from. An empty one is left out.
    pub notes: [&'a str; 2],
}

impl Review<'_> {
    /// Every independent fault; or, where there is none, every lint that fires.
    pub const fn verdict(&self) -> Verdict {
        let mut verdict = self.faults();
        if verdict.is_empty() {
            each!(&lint in Lint::ALL => {
                // One key gets one error, which is all that const evaluation can give it.
                if let Some(finding) = self.lint(lint)
                    && !(finding.is_error() && verdict.refuses(finding.key))
                {
                    verdict.add(Some(finding));
                }
            });
            if !verdict.is_empty() && self.is_site_of_a_faulty_attribute() {
                verdict = Verdict::EMPTY;
            }
        }
        verdict
    }

    const fn faults(&self) -> Verdict {
        let mut verdict = Verdict::EMPTY;
        each!(&(key, numbers) in self.case.entries => {
            if key.is_field() == self.case.is_site() {
                verdict.add(self.mistake(key, numbers));
            }
        });
        each!(&rule in Rule::ALL => {
            verdict.add(self.fault(rule));
        });
        verdict
    }

    /// Whether this is a site whose attribute has a fault. That fault is reported at the attribute, and the site's
    /// lints wait until it is mended.
    pub(crate) const fn is_site_of_a_faulty_attribute(&self) -> bool {
        self.case.is_site() && !Review { case: self.case.without_the_site(), ..*self }.faults().is_empty()
    }

    const fn mistake(&self, key: Key, numbers: &[Number]) -> Option<Finding> {
        let mistake = some!(values::mistake(key, numbers, self.case.spec()));
        let axis = if let Value(axis, _) = mistake { Some(axis) } else { None };
        let is_doubtful = match (self.case.place, mistake) {
            // Nearly every grid's x is a run-time value, so an unknown x gets no warning.
            (_, Value(0, number::OPAQUE)) if key.is(Key::GridDim) => return None,
            (_, Value(_, number::FRACTIONAL | number::OPAQUE)) => self.case.is_site(),
            (Place::Straight | Place::AfterGuard, _) => false,
            (Place::Tested | Place::Guarded | Place::Bounded, _) | (_, Value(_, number::INVALID)) => true,
            _ => false,
        };
        let lint = if is_doubtful { Some(Lint::UncheckedSite) } else { None };
        self.finding(Cause::Mistake(mistake), Details { axis, ..Details::at(key) }, lint)
    }

    const fn fault(&self, rule: Rule) -> Option<Finding> {
        let (fault, mut details) = some!(rule.apply(&self.case));
        // For a range, the fault is at its end.
        if details.key.is_range() {
            details.axis = Some(1);
        }
        let lint = match (self.case.place, rule, fault) {
            (Place::Straight, ..) => None,
            (Place::Bounded, _, Fault::GridTooLarge { .. }) => Some(Lint::UncheckedGrid),
            // A value that may be 0, or no multiple of the cluster, is left to run time.
            (Place::Bounded, Rule::Grid, _) | (Place::Bounded, _, Fault::EmptyBlock { .. }) => return None,
            (Place::Branch | Place::Arm, _, Fault::EmptyBlock { .. } | Fault::EmptyGrid { .. })
            | (Place::Tested | Place::Guarded | Place::Bounded, ..) => Some(Lint::UncheckedSite),
            // Under a branch, only what is over a limit on every target stays an error.
            _ => {
                let mut lint = None;
                each!(target in self.case.planned.targets => {
                    if rule.apply(&self.case.on(target)).is_none() {
                        lint = Some(Lint::UncheckedSite);
                    }
                });
                lint
            }
        };
        self.finding(Cause::Fault(rule, fault), details, lint)
    }

    pub(crate) const fn lint(&self, lint: Lint) -> Option<Finding> {
        let (what, details) = some!(lint.find(&self.case));
        // `low_occupancy` covers this launch, whether it is reported or allowed. `better_block` is added only if the
        // user has set its level, and `low_occupancy` is silent.
        if matches!(lint, Lint::BetterBlock)
            && Lint::LowOccupancy.find(&self.case).is_some()
            && (self.levels.written(lint).is_none() || self.lint(Lint::LowOccupancy).is_some())
        {
            return None;
        }
        self.finding(Cause::Weakness(what), details, Some(lint))
    }

    /// Whether a lint has anything to say about this case.
    pub const fn applies(&self, lint: Lint) -> bool {
        match (lint, self.case.place) {
            _ if matches!(self.levels.of(lint, Weight::Usual), Level::Allow) => false,
            (Lint::UncheckedSite | Lint::UncheckedGrid, _) => !self.case.usage.is_checked,
            (Lint::UncheckedRegs | Lint::NeedsCooperative, Place::Straight) => true,
            (Lint::UnusedAxis | Lint::AssumedBlock, Place::Arm | Place::Guarded) => true,
            // A value that a branch picks is a special case, which may well be slow.
            (_, Place::Arm | Place::Guarded | Place::Bounded) => matches!(lint, Lint::NeedsOptIn),
            _ => !self.case.usage.ignores_block,
        }
    }

    /// `None` if its lint is allowed.
    const fn finding(&self, cause: Cause, details: Details, lint: Option<Lint>) -> Option<Finding> {
        let level = match (lint, self.case.place) {
            (None, _) => Level::Deny,
            (Some(lint), _) if !self.applies(lint) => return None,
            (Some(lint), Place::Straight | Place::AfterGuard) => self.levels.of(lint, details.weight),
            (Some(lint), _) => self.levels.of(lint, Weight::Mild),
        };
        // What the user has not written cannot be underlined.
        let key = if self.case.spec().has(details.key) { details.key } else { Key::Targets };
        let axis = if key.is(Key::Targets) { None } else { details.axis };
        Some(Finding { cause, key, lint, level, details: Details { axis, ..details } })
    }

    /// The same review with one value changed.
    pub(crate) const fn with(&self, key: Key, value: [u32; 3]) -> Self {
        Review { case: self.case.with(key, value), ..*self }
    }
}
