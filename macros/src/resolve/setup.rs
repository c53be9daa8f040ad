//! An attribute's values, worked out for one item.

use super::facts::{Facts, Member};
use super::name::Name;
use super::num::Entry;
use super::values::Folder;
use super::{from, targets};
use crate::parse::arms::{self, Run};
use crate::parse::{At, Attr, Diagnostics, Input};
use launch_config_arch::check::{Key, Level, Levels, Lint, Target, Usage};
use proc_macro2::Span;
use std::ops::RangeInclusive;
use std::rc::Rc;
use syn::{Ident, Path};

/// A file of this size adds some milliseconds to each attribute that names it.
const LARGE_FILE_BYTES: u64 = 4 << 20;

#[derive(Clone)]
pub struct Setup {
    /// Empty after an error.
    pub targets: Vec<Target>,
    /// What to blame when no written key is at fault.
    pub targets_at: At,
    /// With `match cc`, those of the oldest target.
    pub entries: Vec<Entry>,
    pub levels: Levels,
    /// The path of the runtime's `__private` module.
    pub lc: Path,
    pub name: Name,
    pub facts: Option<Rc<Facts>>,
    /// With `match cc`: each run of capabilities that has an arm, with its own entries and its share of the targets.
    pub arms: Vec<(RangeInclusive<u32>, Setup)>,
}

impl Setup {
    /// `item` is the name of what the attribute is on.
    pub fn new(attr: &Attr, item: &Ident, folder: &Folder<'_>, out: &mut Diagnostics) -> Setup {
        let errors = out.errors();
        let (lc, runs) = (attr.runtime(out), arms::runs(attr, out));
        let entries_of = |attr: &Attr, out: &mut _| {
            Vec::from_iter(attr.settings.iter().filter_map(|setting| folder.entry(setting, out)))
        };
        let mut entries = match runs.iter().find_map(|run| run.attr.as_ref().ok()) {
            None if !runs.is_empty() => Vec::new(),
            chosen => entries_of(chosen.unwrap_or(attr), out),
        };
        let (own_entries, name) = (entries.len(), Name::new(attr, folder, out));

        let errors_before_targets = out.errors();
        let mut targets = targets::resolve(attr, &mut entries, out);
        let has_lost_targets = targets.is_empty() && attr.get("cc").or(attr.get("gpu")).is_some();
        let from = attr.value("from").filter(|_| !has_lost_targets);
        let facts = from.and_then(|_| from::kernels(attr, item, &targets, out));
        match &facts {
            _ if out.errors() > errors_before_targets => targets.clear(),
            Some(facts) if facts.is_stale => {
                targets = facts.targets.iter().map(|target| Target::new(target.cc)).collect()
            }
            Some(facts) => targets.clone_from(&facts.targets),
            None => {}
        }
        let mut levels = levels(attr, out);
        for (lint, weight, at, message) in facts.iter().flat_map(|facts| &facts.lints) {
            out.weighed(&levels, *lint, *weight, *at, message);
        }

        // After an error a key may be missing, so lints would be guesses.
        if attr.is_broken || out.errors() > errors {
            levels.cap = Level::Allow;
        }

        // A key that a whole module shares would not tell which kernel is meant.
        let own_key =
            ["from", "gpu", "cc"].into_iter().find_map(|name| attr.get(name)).filter(|key| key.depth == 0);
        let targets_at = own_key.and_then(|key| key.value.as_ref()).map_or(item.span().into(), At::of);
        let (facts, arms) = (facts.map(Rc::new), Vec::new());
        let setup = Setup { targets, targets_at, entries, levels, lc, name, facts, arms };
        let mut arms = Vec::new();
        for Run { sms, attr } in runs {
            let targets =
                Vec::from_iter(setup.targets.iter().filter(|own| sms.contains(&own.cc.sm())).copied());
            match (attr, targets.first().map(|first| first.cc)) {
                (Ok(attr), first) => {
                    // An arm for no target gets no lint, but its numbers must still be ones that its key can hold.
                    let levels = if first.is_some() { levels } else { Levels::new(&[], Level::Allow) };
                    let entries = [&entries_of(&attr, out), &setup.entries[own_entries..]].concat();
                    arms.push((sms, Setup { entries, targets, levels, ..setup.clone() }));
                }
                (Err(at), Some(cc)) => {
                    out.error(at, format!("`match cc` has no arm for cc {cc}, which is a target"))
                }
                (Err(_), None) => {}
            }
        }
        let setup = Setup { arms, ..setup };
        Setup { entries: setup.targeted_cases()[0].entries.clone(), ..setup }
    }

