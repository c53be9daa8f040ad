//! Follows each `LaunchConfig`: where it is built, changed and checked.

use super::scope::PLAN;
use super::site::{Origin, Site, Written};
use super::value::Value;
use super::walk::{Walk, unwrapped};
use crate::parse::diagnostics::At;
use crate::parse::step::{self, IntType};
use crate::parse::tokens;
use crate::parse::tokens::is_cfg;
use crate::resolve::names::Conversion;
use crate::resolve::num::Num;
use launch_config_arch::check::number::Op;
use launch_config_arch::check::{Field, MAX_THREADS};
use quote::ToTokens;
use syn::visit;
use syn::{Expr, ExprCall, ExprMethodCall, ExprPath, ExprStruct, Ident, Member, Type};

fn field_index(member: &Member) -> Option<usize> {
    Field::ALL.iter().position(|key| matches!(member, Member::Named(name) if name == key.name()))
}

impl Walk<'_> {
    pub(super) fn add_site(&mut self, origin: Origin, values: [Value; 3], at: At) -> Value {
        self.add(origin, values.map(|value| Written { value, at }))
    }

    fn add(&mut self, origin: Origin, fields: [Written; 3]) -> Value {
        self.found.sites.push(Site::new(origin, self.position.clone(), fields));
        Value::Config(self.found.sites.len() - 1)
    }

    pub(super) fn struct_literal(&mut self, literal: &ExprStruct) -> Value {
        let has_name = literal
            .path
            .segments
            .last()
            .is_some_and(|last| self.scopes.is_config_type(&last.ident.to_string()));
        let has_own_fields = literal.fields.iter().all(|field| field_index(&field.member).is_some());
        // An alias from outside the function shows only by its fields.
        if !has_own_fields || !(has_name || literal.fields.len() == Field::ALL.len()) {
            visit::visit_expr_struct(self, literal);
            return Value::RunTime;
        }
        let mut written = [None, None, None];
        for field in &literal.fields {
            let value = self.under(&field.attrs, |walk| walk.eval(&field.expr));
            let value = if field.attrs.iter().any(is_cfg) { Value::RunTime } else { value };
            field_index(&field.member).into_iter().for_each(|index| {
                written[index] = Some(Written { value: value.clone(), at: At::of(&field.expr) })
            });
        }
        // A field that is missing is the compiler's to report.
        let (base, at) = match &literal.rest {
            Some(base) => (self.template(base), At::of(base)),
            None => (Value::Never, At::of(&literal.path)),
        };
        let inherits_launch = written[0].is_none() && written[1].is_none();
        let fields =
            [0, 1, 2].map(|index| written[index].take().unwrap_or_else(|| self.inherited(&base, index, at)));
        let config = self.add(Origin::Written, fields);
        if let (true, Value::Config(base), [.., site]) =
            (inherits_launch, base, self.found.sites.as_mut_slice())
        {
            site.base = Some(base);
        }
        config
    }

    fn inherited(&self, base: &Value, index: usize, at: At) -> Written {
        let member = Member::Named(Ident::new(Field::ALL[index].name(), at.start));
        let value = base.map(&mut |base| match base {
            Value::Constant(..) => base.member(&member),
            Value::Never => Value::Never,
            _ => self.config_field(base, &member),
        });
        match *base {
            // One run-time value gets one warning, at the place where it is written.
            Value::Config(site) => Written { value, at: self.found.sites[site].fields[index].at },
            _ => Written { value, at },
        }
    }

    pub(super) fn config_field(&self, config: &Value, member: &Member) -> Value {
        let (&Value::Config(site), Some(index)) = (config, field_index(member)) else {
            return Value::RunTime;
        };
        let site = &self.found.sites[site];
        let Written { value, at } = &site.fields[index];
        let is_run_time = || {
            value
                .variants(Field::ALL[index].axes(), *at)
                .iter()
                .any(|variant| variant.axes.iter().any(Num::is_run_time))
        };
        if site.is_checked && Field::ALL[index] != Field::Grid && is_run_time() {
            Value::Planned
        } else {
            value.clone()
        }
    }

    /// Evaluates an expression that only some fields are taken from. A config built right there is no launch.
    pub(super) fn template(&mut self, expr: &Expr) -> Value {
        let (known, value) = (self.found.sites.len(), self.eval(expr));
        if let Value::Config(site) = value
            && site >= known
            && matches!(step::peeled(expr), Expr::Call(_) | Expr::Struct(_))
        {
            self.found.sites[site].origin = Origin::Template;
        }
        value
    }

    pub(super) fn is_for_num_elems(&self, path: &ExprPath) -> bool {
        let mut segments = path.path.segments.iter().rev();
        let is_function = segments.next().is_some_and(|last| last.ident == "for_num_elems");
        let owner = match path.qself.as_ref().map(|qself| step::peeled_type(&qself.ty)) {
            Some(Type::Path(ty)) => ty.path.segments.last(),
            _ => segments.next(),
        };
        is_function && owner.is_some_and(|owner| self.scopes.is_config_type(&owner.ident.to_string()))
    }

    /// cudarc gives it the largest block there is.
    pub(super) fn for_num_elems(&mut self, items: Value, at: At) -> Value {
        let known = |number: u32| Value::Num(Num::known(number.into(), at));
        let along_x = |x| Value::Tuple([x, known(1), known(1)].into(), at);
        let blocks = items.apply(Op::DivCeil, &known(MAX_THREADS), Conversion::Integer, at);
        self.add_site(Origin::Written, [along_x(known(MAX_THREADS)), known(0), along_x(blocks)], at)
    }

    pub(super) fn call(&mut self, call: &ExprCall) -> Value {
        if step::measured_type(call).is_some() {
            return self.constant(call, None);
        }
        let function =
            if let Expr::Path(path) = step::peeled(&call.func) { Some(path.clone()) } else { None };
        let args = Vec::from_iter(call.args.iter().map(|arg| self.eval(arg)));
        if let (Some(path), [items]) = (&function, args.as_slice())
            && self.is_for_num_elems(path)
        {
            return self.for_num_elems(items.clone(), At::of(call));
        }
        self.eval(&call.func);
        let names = Vec::from_iter(
            function.iter().flat_map(|path| &path.path.segments).map(|segment| segment.ident.to_string()),
        );
        match (Vec::from_iter(names.iter().map(String::as_str)).as_slice(), args.as_slice()) {
            ([.., "Plan", "check"], [_, config]) => self.checked(config, At::of(call)),
            ([ty, "from"], [number @ Value::Num(_)]) if IntType::named(ty).is_some() => number.clone(),
            (["Ok" | "Some"], [value]) => Value::Holding(value.sites()),
            _ => Value::RunTime,
        }
    }

    pub(super) fn method_call(&mut self, call: &ExprMethodCall) -> Value {
        let receiver = self.eval(&call.receiver);
        let args = Vec::from_iter(call.args.iter().map(|arg| self.eval(arg)));
        // A plan from elsewhere shows only by its name.
        let is_plan = || match step::peeled(&call.receiver) {
            _ if matches!(receiver, Value::Plan | Value::Constant(..)) => true,
            Expr::Path(path) => is_named_plan(path),
            Expr::Field(field) => is_named_plan(&field.member),
            Expr::MethodCall(call) => is_named_plan(&call.method),
            _ => false,
        };
        match (call.method.to_string().as_str(), args.as_slice()) {
            ("check", [config]) if is_plan() => {
                self.found.plan_checks +=
                    usize::from(matches!(&*call.receiver, Expr::Path(path) if path.path.is_ident(PLAN)));
                self.checked(config, At::of(call))
            }
            ("launch_with", [_, config, ..]) => {
                config.sites().into_iter().for_each(|site| self.found.sites[site].is_launched = true);
                self.checked(config, At::of(call));
                Value::RunTime
            }
            ("config", [_]) if is_plan() => {
                let is_own = self.scopes.declared(PLAN).is_none()
                    && tokens::roots(call.receiver.to_token_stream())
                        .first()
                        .is_some_and(|root| root == PLAN);
                self.followed(if is_own { Origin::Computed } else { Origin::Followed }, At::of(call))
            }
            ("block", []) if matches!(receiver, Value::Plan) => Value::Planned,
            ("with_block" | "with_smem", [_]) if is_plan() => Value::Plan,
            ("bind", [_]) if is_plan() => {
                self.found.opts_in = true;
                Value::Plan
            }
            ("unwrap" | "expect" | "map_err" | "context" | "with_context" | "clone", _) => {
                unwrapped(receiver)
            }
            ("into", []) if matches!(receiver, Value::Num(_) | Value::Tuple(..)) => receiver,
            _ => Value::RunTime,
        }
    }

    fn followed(&mut self, origin: Origin, at: At) -> Value {
        self.add_site(origin, [Value::Planned, Value::Planned, Value::RunTime], at)
    }

    fn checked(&mut self, config: &Value, at: At) -> Value {
        for site in config.sites() {
            let mut next = Some(site);
            while let Some(site) = next.map(|site| &mut self.found.sites[site]) {
                (site.is_checked, next) = (true, site.base);
            }
        }
        self.followed(Origin::Followed, at)
    }

    pub(super) fn assign(&mut self, place: &Expr, value: &Value) {
        if let Expr::Tuple(syn::ExprTuple { elems, .. }) | Expr::Array(syn::ExprArray { elems, .. }) = place {
            return elems.iter().for_each(|place| self.assign(place, &Value::Holding(value.sites())));
        }
        let name = place.to_token_stream().to_string();
        match self.scopes.binding(&name) {
            Some(Value::Plan) => {}
            // Whichever of them it holds, a later check sees.
            Some(binding) => *binding = Value::Holding([binding.sites(), value.sites()].concat()),
            None => self.change(place),
        }
    }

    /// `place` is assigned to, or borrowed mutably.
    pub(super) fn change(&mut self, place: &Expr) {
        let (at, mut field, mut root) = (At::of(place), None, place);
        loop {
            root = match root {
                Expr::Field(access) => {
                    field = field.or(field_index(&access.member));
                    &access.base
                }
                Expr::Index(access) => {
                    self.eval(&access.index);
                    &access.expr
                }
                Expr::Paren(inner) => &inner.expr,
                _ => break,
            };
        }
        let (name, is_launch) =
            (root.to_token_stream().to_string(), |index: usize| Field::ALL[index] != Field::Grid);
        // A local config that was built elsewhere shows only by the name of its field.
        if field.is_some_and(is_launch)
            && self.scopes.binding(&name).is_some_and(|value| value.sites().is_empty())
        {
            let sites = self.followed(Origin::Followed, at).sites();
            self.scopes.binding(&name).into_iter().for_each(|value| *value = Value::Holding(sites.clone()));
        }
        for site in self.eval(root).sites() {
            let site = &mut self.found.sites[site];
            match field {
                Some(index) => site.is_overwritten[index] = true,
                None => site.is_overwritten = [true; 3],
            }
            if field.is_none_or(is_launch) {
                (site.changed_at, site.is_checked) = (Some(at), false);
            }
        }
    }
}

fn is_named_plan(node: &impl ToTokens) -> bool {
    node.to_token_stream().to_string().to_lowercase().contains("plan")
}
