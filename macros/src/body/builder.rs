//! Follows each builder from its start, through its `.arg`s or its `args!`, to its launch.

use super::found::Builder;
use super::scope::Here;
use super::site::Checker;
use super::uses::place_name;
use super::value::Value;
use super::walk::Walk;
use crate::parse::{Argument, At, Call, Node, Part, peeled};
use syn::{Expr, ExprMethodCall};

impl Walk {
    pub(super) fn add_builder(&mut self, at: At, is_own: bool, is_checked: bool) -> usize {
        let mut builder = Builder { at, is_own, is_checked, path: self.here.path, ..Default::default() };
        (builder.position, builder.lost_at) = (self.position.clone(), (!is_own).then_some(at));
        self.found.builders.push(builder);
        self.found.builders.len() - 1
    }

    /// Evaluates the receiver of a method. A builder stays followed here, while any other use of its variable ends
    /// the chain.
    pub(super) fn receiver(&mut self, expr: &Expr) -> Value {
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
    pub(super) fn push(&mut self, call: &ExprMethodCall, receiver: &Value) -> Value {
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
    pub(super) fn launch(&mut self, call: &ExprMethodCall, receiver: &Value, config: &Value) -> Value {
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