    /// The lints about `from` that concern only a kernel's signature.
    pub fn lint_signature(&self, attr: &Attr, out: &mut Diagnostics) {
        let (Some(facts), Some(from)) = (&self.facts, attr.get("from")) else { return };
        let (levels, at) = (self.levels, from.value.as_ref().map_or(from.span.into(), At::of));
        let bytes = |input: &Input| {
            if let Input::File(path) = input { Some(path.metadata().ok()?.len()) } else { None }
        };
        let largest = out.inputs.iter().filter(|_| from.depth == 0).filter_map(bytes).max().unwrap_or(0);
        if largest > LARGE_FILE_BYTES {
            let (mib, help) = (largest >> 20, "write `from` once, on a module around the signatures");
            let message =
                format!("the compiler reads this file of {mib} MiB again for each signature that names it");
            out.lint(&levels, Lint::LargeFrom, at, format_args!("{message}\n  = help: {help}"));
        }
        let is_lost = |member: &&Member| member.has_unknown_symbol && !facts.is_family;
        if let Some(Member { name, .. }) = facts.trusted().iter().find(is_lost) {
            let help = "make it `extern \"C\"`, not `static`, and take it out of any anonymous namespace";
            let message = format!(
                "the symbol of `{name}` depends on the folder of the build, so `load` cannot find it"
            );
            out.lint(&levels, Lint::MissingKernel, at, format_args!("{message}\n  = help: {help}"));
        }
    }

    /// What the rules judge: each arm of `match cc` by itself, or else the whole.
    pub fn cases(&self) -> Vec<&Setup> {
        if self.arms.is_empty() { vec![self] } else { self.arms.iter().map(|(_, arm)| arm).collect() }
    }

    /// Those of the cases that have a target, the oldest first. There is at least one.
    pub fn targeted_cases(&self) -> Vec<&Setup> {
        let cases =
            Vec::from_iter(self.arms.iter().map(|(_, arm)| arm).filter(|arm| !arm.targets.is_empty()));
        if cases.is_empty() { vec![self] } else { cases }
    }

    /// Adds an entry that is the same for every arm.
    pub fn add(&mut self, entry: Entry) {
        self.arms.iter_mut().for_each(|(_, arm)| arm.entries.push(entry.clone()));
        self.entries.push(entry);
    }

    pub fn entry(&self, key: Key) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.key == key)
    }

    /// The kernels that `from` has found. There are none without `from`, or if the lock is stale.
    pub fn members(&self) -> &[Member] {
        self.facts.as_ref().map_or(&[], |facts| facts.trusted())
    }

    /// `usage`, with what `from` adds to it.
    pub fn usage(&self, usage: Usage) -> Usage {
        let has_old_lock = self.facts.as_ref().is_some_and(|facts| facts.is_old_lock);
        Usage { has_from: self.facts.is_some(), has_old_lock, ..usage }
    }

    /// Whether the attribute or the package says `allow(lint)`. Unlike the cap of a build, that also turns off the
    /// lint's check at run time.
    pub fn allows(&self, lint: Lint) -> bool {
        self.levels.written(lint) == Some(Level::Allow)
    }

    /// Whether a `const` item may be unable to see one of the values.
    pub fn needs_late(&self) -> bool {
        let name = self.name.leaf.iter().filter(|_| self.facts.is_none());
        let entries = self.cases().into_iter().flat_map(|case| &case.entries);
        entries.flat_map(Entry::leaves).chain(name).any(|leaf| !leaf.is_early())
    }
}

/// The levels of the attribute, over those of the package, under the cap that the environment sets.
pub fn levels(attr: &Attr, out: &mut Diagnostics) -> Levels {
    let variable = std::env::var_os(Level::VARIABLE).unwrap_or_default();
    let cap = Level::parse_cap(&variable.to_string_lossy()).unwrap_or_else(|message| {
        out.error(Span::call_site(), message);
        Level::Allow
    });
    Levels::new(&[from::package_levels(out), attr.levels.clone()].concat(), cap)
}
