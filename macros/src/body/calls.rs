//! Reads calls: those that compute, check or launch a config, those that make up a builder's chain, and all others,
//! through which a config escapes.

use super::found::{Builder, Checker, Origin};
use super::scope::Here;
use super::uses::place_name;
use super::value::Value;
use super::walk::Walk;
use crate::parse::{Argument, At, Call, IntType, Node, Part, literal, peeled, step, tokens};
use crate::resolve::Conversion::Operand;
use launch_config_arch::check::number::Op;
use quote::ToTokens;
use syn::{Expr, ExprCall, ExprMethodCall, Lit};

/// Methods that change nothing in a `mut` variable.
const READING: [&str; 8] = ["len", "iter", "into_iter", "is_some", "is_none", "is_empty", "as_ref", "map"];

impl Walk {
    pub(super) fn call(&mut self, call: &ExprCall) -> Value {
        if step::measured_type(call).is_some() {
            return self.constant(call);
        }
        let function = if let Expr::Path(path) = peeled(&call.func) { Some(path) } else { None };
        let mut names =
            function.iter().flat_map(|path| &path.path.segments).map(|part| part.ident.to_string());
        let [name, owner] = [names.next_back(), names.next_back()].map(Option::unwrap_or_default);
        match (name.as_str(), Vec::from_iter(&call.args).as_slice()) {
            ("launch_kernel" | "launch_cooperative_kernel", &[function, grid, block, smem, stream, args]) => {
                [function, stream, args].into_iter().for_each(|arg| drop(self.eval(arg)));
                let builder = self.add_builder(At::of(args), false, false);
                self.found.builders[builder].launch_at = Some(At::of(args));
                let fields = [block, smem, grid].map(|field| self.written(field));
                self.add(Origin::Guessed, fields);
                return Value::RunTime;
            }
            ("drop", [value]) => return self.receiver(value).map(&mut |_| Value::RunTime),
            ("load_function", [_, name]) => _ = self.loads(name),
            _ => {}
        }
        let (at, builders) = (At::of(call), self.found.builders.len());
        let args = Vec::from_iter(call.args.iter().map(|arg| self.eval(arg)));
        if let (Some(path), [items]) = (function, args.as_slice())
            && let Some(config) = self.for_num_elems(path, items, at)
        {
            return config;
        }
        self.eval(&call.func);
        match (owner.as_str(), name.as_str(), args.as_slice()) {
            ("Plan" | "Kernel", "check", [_, config]) => self.check(&call.args[1], config, Checker::Plan),
            ("launch_config", "check", [_, config]) => self.check(&call.args[1], config, Checker::Device),
            (ty, "from", [number]) if IntType::named(ty).is_some() && is_numbers(number) => number.clone(),
            ("", "Ok" | "Some", [value]) => value.opaque(),
            _ => self.hand_over(&args, builders, at),
        }
    }

    fn loads(&mut self, name: &Expr) -> Value {
        if let Some(Lit::Str(name)) = literal(name) {
            self.found.loads.push((name.clone(), self.position.clone()));
        }
        Value::RunTime
    }

    /// Reads the arguments of an unknown call, which may launch each config with each builder that it is given.
    /// Builders from index `first` on were found inside the arguments, as in a closure.
    fn hand_over(&mut self, values: &[Value], first: usize, at: At) -> Value {
        let (all, mut builders) =
            (Value::Tuple(values.into(), at), Vec::from_iter(first..self.found.builders.len()));
        for value in values {
            self.lose(value, None);
            builders.extend(if let Value::Builder(index) = value { Some(*index) } else { None });
        }
        self.escape(&all);
        for site in all.sites() {
            self.found.sites[site].fate.meets_a_wrapper = true;
            builders.iter().for_each(|&builder| self.found.builders[builder].sites.push(site));
            if builders.is_empty() && self.found.handed_on.is_none() {
                self.found.handed_on = Some((at, self.position.clone()));
            }
        }
        Value::RunTime
    }

