//! Follows each builder from its start, through its `.arg`s or its `args!`, to its launch.

use super::changes::place_name;
use super::found::Builder;
use super::value::Value;
use super::walk::Walk;
use crate::parse::argument::Argument;
use crate::parse::call::Call;
use crate::parse::diagnostics::At;
use crate::parse::node::Node;
use crate::parse::step::peeled;
use syn::Expr;

impl Walk<'_> {
    pub(super) fn add_builder(&mut self, at: At, is_own: bool, is_checked: bool) -> usize {
        let (position, path, lost_at) = (self.position.clone(), self.path, (!is_own).then_some(at));
        self.found.builders.push(Builder {
            at,
            position,
            is_own,
            is_checked,
            path,
            lost_at,
            ..Default::default()
        });
        self.found.builders.len() - 1
    }

    /// Evaluates the receiver of a method. A builder stays followed here, while any other use of its variable ends
    /// the chain.
    pub(super) fn receiver(&mut self, expr: &Expr) -> Value {
        let name = if let Expr::Path(_) = peeled(expr) { place_name(expr) } else { None };
        match name.and_then(|name| self.scopes.binding(&name).cloned()) {
            Some(builder @ Value::Builder(_)) => builder,
            _ => self.eval(expr),
        }
    }

    /// The index of the builder that `expr` stands for. A builder from elsewhere is added, and followed from here on.
    pub(super) fn builder(&mut self, expr: &Expr, value: &Value) -> usize {
        let name = place_name(expr);
        let known = name.as_ref().and_then(|name| self.scopes.binding(name)).cloned();
        let index = match (value, known) {
            (&Value::Builder(index), _) | (_, Some(Value::Builder(index))) => index,
            _ => self.add_builder(At::of(expr), false, false),
        };
        let binding = name.as_ref().and_then(|name| self.scopes.binding(name));
        if let Some(binding) = binding.filter(|binding| binding.sites().is_empty()) {
            *binding = Value::Builder(index);
        }
        let variable = &mut self.found.builders[index].variable;
        *variable = variable.take().or(name);
        index
    }

    pub(super) fn lose(&mut self, value: &Value, at: Option<At>) {
        if let &Value::Builder(index) = value {
            let builder = &mut self.found.builders[index];
            builder.lost_at.get_or_insert(at.unwrap_or(builder.at));
        }
    }

    /// Reads `receiver.arg(arg)`. Under a branch, in a loop or after a launch, the argument's position is unknown, so
    /// the chain is lost.
    pub(super) fn push(&mut self, index: usize, receiver: &Expr, arg: &Expr) -> Value {
        let builder = &mut self.found.builders[index];
        builder.has_plain_args = true;
        if builder.path != self.path || builder.launch_at.is_some() || self.in_macro {
            builder.lost_at.get_or_insert(At::of(receiver));
        } else if builder.lost_at.is_none() {
            builder.args.push(Argument::new(arg, &|name| self.scopes.type_of(name)));
            builder.nodes.push(Node::of(arg));
        }
        Value::Builder(index)
    }

    pub(super) fn args_call(&mut self, call: Call, node: Option<Node>) -> Value {
        let outer = std::mem::replace(&mut self.in_macro, true);
        let receiver = self.receiver(&call.builder);
        let index = self.builder(&call.builder, &receiver);
        call.operands.iter().for_each(|(_, operand)| _ = self.eval(operand));
        self.in_macro = outer;
        self.found.builders[index].calls.push(self.found.calls.len());
        self.found.calls.push((call, node));
        Value::Builder(index)
    }

    /// Records that the configs in `value` are launched with this builder. For a config that a check has returned, so
    /// are the configs that the check was given.
    pub(super) fn pair(&mut self, index: usize, value: &Value) {
        let mut sites = self.held(value);
        while let Some(site) = sites.pop() {
            self.found.builders[index].sites.push(site);
            sites.extend(&self.found.sites[site].checked_from);
        }
    }
}
