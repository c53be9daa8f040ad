//! What has happened to each config on the way to the code that is being read, and where each is used.

use super::site::{ALL_PARTS, Origin, Parts, Site, Use, Written};
use super::state::{Flow, Path, State};
use super::value::Value;
use super::walk::Walk;
use crate::parse::diagnostics::At;
use std::mem;

impl Walk<'_> {
    pub(super) fn state(&self, site: usize) -> State {
        self.flow.get(&site).copied().unwrap_or_default()
    }

    pub(super) fn add(&mut self, origin: Origin, fields: [Written; 3]) -> usize {
        self.found.sites.push(Site::new(origin, self.position.clone(), self.guard(), fields));
        self.found.sites.len() - 1
    }

    pub(super) fn add_site(&mut self, origin: Origin, values: [Value; 3], at: At) -> usize {
        self.add(origin, values.map(|value| Written { value, at, names: Default::default() }))
    }

    /// Adds a site whose numbers are not written in this function.
    pub(super) fn add_unseen(&mut self, origin: Origin, at: At) -> usize {
        self.add_site(origin, [Value::Planned, Value::Planned, Value::Planned], at)
    }

    /// Reads one path of a branch, and then restores the state of every config for the other paths.
    pub(super) fn path_of<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> (T, Path) {
        self.paths += 1;
        let outer = mem::replace(&mut self.path, self.paths);
        let (others, known, result) = (self.flow.clone(), self.found.sites.len(), read(self));
        self.path = outer;
        (result, self.end_path(others, known))
    }

    /// Restores the state `others`, and returns that of the path. Sites from index `known` on were built on the path,
    /// so they do not exist on the others.
    fn end_path(&mut self, mut others: Flow, known: usize) -> Path {
        let (sites, gone) = (self.found.sites.len(), State { is_replaced: true, ..State::default() });
        others.extend((known..sites).filter(|&site| !self.is_from_before(site)).map(|site| (site, gone)));
        Path { flow: mem::replace(&mut self.flow, others), sites }
    }

    /// A config from elsewhere gets its site where it is first seen, but it was there on every path.
    fn is_from_before(&self, site: usize) -> bool {
        self.found.sites[site].origin == Origin::Foreign
    }

    /// Merges the states of paths that meet again.
    pub(super) fn join(&mut self, paths: &[&Path]) {
        let mut sites = self.flow.clone();
        paths.iter().for_each(|path| sites.extend(&path.flow));
        for site in sites.into_keys().filter(|_| !paths.is_empty()) {
            let having = paths.iter().filter(|path| site < path.sites || self.is_from_before(site));
            let states = having.map(|path| path.flow.get(&site).copied().unwrap_or_default());
            let held = Vec::from_iter(states.filter(|state| !state.is_replaced));
            let state = State {
                is_checked: held.iter().all(|state| state.is_checked),
                overwritten: held.iter().fold(ALL_PARTS, |parts, state| parts & state.overwritten),
                is_replaced: held.is_empty(),
            };
            self.flow.insert(site, state);
        }
    }

    /// Reads code that may not run at all, such as the body of a loop.
    pub(super) fn perhaps<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let ((result, taken), skipped) =
            (self.path_of(read), self.end_path(self.flow.clone(), self.found.sites.len()));
        self.join(&[&taken, &skipped]);
        result
    }

    /// Notes that these parts of each config in `value` are used here.
    pub(super) fn used(&mut self, value: &Value, parts: Parts, is_doubtful: bool) {
        for index in self.held(value) {
            let (state, guard) = (self.state(index), self.guard());
            // After a check, only a config that has passed gets here.
            let (parts, is_doubtful) = (parts & !state.overwritten, is_doubtful || state.is_checked);
            let site = &mut self.found.sites[index];
            site.uses.push(Use {
                parts,
                doubtful: if is_doubtful { parts } else { parts & site.overwritten },
                may_come_back: false,
                guard,
            });
        }
    }

    /// `value` goes where the macro cannot follow it, so it may be launched.
    pub(super) fn escape(&mut self, value: &Value) {
        self.lose(value, None);
        self.escape_parts(value, ALL_PARTS);
    }

    pub(super) fn escape_parts(&mut self, value: &Value, parts: Parts) {
        self.used(value, parts, false);
        for index in self.held(value) {
            let (is_checked, site) = (self.state(index).is_checked, &mut self.found.sites[index]);
            match site.changed_at {
                Some(_) => site.escapes_changed |= !is_checked,
                None => site.escapes |= !is_checked,
            }
        }
    }

    /// The sites that `value` can still hold here.
    pub(super) fn held(&self, value: &Value) -> Vec<usize> {
        value.sites().into_iter().filter(|&site| !self.state(site).is_replaced).collect()
    }

    /// Copies each config in `value` whose site index is below `known`, so that what happens to the copy does not
    /// happen to the original. Unless `all` is set, it copies only the configs of a `mut` variable.
    pub(super) fn copied(&mut self, value: &Value, known: usize, all: bool) -> Value {
        value.map(&mut |value| match value {
            &Value::Config(site) if all => Value::Config(self.copy(site, known)),
            Value::Holding(_) if !all => value.clone(),
            Value::Holding(_) | Value::Mutable(_) => {
                Value::Holding(self.held(value).into_iter().map(|site| self.copy(site, known)).collect())
            }
            Value::Tuple(values, at) => {
                Value::Tuple(values.iter().map(|each| self.copied(each, known, all)).collect(), *at)
            }
            _ => value.clone(),
        })
    }

    fn copy(&mut self, index: usize, known: usize) -> usize {
        if index >= known {
            return index;
        }
        let (guard, original) = (self.guard(), &mut self.found.sites[index]);
        let guard = original.guard.iter().chain(&guard).map(|names| (**names).clone()).reduce(|a, b| &a | &b);
        let copy = Site {
            guard: guard.map(Into::into),
            uses: Vec::new(),
            is_spare: false,
            escapes: false,
            escapes_changed: false,
            launched_unchecked_at: None,
            ..original.clone()
        };
        original.is_spare = true;
        self.flow.insert(self.found.sites.len(), self.state(index));
        self.found.sites.push(copy);
        self.found.sites.len() - 1
    }
}
