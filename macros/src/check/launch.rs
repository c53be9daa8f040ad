//! Judges an attribute, or an attribute with one site.

use super::{coverage, notes};
use crate::body::value::Variant;
use crate::parse::diagnostics::{At, Diagnostic, Diagnostics};
use crate::resolve::entry::{Entry, with_numbers};
use crate::resolve::names::{Leaf, Reach};
use crate::resolve::num::{Num, Source};
use crate::resolve::setup::Setup;
use launch_config_arch::check::number::{Number, UNKNOWN};
use launch_config_arch::check::{
    Attribute, BlockUse, Field, Finding, Key, Lint, Passing, Place, Review, Target, Token, Usage, Verdict,
    WHOLE,
};
use proc_macro2::Span;

const ALL_PARTS: u8 = WHOLE | (WHOLE - 1);

#[derive(Clone)]
pub struct Check<'a> {
    pub setup: &'a Setup,
    pub entries: Vec<Entry>,
    pub usage: Usage,
    /// The fields, in the order of `Field::ALL`.
    pub site: Option<([Variant; 3], Place)>,
    /// The tokens whose findings to report.
    pub tokens: Vec<Token>,
}

/// Judges the attribute itself, each arm of `match cc` with its own targets.
pub fn attribute<'a>(setup: &'a Setup, usage: Usage, out: &mut Diagnostics) -> Vec<Deferred<'a>> {
    let deferred = setup.cases().into_iter().filter_map(|case| Check::of(case, usage).run(out)).collect();
    // A signature has a `work` of its own, and is judged with that.
    if usage.configures {
        coverage::keys(setup, None, usage, out);
    }
    deferred
}

/// A check that the compiler must finish, since some of its numbers are named constants.
pub struct Deferred<'a> {
    pub check: Check<'a>,
    /// Values of the constants with which the rules need not run.
    pub passing: Passing,
    /// The places where an error can be raised. An evaluation ends at its first error, so each group has its own.
    pub denials: Vec<Vec<Denial>>,
    /// The lints that may yet warn, each with the place to do so.
    pub warnings: Vec<(Lint, Span)>,
}

pub struct Denial {
    pub token: Token,
    /// A bit for each axis of the token, and `WHOLE`.
    pub parts: u8,
    pub at: At,
}

impl<'a> Check<'a> {
    /// The check of the attribute itself.
    pub fn of(setup: &'a Setup, usage: Usage) -> Check<'a> {
        Check {
            setup,
            entries: setup.entries.clone(),
            usage: setup.usage(usage),
            site: None,
            tokens: setup.entries.iter().map(|entry| Token::Key(entry.key)).chain([Token::Targets]).collect(),
        }
    }

    /// Reports what the known numbers show.
    pub fn run(self, out: &mut Diagnostics) -> Option<Deferred<'a>> {
        let deferred = self.with_review(&self.setup.targets, |review| {
            let verdict = review.verdict();
            for finding in verdict.findings().iter().filter(|finding| self.tokens.contains(&finding.token)) {
                self.report(review, finding, out);
            }
            let is_open = !self.setup.targets.is_empty() && !self.leaves().is_empty();
            is_open.then(|| (self.passing(review), self.denials(&verdict), self.warnings(review, &verdict)))
        });
        deferred.map(|(passing, denials, warnings)| Deferred { check: self, passing, denials, warnings })
    }

    /// The named constants in the attribute and in the site.
    pub fn leaves(&self) -> Vec<&Leaf> {
        self.entries.iter().flat_map(Entry::leaves).chain(self.site_nums().flat_map(Num::leaves)).collect()
    }

    /// The seven numbers of the site, if there is one.
    pub fn site_nums(&self) -> impl Iterator<Item = &Num> {
        self.site.iter().flat_map(|(fields, _)| fields).flat_map(|field| &field.axes)
    }

