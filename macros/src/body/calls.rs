//! Reads calls: those that compute, check or launch a config, and all others, through which a config escapes.

use super::changes::place_name;
use super::configs::field_named;
use super::scope::PLAN;
use super::site::{ALL_PARTS, Checker, Origin, Written, parts_of};
use super::value::{Condition, Fork, Proof, Value, test};
use super::walk::Walk;
use crate::parse::argument::written_type;
use crate::parse::diagnostics::At;
use crate::parse::step::{self, IntType, peeled};
use crate::parse::tokens;
use crate::resolve::names::Conversion;
use launch_config_arch::check::Field;
use launch_config_arch::check::number::Op;
use quote::ToTokens;
use std::rc::Rc;
use syn::{Expr, ExprCall, ExprMethodCall, Lit};

/// The methods of `Plan`. Any other method shows that `PLAN` is the user's own constant.
const PLAN_METHODS: [&str; 9] =
    ["block", "occupancy", "config", "with_block", "with_smem", "check", "bind", "clone", "to_string"];
/// Methods that change nothing in a `mut` variable.
const READING: [&str; 8] = ["len", "iter", "into_iter", "is_some", "is_none", "is_empty", "as_ref", "map"];

impl Walk<'_> {
    pub(super) fn call(&mut self, call: &ExprCall) -> Value {
        if step::measured_type(call).is_some() {
            return self.constant(call, None);
        }
        let (at, function) =
            (At::of(call), if let Expr::Path(path) = peeled(&call.func) { Some(path) } else { None });
        let names = Vec::from_iter(
            function.iter().flat_map(|path| &path.path.segments).map(|segment| segment.ident.to_string()),
        );
        let names = Vec::from_iter(names.iter().map(String::as_str));
        match (names.as_slice(), Vec::from_iter(&call.args).as_slice()) {
            (
                [.., "launch_kernel" | "launch_cooperative_kernel"],
                &[function, grid, block, smem, stream, args],
            ) => {
                [function, stream, args].into_iter().for_each(|arg| drop(self.eval(arg)));
                return self.raw_launch([block, smem, grid], args);
            }
            ([.., "drop"], [value]) => return self.receiver(value).map(&mut |_| Value::RunTime),
            ([.., "load_function"], [_, name]) => self.loads(name),
            _ => {}
        }
        let builders = self.found.builders.len();
        let args = Vec::from_iter(call.args.iter().map(|arg| self.argument(arg)));
        if let (Some(origin), [items]) =
            (function.and_then(|path| self.for_num_elems_of(path)), args.as_slice())
        {
            return self.for_num_elems(origin, items, at);
        }
        self.eval(&call.func);
        match (names.as_slice(), args.as_slice()) {
            ([.., "Plan" | "Kernel", "check"], [_, config]) => {
                self.checked(&call.args[1], config, Checker::Plan, at)
            }
            ([.., "launch_config", "check"], [_, config]) => {
                self.checked(&call.args[1], config, Checker::Device, at)
            }
            ([ty, "from"], [number @ (Value::Num(_) | Value::Bounded(..))])
                if IntType::named(ty).is_some() =>
            {
                number.clone()
            }
            (["Ok" | "Some"], [value]) => Value::Holding(value.sites()),
            _ => self.hand_over(&args, builders, at),
        }
    }

    /// Evaluates an operand of a comparison or an argument of a call, and notes its constants as tested.
    pub(super) fn argument(&mut self, arg: &Expr) -> Value {
        let value = self.eval(arg);
        self.tests(arg, &value);
        value
    }

    fn loads(&mut self, name: &Expr) {
        if let Expr::Lit(syn::ExprLit { lit: Lit::Str(name), .. }) = peeled(name) {
            self.found.loads.push((name.clone(), self.position.clone()));
        }
    }

    /// Reads the arguments of an unknown call, which may launch each config with each builder that it is given.
    /// Builders from index `first` on were found inside the arguments, as in a closure.
    fn hand_over(&mut self, values: &[Value], first: usize, at: At) -> Value {
        let given = values
            .iter()
            .filter_map(|value| if let Value::Builder(index) = value { Some(*index) } else { None });
        let builders = Vec::from_iter(given.chain(first..self.found.builders.len()));
        for value in values {
            self.escape(value);
            builders.iter().for_each(|&builder| self.pair(builder, value));
            for site in self.held(value) {
                self.found.sites[site].uses.last_mut().into_iter().for_each(|last| last.may_come_back = true);
                if builders.is_empty() && self.found.handed_on.is_none() {
                    self.found.handed_on = Some((at, self.position.clone()));
                }
            }
        }
        Value::RunTime
    }

    pub(super) fn method_call(&mut self, call: &ExprMethodCall) -> Value {
        let (method, at) = (call.method.to_string(), At::of(call));
        let receiver = self.receiver(&call.receiver);
        let builders = self.found.builders.len();
        let args = Vec::from_iter(call.args.iter().map(|arg| self.argument(arg)));
        if let Some(value) = self.verdict_method(&method, &receiver, &args, at) {
            return value;
        }
        let is_own_plan =
            matches!(receiver, Value::Plan) && place_name(&call.receiver).is_some_and(|name| name == PLAN);
        self.found.plan_may_be_the_users |= is_own_plan && !PLAN_METHODS.contains(&method.as_str());
        // The compiler is asked later whether a constant is a plan.
        let maybe_plan =
            if let Value::Constant(leaf, at) = &receiver { Some((leaf.clone(), *at)) } else { None };
        let is_plan = matches!(receiver, Value::Plan) || maybe_plan.is_some();
        match (method.as_str(), args.as_slice()) {
            ("check", [config]) if is_plan => {
                self.found.plan_checks += usize::from(is_own_plan);
                config
                    .sites()
                    .into_iter()
                    .for_each(|site| self.found.sites[site].maybe_plan = maybe_plan.clone());
                self.checked(&call.args[0], config, Checker::Plan, at)
            }
            ("launch_with", [_, config, rest @ ..]) => {
                config.sites().into_iter().for_each(|site| self.found.sites[site].is_launched = true);
                self.meets_a_check(config, Checker::Plan);
                self.hand_over(rest, builders, at)
            }
            ("launch_builder" | "checked_builder", [_]) => {
                Value::Builder(self.add_builder(call.method.span().into(), true, method == "checked_builder"))
            }
            ("record_kernel_launch", [_]) => receiver,
            // `.arg("…")` with a string is that of a `Command`, and not of a builder.
            ("arg", [_]) if !matches!(&call.args[0], Expr::Lit(syn::ExprLit { lit: Lit::Str(_), .. })) => {
                self.escape(&args[0]);
                let builder = self.builder(&call.receiver, &receiver);
                self.push(builder, &call.receiver, &call.args[0])
            }
            ("launch" | "launch_cooperative", [config]) if self.may_launch(&receiver, &call.args[0]) => {
                self.found.launches[usize::from(method != "launch")] += 1;
                self.launch_with_builder(call, &receiver, config)
            }
            ("load_function", [_]) => {
                self.loads(&call.args[0]);
                Value::RunTime
            }
            ("config", [_]) if is_plan => {
                let is_own = !self.declares_plan()
                    && tokens::roots(call.receiver.to_token_stream())
                        .first()
                        .is_some_and(|root| root == PLAN);
                let site = self.add_unseen(if is_own { Origin::Computed } else { Origin::Followed }, at);
                self.found.sites[site].maybe_plan = maybe_plan;
                Value::Config(site)
            }
            ("kernel", []) => Value::Plan,
            ("block", []) if matches!(receiver, Value::Plan) => Value::Planned,
            ("with_block" | "with_smem", [_]) if is_plan => Value::Plan,
            ("bind", [_]) if is_plan => {
                self.found.opt_ins += 1;
                Value::Plan
            }
            ("unwrap" | "expect", _) => self.accept(receiver),
            ("map_err" | "inspect_err" | "context" | "with_context" | "clone", _) => match receiver {
                Value::Verdict(..) => receiver,
                _ => receiver.unwrapped(),
            },
            ("into", []) if matches!(receiver, Value::Num(_) | Value::Bounded(..) | Value::Tuple(..)) => {
                receiver
            }
            ("clamp", [least, most]) => {
                let bounded = receiver
                    .map(&mut |value| Value::Bounded(Rc::new(value.bounds(Conversion::Operand, at)), at));
                bounded.apply(Op::Max, least, Conversion::Operand, at).apply(
                    Op::Min,
                    most,
                    Conversion::Operand,
                    at,
                )
            }
            _ => {
                let may_change = matches!(receiver, Value::Mutable(_)) && !READING.contains(&method.as_str());
                if may_change || method.ends_with("_assign") || method == "clone_from" {
                    self.change(&call.receiver, None);
                } else {
                    self.tests(&call.receiver, &receiver);
                    self.lose(&receiver, Some(call.method.span().into()));
                    self.escape(&receiver);
                }
                let builder = matches!(receiver, Value::Builder(_)).then_some(receiver);
                self.hand_over(&Vec::from_iter(args.into_iter().chain(builder)), builders, at)
            }
        }
    }

    /// The methods of a check's `Result` that look at its verdict, or fall back on something else.
    fn verdict_method(&mut self, method: &str, receiver: &Value, args: &[Value], at: At) -> Option<Value> {
        let Value::Verdict(passed, site) = receiver else { return None };
        Some(match (method, args) {
            ("ok", []) => receiver.clone(),
            ("is_ok" | "is_some", []) => test(self.ask(passed), false),
            ("is_err" | "is_none", []) => test(self.ask(passed), true),
            ("unwrap_or", [other]) => {
                self.ask(passed);
                let fork = Fork { depth: self.position.branches.len(), condition: Condition::RunTime };
                Value::arms([(Value::Config(*site), fork), (self.or_foreign(other, at), fork)])
            }
            _ => {
                if method.split('_').any(|word| word == "or") {
                    self.ask(passed);
                }
                return None;
            }
        })
    }

    fn meets_a_check(&mut self, config: &Value, checker: Checker) {
        self.used(config, ALL_PARTS, false);
        for site in config.sites() {
            let site = &mut self.found.sites[site];
            site.checked_by = site.checked_by.max(Some(checker));
        }
    }

    /// Reads a check of `config`. The check proves nothing until the code acts on the `Result` that this returns.
    fn checked(&mut self, expr: &Expr, config: &Value, checker: Checker, at: At) -> Value {
        let config =
            if let Value::Constant(..) = config { config.clone() } else { self.config_at(expr, config) };
        self.meets_a_check(&config, checker);
        let (given, result) = (self.held(&config), self.add_unseen(Origin::Followed, at));
        let passed = |&site: &usize| {
            let given = &self.found.sites[site];
            Proof::Passed { site, changes: given.changes, usage: given.uses.len() - 1 }
        };
        let verdict = Value::Verdict(given.iter().map(passed).collect(), result);
        self.found.sites[result].checked_from = given;
        verdict
    }

    /// Whether `receiver.launch(arg)` may be a builder's launch. A launcher without parameters also has a `launch`
    /// with one argument, which is a stream.
    fn may_launch(&self, receiver: &Value, arg: &Expr) -> bool {
        let ty = written_type(arg, &|name| self.scopes.type_of(name));
        let is_stream = matches!(peeled(arg), Expr::Reference(_))
            || ty.is_some_and(|ty| tokens::mentions(ty.to_token_stream(), "CudaStream"));
        (self.in_unsafe || matches!(receiver, Value::Builder(_))) && !is_stream
    }

    fn launch_with_builder(&mut self, call: &ExprMethodCall, receiver: &Value, config: &Value) -> Value {
        let (index, expr) = (self.builder(&call.receiver, receiver), &call.args[0]);
        let is_parameter = place_name(expr).is_some_and(|name| self.found.parameters.contains(&name));
        self.found.launched_parameters += usize::from(is_parameter);
        let builder = &mut self.found.builders[index];
        builder.launch_at.get_or_insert(call.method.span().into());
        let config = match (builder.is_checked, builder.is_own || !builder.calls.is_empty()) {
            (true, _) => {
                let config = self.launched(expr, config);
                self.meets_a_check(&config, Checker::Builder);
                config
            }
            (_, true) => self.launch(expr, config),
            // The receiver may be no builder, so a constant argument may be no config.
            _ => {
                let hide = |value: &Value| {
                    if let Value::Constant(..) = value { Value::RunTime } else { value.clone() }
                };
                self.launch(expr, &config.map(&mut { hide }))
            }
        };
        self.pair(index, &config);
        Value::RunTime
    }

    /// The sites of a value that is launched, and so is surely a config.
    fn launched(&mut self, expr: &Expr, config: &Value) -> Value {
        let config = config.map(&mut |config| match config {
            Value::Constant(..) => {
                let base = Written { value: config.clone(), at: At::of(expr), names: self.names_in(expr) };
                let fields = Field::ALL.map(|field| self.inherited(&base, field));
                Value::Config(self.add(Origin::Guessed, fields))
            }
            _ => config.clone(),
        });
        self.config_at(expr, &config)
    }

    /// Reads a launch that does not check `config`.
    fn launch(&mut self, expr: &Expr, config: &Value) -> Value {
        let config = self.launched(expr, config);
        self.escape(&config);
        for site in self.held(&config) {
            if !self.state(site).is_checked {
                self.found.sites[site].launched_unchecked_at.get_or_insert(At::of(expr));
            }
        }
        config
    }

    /// `launch_kernel`, which takes a config's fields one by one. They are in the order of `Field::ALL`.
    fn raw_launch(&mut self, args: [&Expr; 3], params: &Expr) -> Value {
        let builder = self.add_builder(At::of(params), false, false);
        self.found.builders[builder].launch_at = Some(At::of(params));
        let fields = Field::ALL.map(|field| match peeled(args[field as usize]) {
            Expr::Field(access) if field_named(&access.member) == Some(field) => {
                let config = self.eval(&access.base);
                if field == Field::Block {
                    self.launch(&access.base, &config);
                }
                self.escape_parts(&config, parts_of(field));
                Written { value: Value::Planned, at: At::of(access), names: Default::default() }
            }
            arg => self.written(arg),
        });
        self.add(Origin::Guessed, fields);
        Value::RunTime
    }
}
