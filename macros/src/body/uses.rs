//! Notes what becomes of a config: it is changed, checked, launched or handed on.

use super::configs::field_named;
use super::found::{Checker, Origin, Site, Written};
use super::value::Value;
use super::walk::Walk;
use crate::parse::{At, elements, peeled};
use launch_config_arch::check::{Field, Place};
use quote::ToTokens;
use syn::{Expr, UnOp};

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

impl Walk {
    pub(super) fn each_site(&mut self, value: &Value, mut visit: impl FnMut(&mut Site)) {
        value.sites().into_iter().for_each(|site| visit(&mut self.found.sites[site]));
    }

    pub(super) fn is_mutable(&mut self, place: &Expr) -> bool {
        place_name(place).and_then(|name| self.scopes.find(&name)).is_some_and(|binding| binding.is_mutable)
    }

    /// `value` is sure to be a config. Each of its arms that has no site gets one, as a config from elsewhere.
    pub(super) fn or_foreign(&mut self, value: &Value, at: At) -> Value {
        value.map(&mut |arm| match arm {
            Value::Never => Value::Never,
            _ if arm.sites().is_empty() => Value::Config(self.add_unseen(Origin::Foreign, at)),
            _ => arm.clone(),
        })
    }

    /// The config at `place`, whose value is `value`. A config that was built elsewhere is followed from here on.
    pub(super) fn config_at(&mut self, place: &Expr, value: &Value) -> Value {
        let Some(name) = place_name(place).filter(|_| value.sites().is_empty()) else {
            return self.or_foreign(value, At::of(place));
        };
        let known = self.scopes.value(&name).unwrap_or(Value::RunTime);
        let config = self.or_foreign(&known, At::of(place));
        self.scopes.set(name, config.clone());
        config
    }

    /// The config that `expr` launches. A constant gets a site with its fields.
    pub(super) fn launched(&mut self, expr: &Expr, value: &Value) -> Value {
        let value = value.map(&mut |arm| {
            let Value::Constant(..) = arm else { return arm.clone() };
            let base = Written { value: arm.clone(), at: At::of(expr), names: Default::default() };
            let fields = Field::ALL.map(|field| self.inherited(&base, field));
            Value::Config(self.add(Origin::Guessed, fields))
        });
        self.config_at(expr, &value)
    }

    /// Notes that the configs in `value` may be launched from here.
    fn used(&mut self, value: &Value) {
        // Of several configs, each may be meant for one target.
        let is_sure = value.sites().len() == 1 && self.place() == Place::Straight;
        self.each_site(value, |Site { fate, place, .. }| {
            (fate.is_used, fate.escapes) = (true, fate.escapes || fate.checked_by.is_none());
            *place = if is_sure { *place } else { Place::AfterGuard.max(*place) };
        });
    }

    /// `value` goes where the macro cannot follow it, so it may be launched.
    pub(super) fn escape(&mut self, value: &Value) {
        self.lose(value, None);
        self.used(value);
        value.unchecked_sites().into_iter().for_each(|site| self.found.sites[site].fate.escapes = true);
    }

    /// Reads an expression whose value is not followed.
    pub(super) fn let_go(&mut self, expr: &Expr) -> Value {
        let value = self.eval(expr);
        self.escape(&value);
        Value::RunTime
    }

    pub(super) fn meets_a_check(&mut self, config: &Value, checker: Checker) {
        self.each_site(config, |site| site.fate.checked_by = site.fate.checked_by.max(Some(checker)));
        self.used(config);
    }

    /// Reads a check of the config `expr`. It proves nothing until the code accepts the `Result` that this returns.
    pub(super) fn check(&mut self, expr: &Expr, value: &Value, checker: Checker) -> Value {
        let config = self.config_at(expr, value);
        self.meets_a_check(&config, checker);
        Value::Verdict(config.sites(), place_name(expr))
    }

    /// Reads `?` or `unwrap`. After the result of a check, the variable that was checked counts as checked until the
    /// end of the scope.
    pub(super) fn accept(&mut self, value: Value) -> Value {
        if let Value::Verdict(sites, Some(name)) = &value
            && self.scopes.value(name).is_some_and(|held| held.sites() == *sites)
        {
            self.scopes.shadow(name, Value::Checked(sites.clone()));
        }
        value.unwrapped()
    }

    pub(super) fn assign(&mut self, place: &Expr, right: &Expr) {
        let ((new, names), at) = (self.reading(|walk| walk.eval(right)), At::of(right));
        let (path, name) = (self.here.path, place_name(place).filter(|_| matches!(place, Expr::Path(_))));
        let Some(binding) = name.as_ref().and_then(|name| self.scopes.find(name)) else {
            if !matches!(place, Expr::Infer(_)) {
                self.escape(&new);
                elements(place).unwrap_or(vec![place]).into_iter().for_each(|place| self.change(place));
            }
            return;
        };
        binding.names.extend(names);
        // In a branch or a loop, the variable may also keep its old value.
        let (old, may_stay) = (binding.value.clone(), binding.here.path != path);
        self.lose(&old, Some(at));
        self.each_site(&old, |site| {
            site.fate.is_spare = true;
            site.is_doubtful |= !site.fate.is_used;
        });
        let value = if may_stay { Value::arms([old, new]) } else { new };
        let value = self.mutable(&value, at);
        self.scopes.set(name.unwrap_or_default(), value);
    }

    /// What is known about a variable that is given `value`, and may change.
    pub(super) fn mutable(&mut self, value: &Value, at: At) -> Value {
        if value.sites().is_empty() { value.opaque() } else { self.or_foreign(value, at).opaque() }
    }

    /// `place` is assigned to, or borrowed mutably.
    pub(super) fn change(&mut self, place: &Expr) {
        let (mut config, mut field) = (place, None);
        loop {
            config = match peeled(config) {
                Expr::Field(access) if field.is_none() => {
                    field = field_named(&access.member);
                    &access.base
                }
                Expr::Index(access) => {
                    self.eval(&access.index);
                    &access.expr
                }
                Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => &unary.expr,
                _ => break,
            };
        }
        let (mut value, name) = (self.eval(config), place_name(config));
        // For a config that was built elsewhere, only the name of the field shows that it is a config.
        if field.is_some() && name.as_deref() != Some("self") {
            value = self.config_at(config, &value);
        }
        self.each_site(&value, |Site { fate, .. }| {
            (fate.changed_at, fate.checked_by) = (Some(At::of(place)), None);
            for each in Field::ALL.into_iter().filter(|&each| field.is_none_or(|field| field == each)) {
                fate.is_replaced[each as usize] |= !fate.is_used;
                fate.has_new_block |= each == Field::Block;
            }
        });
        if let Some(name) = name.filter(|_| !value.sites().is_empty()) {
            self.scopes.set(name, Value::Holding(value.sites()));
        }
    }
}