    pub(super) fn method_call(&mut self, call: &ExprMethodCall) -> Value {
        let (method, at, plan_uses) = (call.method.to_string(), At::of(call), self.found.plan_uses);
        let (receiver, builders) = (self.receiver(&call.receiver), self.found.builders.len());
        let is_own_plan = self.found.plan_uses > plan_uses;
        let args = Vec::from_iter(call.args.iter().map(|arg| self.eval(arg)));
        // The compiler is asked later whether a constant is a plan.
        let maybe_plan =
            if let Value::Constant(leaf, at) = &receiver { Some((leaf.clone(), *at)) } else { None };
        let is_plan = matches!(receiver, Value::Plan) || maybe_plan.is_some();
        match (method.as_str(), args.as_slice()) {
            ("check", [config]) if is_plan => {
                self.found.plan_checks +=
                    usize::from(is_own_plan && matches!(&*call.receiver, Expr::Path(_)));
                let verdict = self.check(&call.args[0], config, Checker::Plan);
                self.each_site(&verdict, |site| site.maybe_plan = maybe_plan.clone());
                verdict
            }
            ("config", [_]) if is_plan => {
                let site = self.add_unseen(if is_own_plan { Origin::Computed } else { Origin::Followed }, at);
                self.found.sites[site].maybe_plan = maybe_plan;
                Value::Config(site)
            }
            ("bind" | "with_block" | "with_smem", [_]) if is_plan => {
                self.found.opt_ins += usize::from(method == "bind");
                Value::Plan
            }
            ("kernel", []) => Value::Plan,
            ("block", []) if matches!(receiver, Value::Plan) => Value::Planned,
            ("launch_with", [_, config, rest @ ..]) => {
                self.each_site(config, |site| site.fate.meets_a_launcher = true);
                self.meets_a_check(config, Checker::Plan);
                self.hand_over(rest, builders, at)
            }
            ("launch_builder" | "checked_builder", [_]) => {
                Value::Builder(self.add_builder(call.method.span().into(), true, method == "checked_builder"))
            }
            // `.arg("…")` with a string is that of a `Command`, and not of a builder.
            ("arg", [arg]) if !matches!(literal(&call.args[0]), Some(Lit::Str(_))) => {
                self.escape(arg);
                self.push(call, &receiver)
            }
            ("launch" | "launch_cooperative", [config]) if self.may_launch(&receiver, &call.args[0]) => {
                self.launch(call, &receiver, config)
            }
            ("load_function", [_]) => self.loads(&call.args[0]),
            ("record_kernel_launch" | "partial_grid", _) => receiver,
            ("unwrap" | "expect", _) => self.accept(receiver),
            ("ok" | "map_err" | "inspect_err" | "context" | "with_context" | "clone", _) => match receiver {
                Value::Verdict(..) => receiver,
                _ => receiver.unwrapped(),
            },
            ("into", []) if is_numbers(&receiver) => receiver,
            ("clamp", [least, most]) => {
                let bounded = receiver.map(&mut |value| Value::Bounded(value.bounds(Operand).into()));
                bounded.apply(Op::Max, least, Operand, at).apply(Op::Min, most, Operand, at)
            }
            _ => {
                self.asks(&receiver);
                self.lose(&receiver, Some(call.method.span().into()));
                let may_change = self.is_mutable(&call.receiver) && !READING.contains(&method.as_str());
                if may_change || method.ends_with("_assign") || method == "clone_from" {
                    self.change(&call.receiver);
                } else {
                    self.escape(&receiver);
                }
                let builder = matches!(receiver, Value::Builder(_)).then_some(receiver);
                self.hand_over(&Vec::from_iter(args.into_iter().chain(builder)), builders, at)
            }
        }
    }

    /// Whether `receiver.launch(arg)` may be a builder's launch. A launcher without parameters also has a `launch`
    /// with one argument, which is a stream.
    fn may_launch(&self, receiver: &Value, arg: &Expr) -> bool {
        let ty = self.scopes.written_type(arg);
        let is_stream = matches!(peeled(arg), Expr::Reference(_))
            || ty.is_some_and(|ty| tokens::mentions(ty.to_token_stream(), "CudaStream"));
        (self.here.in_unsafe || matches!(receiver, Value::Builder(_))) && !is_stream
    }

    pub(super) fn add_builder(&mut self, at: At, is_own: bool, is_checked: bool) -> usize {
        let mut builder = Builder { at, is_own, is_checked, path: self.here.path, ..Default::default() };
        (builder.position, builder.lost_at) = (self.position.clone(), (!is_own).then_some(at));
        self.found.builders.push(builder);
        self.found.builders.len() - 1
    }

