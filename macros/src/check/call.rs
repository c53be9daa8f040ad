//! Checks one `args!` against the kernels that it names.

use super::arguments::{List, Open};
use crate::parse::{Argument, Call, Diagnostics};
use crate::resolve::{Facts, from, name, setup};
use launch_config_arch::check::Lint;
use std::rc::Rc;

/// Returns the arguments that are left to the compiler, or `None` if the kernel is not found. `known` is the kernel, if
/// an attribute has found it already.
pub fn check(call: &Call, known: Option<Rc<Facts>>, out: &mut Diagnostics) -> Option<Vec<Open>> {
    let levels = setup::levels(&call.options, out);
    let facts = known.or_else(|| {
        let names = name::read_all(&call.names, out).filter(|names| !names.is_empty())?;
        let facts = from::lookup(call.options.value("from"), names, out)?;
        // That some target lacks the kernel has nothing to do with its arguments.
        for (lint, weight, at, message) in facts.lints.iter().filter(|own| own.0 != Lint::MissingKernel) {
            out.weighed(&levels, *lint, *weight, *at, message);
        }
        Some(facts.into())
    })?;
    let members = facts.trusted();
    if members.iter().any(|member| member.params.is_none()) {
        let message = "this file does not have the kernel's parameters, so the arguments are not checked";
        out.lint(&levels, Lint::UncheckedArgs, call.kernel_at, message);
        return Some(Vec::new());
    }
    let argument = |(label, operand): &(Option<_>, _)| Argument {
        label: label.clone(),
        ..Argument::new(operand, &|_| None)
    };
    let args = Vec::from_iter(call.operands.iter().map(argument));
    let list = List { args: &args, part: call.part, at: call.kernel_at, is_sure: true, is_chain: false };
    Some(if members.is_empty() { Vec::new() } else { list.check(members, &levels, out) })
}
