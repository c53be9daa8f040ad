//! Judges an attribute, or an attribute with one site.

use super::{coverage, notes};
use crate::parse::{At, Diagnostics};
use crate::resolve::{Entry, Leaf, Num, Setup, with_numbers};
use launch_config_arch::check::{Attribute, Finding, Key, Lint, Place, Review, Target, Usage};
use proc_macro2::Span;

pub struct Check<'a> {
    pub setup: &'a Setup,
    pub entries: Vec<Entry>,
    pub usage: Usage,
    /// Where the site is, if `entries` have the fields of one.
    pub place: Place,
    /// The keys whose findings are still to be reported.
    pub keys: Vec<Key>,
    /// The lints that may yet warn, each with the place to do so.
    pub warnings: Vec<(Lint, Span)>,
}

/// Judges the attribute itself, each arm of `match cc` with its own targets.
pub fn attribute<'a>(setup: &'a Setup, usage: Usage, out: &mut Diagnostics) -> Vec<Check<'a>> {
    let deferred = setup.cases().into_iter().filter_map(|case| Check::of(case, usage).run(out)).collect();
    // A signature has a `work` of its own, and is judged with that.
    if usage.configures {
        coverage::keys(setup, None, usage, out);
    }
    deferred
}

impl<'a> Check<'a> {
    /// The check of the attribute itself.
    pub fn of(setup: &'a Setup, usage: Usage) -> Check<'a> {
        let (entries, usage) = (setup.entries.clone(), setup.usage(usage));
        let keys = entries.iter().map(|entry| entry.key).chain([Key::Targets]).collect();
        Check { setup, entries, usage, place: Place::Straight, keys, warnings: Vec::new() }
    }

    /// Reports what the known numbers show. If some are named constants, returns what the compiler must finish.
    pub fn run(mut self, out: &mut Diagnostics) -> Option<Check<'a>> {
        let (verdict, warnings) = self.with_review(&self.setup.targets, |review| {
            let verdict = review.verdict();
            let findings = verdict.findings().iter().filter(|finding| self.keys.contains(&finding.key));
            findings.clone().for_each(|finding| self.report(review, finding, out));
            let is_open = |lint: &&Lint| {
                review.applies(**lint) && findings.clone().all(|said| said.lint != Some(**lint))
            };
            (verdict, Vec::from_iter(Lint::ALL.iter().filter(is_open).filter_map(|&lint| self.warning(lint))))
        });
        let is_open = !self.setup.targets.is_empty() && !self.leaves().is_empty();
        self.keys.retain(|&key| !verdict.refuses(key));
        is_open.then_some(Check { warnings, ..self })
    }

    /// The named constants in the attribute and in the site.
    pub fn leaves(&self) -> Vec<&Leaf> {
        self.entries.iter().flat_map(Entry::leaves).collect()
    }

    fn with_review<T>(&self, targets: &[Target], then: impl FnOnce(&Review<'_>) -> T) -> T {
        with_numbers(&self.entries, |entries| {
            let attribute = Attribute::new(targets, entries, self.setup.levels, self.usage);
            then(&Attribute { place: self.place, ..attribute }.review())
        })
    }

    fn report(&self, review: &Review<'_>, finding: &Finding, out: &mut Diagnostics) {
        let [_, compiler] = notes::about_the_kernel(self.setup);
        let members = notes::worst_member(self.setup, finding, &|targets| {
            self.with_review(targets, |review| review.verdict())
        });
        let message = Review { notes: [&members, &compiler], ..*review }.message(finding);
        let text = match self.setup.targets.is_empty() {
            false => message.to_string(),
            // The targets had an error, so only what holds on every GPU is said, and no fix.
            true if finding.details.cc.is_some() => return,
            true => message.headline().into(),
        };
        let at = self.blame(finding.key, finding.details.axis);
        match finding.lint {
            Some(lint) => out.at_level(finding.level, lint, at, text),
            None => out.error(at, text),
        }
    }

    /// Where a key is written, and its numbers.
    fn written(&self, key: Key) -> Option<(At, &[Num])> {
        self.entries.iter().find(|own| own.key == key).map(|own| (own.at, &*own.nums))
    }

    /// The code to underline. At a site, a fault of a whole `(n, 1, 1)` is one of its `n`.
    fn blame(&self, key: Key, axis: Option<usize>) -> At {
        let Some((whole, nums)) = self.written(key) else { return self.setup.targets_at };
        let mut sizeable = nums.iter().filter(|num| num.number() != 1);
        match (axis, sizeable.next(), sizeable.next()) {
            (Some(axis), ..) => nums.get(axis).map_or(whole, |num| num.at),
            (None, Some(only), None) if key.is_field() => only.at,
            (None, ..) => whole,
        }
    }

    /// The code to underline for a key: for each axis that has a named constant of its own, and for the whole.
    pub fn places(&self, key: Key) -> Vec<(Option<usize>, At)> {
        let nums = self.written(key).map_or(&[][..], |(_, nums)| nums);
        let axes = nums.iter().enumerate().filter(|(_, num)| nums.len() > 1 && num.is_named());
        axes.map(|(axis, num)| (Some(axis), num.at)).chain([(None, self.blame(key, None))]).collect()
    }

    /// A warning's place is fixed before its numbers are known, so it is the likeliest key with a named constant.
    fn warning(&self, lint: Lint) -> Option<(Lint, Span)> {
        let keys = lint.keys().iter().filter(|key| self.keys.contains(key));
        let written = keys.filter_map(|&key| Some((key, self.written(key)?.1)));
        // A field that comes from `..BASE` is less likely at fault than one that is spelled out.
        let is_spelled = |num: &Num| num.leaves().iter().any(|leaf| leaf.members.is_empty());
        let rank = |nums: &[Num]| (!nums.iter().any(Num::is_named), !nums.iter().any(is_spelled));
        let (key, _) = written.min_by_key(|(_, nums)| rank(nums))?;
        Some((lint, self.blame(key, None).start))
    }
}