    fn with_review<T>(&self, targets: &[Target], then: impl FnOnce(&Review<'_>) -> T) -> T {
        let mut numbers: [Number; 7] = [UNKNOWN; 7];
        numbers.iter_mut().zip(self.site_nums()).for_each(|(number, num)| *number = num.number());
        with_numbers(&self.entries, |entries| {
            let attribute =
                Attribute { targets, entries, levels: self.setup.levels, usage: self.usage, notes: ["", ""] };
            then(&attribute.review(self.site.as_ref().map(|&(_, place)| (numbers, place))))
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
            true if finding.details().cc.is_some() => return,
            true => message.headline().into(),
        };
        let at = self.blame(finding.token, finding.axis);
        match finding.lint {
            Some(lint) if !finding.is_error() => out.0.push(Diagnostic::Warning(at, lint, text)),
            _ => out.error(at, text),
        }
    }

    /// Where a token is written, and its numbers.
    fn written(&self, token: Token) -> Option<(At, &[Num])> {
        match token {
            Token::Key(key) => {
                self.entries.iter().find(|entry| entry.key == key).map(|entry| (entry.at, entry.nums()))
            }
            Token::Field(field) => self
                .site
                .as_ref()
                .map(|(fields, _)| (fields[field as usize].at, fields[field as usize].axes.as_slice())),
            Token::Targets => None,
        }
    }

    fn is_named(&self, token: Token) -> bool {
        match token {
            Token::Key(key) => self.entries.iter().any(|entry| entry.key == key && entry.is_named()),
            _ => self.written(token).is_some_and(|(_, nums)| nums.iter().any(Num::is_named)),
        }
    }

    /// The code to underline. At a site, a fault of a whole `(n, 1, 1)` is one of its `n`.
    fn blame(&self, token: Token, axis: Option<usize>) -> At {
        let Some((whole, nums)) = self.written(token) else { return self.setup.targets_at };
        let mut sizeable = nums.iter().filter(|num| num.number() != 1);
        match (axis, sizeable.next(), sizeable.next()) {
            (Some(axis), ..) => nums.get(axis).map_or(whole, |num| num.at),
            (None, Some(only), None) if self.site.is_some() => only.at,
            (None, ..) => whole,
        }
    }

    /// Whether a named constant can lead to a new finding at this token. A grid stands apart from the other
    /// fields of its site, unless `index` ties it to the block.
    fn may_change(&self, token: Token) -> bool {
        let is_named = |field| self.is_named(Token::Field(field));
        match token {
            _ if self.entries.iter().any(|entry| entry.is_named() || entry.key == Key::Index) => true,
            Token::Field(Field::Grid) => is_named(Field::Grid),
            _ => is_named(Field::Block) || is_named(Field::Smem),
        }
    }

    /// The same for a lint at this token.
    fn may_warn(&self, lint: Lint, token: Token, review: &Review<'_>) -> bool {
        let is_straight = matches!(self.site, Some((_, Place::Straight)));
        match lint {
            // Where nothing is in doubt, only an operand that is no integer leaves a value unchecked, or a name
            // that a macro declares.
            Lint::UncheckedSite if is_straight => self.site_nums().any(|num| match &num.source {
                Source::Leaf(leaf, _) => matches!(leaf.reach, Reach::OnlyProbed { .. }),
                source => matches!(source, Source::Formula(..)),
            }),
            Lint::UncheckedGrid => matches!(self.site, Some((_, Place::Bounded))) && self.is_named(token),
            Lint::PartialWarp | Lint::NeedsOptIn if self.site.is_some() => {
                self.is_named(token) || self.entries.iter().any(Entry::is_named)
            }
            Lint::UnusedAxis => self.names_an_unread_axis(token, review),
            Lint::AssumedBlock => {
                self.is_named(token) && review.case.planned().block_use() == BlockUse::PowerOfTwo
            }
            _ => self.may_change(token),
        }
    }

    /// Whether a named constant gives the threads or the blocks on an axis that the kernel never reads.
    fn names_an_unread_axis(&self, token: Token, review: &Review<'_>) -> bool {
        let (threads, blocks) = review.case.planned().unread_axes();
        let unread = if token == Token::Field(Field::Grid) { blocks } else { threads };
        match self.written(token) {
            // One constant stands for all the axes.
            Some((_, [])) => unread != 0 && self.is_named(token),
            Some((_, nums)) => {
                nums.iter().zip([1, 2, 4]).any(|(num, bit)| num.is_named() && unread & bit != 0)
            }
            None => false,
        }
    }

    fn passing(&self, review: &Review<'_>) -> Passing {
        // `Passing` goes by the threads of a block, and knows nothing of its axes or of the grid's.
        let axes_matter =
            [Field::Block, Field::Grid].map(|field| self.names_an_unread_axis(Token::Field(field), review));
        if self.entries.iter().any(Entry::is_named) || axes_matter.contains(&true) {
            return Passing::default();
        }
        review.passing(&Vec::from_iter(
            Field::ALL.into_iter().filter(|&field| self.is_named(Token::Field(field))),
        ))
    }

    fn denials(&self, found: &Verdict) -> Vec<Vec<Denial>> {
        let open =
            self.tokens.iter().copied().filter(|&token| !found.refuses(token) && self.may_change(token));
        let of_token = |token: Token| {
            let nums = self.written(token).map_or(&[][..], |(_, nums)| nums);
            let whole = self.blame(token, None);
            // An axis that the whole is blamed on needs no call of its own.
            let has_own_call = |num: &Num| {
                num.is_named()
                    && nums.iter().filter(|num| num.number() != 1).count() + usize::from(self.site.is_none())
                        > 1
            };
            let axes = nums.iter().take(3).enumerate().filter(|(_, num)| nums.len() > 1 && has_own_call(num));
            let mut denials =
                Vec::from_iter(axes.map(|(axis, num)| Denial { token, parts: 1 << axis, at: num.at }));
            let parts = denials.iter().fold(ALL_PARTS, |rest, denial| rest & !denial.parts);
            denials.push(Denial { token, parts, at: whole });
            denials
        };
        if self.site.is_none() {
            return open.map(of_token).collect();
        }
        // A site's literal fields have been judged as far as they can be alone. They can share the evaluation of a
        // named field, which costs the compiler less.
        let (named, literal): (Vec<_>, Vec<_>) = open.partition(|&token| self.is_named(token));
        let mut groups = Vec::from_iter(named.into_iter().map(of_token));
        match groups.last_mut() {
            Some(group) if !self.entries.iter().any(Entry::is_named) => {
                group.extend(literal.into_iter().flat_map(of_token))
            }
            _ => groups.extend(literal.into_iter().map(of_token)),
        }
        groups
    }

    fn warnings(&self, review: &Review<'_>, found: &Verdict) -> Vec<(Lint, Span)> {
        let warning = |&lint: &Lint| {
            let is_said = found
                .findings()
                .iter()
                .any(|finding| finding.lint == Some(lint) && self.tokens.contains(&finding.token));
            let tokens = lint
                .tokens()
                .iter()
                .copied()
                .filter(|token| self.tokens.contains(token) && self.written(*token).is_some());
            let tokens =
                tokens.filter(|&token| lint != Lint::UnusedAxis || self.names_an_unread_axis(token, review));
            let token = tokens.min_by_key(|&token| !self.is_named(token))?;
            (review.applies(lint) && !is_said && self.may_warn(lint, token, review))
                .then(|| (lint, self.blame(token, None).start))
        };
        Lint::ALL.iter().filter_map(warning).collect()
    }
}
