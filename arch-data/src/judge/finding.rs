//! What a review finds: values with their numbers, not yet words.

use crate::lints::{Level, Lint, Weakness};
use crate::plan::{Case, Key};
use crate::rules::Fault::*;
use crate::rules::values::Mistake;
use crate::rules::{Details, Fault, Rule};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Mistake(Mistake),
    Fault(Rule, Fault),
    Weakness(Weakness),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Finding {
    pub cause: Cause,
    /// What to change. It is `Key::Targets` where the user has not written the key of `details`.
    pub key: Key,
    /// `None` for an impossible launch, which is always an error.
    pub lint: Option<Lint>,
    pub level: Level,
    pub details: Details,
}

impl Finding {
    pub const fn is_error(&self) -> bool {
        matches!(self.level, Level::Deny)
    }

    pub(crate) const fn rule(&self) -> Option<Rule> {
        if let Cause::Fault(rule, _) = self.cause { Some(rule) } else { None }
    }

    /// Whether this would be an error, but is reported as a lint because the value may never be launched.
    pub(crate) const fn is_doubt(&self) -> bool {
        self.lint.is_some() && !matches!(self.cause, Cause::Weakness(_))
    }

    /// Whether it follows from what the compiler made of the kernel, and not from the launch alone.
    pub const fn is_about_the_kernel(&self) -> bool {
        match self.cause {
            Cause::Fault(_, LaunchBounds { .. } | RequiredBlock { .. }) => true,
            Cause::Fault(_, Registers { .. } | SharedOverrun { .. }) => true,
            Cause::Mistake(_) | Cause::Fault(Rule::Block | Rule::Grid, _) => false,
            Cause::Weakness(Weakness::PartialWarp(_) | Weakness::SmallGrid(_)) => false,
            // This holds for every member of a family, and no figure of the compiler's plays a part.
            Cause::Weakness(Weakness::UnusedAxis(_)) => false,
            _ => true,
        }
    }

    /// Whether it follows from the kernel's code alone, so that another compiler would not change it.
    pub(crate) const fn is_about_the_code(&self) -> bool {
        matches!(
            self.cause,
            Cause::Fault(_, SharedOverrun { .. } | SmemTooSmall { .. })
                | Cause::Weakness(Weakness::AssumedBlock(_) | Weakness::UncoveredWork(_))
        )
    }

    /// What the same check finds in another case.
    pub(crate) const fn again(&self, case: &Case<'_>) -> Option<Cause> {
        Some(match (self.cause, self.lint) {
            (Cause::Fault(rule, _), _) => Cause::Fault(rule, some!(rule.apply(case)).0),
            (Cause::Weakness(_), Some(lint)) => Cause::Weakness(some!(lint.find(case)).0),
            (mistake, _) => mistake,
        })
    }

    /// Whether both come from the same check, whatever their numbers.
    pub const fn is_like(&self, other: &Finding) -> bool {
        match ((self.rule(), self.lint), (other.rule(), other.lint)) {
            ((Some(a), _), (Some(b), _)) => a as u8 == b as u8,
            ((None, Some(a)), (None, Some(b))) => a as u8 == b as u8,
            ((None, None), (None, None)) => self.key.is(other.key),
            _ => false,
        }
    }
}

/// The most findings there can be: one for each key and one from each rule. Lints are added only if there are no
/// others.
const CAPACITY: usize = max!(Key::ALL.len() + Rule::ALL.len(), Lint::ALL.len());

#[derive(Clone, Copy, Debug)]
pub struct Verdict {
    findings: [Finding; CAPACITY],
    len: usize,
}

impl Verdict {
    pub(crate) const EMPTY: Verdict = {
        let (cause, details) = (Cause::Mistake(Mistake::Needs(Key::Block)), Details::NONE);
        let unused = Finding { cause, key: Key::Targets, lint: None, level: Level::Allow, details };
        Verdict { findings: [unused; CAPACITY], len: 0 }
    };

    pub(crate) const fn add(&mut self, finding: Option<Finding>) {
        if let Some(finding) = finding {
            self.findings[self.len] = finding;
            self.len += 1;
        }
    }

    pub const fn findings(&self) -> &[Finding] {
        self.findings.split_at(self.len).0
    }

    pub const fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Whether it has an error at this key.
    pub const fn refuses(&self, key: Key) -> bool {
        each!(finding in self.findings() => {
            if finding.is_error() && finding.key.is(key) {
                return true;
            }
        });
        false
    }

    pub const fn has_one_like(&self, finding: &Finding) -> bool {
        each!(other in self.findings() => {
            if other.is_like(finding) {
                return true;
            }
        });
        false
    }
}
