//! Gives each launch two verdicts, one for its geometry and one for its arguments. A verdict is unchecked until
//! something shows otherwise, and every unchecked one warns.

use super::arguments::{List, Open};
use crate::body::{Body, Builder, Checker, Origin, Site};
use crate::parse::{At, Diagnostics, Part};
use crate::resolve::{Member, Setup};
use launch_config_arch::Axis;
use launch_config_arch::check::Unchecked::{self, *};
use launch_config_arch::check::{Field, Key, Lint, pattern};
use syn::LitStr;

pub fn warn(why: Unchecked, at: At, setup: &Setup, out: &mut Diagnostics) {
    out.lint(&setup.levels, why.lint(), at, why.message(false));
}

/// Warns of each value of a config that only run time knows, and that no check sees. The rules judge its constants.
/// Returns whether the site relies on a check.
pub fn geometry(site: &Site, setup: &Setup, out: &mut Diagnostics) -> bool {
    let (has_block, fate) = (setup.entry(Key::Block).or(setup.entry(Key::BlockRange)).is_some(), &site.fate);
    // Each reason why the site is not proved, and whether it is about the block.
    let mut open = Vec::from_iter(match (fate.changed_at, site.origin) {
        (Some(at), origin) => Some((ChangedLater, at, fate.has_new_block || origin == Origin::Foreign)),
        (_, Origin::Unreadable) => Some((Unreadable, site.fields[0].at, true)),
        (_, Origin::Foreign) if fate.is_used => Some((BuiltElsewhere, site.fields[0].at, true)),
        _ => None,
    });
    for field in Field::ALL {
        // A bound does not show that a block is the one that the attribute or the kernel asks for.
        let is_fixed = has_block || setup.targets.iter().any(|target| target.required_block().is_some());
        let variants = site.variants(field, field != Field::Block || !is_fixed);
        let is_open = |axis: usize| variants.iter().any(|variant| variant.nums[axis].is_run_time());
        let why = match field {
            // Nearly every grid's x is a run-time value, and its limit is far off.
            Field::Grid => [Axis::Y, Axis::Z].into_iter().find(|&axis| is_open(axis as usize)).map(GridAxis),
            _ => (0..field.axes()).any(is_open).then_some(RunTimeValue(field)),
        };
        open.extend(why.map(|why| (why, site.fields[field as usize].at, field == Field::Block)));
    }
    for &(why, at, is_about_the_block) in &open {
        let why = match site.checker() {
            None => why,
            Some(Checker::Builder | Checker::Device) if has_block && is_about_the_block => MayDiffer,
            Some(_) => continue,
        };
        out.lint(&setup.levels, why.lint(), at, why.message(fate.meets_a_wrapper));
    }
    if site.origin == Origin::Followed { fate.is_used } else { !open.is_empty() && site.checker().is_some() }
}

/// The members that arguments can be compared with: those of a lock that is not stale.
fn locked(setup: &Setup) -> &[Member] {
    setup.facts.as_ref().filter(|facts| facts.compiler.is_some()).map_or(&[], |facts| facts.trusted())
}

/// Checks the `.arg`s of a builder, and warns of those that cannot be checked. `args!` checks its own. `is_named`
/// tells whether the attribute surely names this function's kernel.
pub fn arguments(
    builder: &Builder,
    body: &Body,
    setup: &Setup,
    is_named: bool,
    out: &mut Diagnostics,
) -> Vec<Open> {
    if let Some(at) = builder.refilled_at {
        warn(Refilled, at, setup, out);
    }
    let members = locked(setup);
    let is_alone = body.builders.iter().filter(|builder| builder.is_used()).count() == 1;
    let is_whole = |&call: &usize| body.calls[call].0.part == Part::All;
    let launch_at = builder.launch_at.filter(|_| builder.lost_at.is_none());
    let why = match launch_at {
        _ if builder.has_plain_args && builder.calls.iter().any(is_whole) => Some((BesideArgs, builder.at)),
        _ if !builder.calls.is_empty() => None,
        _ if !builder.is_own => Some((ForeignBuilder, builder.at)),
        _ if !is_alone => Some((SeveralBuilders, builder.at)),
        None => Some((LostChain, builder.lost_at.unwrap_or(builder.at))),
        Some(_) => None,
    };
    if let Some((why, at)) = why {
        unchecked_args(why, at, builder.variable.as_deref(), setup, out);
    }
    let list = List {
        args: &builder.args,
        part: if launch_at.is_some() { Part::All } else { Part::First },
        at: builder.launch_at.unwrap_or(builder.at),
        is_sure: is_named && launch_at.is_some(),
        is_chain: true,
    };
    let is_comparable = is_alone && builder.is_own && builder.calls.is_empty() && !members.is_empty();
    if is_comparable { list.check(members, &setup.levels, out) } else { Vec::new() }
}

/// The warning, with the `args!` line to write.
pub fn unchecked_args(why: Unchecked, at: At, builder: Option<&str>, setup: &Setup, out: &mut Diagnostics) {
    let (Some(first), Some(facts)) = (locked(setup).first(), &setup.facts) else { return };
    let kernel = match facts.symbols.as_slice() {
        [_] if !facts.is_family && syn::parse_str::<syn::Ident>(&first.name).is_ok() => first.name.clone(),
        [name] => format!("{name:?}"),
        names => format!("{names:?}"),
    };
    let operands = first.params().iter().map(|param| {
        // C++ allows names such as `in` and `type`, which are Rust's keywords.
        let is_a_name = param.name != "gen" && syn::parse_str::<syn::Ident>(&param.name).is_ok();
        let name = if is_a_name { param.name.clone() } else { format!("{}_arg", param.name) };
        if param.element.is_some() { name } else { format!("&{name}") }
    });
    let (builder, operands) = (builder.unwrap_or("builder"), Vec::from_iter(operands).join(", "));
    let line = format!("args!({builder}, {kernel}({operands}))");
    let message = format!("{}\n  = help: push them with `launch_config::{line}`", why.message(false));
    out.lint(&setup.levels, why.lint(), at, message);
}

/// Warns if `load_function` is given the name of a kernel that the attribute has not checked.
pub fn loaded(symbol: &LitStr, setup: &Setup) -> Diagnostics {
    let (text, mut found) = (symbol.value(), Diagnostics::default());
    let checked = match (setup.members(), &setup.facts) {
        ([], _) => setup.name.text.clone().filter(|name| !pattern::matches(name, &text)),
        (members, _) if members.iter().any(|member| member.symbol == text) => None,
        (_, facts) => facts.as_ref().map(|facts| facts.symbols.join("`, `")),
    };
    if let (Some(checked), text) = (checked, text.escape_debug()) {
        let message = format!("this loads `{text}`, but the launches here are checked against `{checked}`");
        found.lint(&setup.levels, Lint::MissingKernel, symbol.span(), message);
    }
    found
}
