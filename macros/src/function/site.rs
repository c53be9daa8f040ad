//! One `LaunchConfig` that a function builds, and the checks that it gets.

use super::scope::Visible;
use super::value::{Condition, Value, Variant};
use crate::check::Check;
use crate::num::Num;
use crate::output::{At, Output};
use crate::setup::{Entry, Setup};
use launch_config_arch::check::number::UNKNOWN;
use launch_config_arch::check::{Cause, Key, Level, Lint, Place};
use syn::Attribute;

/// The fields of a `LaunchConfig`.
pub const FIELDS: [Key; 3] = [Key::SiteBlock, Key::SiteSmem, Key::SiteGrid];

#[derive(Clone)]
pub struct Field {
    pub value: Value,
    pub at: At,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Written,
    /// `PLAN.config` has computed it, with the attribute's own shared memory.
    Computed,
    /// Another plan has computed or checked it, or it comes from elsewhere. It is followed only in case it is changed.
    Followed,
    /// It is built only to give its fields to another.
    Template,
    /// It is in the arguments of a macro that are not expressions.
    Unreadable,
}

/// Where a site stands.
#[derive(Clone, Default)]
pub struct Position {
    /// The address of the block that its checks go into.
    pub block: usize,
    pub visible: Visible,
    /// The `cfg`s and `allow`s between the function and the site.
    pub attrs: Vec<Attribute>,
    /// The branches that it is under.
    pub branches: Vec<Condition>,
}

pub struct Site {
    pub origin: Origin,
    pub position: Position,
    /// In the order of `FIELDS`.
    pub fields: [Field; 3],
    /// The site that it has its block and its bytes from.
    pub base: Option<usize>,
    /// Whether `check` or `launch_with` sees it, since its last change.
    pub is_checked: bool,
    /// Whether a launcher, which has opted in, launches it.
    pub is_launched: bool,
    /// Where its block or its bytes were last changed.
    pub changed_at: Option<At>,
    /// The fields that are assigned to, and so may never be launched as they were built.
    pub is_overwritten: [bool; 3],
}

impl Site {
    pub fn new(origin: Origin, position: Position, fields: [Field; 3]) -> Site {
        Site {
            origin,
            position,
            fields,
            base: None,
            is_checked: false,
            is_launched: false,
            changed_at: None,
            is_overwritten: [false; 3],
        }
    }

    /// Returns its fields, as far as no branch decides them.
    pub fn check(&self, setup: &Setup, out: &mut Output) -> Vec<Entry> {
        let variants = [0, 1, 2].map(|field| self.variants(field));
        let unbranched = |field: usize| match variants[field].as_slice() {
            [only] if only.fork.is_none() => Entry::new(FIELDS[field], only.at, only.axes.clone()),
            _ => Entry::unknown(FIELDS[field], self.fields[field].at),
        };
        let fields = [0, 1, 2].map(unbranched);
        let whole = self.case(setup, &fields, None);
        if self.origin == Origin::Unreadable {
            whole.unchecked(Cause::Unreadable, Key::SiteBlock, self.fields[0].at, out);
        } else if let Some(at) = self.changed_at {
            whole.unchecked(Cause::ChangedLater, Key::SiteBlock, at, out);
        }
        if self.origin != Origin::Written {
            return Vec::new();
        }
        whole.run(out);
        for (index, variants) in variants.iter().enumerate() {
            for variant in variants.iter().filter(|variant| variant.fork.is_some()) {
                let mut fields = fields.clone();
                fields[index] = Entry::new(FIELDS[index], variant.at, variant.axes.clone());
                Check { keys: vec![FIELDS[index]], ..self.case(setup, &fields, Some(variant)) }.run(out);
            }
            // Nearly every grid is a run-time value, so that is no news.
            if FIELDS[index] != Key::SiteGrid
                && variants.iter().any(|variant| variant.axes.iter().any(Num::is_run_time))
            {
                whole.unchecked(Cause::RunTimeValue, FIELDS[index], self.fields[index].at, out);
            }
        }
        fields.into()
    }

    fn variants(&self, index: usize) -> Vec<Variant> {
        let Field { value, at } = &self.fields[index];
        let value = if self.is_overwritten[index] { &Value::Planned } else { value };
        let mut variants = value.variants(FIELDS[index].max_axes(), *at);
        for num in variants.iter_mut().flat_map(|variant| &mut variant.axes) {
            // `PLAN.check` is the way out for a static that the compiler cannot evaluate.
            if num.named().is_some_and(|named| {
                !self.position.visible.sees(named) || (named.may_be_static && self.is_checked)
            }) {
                *num = Num::run_time(num.at);
            }
        }
        variants
    }

    fn case<'a>(&self, setup: &'a Setup, fields: &[Entry; 3], arm: Option<&Variant>) -> Check<'a> {
        let mut check = Check { keys: FIELDS.into(), place: self.place(fields, arm), ..Check::of(setup) };
        for entry in check
            .entries
            .iter_mut()
            .filter(|entry| !entry.named().all(|named| self.position.visible.sees(named)))
        {
            *entry = Entry::new(entry.key, entry.at, vec![Num::known(UNKNOWN, entry.at)]);
        }
        check.entries.extend(fields.iter().cloned());
        if self.is_launched && setup.entry(Key::OptsIn).is_none() {
            check.entries.push(Entry::known(Key::OptsIn, fields[0].at, 1));
        }
        if self.is_checked {
            check.levels.push((Lint::UncheckedSite, Level::Allow));
        }
        check
    }

    fn place(&self, fields: &[Entry; 3], arm: Option<&Variant>) -> Place {
        let (branches, fork) = (&self.position.branches, arm.and_then(|arm| arm.fork));
        let condition = branches.iter().copied().chain(fork.map(|fork| fork.condition)).max();
        match (condition, fork) {
            (None, _) => Place::Straight,
            (Some(Condition::Fixed), _) => Place::Guarded,
            (Some(Condition::Named), _) if fields[..2].iter().any(Entry::is_named) => Place::Guarded,
            // The site's own branch may be taken only with the other arms.
            (_, Some(fork)) if branches.len() > fork.depth => Place::Guarded,
            (_, Some(_)) => Place::Arm,
            (_, None) => Place::Branch,
        }
    }
}
