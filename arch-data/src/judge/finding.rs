//! What a review finds: values with their numbers, not yet words.

use crate::lints::level::Level;
use crate::lints::{Lint, Weakness};
use crate::plan::case::Token;
use crate::plan::key::Key;
use crate::plan::target::TargetSet;
use crate::rules::list::{Fault, Rule};
use crate::rules::rule::Details;
use crate::rules::values::Mistake;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Mistake(Mistake),
    Fault(Rule, Fault),
    Weakness(Weakness),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Finding {
    pub cause: Cause,
    /// What to change, and which of its axes if only one.
    pub token: Token,
    pub axis: Option<usize>,
    /// `None` for an impossible launch, which is always an error.
    pub lint: Option<Lint>,
    pub level: Level,
    pub(crate) targets: TargetSet,
}

impl Finding {
    pub const fn is_error(&self) -> bool {
        matches!(self.level, Level::Deny)
    }

    pub(crate) const fn rule(&self) -> Option<Rule> {
        if let Cause::Fault(rule, _) = self.cause { Some(rule) } else { None }
    }

    pub(crate) const fn fault(&self) -> Option<Fault> {
        if let Cause::Fault(_, fault) = self.cause { Some(fault) } else { None }
    }

    pub const fn details(&self) -> Details {
        match &self.cause {
            Cause::Mistake(_) => Details::NONE,
            Cause::Fault(_, fault) => fault.details(),
            Cause::Weakness(weakness) => weakness.details(),
        }
    }

    /// Whether this would be an error, but is reported as a lint because the value may never be launched.
    pub(crate) const fn is_doubt(&self) -> bool {
        self.lint.is_some() && !matches!(self.cause, Cause::Weakness(_))
    }

    /// Whether it follows from what the compiler made of the kernel, and not from the launch alone.
    pub const fn is_about_the_kernel(&self) -> bool {
        use crate::rules::list::faults::{LaunchBounds, Registers, RequiredBlock, SharedOverrun};
        match self.cause {
            Cause::Fault(_, Fault::Block(fault)) => {
                matches!(
                    fault,
                    LaunchBounds { .. } | RequiredBlock { .. } | Registers { .. } | SharedOverrun { .. }
                )
            }
            Cause::Mistake(_) | Cause::Fault(_, Fault::Grid(_)) => false,
            Cause::Weakness(Weakness::PartialWarp(_) | Weakness::SmallGrid(_)) => false,
            // This holds for every member of a family, and no figure of the compiler's plays a part.
            Cause::Weakness(Weakness::UnusedAxis(_)) => false,
            _ => true,
        }
    }

    /// Whether it follows from the kernel's code alone, so that another compiler would not change it.
    pub(crate) const fn is_about_the_code(&self) -> bool {
        use crate::rules::list::faults::{SharedOverrun, SmemTooSmall};
        matches!(
            self.cause,
            Cause::Fault(_, Fault::Block(SharedOverrun { .. }) | Fault::Memory(SmemTooSmall { .. }))
                | Cause::Weakness(Weakness::AssumedBlock(_) | Weakness::UncoveredWork(_))
        )
    }

    /// Whether both come from the same check, whatever their numbers.
    pub const fn is_like(&self, other: &Finding) -> bool {
        match ((self.rule(), self.lint), (other.rule(), other.lint)) {
            ((Some(a), _), (Some(b), _)) => a as u8 == b as u8,
            ((None, Some(a)), (None, Some(b))) => a as u8 == b as u8,
            ((None, None), (None, None)) => self.token.is(other.token),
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
        let (cause, targets) = (Cause::Mistake(Mistake::Needs(Key::Block)), TargetSet::NONE);
        let unused =
            Finding { cause, token: Token::Targets, axis: None, lint: None, level: Level::Allow, targets };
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

    /// Whether it has an error at this token.
    pub const fn refuses(&self, token: Token) -> bool {
        each!(finding in self.findings() => {
            if finding.is_error() && finding.token.is(token) {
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
