//! The conditions that may keep a config from its launch, and which constants each of them tests.

use super::site::{ANY_CONSTANT, Names, parts_of};
use super::state::Guards;
use super::value::Value;
use super::walk::Walk;
use crate::parse::tokens::{self, is_capitals};
use launch_config_arch::check::Field;
use quote::ToTokens;
use std::mem;
use std::rc::Rc;

/// Each `let` inherits the names of its value. Past this many names, a variable counts as depending on any constant.
const MAX_NAMES: usize = 64;

impl Walk<'_> {
    /// The names that the conditions on the way here test. `None` if this code is always reached.
    pub(super) fn guard(&self) -> Option<Rc<Names>> {
        let Guards { branches, exits, .. } = &self.guards;
        match branches.as_slice() {
            [] => exits.clone(),
            _ => Some(Rc::new(branches.iter().chain(exits.as_deref()).flatten().cloned().collect())),
        }
    }

    /// The code may leave here, depending on the enclosing branches and on what `tested` names.
    pub(super) fn may_exit(&mut self, tested: Names) {
        let mut names = self.guard().unwrap_or_default();
        if !tested.is_subset(&names) {
            self.guards.all.extend(tested.iter().cloned());
            Rc::make_mut(&mut names).extend(tested);
        }
        self.guards.exits = Some(names);
    }

    /// Runs `read`, and also returns the names of the constants that the code tests.
    pub(super) fn testing<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> (T, Names) {
        let outer = mem::take(&mut self.guards.tested);
        let result = read(self);
        let tested = mem::replace(&mut self.guards.tested, outer);
        (result, tested)
    }

    /// Notes the constants in `node` as tested, since its `value` is compared or passed to code that may compare it.
    pub(super) fn tests(&mut self, node: &impl ToTokens, value: &Value) {
        if value.has_constant() {
            let names = self.names_in(node);
            self.tests_all(names);
        }
    }

    pub(super) fn tests_all(&mut self, names: Names) {
        self.guards.tested.extend(names);
    }

    /// `value` is a whole condition, or a part of one that `&&`, `||` or `!` joins to the rest.
    pub(super) fn decides(&mut self, node: &impl ToTokens, value: &Value) {
        self.tests(node, value);
        self.guards.tested.extend(matches!(value, Value::Constant(..)).then(|| ANY_CONSTANT.into()));
    }

    /// Reading a variable such as `let fits = N < 8` counts as testing what its value tests.
    pub(super) fn reads(&mut self, name: &str) {
        if let Some((_, tested)) = self.guards.variables.get(name) {
            self.guards.tested.extend(tested.iter().cloned());
        }
    }

    /// Records, for each variable in `pattern`, the constants that its value `node` comes from and those that it has
    /// `tested`.
    pub(super) fn define(
        &mut self,
        pattern: &impl ToTokens,
        node: &impl ToTokens,
        value: &Value,
        tested: &Names,
    ) {
        let capped =
            |names: Names| if names.len() > MAX_NAMES { Names::from([ANY_CONSTANT.into()]) } else { names };
        let sites = value.sites();
        let sources = if value.has_constant() { capped(self.names_in(node)) } else { Names::new() };
        for name in tokens::variables(pattern.to_token_stream()) {
            // A test of `config.block_dim` has to do with that config's numbers.
            for &site in &sites {
                self.found.sites[site]
                    .fields
                    .iter_mut()
                    .for_each(|field| _ = field.names.insert(name.clone()));
            }
            self.guards.variables.insert(name, (sources.clone(), capped(tested.clone())));
        }
    }

    /// A config that is passed to a call may be returned and only then be guarded. Its faults are warnings if any
    /// condition in the body tests its constants.
    pub(super) fn doubt_what_is_guarded_later(&mut self) {
        for site in &mut self.found.sites {
            let guarded = Field::ALL
                .into_iter()
                .filter(|&field| !site.fields[field as usize].names.is_disjoint(&self.guards.all));
            let parts = guarded.map(parts_of).sum::<u8>();
            site.uses.iter_mut().filter(|each| each.may_come_back).for_each(|each| each.doubtful |= parts);
        }
    }

    pub(super) fn names_of_value(&mut self, node: &impl ToTokens) -> Names {
        self.names_in(node).into_iter().chain(tokens::sizes(node.to_token_stream())).collect()
    }

    pub(super) fn names_in(&mut self, node: &impl ToTokens) -> Names {
        let mut names = Names::new();
        for name in tokens::idents(node.to_token_stream()).iter().map(ToString::to_string) {
            match self.scopes.binding(&name).map(|value| value.has_constant() || !value.sites().is_empty()) {
                Some(true) => names.extend(
                    self.guards.variables.get(&name).into_iter().flat_map(|(sources, _)| sources.clone()),
                ),
                None if is_capitals(&name) => {}
                _ => continue,
            }
            names.insert(name);
        }
        names
    }
}
