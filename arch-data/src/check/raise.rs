//! Turns findings into compile errors, for the values that only const evaluation can see.

use super::{Case, Fault, Key, Lint, Verdict};

/// A case with its verdict, so that one evaluation serves the check at each token.
#[derive(Debug)]
pub struct Judged<'a> {
    case: Case<'a>,
    verdict: Verdict,
}

impl<'a> Case<'a> {
    pub const fn judged(self) -> Judged<'a> {
        Judged { verdict: self.judge(), case: self }
    }
}

impl Judged<'_> {
    pub const fn has_error(&self) -> bool {
        each!(finding in self.verdict.findings() => {
            if finding.is_error() {
                return true;
            }
        });
        false
    }

    pub const fn warns(&self, lint: Lint) -> bool {
        each!(finding in self.verdict.findings() => {
            if !finding.is_error() && matches!(finding.lint, Some(found) if found as u8 == lint as u8) {
                return true;
            }
        });
        false
    }
}

/// In `deny`, the findings that blame a key as a whole and no one axis of it.
pub const WHOLE: u8 = 1 << 3;

/// Stops the build at an error that blames `key`. `parts` has a bit for each axis to look at.
#[track_caller]
pub const fn deny(judged: &Judged<'_>, key: Key, parts: u8) {
    each!(finding in judged.verdict.findings() => {
        if finding.is_error() && finding.key.is(key) && parts & finding.part() != 0 {
            panic!("{}", judged.case.message(finding).as_str());
        }
    });
}

/// Stops the build at a fault.
#[track_caller]
pub const fn refuse(fault: Option<Fault>) {
    if let Some(fault) = fault {
        panic!("{}", fault.text().as_str());
    }
}
