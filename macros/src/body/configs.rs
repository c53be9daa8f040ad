//! Reads the code that builds a `LaunchConfig`, or takes fields from one.

use super::found::{Fate, Origin, Site, Written};
use super::scope::{CONFIG, Here, Names};
use super::value::Value;
use super::walk::Walk;
use crate::parse::{At, is_cfg, last_segment};
use crate::resolve::{Conversion, Num};
use launch_config_arch::check::number::Op;
use launch_config_arch::check::{Field, MAX_THREADS};
use quote::ToTokens;
use syn::{Expr, ExprPath, ExprStruct, Ident, Member};

pub(super) fn field_named(member: &Member) -> Option<Field> {
    Field::ALL.into_iter().find(|field| matches!(member, Member::Named(name) if name == field.name()))
}

impl Walk {
    pub(super) fn add(&mut self, origin: Origin, mut fields: [Written; 3]) -> usize {
        let index = self.found.sites.len();
        // A test of `config.block_dim` is about this site, even if the field is a literal.
        fields.iter_mut().for_each(|field| _ = field.names.insert(index.to_string()));
        self.found.sites.push(Site {
            origin,
            position: self.position.clone(),
            fields,
            place: self.place(),
            is_doubtful: origin == Origin::Guessed,
            maybe_plan: None,
            grid_mentions_clusters: false,
            fate: Fate::default(),
        });
        index
    }

    /// Adds a site whose numbers are not written in this function.
    pub(super) fn add_unseen(&mut self, origin: Origin, at: At) -> usize {
        self.add(origin, Field::ALL.map(|_| Written { value: Value::Planned, at, names: Names::new() }))
    }

    pub(super) fn struct_literal(&mut self, literal: &ExprStruct) -> Value {
        let (mut written, mut mentions_clusters) = ([None, None, None], false);
        let is_a_config = literal.fields.iter().all(|field| field_named(&field.member).is_some());
        for field in &literal.fields {
            let Some(name) = field_named(&field.member).filter(|_| is_a_config) else {
                self.under(&field.attrs, |walk| walk.let_go(&field.expr));
                continue;
            };
            let own = self.under_with(&field.attrs, |walk| walk.written(&field.expr));
            let value = if field.attrs.iter().any(is_cfg) { Value::RunTime } else { own.value };
            written[name as usize] = Some(Written { value, ..own });
            mentions_clusters |= name == Field::Grid
                && field.expr.to_token_stream().to_string().to_lowercase().contains("cluster");
        }
        // A field that is missing is the compiler's to report.
        let mut base = match &literal.rest {
            Some(base) => self.written(base),
            None => Written { value: Value::Never, at: At::of(&literal.path), names: Names::new() },
        };
        // An alias of the type is recognised by its three fields. With a `..base`, it is only a guess.
        let is_sure = literal.path.segments.last().is_some_and(|last| last.ident == CONFIG)
            || literal.fields.len() == Field::ALL.len();
        if !is_a_config || (!is_sure && (literal.rest.is_none() || literal.fields.is_empty())) {
            return Value::RunTime;
        } else if !is_sure && base.value.sites().is_empty() {
            base.value = Value::Never;
        }
        let fields = Field::ALL
            .map(|field| written[field as usize].take().unwrap_or_else(|| self.inherited(&base, field)));
        self.each_site(&base.value, |site| site.fate.is_spare = true);
        let site = self.add(if is_sure { Origin::Written } else { Origin::Guessed }, fields);
        self.found.sites[site].grid_mentions_clusters = mentions_clusters;
        Value::Config(site)
    }

    /// Evaluates a field of a config.
    pub(super) fn written(&mut self, expr: &Expr) -> Written {
        let here = Here { is_followed: true, ..self.here };
        let (value, names) = self.reading(|walk| walk.inside(here, |walk| walk.eval(expr)));
        Written { value, at: At::of(expr), names }
    }

    /// The field that a config takes from `..base`.
    pub(super) fn inherited(&mut self, base: &Written, field: Field) -> Written {
        let member = Member::Named(Ident::new(field.name(), base.at.start));
        let (value, names) = self.reading(|walk| {
            base.value.map(&mut |base| match base {
                Value::Constant(..) => base.member(&member),
                _ => walk.take_field(base, field, true),
            })
        });
        // One run-time value gets one warning, at the place where it is written.
        let own = if let Value::Config(site) = base.value { Some(&self.found.sites[site]) } else { None };
        let at = own.map_or(base.at, |own| own.fields[field as usize].at);
        Written { value, at, names: &names | &base.names }
    }

    /// Reads a named member of something that may be a config. That of a constant is not followed, since the constant
    /// may be a `LazyLock`.
    pub(super) fn member_of(&mut self, base: &Value, member: &Member) -> Value {
        match field_named(member) {
            Some(field) => base.map(&mut |config| self.take_field(config, field, self.here.is_followed)),
            None => Value::Holding(base.sites()),
        }
    }

    /// `is_followed` tells whether the field goes into another config, and so is judged there.
    fn take_field(&mut self, config: &Value, field: Field, is_followed: bool) -> Value {
        for site in config.sites() {
            let Site { fields, fate, .. } = &mut self.found.sites[site];
            fate.is_spare = true;
            fate.is_read[field as usize] |= !is_followed || !matches!(config, Value::Config(_));
            self.names_read.extend(fields[field as usize].names.iter().cloned());
        }
        match *config {
            Value::Config(site) if self.found.sites[site].origin != Origin::Foreign => {
                self.found.sites[site].fields[field as usize].value.clone()
            }
            Value::Checked(_) | Value::Never => Value::Planned,
            _ => Value::RunTime,
        }
    }

    /// The config of `X::for_num_elems(items)`, if `path` is that function. cudarc's always has a block of 1024.
    pub(super) fn for_num_elems(&mut self, path: &ExprPath, items: &Value, at: At) -> Option<Value> {
        let mut segments = path.path.segments.iter().rev();
        segments.next().filter(|last| last.ident == "for_num_elems")?;
        let owner = path.qself.as_ref().map_or(segments.next(), |qself| last_segment(&qself.ty));
        let origin = if owner?.ident == CONFIG { Origin::Written } else { Origin::Guessed };
        let known = |number: u32| Value::Num(Num::known(number.into(), at));
        let along_x = |x| Value::Tuple([x, known(1), known(1)].into(), at);
        let blocks = items.apply(Op::DivCeil, &known(MAX_THREADS), Conversion::Integer, at);
        let values = [along_x(known(MAX_THREADS)), known(0), along_x(blocks)];
        Some(Value::Config(self.add(origin, values.map(|value| Written { value, at, names: Names::new() }))))
    }
}
