//! Gives each launch two verdicts, one for its geometry and one for its arguments. A verdict is unchecked until
//! something shows otherwise, and every unchecked one warns.

use super::arguments::{List, Pending};
use crate::body::bounds::End;
use crate::body::found::Body;
use crate::body::found::Builder;
use crate::body::site::{Checker, Origin, Site};
use crate::body::value::Variant;
use crate::parse::argument::Part;
use crate::parse::diagnostics::{At, Diagnostics};
use crate::resolve::facts::Member;
use crate::resolve::setup::Setup;
use launch_config_arch::Axis;
use launch_config_arch::check::{Field, Key, Lint, Unchecked, pattern};
use syn::LitStr;

#[derive(PartialEq)]
pub enum Verdict {
    Proved,
    AtRunTime,
    /// A warning has said why.
    Unchecked,
}

pub fn warn(why: Unchecked, at: At, setup: &Setup, out: &mut Diagnostics) {
    out.lint(&setup.levels, why.lint(), at, why.message());
}

/// The verdict on the values of a config that only run time knows. The rules judge its constants.
pub fn geometry(site: &Site, setup: &Setup, out: &mut Diagnostics) -> Verdict {
    // Each reason why the config is not proved, with the run-time check that covers it, if any.
    let after_change = site.checked_by.filter(|_| !site.escapes_changed);
    let mut open = Vec::from_iter(site.changed_at.map(|at| (Unchecked::ChangedLater, at, after_change)));
    match (site.origin, site.launched_unchecked_at) {
        _ if site.is_unused() => return Verdict::Proved,
        (Origin::Unreadable, _) => open.push((Unchecked::Unreadable, site.fields[0].at, None)),
        (Origin::Foreign, Some(at)) if open.is_empty() => open.push((Unchecked::BuiltElsewhere, at, None)),
        (Origin::Foreign, _) if open.is_empty() && site.checked_by.is_some() => {
            open.push((Unchecked::BuiltElsewhere, site.fields[0].at, site.checked_by))
        }
        (Origin::Followed, Some(at)) => open.push((Unchecked::BuiltElsewhere, at, Some(Checker::Plan))),
        _ => {}
    }
    for field in Field::ALL {
        let (variants, at) = (site.variants(field, Some(End::Most)), site.fields[field as usize].at);
        // Nearly every grid's x is a run-time value, and its limit is far off.
        let is_open = |&axis: &Axis| variants.iter().any(|variant| variant.axes[axis as usize].is_run_time());
        let why = match field {
            Field::Grid => [Axis::Y, Axis::Z].into_iter().find(is_open).map(Unchecked::GridAxis),
            _ => variants.iter().any(Variant::is_run_time).then_some(Unchecked::RunTimeValue(field)),
        };
        open.extend(why.map(|why| (why, at, site.checker())));
    }
    let (mut verdict, block) = (Verdict::Proved, setup.entry(Key::Block).or(setup.entry(Key::BlockRange)));
    for (why, at, checker) in open {
        let is_about_the_block =
            !matches!(why, Unchecked::GridAxis(_) | Unchecked::RunTimeValue(Field::Smem));
        match (checker, block.filter(|_| is_about_the_block)) {
            (Some(Checker::Plan), _) | (Some(_), None) => {
                verdict = if verdict == Verdict::Proved { Verdict::AtRunTime } else { verdict };
                continue;
            }
            (Some(_), Some(block)) => {
                let message = format!(
                    "the block may differ from `block = {}`{}",
                    block.spelled(),
                    Unchecked::ONLY_PLAN_KNOWS
                );
                out.lint(&setup.levels, Lint::UncheckedSite, at, message)
            }
            (None, _) => warn(why, at, setup, out),
        }
        verdict = Verdict::Unchecked;
    }
    verdict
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
) -> Option<Pending> {
    let members = Some(locked(setup)).filter(|members| !members.is_empty())?;
    let is_alone = body.builders.iter().filter(|builder| builder.is_used()).count() == 1;
    let is_whole = |&call: &usize| body.calls[call].0.part == Part::All;
    let launch_at = builder.launch_at.filter(|_| builder.lost_at.is_none());
    let why = match launch_at {
        _ if builder.has_plain_args && builder.calls.iter().any(is_whole) => {
            Some((Unchecked::BesideArgs, builder.at))
        }
        _ if !builder.calls.is_empty() => return None,
        _ if !builder.is_own => Some((Unchecked::ForeignBuilder, builder.at)),
        _ if !is_alone => Some((Unchecked::SeveralBuilders, builder.at)),
        None => Some((Unchecked::LostChain, builder.lost_at.unwrap_or(builder.at))),
        Some(_) => None,
    };
    if let Some((why, at)) = why {
        unchecked_args(why, at, builder.variable.as_deref(), setup, out);
    }
    let list = List {
        args: &builder.args,
        labels: &[],
        part: if launch_at.is_some() { Part::All } else { Part::First },
        at: builder.launch_at.unwrap_or(builder.at),
        is_sure: is_named && launch_at.is_some(),
        is_chain: true,
    };
    (is_alone && builder.is_own && builder.calls.is_empty()).then(|| list.check(members, &setup.levels, out))
}

/// The warning, with the `args!` line to write.
pub fn unchecked_args(why: Unchecked, at: At, builder: Option<&str>, setup: &Setup, out: &mut Diagnostics) {
    let (Some(first), Some(facts)) = (locked(setup).first(), &setup.facts) else { return };
    let kernel = match facts.symbols.as_slice() {
        [_] if !facts.is_family && syn::parse_str::<syn::Ident>(&first.name).is_ok() => first.name.clone(),
        [name] => format!("{name:?}"),
        names => format!("{names:?}"),
    };
    let operands = first.params.iter().flatten().map(|param| {
        // C++ allows names such as `in` and `type`, which are Rust's keywords.
        let is_a_name = param.name != "gen" && syn::parse_str::<syn::Ident>(&param.name).is_ok();
        let (borrow, suffix) =
            (if param.element.is_some() { "" } else { "&" }, if is_a_name { "" } else { "_" });
        format!("{borrow}{}{suffix}", if param.name.is_empty() { "arg" } else { &param.name })
    });
    let line =
        format!("args!({}, {kernel}({}))", builder.unwrap_or("builder"), Vec::from_iter(operands).join(", "));
    let message = format!("{}\n  = help: push them with `launch_config::{line}`", why.message());
    out.lint(&setup.levels, why.lint(), at, message);
}

/// Warns if `load_function` is given the name of a kernel that the attribute has not checked.
pub fn loaded(symbol: &LitStr, setup: &Setup, name: Option<&str>, out: &mut Diagnostics) {
    let (text, members) = (symbol.value(), setup.members());
    let checked = match (members, name) {
        ([], Some(name)) if !pattern::matches(name, &text) => name.into(),
        ([], _) => return,
        _ if members.iter().any(|member| member.symbol == text) => return,
        _ => setup.facts.iter().flat_map(|facts| facts.symbols.clone()).collect::<Vec<_>>().join("`, `"),
    };
    let message = format!(
        "this loads `{}`, but the launches here are checked against `{checked}`",
        text.escape_debug()
    );
    out.lint(&setup.levels, Lint::MissingKernel, symbol.span(), message);
}
