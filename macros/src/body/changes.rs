//! Reads the code that changes a config after it is built.

use super::configs::field_named;
use super::site::{ALL_PARTS, Origin, Written, part_of, parts_of};
use super::value::Value;
use super::walk::Walk;
use crate::parse::diagnostics::At;
use crate::parse::step::peeled;
use launch_config_arch::check::Field;
use quote::ToTokens;
use std::rc::Rc;
use syn::{Expr, Member, UnOp};

/// The variable or the field that an expression refers to, as text.
pub(super) fn place_name(expr: &Expr) -> Option<String> {
    match peeled(expr) {
        Expr::Reference(borrow) => place_name(&borrow.expr),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => place_name(&unary.expr),
        Expr::Field(access) => {
            Some(format!("{}.{}", place_name(&access.base)?, access.member.to_token_stream()))
        }
        Expr::Path(path) => Some(path.path.get_ident()?.to_string()),
        _ => None,
    }
}

impl Walk<'_> {
    /// Evaluates the value that a variable is given. A config that another variable holds too is copied.
    pub(super) fn initial_value(
        &mut self,
        is_mutable: bool,
        at: At,
        read: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let (known, value) = (self.found.sites.len(), read(self));
        let value = self.copied(&value, known, is_mutable);
        match is_mutable && !value.sites().is_empty() {
            // A `mut` variable keeps only the sites of its arms, so an arm with an unknown config gets a site too.
            true => value.map(&mut |arm| self.or_foreign(arm, at)),
            false => value,
        }
    }

    /// `value` is sure to be a config. If it has no site, it gets one as a config from elsewhere.
    pub(super) fn or_foreign(&mut self, value: &Value, at: At) -> Value {
        match value {
            Value::Never => Value::Never,
            _ if value.sites().is_empty() => Value::Config(self.add_unseen(Origin::Foreign, at)),
            _ => value.clone(),
        }
    }

    /// The config at `place`. A config that was built elsewhere gets a site, and is followed from here on.
    pub(super) fn config_at(&mut self, place: &Expr, value: &Value) -> Value {
        let name = place_name(place).filter(|_| value.sites().is_empty());
        if let Some(known) =
            name.as_ref().and_then(|name| self.scopes.binding(name)).filter(|known| !known.sites().is_empty())
        {
            return known.clone();
        }
        let config = value.map(&mut |arm| self.or_foreign(arm, At::of(place)));
        if let Some(name) = name {
            match self.scopes.binding(&name) {
                Some(binding @ Value::Mutable(_)) => *binding = Value::Mutable(config.sites()),
                Some(binding) => *binding = Value::Holding(config.sites()),
                None => self.scopes.bind(name, Value::Mutable(config.sites())),
            }
        }
        config
    }

    pub(super) fn assign(&mut self, place: &Expr, right: &Expr) {
        let at = At::of(right);
        if let Expr::Infer(_) = place {
            return drop(self.eval(right));
        }
        let (value, tested) = self.testing(|walk| walk.initial_value(true, at, |walk| walk.eval(right)));
        if let Expr::Path(_) = place {
            self.define(place, right, &value, &tested);
        }
        let names = self.names_of_value(right);
        self.store(place, Written { value, at, names });
    }

    fn store(&mut self, place: &Expr, written: Written) {
        if let Expr::Tuple(syn::ExprTuple { elems, .. }) | Expr::Array(syn::ExprArray { elems, .. }) = place {
            for (index, place) in elems.iter().enumerate() {
                self.store(place, Written { value: written.value.member(&index.into()), ..written.clone() });
            }
            return;
        }
        match self.scopes.binding(&place.to_token_stream().to_string()).map(|binding| binding.clone()) {
            Some(Value::Plan) => {}
            Some(old @ Value::Builder(index)) => {
                let is_checked =
                    matches!(written.value, Value::Builder(new) if self.found.builders[new].is_checked);
                self.found.builders[index].is_checked &= is_checked;
                self.lose(&old, Some(written.at));
            }
            Some(old) => {
                let new = match old.sites().is_empty() {
                    true => written.value,
                    false => self.or_foreign(&written.value, written.at),
                };
                for site in self.held(&old) {
                    self.flow.entry(site).or_default().is_replaced = true;
                    let site = &mut self.found.sites[site];
                    (site.is_spare, site.overwritten) = (true, ALL_PARTS);
                }
                // The variable keeps its old sites too, for the paths that skip this assignment.
                let binding = self.scopes.binding(&place.to_token_stream().to_string());
                binding
                    .into_iter()
                    .for_each(|binding| *binding = Value::Mutable([old.sites(), new.sites()].concat()));
            }
            None => {
                self.escape(&written.value);
                self.change(place, Some(written));
            }
        }
    }

    /// `place` is assigned to, or borrowed mutably. `new` is its value, where that is written.
    pub(super) fn change(&mut self, place: &Expr, new: Option<Written>) {
        let (at, mut config, mut axis) = (At::of(place), place, None);
        let field = loop {
            config = match peeled(config) {
                Expr::Field(access) => match (field_named(&access.member), &access.member) {
                    (Some(field), _) => {
                        config = &access.base;
                        break Some(field);
                    }
                    (None, Member::Unnamed(index)) if axis.is_none() => {
                        axis = Some(index.index.min(2) as usize);
                        &access.base
                    }
                    (None, _) => &access.base,
                },
                Expr::Index(access) => {
                    self.eval(&access.index);
                    &access.expr
                }
                _ => break None,
            };
        };
        let mut value = self.container(config);
        // For a config that was built elsewhere, only the name of the field shows that it is a config.
        let is_known = !value.sites().is_empty();
        if field.is_some() && place_name(config).is_none_or(|name| name != "self") {
            value = self.config_at(config, &value);
        }
        let parts = match (field, axis) {
            (Some(Field::Grid), Some(axis)) => part_of(Field::Grid, axis),
            (field, _) => field.map_or(ALL_PARTS, parts_of),
        };
        for index in self.held(&value) {
            let (state, site) = (self.flow.entry(index).or_default(), &mut self.found.sites[index]);
            (state.overwritten, site.overwritten, site.is_mild) =
                (state.overwritten | parts, site.overwritten | parts, true);
            if field != Some(Field::Grid) {
                (site.changed_at, site.checked_by, state.is_checked) = (Some(at), None, false);
                site.changes += 1;
            }
        }
        if field == Some(Field::Grid) && !value.sites().is_empty() {
            let new = new.unwrap_or(Written { value: Value::RunTime, at, names: Default::default() });
            self.add_grid(config, if is_known { Origin::Written } else { Origin::Guessed }, axis, new);
        }
    }

    /// The variable that holds the config at `place`, which may be an element or a field of it.
    fn container(&mut self, place: &Expr) -> Value {
        match peeled(place) {
            Expr::Index(access) => {
                self.eval(&access.index);
                self.container(&access.expr)
            }
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => self.container(&unary.expr),
            place => self.eval(place),
        }
    }

    /// A new grid is a site of its own, which the variable holds beside the rest of its config.
    fn add_grid(&mut self, config: &Expr, origin: Origin, axis: Option<usize>, mut grid: Written) {
        if let Some(axis) = axis {
            grid.value = Value::GridAxis(axis, Rc::new(grid.value));
        }
        let unseen = Written { value: Value::Planned, ..grid.clone() };
        let site = self.add(origin, [unseen.clone(), unseen, grid]);
        self.found.sites[site].is_mild = true;
        if let Some(binding) = place_name(config).and_then(|name| self.scopes.binding(&name)) {
            *binding = Value::Mutable([binding.sites(), vec![site]].concat());
        }
    }
}