    /// Evaluates the receiver of a method. A builder stays followed here, while any other use of its variable ends
    /// the chain.
    fn receiver(&mut self, expr: &Expr) -> Value {
        let name = if let Expr::Path(_) = peeled(expr) { place_name(expr) } else { None };
        match name.and_then(|name| self.scopes.value(&name)) {
            Some(builder @ Value::Builder(_)) => builder,
            _ => self.eval(expr),
        }
    }

    /// The index of the builder that `expr` stands for. A builder from elsewhere is added, and followed from here on.
    fn builder(&mut self, expr: &Expr, value: &Value) -> usize {
        let name = place_name(expr);
        let index = match (value, name.as_ref().and_then(|name| self.scopes.value(name))) {
            (&Value::Builder(index), _) | (_, Some(Value::Builder(index))) => index,
            _ => self.add_builder(At::of(expr), false, false),
        };
        if let Some(binding) = name.as_ref().and_then(|name| self.scopes.find(name)) {
            binding.value = Value::Builder(index);
        }
        let variable = &mut self.found.builders[index].variable;
        *variable = variable.take().or(name);
        index
    }

    /// If `value` is a builder, other code may now give it arguments.
    pub(super) fn lose(&mut self, value: &Value, at: Option<At>) {
        if let &Value::Builder(index) = value {
            let builder = &mut self.found.builders[index];
            builder.lost_at.get_or_insert(at.unwrap_or(builder.at));
        }
    }

    /// Reads `receiver.arg(arg)`. Under a branch, in a loop or after a launch, the argument's position is unknown, so
    /// the chain is lost.
    fn push(&mut self, call: &ExprMethodCall, receiver: &Value) -> Value {
        let (index, arg) = (self.builder(&call.receiver, receiver), &call.args[0]);
        let builder = &mut self.found.builders[index];
        builder.has_plain_args = true;
        if builder.path != self.here.path || builder.launch_at.is_some() || self.here.in_macro {
            builder.lost_at.get_or_insert(At::of(&call.receiver));
        } else if builder.lost_at.is_none() {
            builder.args.push(Argument::new(arg, &|name| self.scopes.type_of(name)));
        }
        Value::Builder(index)
    }

    pub(super) fn args_call(&mut self, call: Call, node: Option<Node>) -> Value {
        let index = self.inside(Here { in_macro: true, ..self.here }, |walk| {
            let receiver = walk.receiver(&call.builder);
            call.operands.iter().for_each(|(_, operand)| _ = walk.eval(operand));
            walk.builder(&call.builder, &receiver)
        });
        // A builder keeps its arguments after a launch, so a loop or a second `args!` adds to them.
        let variable = place_name(&call.builder).and_then(|name| self.scopes.find(&name));
        let is_in_a_loop = variable.is_some_and(|variable| variable.here.loops < self.here.loops);
        let builder = &mut self.found.builders[index];
        if call.part == Part::All
            && (builder.filled_on.replace(self.here.path) == Some(self.here.path) || is_in_a_loop)
        {
            builder.refilled_at = Some(At::of(&call.builder));
        }
        builder.calls.push(self.found.calls.len());
        self.found.calls.push((call, node));
        Value::Builder(index)
    }

    /// Reads `receiver.launch(config)`.
    fn launch(&mut self, call: &ExprMethodCall, receiver: &Value, config: &Value) -> Value {
        let (index, expr) = (self.builder(&call.receiver, receiver), &call.args[0]);
        self.found.launches[usize::from(call.method != "launch")] += 1;
        let builder = &mut self.found.builders[index];
        builder.launch_at.get_or_insert(call.method.span().into());
        let (is_checked, is_own) = (builder.is_checked, builder.is_own);
        // A receiver from elsewhere may be no builder, so a constant argument may be no config.
        let is_sure = is_checked || is_own || !builder.calls.is_empty();
        let config = self.launched(expr, &if is_sure { config.clone() } else { config.opaque() });
        self.found.builders[index].sites.extend(config.sites());
        if is_checked {
            self.meets_a_check(&config, Checker::Builder);
        } else {
            self.escape(&config);
            self.each_site(&config, |site| site.fate.meets_a_wrapper |= !is_own);
        }
        Value::RunTime
    }
}

/// Whether `from` and `into` leave it as it is. A bare constant may be of a type that converts in a way of its own.
fn is_numbers(value: &Value) -> bool {
    matches!(value, Value::Num(_) | Value::Bounded(_) | Value::Tuple(..))
}
