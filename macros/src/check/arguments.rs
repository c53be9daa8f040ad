//! Compares the arguments of a chain or of `args!` with the kernel's parameters. In a family, an argument need fit
//! only one member.

use super::types;
use crate::parse::{Argument, At, Call, Diagnostics, Part};
use crate::resolve::{Facts, Member, Typed, from, name, setup};
use launch_config_arch::check::types::{Fit, Taken, best_fit, sizes};
use launch_config_arch::check::{Level, Levels, Lint, Weight};
use std::rc::Rc;
use syn::Ident;

/// Checks one `args!`. Returns the arguments that are left to the compiler, or `None` if the kernel is not found.
/// `known` is the kernel, if an attribute has found it already.
pub fn of_call(call: &Call, known: Option<Rc<Facts>>, out: &mut Diagnostics) -> Option<Vec<Open>> {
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

pub struct List<'a> {
    pub args: &'a [Argument],
    pub part: Part,
    /// What to blame for a wrong count.
    pub at: At,
    /// Whether the arguments surely are the kernel's, each in its place. If not, a mistake only warns.
    pub is_sure: bool,
    /// Whether an argument of an unknown type may push several.
    pub is_chain: bool,
}

/// An argument whose type only the compiler knows.
pub struct Open {
    pub index: usize,
    /// The number of its parameter, from 1.
    pub number: usize,
    pub at: At,
    pub level: Level,
    /// The distinct types that the family's kernels take at this position.
    pub taken: Vec<Taken>,
    /// The parts of a message of the form "argument {number} is `f32`, but {instead}".
    pub instead: String,
    pub help: String,
}

impl List<'_> {
    /// The index of the member's parameter that the first argument is for.
    fn start(&self, member: &Member) -> usize {
        if self.part == Part::Last { member.params().len() - self.args.len() } else { 0 }
    }

    /// The member's parameters that the arguments are for. It must have enough.
    fn typed<'m>(&self, member: &'m Member) -> &'m [Typed] {
        &member.params()[self.start(member)..][..self.args.len()]
    }

    /// Returns the arguments that are left to the compiler. There must be at least one member.
    pub fn check(&self, members: &[Member], levels: &Levels, out: &mut Diagnostics) -> Vec<Open> {
        let (given, weight) = (self.args.len(), if self.is_sure { Weight::Usual } else { Weight::Hint });
        let has_room = |count| count == given || (self.part != Part::All && count > given);
        let fitting = Vec::from_iter(members.iter().filter(|member| has_room(member.params().len())));
        if fitting.is_empty() {
            let mut message = self.wrong_count(members);
            let may_be_enough = self.is_chain
                && self.args.iter().any(|arg| arg.known.is_none())
                && members.iter().any(|member| member.params().len() > given);
            if may_be_enough {
                message += "\n  = note: that is right only if an argument of your own type pushes several";
            }
            match self.is_sure && !may_be_enough {
                true => out.error(self.at, message),
                false => out.lint(levels, Lint::UncheckedArgs, self.at, message),
            }
            return Vec::new();
        }
        self.check_names(&fitting, levels, out);
        let (level, mut left) = (levels.of(Lint::ArgType, weight), Vec::new());
        for (index, arg) in self.args.iter().enumerate().filter(|_| level != Level::Allow) {
            let open = self.open(index, &fitting, level);
            let Open { number, taken, instead, help, .. } = &open;
            match &arg.known {
                None => left.push(open),
                Some((given, _)) if best_fit(*given, taken) <= Fit::OtherSign => {}
                Some((given, spelled)) => {
                    let (sizes, help) = (sizes(*given, taken[0]), format!("\n  = help: {help}"));
                    let message = format!("argument {number} is `{spelled}`, but {instead}{sizes}{help}");
                    out.weighed(levels, Lint::ArgType, weight, arg.at, message);
                }
            }
        }
        left
    }

    /// A label must be the kernel's name. A variable's name is only a hint, so it only warns.
    fn check_names(&self, members: &[&Member], levels: &Levels, out: &mut Diagnostics) {
        let (first, start) = (self.typed(members[0]), self.start(members[0]) + 1);
        for (index, arg) in self.args.iter().enumerate() {
            let (Some(label), Typed { name, declared, .. }) = (&arg.label, &first[index]) else { continue };
            let has_it = members.iter().any(|member| types::is_named(label, &self.typed(member)[index]));
            if name.is_empty() && !has_it {
                let message =
                    "the kernel's name for this parameter is not known, so the label is not checked";
                out.lint(levels, Lint::UncheckedArgs, label.span(), message);
            } else if !has_it {
                let (number, there) = (start + index, format!("the kernel takes `{declared}` there"));
                let message = format!("argument {number} is labelled `{label}`, but {there}");
                out.lint(levels, Lint::ArgOrder, label.span(), message + &types::their_order(first));
            }
        }
        let names =
            Vec::from_iter(self.args.iter().map(|arg| arg.name.as_ref().filter(|_| arg.label.is_none())));
        let swaps = members.iter().map(|member| types::first_swap(&types::homes(&names, self.typed(member))));
        if let Some(&[(index, home), ..]) = swaps.collect::<Option<Vec<_>>>().as_deref() {
            let name = names[index].map(Ident::to_string).unwrap_or_default();
            let message =
                types::swapped("argument", start, &name, first, index, home) + &types::their_order(first);
            out.weighed(levels, Lint::ArgOrder, Weight::Hint, self.args[index].at, message);
        }
    }

    fn wrong_count(&self, members: &[Member]) -> String {
        let given = self.args.len();
        let nearest =
            members.iter().min_by_key(|member| member.params().len().abs_diff(given)).unwrap_or(&members[0]);
        let whose = match members {
            [_] => "the kernel".into(),
            _ => format!("no kernel of the family takes as many: `{}`", nearest.name),
        };
        let (least, plural) =
            (if self.part == Part::All { "" } else { "at least " }, if given == 1 { "" } else { "s" });
        let (taken, all) = (nearest.params().len(), types::all_of(nearest));
        format!("the launch has {least}{given} argument{plural}, but {whose} takes {taken}{all}")
    }

    fn open(&self, index: usize, members: &[&Member], level: Level) -> Open {
        let mut taken = Vec::new();
        for own in members.iter().map(|member| self.typed(member)[index].taken) {
            taken.extend((!taken.contains(&own)).then_some(own));
        }
        let (number, typed) = (self.start(members[0]) + index + 1, &self.typed(members[0])[index]);
        let instead = match taken.len() {
            1 => format!("the kernel takes {}", typed.shown()),
            _ => format!("it fits no kernel of the family: `{}` takes {}", members[0].name, typed.shown()),
        };
        let borrow = if typed.is_writable { "&mut " } else { "&" };
        let help = match &typed.element {
            // A signature writes a buffer as a slice, but a builder takes no slice.
            Some(element) => format!("pass a buffer such as `{borrow}CudaSlice<{element}>`"),
            None => format!("pass {}", typed.advice("a value of type ")),
        };
        Open { index, number, at: self.args[index].at, level, taken, instead, help }
    }
}
