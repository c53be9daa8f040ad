//! Reads the code that builds a `LaunchConfig`, or takes fields from one.

use super::site::{ALL_PARTS, Origin, Written, parts_of};
use super::value::{Value, Variant};
use super::walk::Walk;
use crate::parse::diagnostics::At;
use crate::parse::step;
use crate::parse::tokens::is_cfg;
use crate::resolve::names::Conversion;
use crate::resolve::num::Num;
use launch_config_arch::check::number::Op;
use launch_config_arch::check::{Field, MAX_THREADS};
use quote::ToTokens;
use std::mem;
use syn::{Expr, ExprPath, ExprStruct, Ident, Member, Type};

pub(super) fn field_named(member: &Member) -> Option<Field> {
    Field::ALL.into_iter().find(|field| matches!(member, Member::Named(name) if name == field.name()))
}

impl Walk<'_> {
    pub(super) fn is_config_type(&self, name: &str) -> bool {
        self.scopes.is_config_type(name)
            || self.around.module.config_aliases.iter().any(|alias| alias == name)
    }

    pub(super) fn struct_literal(&mut self, literal: &ExprStruct) -> Value {
        if literal.fields.iter().any(|field| field_named(&field.member).is_none()) {
            literal
                .fields
                .iter()
                .for_each(|field| self.under_with(&field.attrs, |walk| walk.let_go(&field.expr)));
            literal.rest.iter().for_each(|base| self.let_go(base));
            return Value::RunTime;
        }
        let mut written = [None, None, None];
        for field in &literal.fields {
            let own = self.under_with(&field.attrs, |walk| walk.written(&field.expr));
            let value = if field.attrs.iter().any(is_cfg) { Value::RunTime } else { own.value };
            field_named(&field.member).into_iter().for_each(|name| {
                written[name as usize] =
                    Some(Written { value: value.clone(), at: own.at, names: own.names.clone() })
            });
        }
        // A field that is missing is the compiler's to report.
        let base = match &literal.rest {
            Some(base) => self.written(base),
            None => Written { value: Value::Never, at: At::of(&literal.path), names: Default::default() },
        };
        // An alias from outside the function is recognised by its three fields, or by a `..base` that is a config.
        let has_name = literal
            .path
            .segments
            .last()
            .is_some_and(|last| self.scopes.is_config_type(&last.ident.to_string()));
        let is_plain = has_name || literal.fields.len() == Field::ALL.len();
        let is_alias =
            literal.path.segments.last().is_some_and(|last| self.is_config_type(&last.ident.to_string()));
        let origin = match is_plain || is_alias || !base.value.sites().is_empty() {
            true => Origin::Written,
            false if literal.rest.is_none() || literal.fields.is_empty() => return Value::RunTime,
            false => Origin::Guessed,
        };
        let fields = Field::ALL.map(|field| match (written[field as usize].take(), origin) {
            (Some(own), _) => own,
            (None, Origin::Guessed) => Written { value: Value::Planned, ..base.clone() },
            (None, _) => self.inherited(&base, field),
        });
        base.value.sites().into_iter().for_each(|site| self.found.sites[site].is_spare = true);
        let site = self.add(origin, fields);
        self.found.sites[site].is_mild = !is_plain;
        let grid = literal.fields.iter().find(|field| field_named(&field.member) == Some(Field::Grid));
        self.found.sites[site].grid_mentions_clusters = grid
            .is_some_and(|grid| grid.expr.to_token_stream().to_string().to_lowercase().contains("cluster"));
        Value::Config(site)
    }

    /// Evaluates a field of a config.
    pub(super) fn written(&mut self, expr: &Expr) -> Written {
        let outer = mem::replace(&mut self.is_followed, true);
        let value = self.eval(expr);
        self.is_followed = outer;
        Written { value, at: At::of(expr), names: self.names_of_value(expr) }
    }

    pub(super) fn inherited(&mut self, base: &Written, field: Field) -> Written {
        let member = Member::Named(Ident::new(field.name(), base.at.start));
        let value = base.value.map(&mut |base| match base {
            Value::Constant(..) => base.member(&member),
            Value::Never => Value::Never,
            _ => self.take_field(base, field, true),
        });
        match base.value {
            // One run-time value gets one warning, at the place where it is written.
            Value::Config(site) => Written { value, ..self.found.sites[site].fields[field as usize].clone() },
            _ => Written { value, ..base.clone() },
        }
    }

    /// Reads a member of something that may be a config.
    pub(super) fn member_of(&mut self, base: &Value, member: &Member) -> Value {
        match field_named(member) {
            Some(field) => base.map(&mut |config| self.take_field(config, field, self.is_followed)),
            None => {
                self.used(base, ALL_PARTS, true);
                Value::RunTime
            }
        }
    }

    /// `is_followed` tells whether the field goes into another config, and so is judged there.
    fn take_field(&mut self, config: &Value, field: Field, is_followed: bool) -> Value {
        config.sites().into_iter().for_each(|site| self.found.sites[site].is_spare = true);
        if !is_followed || !matches!(config, Value::Config(_)) {
            self.used(config, parts_of(field), true);
        }
        let &Value::Config(index) = config else { return Value::RunTime };
        let Written { value, at, .. } = &self.found.sites[index].fields[field as usize];
        let is_run_time = || value.variants(field.axes(), *at, None).iter().any(Variant::is_run_time);
        if self.state(index).is_checked && is_run_time() { Value::Planned } else { value.clone() }
    }

    /// `Some` for `X::for_num_elems`, with whether `X` is known to be cudarc's type.
    pub(super) fn for_num_elems_of(&self, path: &ExprPath) -> Option<Origin> {
        let mut segments = path.path.segments.iter().rev();
        segments.next().filter(|last| last.ident == "for_num_elems")?;
        let owner = match path.qself.as_ref().map(|qself| step::peeled_type(&qself.ty)) {
            Some(Type::Path(ty)) => ty.path.segments.last(),
            _ => segments.next(),
        };
        Some(if self.scopes.is_config_type(&owner?.ident.to_string()) {
            Origin::Written
        } else {
            Origin::Guessed
        })
    }

    /// cudarc's `for_num_elems` always has a block of 1024.
    pub(super) fn for_num_elems(&mut self, origin: Origin, items: &Value, at: At) -> Value {
        let known = |number: u32| Value::Num(Num::known(number.into(), at));
        let along_x = |x| Value::Tuple([x, known(1), known(1)].into(), at);
        let blocks = items.apply(Op::DivCeil, &known(MAX_THREADS), Conversion::Integer, at);
        Value::Config(self.add_site(origin, [along_x(known(MAX_THREADS)), known(0), along_x(blocks)], at))
    }
}
