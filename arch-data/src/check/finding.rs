//! What judging a case finds: values with their numbers, not yet words.

use super::number::Number;
use super::rules::Rule;
use super::{Fault, Key, Level, Lint};
use crate::{Cc, Occupancy};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// A number that the key cannot hold.
    Value(Number),
    /// A count of axes that the key cannot have.
    Axes(usize),
    EmptyRange(u32, u32),
    Conflict(Key),
    Needs(Key),
    Fault(Fault),
    LowOccupancy {
        cc: Cc,
        occupancy: Occupancy,
    },
    BetterBlock {
        cc: Cc,
        occupancy: Occupancy,
        best: Occupancy,
    },
    PartialWarp {
        threads: u32,
    },
    SmallGrid {
        blocks: u64,
        sms: u32,
    },
    /// A site's value that only run time knows.
    RunTimeValue,
    /// A site's field that is assigned to after the config is built.
    ChangedLater,
    /// A site in a macro whose arguments are not expressions.
    Unreadable,
    /// A site in a macro among the members of a module or an `impl`.
    Unexpanded,
    NeedsOptIn {
        bytes: u64,
    },
    Spills {
        cc: Cc,
        stack_bytes: Option<u32>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Finding {
    pub cause: Cause,
    /// The key to change, and which of its axes if only one.
    pub key: Key,
    pub axis: Option<usize>,
    /// `None` for an impossible launch, which is always an error.
    pub lint: Option<Lint>,
    pub level: Level,
    /// One bit for each target that it holds for, or 0 where targets play no part.
    pub(crate) targets: u64,
    /// The rule that found it.
    pub(crate) rule: Option<Rule>,
}

impl Finding {
    pub(crate) const fn new(cause: Cause, key: Key, axis: Option<usize>) -> Finding {
        Finding { cause, key, axis, lint: None, level: Level::Deny, targets: 0, rule: None }
    }

    pub const fn is_error(&self) -> bool {
        matches!(self.level, Level::Deny)
    }

    /// The part of its key that it blames: the bit of an axis, or `WHOLE`.
    pub const fn part(&self) -> u8 {
        match self.axis {
            Some(axis) => 1 << axis,
            None => super::WHOLE,
        }
    }

    /// Whether both come from the same check, whatever their numbers.
    pub const fn is_like(&self, other: &Finding) -> bool {
        match ((self.rule, self.lint), (other.rule, other.lint)) {
            ((Some(a), _), (Some(b), _)) => a as u8 == b as u8,
            ((None, Some(a)), (None, Some(b))) => a as u8 == b as u8,
            ((None, None), (None, None)) => self.key.is(other.key),
            _ => false,
        }
    }
}

/// Room for a finding about each key and from each rule. Lints come only when there is none.
const CAPACITY: usize = Key::ALL.len() + Rule::ALL.len();

#[derive(Clone, Copy, Debug)]
pub struct Verdict {
    findings: [Finding; CAPACITY],
    len: usize,
}

impl Verdict {
    pub(crate) const fn new() -> Verdict {
        Verdict { findings: [Finding::new(Cause::Axes(0), Key::Targets, None); CAPACITY], len: 0 }
    }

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

    pub(crate) const fn refuses(&self, key: Key) -> bool {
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
