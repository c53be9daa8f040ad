//! Checks the `.arg`s of a builder against the kernel's parameters. In a family, an argument need fit only one member.

use super::types::taken;
use crate::body::chain::{Chain, Followed};
use crate::parse::diagnostics::{At, Diagnostics};
use crate::resolve::facts::{Member, Typed};
use crate::resolve::setup::Setup;
use launch_config_arch::check::types::{Fit, Taken, best_fit};
use launch_config_arch::check::{Lint, Unchecked};

/// What the compiler must finish, since only it knows the types of some arguments.
#[derive(Default)]
pub struct OpenChain {
    pub args: Vec<OpenArg>,
    /// The error for too few arguments, unless one of `args` has a `PushKernelArg` of the user's.
    pub too_few: Option<(At, String)>,
    /// Whether a type that has no kind is checked by its size. That happens for each instance of a generic function.
    pub checks_sizes: bool,
}

pub struct OpenArg {
    pub index: usize,
    pub at: At,
    /// What the members take there, each once.
    pub taken: Vec<Taken>,
    pub expected: Expected,
}

/// The words about what the kernel takes.
#[derive(Default)]
pub struct Expected {
    /// It completes "argument 2 is `f32`, but".
    pub instead: String,
    pub help: String,
}

/// Whether the chain of a function and the kernel of its attribute surely belong together.
pub fn applies(setup: &Setup) -> bool {
    setup.name.leaf.is_some()
        && setup.facts.as_ref().is_some_and(|facts| facts.compiler.is_some() && !facts.trusted().is_empty())
}

pub fn check(chain: &Chain, setup: &Setup, out: &mut Diagnostics) -> OpenChain {
    let (members, levels) =
        (setup.facts.as_ref().map_or(&[][..], |facts| facts.trusted()), setup.lint_levels());
    let Followed { args, launch_at, .. } = match chain {
        Chain::Followed(followed) => followed,
        Chain::Lost(at) => {
            out.lint(&levels, Lint::UncheckedSite, *at, Unchecked::LostChain.message());
            return OpenChain::default();
        }
    };
    let count_of = |member: &Member| member.param_sizes.as_ref().map_or(0, Vec::len);
    let fitting = Vec::from_iter(members.iter().filter(|member| count_of(member) == args.len()));
    let open = |index: usize| OpenArg {
        index,
        at: args[index].at,
        taken: Vec::new(),
        expected: Expected::default(),
    };
    let unknown = (0..args.len()).filter(|&index| args[index].known.is_none());
    if let (true, Some(nearest)) =
        (fitting.is_empty(), members.iter().min_by_key(|member| count_of(member).abs_diff(args.len())))
    {
        let message = wrong_count(args.len(), count_of(nearest), nearest, members.len());
        if unknown.clone().next().is_some() && members.iter().any(|member| count_of(member) > args.len()) {
            return OpenChain {
                args: unknown.map(open).collect(),
                too_few: Some((*launch_at, message)),
                ..OpenChain::default()
            };
        }
        out.error(*launch_at, message);
        return OpenChain::default();
    }
    let mut chain = OpenChain::default();
    for (index, arg) in args.iter().enumerate() {
        let mut all = Vec::new();
        fitting
            .iter()
            .filter_map(|member| taken(member, index))
            .for_each(|taken| all.extend((!all.contains(&taken)).then_some(taken)));
        let Some((given, spelled)) = &arg.known else {
            chain.args.push(OpenArg {
                expected: expected(&fitting, index, all.len()),
                taken: all,
                ..open(index)
            });
            continue;
        };
        let message = || {
            let Expected { instead, help } = expected(&fitting, index, all.len());
            format!("argument {} is `{spelled}`, but {instead}\n  = help: {help}", index + 1)
        };
        match best_fit(*given, &all) {
            Fit::Yes | Fit::OtherSign => {}
            Fit::OtherKind | Fit::OtherSize => out.lint(&levels, Lint::ArgType, arg.at, message()),
        }
    }
    chain
}

fn wrong_count(given: usize, taken: usize, nearest: &Member, members: usize) -> String {
    let whose = if members > 1 {
        format!("no kernel of the family takes as many: `{}`", nearest.name)
    } else {
        "the kernel".into()
    };
    let declared = nearest
        .params
        .as_ref()
        .map(|params| Vec::from_iter(params.iter().map(|param| param.declared.as_str())).join(", "));
    let note = declared.map(|declared| format!("\n  = note: it takes `({declared})`")).unwrap_or_default();
    format!(
        "the launch has {given} argument{}, but {whose} takes {taken}{note}",
        if given == 1 { "" } else { "s" }
    )
}

/// `kinds` counts the different types that the members take there.
fn expected(members: &[&Member], index: usize, kinds: usize) -> Expected {
    let first = members[0];
    let whose = if kinds > 1 {
        format!("it fits no kernel of the family: `{}`", first.name)
    } else {
        "the kernel".into()
    };
    match (
        first.params.as_ref().and_then(|params| params.get(index)),
        first.param_sizes.as_ref().and_then(|sizes| sizes.get(index)),
    ) {
        (Some(typed), _) => {
            Expected { instead: format!("{whose} takes `{}`", typed.declared), help: what_to_pass(typed) }
        }
        (None, size) => Expected {
            instead: format!("{whose} takes {} bytes", size.unwrap_or(&0)),
            help: "pass a type of that size".into(),
        },
    }
}

/// A signature writes a buffer as a slice, but the builder takes no slice.
fn what_to_pass(typed: &Typed) -> String {
    let mutability = if typed.is_writable { "mut " } else { "" };
    match &typed.element {
        Some(element) => format!("pass a buffer such as `&{mutability}CudaSlice<{element}>`"),
        None => format!("pass a value of type `{}`", typed.rust),
    }
}
