//! Checks for the compiler's const evaluator to run, where a value is a named constant that the macro cannot see.

use super::levels::Levels;
use super::review::Review;
use crate::lints::Lint;
use crate::plan::{Case, Entry, Place, Planned, Spec, Target, Usage};
use crate::rules::Fault;
use crate::util::Text;

/// All that an attribute says, with one of its sites or none, as plain data that is cheap for the compiler to hold.
#[derive(Clone, Copy, Debug)]
pub struct Attribute<'a> {
    pub targets: &'a [Target],
    pub entries: &'a [Entry<'a>],
    /// Where the site is, if `entries` have the fields of one.
    pub place: Place,
    pub levels: Levels,
    pub usage: Usage,
    pub notes: [&'a str; 2],
}

/// The gist of a verdict, so that one evaluation serves the checks at every key.
#[derive(Clone, Copy, Debug)]
pub struct Outcome<'a> {
    attribute: &'a Attribute<'a>,
    has_error: bool,
    /// A bit for each lint that warns.
    warnings: u32,
}

impl<'a> Attribute<'a> {
    pub fn new(targets: &'a [Target], entries: &'a [Entry<'a>], levels: Levels, usage: Usage) -> Self {
        Attribute { targets, entries, place: Place::Straight, levels, usage, notes: [""; 2] }
    }

    pub const fn review(&self) -> Review<'a> {
        let planned = Planned::new(self.targets, Spec::new(self.entries));
        let case = Case { planned, entries: self.entries, place: self.place, usage: self.usage };
        Review { case, levels: self.levels, notes: self.notes }
    }

    /// Judges a site, or else the attribute itself.
    pub const fn judge(&'a self) -> Outcome<'a> {
        let verdict = self.review().verdict();
        let mut outcome = Outcome { attribute: self, has_error: false, warnings: 0 };
        each!(finding in verdict.findings() => {
            match finding.lint {
                Some(lint) if !finding.is_error() => outcome.warnings |= 1 << lint as u32,
                _ => outcome.has_error = true,
            }
        });
        outcome
    }
}

impl Outcome<'_> {
    /// The outcome `late`, in which generic parameters are known too, unless this one has raised an error already.
    pub const fn or<'a>(&self, late: Outcome<'a>) -> Outcome<'a> {
        Outcome { has_error: late.has_error && !self.has_error, ..late }
    }

    pub const fn warns(&self, lint: Lint) -> bool {
        self.warnings >> lint as u32 & 1 == 1
    }
}

/// Stops the build at an error that blames the key of this number, and this axis of it if one is given.
#[track_caller]
pub const fn deny(outcome: &Outcome<'_>, key: u8, axis: Option<usize>) {
    if !outcome.has_error {
        return;
    }
    let review = outcome.attribute.review();
    let verdict = review.verdict();
    each!(finding in verdict.findings() => {
        let is_there = axis.is_none() || matches!((axis, finding.details.axis), (Some(a), Some(b)) if a == b);
        if finding.is_error() && finding.key as u8 == key && is_there {
            panic!("{}", review.message(finding).text().as_str());
        }
    });
}

/// Stops the build at a fault of a parameter.
#[track_caller]
pub const fn refuse(fault: Option<Fault>) {
    if let Some(fault) = fault {
        let mut text = Text::EMPTY;
        say!(&mut text, fault);
        panic!("{}", text.as_str());
    }
}
