//! One thing to judge: an attribute, or an attribute with one launch site.

use super::finding::{Cause, Finding, Verdict};
use super::number::{self, Number};
use super::rules::Rule;
use super::{Extent, Key, Level, Lint, Planned, Spec, Target};

/// A key with its numbers, as they were written.
pub type Entry<'a> = (Key, &'a [Number]);

/// How sure it is that a site's values are ever launched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Straight,
    /// The site is under an `if` or `match`, which may exist for one target only.
    Branch,
    /// The value is one arm of an `if` or `match`: a special case, which may well be slow.
    Arm,
    /// A condition may keep this very value from the launch.
    Guarded,
}

#[derive(Clone, Copy, Debug)]
pub struct Case<'a> {
    pub(crate) planned: Planned<'a>,
    entries: &'a [Entry<'a>],
    pub(crate) work: Option<Extent>,
    pub(crate) place: Place,
    levels: [Option<Level>; Lint::ALL.len()],
    cap: Level,
}

impl<'a> Case<'a> {
    pub const fn new(targets: &'a [Target], entries: &'a [Entry<'a>]) -> Self {
        let mut work = None;
        each!(&(key, numbers) in entries => {
            if key.is(Key::Work) {
                work = Some(Extent::new(numbers));
            }
        });
        Case {
            planned: Planned::new(targets, Case::spec_of(entries)),
            entries,
            work,
            place: Place::Straight,
            levels: [None; Lint::ALL.len()],
            cap: Level::Deny,
        }
    }

    /// A number that its key cannot hold counts as unknown, so that it gives one finding and no more.
    pub const fn spec_of(entries: &[Entry<'_>]) -> Spec {
        let mut spec = Spec::EMPTY;
        each!(&(key, numbers) in entries => {
            let mut extent = Extent::new(numbers);
            let mut whole = value_finding(key, numbers).is_none();
            each!((axis, &size) in numbers.split_at(extent.axes as usize).0 => {
                if !holds(key, size) {
                    (extent.sizes[axis], whole) = (1, false);
                }
            });
            if whole {
                spec.set_dims(key, extent.saturated());
            } else {
                spec.set_partial(key, extent.saturated());
            }
        });
        spec
    }

    pub const fn level(mut self, lint: Lint, level: Level) -> Self {
        self.levels[lint as usize] = Some(level);
        self
    }

    pub const fn levels(mut self, levels: &[(Lint, Level)]) -> Self {
        each!(&(lint, level) in levels => {
            self = self.level(lint, level);
        });
        self
    }

    pub const fn cap(self, cap: Level) -> Self {
        Case { cap, ..self }
    }

    pub const fn at(self, place: Place) -> Self {
        Case { place, ..self }
    }

    pub const fn planned(&self) -> Planned<'a> {
        self.planned
    }

    /// Every independent fault; or, where there is none, every lint that fires.
    pub const fn judge(&self) -> Verdict {
        let mut verdict = Verdict::new();
        each!(&(key, numbers) in self.entries => {
            if key.is_site_field() == self.is_site()
                && let Some(finding) = first!(value_finding(key, numbers), self.conflict(key))
            {
                verdict.add(self.placed(finding));
            }
        });
        each!(&rule in Rule::ALL => {
            verdict.add(self.apply(rule));
        });
        if verdict.is_empty() && !self.is_broken_site() {
            each!(&lint in Lint::ALL => {
                // One token gets one error, which is all that const evaluation can give it.
                if let Some(finding) = self.lint(lint)
                    && !(finding.is_error() && verdict.refuses(finding.key))
                {
                    verdict.add(Some(finding));
                }
            });
        }
        verdict
    }

    pub(crate) const fn is_site(&self) -> bool {
        self.planned.spec.has(Key::SiteBlock)
    }

    /// Whether this is a site whose attribute has a fault, which is reported there.
    const fn is_broken_site(&self) -> bool {
        self.is_site() && {
            let mut spec = self.planned.spec;
            spec.remove(Key::SiteBlock);
            let attribute = Case {
                planned: Planned { spec, ..self.planned },
                cap: Level::Allow,
                place: Place::Straight,
                ..*self
            };
            !attribute.judge().is_empty()
        }
    }

    pub(crate) const fn written_level(&self, lint: Lint) -> Option<Level> {
        self.levels[lint as usize]
    }

    pub const fn level_of(&self, lint: Lint) -> Level {
        let level = or!(self.written_level(lint), lint.default_level()).at_most(self.cap);
        match (self.place, lint) {
            (Place::Straight, _) | (_, Lint::UncheckedSite) => level,
            (Place::Branch, _) | (_, Lint::NeedsOptIn) => {
                level.at_most(or!(self.written_level(lint), Level::Warn))
            }
            (Place::Arm | Place::Guarded, _) => Level::Allow,
        }
    }

    /// The same case with one key changed, and the block chosen anew.
    pub(crate) const fn with(&self, key: Key, value: [u32; 3]) -> Self {
        let mut spec = self.planned.spec;
        spec.set_dims(key, value);
        if key.is(Key::SiteBlock) && spec.has(Key::Block) {
            spec.set_dims(Key::Block, value);
        }
        Case { planned: Planned::new(self.planned.targets, spec), ..*self }
    }

    const fn conflict(&self, key: Key) -> Option<Finding> {
        let spec = &self.planned.spec;
        let has_block = spec.has(Key::Block) || spec.has(Key::BlockRange);
        let cause = match key {
            Key::PerBlock if spec.has(Key::PerThread) => Cause::Conflict(Key::PerThread),
            Key::PerBlock | Key::Cluster if !has_block => Cause::Needs(Key::Block),
            Key::NonPortableCluster if !spec.has(Key::Cluster) => Cause::Needs(Key::Cluster),
            _ => return None,
        };
        Some(Finding::new(cause, key, None))
    }

    /// Under a branch, only what is over a limit on every target stays an error.
    pub(crate) const fn placed(&self, mut finding: Finding) -> Option<Finding> {
        let doubtful = match (self.place, finding.cause) {
            (_, Cause::Value(number::FRACTIONAL)) => self.is_site(),
            (Place::Straight, _) => false,
            (Place::Guarded, _) | (_, Cause::Value(number::INVALID)) => true,
            (_, Cause::Fault(super::Fault::EmptyBlock { .. } | super::Fault::EmptyGrid { .. })) => true,
            (_, Cause::Fault(_)) => finding.targets != self.planned.all_targets(),
            _ => false,
        };
        if doubtful {
            finding.lint = Some(Lint::UncheckedSite);
        }
        self.levelled(finding)
    }

    pub(crate) const fn levelled(&self, mut finding: Finding) -> Option<Finding> {
        if let Some(lint) = finding.lint {
            finding.level = self.level_of(lint);
        }
        if !self.planned.spec.has(finding.key) {
            (finding.key, finding.axis) = (Key::Targets, None);
        }
        if let Level::Allow = finding.level { None } else { Some(finding) }
    }
}

const fn holds(key: Key, number: Number) -> bool {
    let (least, most) = key.bounds();
    let is_fraction = key.is(Key::MinOccupancy) && number > 0 && number < 1000;
    number >= least && number <= most && !is_fraction
}

/// What is wrong with a key's numbers, taken alone.
const fn value_finding(key: Key, numbers: &[Number]) -> Option<Finding> {
    if numbers.len() > key.max_axes() || numbers.is_empty() {
        return Some(Finding::new(Cause::Axes(numbers.len()), key, None));
    }
    each!((axis, &number) in numbers => {
        if number != number::UNKNOWN && !holds(key, number) {
            return Some(Finding::new(Cause::Value(number), key, Some(axis)));
        }
    });
    match *numbers {
        [least, most] if key.is_range() && least > most && most != number::UNKNOWN => {
            Some(Finding::new(Cause::EmptyRange(least as u32, most as u32), key, None))
        }
        _ => None,
    }
}
