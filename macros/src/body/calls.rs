//! Reads calls: those that compute, check or launch a config, and all others, through which a config escapes.

use super::changes::place_name;
use super::configs::field_named;
use super::scope::PLAN;
use super::site::{ALL_PARTS, Origin, Written, parts_of};
use super::value::Value;
use super::walk::{Walk, unwrapped};
use crate::parse::diagnostics::At;
use crate::parse::step::{self, IntType, peeled};
use crate::parse::tokens;
use crate::resolve::names::Conversion;
use launch_config_arch::check::Field;
use launch_config_arch::check::number::Op;
use quote::ToTokens;
use std::rc::Rc;
use syn::punctuated::Punctuated;
use syn::{Expr, ExprCall, ExprMethodCall, Token};

/// All that a `Plan` can be asked. Any other method shows that `PLAN` is the user's own.
const PLAN_METHODS: [&str; 9] =
    ["block", "occupancy", "config", "with_block", "with_smem", "check", "bind", "clone", "to_string"];
/// Methods of a `Result` that carry on whatever it holds.
const IGNORING: [&str; 12] = [
    "ok",
    "err",
    "is_ok",
    "is_err",
    "map",
    "map_err",
    "inspect_err",
    "context",
    "with_context",
    "unwrap_or",
    "unwrap_or_else",
    "unwrap_or_default",
];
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
                return self.raw_launch([block, smem, grid]);
            }
            ([.., "drop"], [value]) => return self.discard(value).map(&mut |_| Value::RunTime),
            _ => {}
        }
        let args = self.arguments(&call.args);
        if let (Some(origin), [items]) =
            (function.and_then(|path| self.for_num_elems_of(path)), args.as_slice())
        {
            return self.for_num_elems(origin, items, at);
        }
        self.eval(&call.func);
        match (names.as_slice(), args.as_slice()) {
            ([.., "Plan" | "Kernel" | "launch_config", "check"], [_, config]) => {
                self.checked(&call.args[1], config, at)
            }
            ([ty, "from"], [number @ (Value::Num(_) | Value::Bounded(..))])
                if IntType::named(ty).is_some() =>
            {
                number.clone()
            }
            (["Ok" | "Some"], [value]) => Value::Holding(value.sites()),
            _ => self.hand_over(&args),
        }
    }

    fn arguments(&mut self, args: &Punctuated<Expr, Token![,]>) -> Vec<Value> {
        let read = |arg| {
            let value = self.eval(arg);
            self.tests(arg, &value);
            value
        };
        args.iter().map(read).collect()
    }

    fn hand_over(&mut self, values: &[Value]) -> Value {
        for value in values {
            self.escape(value);
            for site in self.held(value) {
                self.found.sites[site].uses.last_mut().into_iter().for_each(|last| last.may_come_back = true);
            }
        }
        Value::RunTime
    }

    pub(super) fn method_call(&mut self, call: &ExprMethodCall) -> Value {
        let (method, at) = (call.method.to_string(), At::of(call));
        let receiver = if method.starts_with("unwrap_or") {
            self.discard(&call.receiver)
        } else {
            self.eval(&call.receiver)
        };
        let args = self.arguments(&call.args);
        let is_own_plan =
            matches!(receiver, Value::Plan) && place_name(&call.receiver).is_some_and(|name| name == PLAN);
        self.found.plan_may_be_the_users |= is_own_plan && !PLAN_METHODS.contains(&method.as_str());
        // A plan from elsewhere shows only by its name.
        let is_named = |words: &[&str]| match peeled(&call.receiver) {
            Expr::Path(path) => has_word(path, words),
            Expr::Field(field) => has_word(&field.member, words),
            Expr::MethodCall(call) => has_word(&call.method, words),
            _ => false,
        };
        let is_plan =
            || matches!(receiver, Value::Plan | Value::Constant(..)) || is_named(&["plan", "plans"]);
        match (method.as_str(), args.as_slice()) {
            ("check", [config]) if is_plan() || is_named(&["kernel"]) => {
                self.found.plan_checks += usize::from(is_own_plan);
                if let Value::Constant(leaf, at) = &receiver {
                    config
                        .sites()
                        .into_iter()
                        .for_each(|site| self.found.sites[site].checker = Some((leaf.clone(), *at)));
                }
                self.checked(&call.args[0], config, at)
            }
            ("launch_with", [_, config, rest @ ..]) => {
                config.sites().into_iter().for_each(|site| self.found.sites[site].is_launched = true);
                self.meets_a_check(config);
                self.hand_over(rest)
            }
            ("launch_builder", [_]) => Value::Builder { is_checked: false },
            ("checked_builder", [_]) => Value::Builder { is_checked: true },
            ("arg" | "record_kernel_launch", [_]) if matches!(receiver, Value::Builder { .. }) => receiver,
            ("launch" | "launch_cooperative", [config]) if self.in_unsafe && !is_a_stream(&call.args[0]) => {
                self.found.launches[usize::from(method != "launch")] += 1;
                let is_parameter =
                    place_name(&call.args[0]).is_some_and(|name| self.found.parameters.contains(&name));
                self.found.launched_parameters += usize::from(is_parameter);
                match receiver {
                    Value::Builder { is_checked: true } => self.meets_a_check(config),
                    Value::Builder { .. } => self.launch(&call.args[0], config),
                    // Any type can have a `launch`, so a constant that it is given need not be a config.
                    _ => {
                        let hide = |value: &Value| {
                            if let Value::Constant(..) = value { Value::RunTime } else { value.clone() }
                        };
                        self.launch(&call.args[0], &config.map(&mut { hide }))
                    }
                }
                Value::RunTime
            }
            ("config", [_]) if is_plan() => {
                let is_own = !self.declares_plan()
                    && tokens::roots(call.receiver.to_token_stream())
                        .first()
                        .is_some_and(|root| root == PLAN);
                Value::Config(self.add_unseen(if is_own { Origin::Computed } else { Origin::Followed }, at))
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
                    self.escape(&receiver);
                }
                self.hand_over(&args)
            }
        }
    }

    /// Evaluates an expression whose value is thrown away. A check in it then stops nothing.
    pub(super) fn discard(&mut self, expr: &Expr) -> Value {
        let (before, value) = (is_a_verdict(expr).then(|| self.flow.clone()), self.eval(expr));
        before.into_iter().for_each(|before| self.flow = before);
        value
    }

    fn meets_a_check(&mut self, config: &Value) {
        self.used(config, ALL_PARTS, false);
        config.sites().into_iter().for_each(|site| self.found.sites[site].has_met_a_check = true);
    }

    /// A check whose verdict counts for what follows. Returns the config that it hands back.
    fn checked(&mut self, expr: &Expr, config: &Value, at: At) -> Value {
        let config =
            if let Value::Constant(..) = config { config.clone() } else { self.config_at(expr, config) };
        self.meets_a_check(&config);
        config.sites().into_iter().for_each(|site| self.flow.entry(site).or_default().is_checked = true);
        Value::Config(self.add_unseen(Origin::Followed, at))
    }

    /// cudarc's builder launches `config`.
    fn launch(&mut self, expr: &Expr, config: &Value) {
        let at = At::of(expr);
        let config = config.map(&mut |config| match config {
            Value::Constant(..) => {
                let base = Written { value: config.clone(), at, names: self.names_in(expr) };
                let fields = Field::ALL.map(|field| self.inherited(&base, field));
                Value::Config(self.add(Origin::Guessed, fields))
            }
            _ => config.clone(),
        });
        let config = self.config_at(expr, &config);
        self.escape(&config);
        for site in self.held(&config) {
            if !self.state(site).is_checked {
                self.found.sites[site].launched_unchecked_at.get_or_insert(at);
            }
        }
    }

    /// `launch_kernel`, which takes a config's fields one by one. They are in the order of `Field::ALL`.
    fn raw_launch(&mut self, args: [&Expr; 3]) -> Value {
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

/// Whether it is the `Result` of a check, or something made from that which stops nothing.
fn is_a_verdict(expr: &Expr) -> bool {
    match peeled(expr) {
        Expr::MethodCall(call) if IGNORING.iter().any(|method| call.method == method) => {
            is_a_verdict(&call.receiver)
        }
        Expr::MethodCall(call) => call.method == "check",
        Expr::Call(call) => matches!(peeled(&call.func), Expr::Path(path) if has_word(path, &["check"])),
        _ => false,
    }
}

/// A launcher's `launch` can have a stream for its only argument.
fn is_a_stream(arg: &Expr) -> bool {
    matches!(peeled(arg), Expr::Reference(_)) || place_name(arg).is_some_and(|name| name.ends_with("stream"))
}

/// Whether one of `words` is a whole word of a name such as `tile_plan`.
fn has_word(node: &impl ToTokens, words: &[&str]) -> bool {
    let name = node.to_token_stream().to_string().to_lowercase();
    name.split(|c: char| !c.is_alphabetic()).any(|word| words.contains(&word))
}
