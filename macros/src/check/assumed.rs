//! `unused_axis` and `assumed_block` for values that only run time knows. The lints of `launch-config-arch` judge those
//! that are numbers at compile time.

use crate::body::site::Site;
use crate::body::value::Value;
use crate::parse::diagnostics::{At, Diagnostics};
use crate::parse::step::{Step, step};
use crate::parse::tokens::is_in_capitals;
use crate::resolve::setup::Setup;
use launch_config_arch::Axis;
use launch_config_arch::check::number::Op;
use launch_config_arch::check::{BlockUse, Field, Key, Lint, Planned, Spec};
use syn::Expr;

const NO_POWER_OF_TWO: &str = "the kernel halves its block, which is not known to be a power of two
  = note: a reduction that halves an odd number leaves a thread's value out
  = help: compute the block with `next_power_of_two`, and bound it with powers of two";

const COUNTS_CLUSTERS: &str = "the kernel's grid counts clusters, and not blocks
  = note: its `__block_size__` names a cluster, so each step of the grid starts a whole cluster of blocks
  = help: let `PLAN.config` or a launcher compute the grid, or divide it by the cluster's size";

/// A plan that is used only for the facts of its targets. Any block is given, so that none is searched for.
fn kernel(setup: &Setup) -> Option<Planned<'_>> {
    (!setup.targets.is_empty()).then(|| Planned::with_known_block(&setup.targets, Spec::EMPTY, [1; 3]))
}

/// A signature whose `block` is a range. `computed` is the expression before its `in`.
pub fn signature(setup: &Setup, computed: Option<&Expr>, out: &mut Diagnostics) {
    if let Some(range) = setup.entry(Key::BlockRange)
        && kernel(setup).is_some_and(|kernel| kernel.block_use() == BlockUse::PowerOfTwo)
        && !computed.is_some_and(computes_a_power_of_two)
    {
        out.lint(&setup.levels, Lint::AssumedBlock, computed.map_or(range.at, At::of), NO_POWER_OF_TWO);
    }
}

pub fn site(site: &Site, setup: &Setup, out: &mut Diagnostics) {
    let Some(kernel) = kernel(setup) else { return };
    let mut lint = |lint, at, message: &str| out.lint(&setup.levels, lint, at, message);
    let (threads, blocks) = kernel.unread_axes();
    for (field, unread, name, variable) in
        [(Field::Block, threads, "block", "threadIdx"), (Field::Grid, blocks, "grid", "blockIdx")]
    {
        // A tuple that is computed as a whole may well always have 1 there.
        let Value::Tuple(..) = site.fields[field as usize].value else { continue };
        let variants = site.variants(field, None);
        for axis in [Axis::Y, Axis::Z].into_iter().filter(|&axis| unread >> axis as u8 & 1 == 1) {
            if let Some(num) =
                variants.iter().map(|each| &each.axes[axis as usize]).find(|num| num.is_run_time())
            {
                let message = format!(
                    "{name} {axis} is a run-time value, but the kernel never reads `{variable}.{axis}`\n  = note: whenever it is more than 1, the same work is done many times\n  = help: write 1 there, and put the work on an axis that the kernel reads"
                );
                lint(Lint::UnusedAxis, num.at, &message);
            }
        }
    }
    let block = &site.fields[Field::Block as usize];
    if kernel.block_use() == BlockUse::PowerOfTwo
        && setup.entry(Key::Block).is_none()
        && site
            .variants(Field::Block, None)
            .iter()
            .any(|each| each.axes[0].is_run_time() || each.fork.is_some())
        && !is_power_of_two(&block.value)
    {
        lint(Lint::AssumedBlock, block.at, NO_POWER_OF_TWO);
    }
    let grid = &site.fields[Field::Grid as usize];
    if kernel.counts_clusters() && !site.grid_mentions_clusters && !matches!(grid.value, Value::Planned) {
        lint(Lint::AssumedBlock, grid.at, COUNTS_CLUSTERS);
    }
}

/// For a whole block, this tests its x. A named constant counts as a power of two, as does a block from a plan.
fn is_power_of_two(value: &Value) -> bool {
    match value {
        Value::Num(num) => num.is_named() || (!num.is_run_time() && num.number().count_ones() == 1),
        Value::Bounded(bounds, _) => bounds.is_power_of_two,
        Value::Tuple(axes, _) => axes.first().is_some_and(is_power_of_two),
        Value::Arms(arms) => arms.iter().all(|(arm, _)| is_power_of_two(arm)),
        _ => matches!(value, Value::Constant(..) | Value::Planned | Value::Never),
    }
}

fn computes_a_power_of_two(expr: &Expr) -> bool {
    match (step(expr), expr) {
        (Step::Number(number), _) => number.count_ones() == 1,
        (Step::Unary(op, ..), _) => op == Op::NextPowerOfTwo,
        (
            Step::Same(inner) | Step::Cast(inner, _) | Step::Binary(Op::Shl | Op::Shr | Op::Pow, inner, _),
            _,
        ) => computes_a_power_of_two(inner),
        (Step::Binary(Op::Min | Op::Max | Op::Mul | Op::Div, left, right), _) => {
            computes_a_power_of_two(left) && computes_a_power_of_two(right)
        }
        (_, Expr::MethodCall(call)) if call.method == "clamp" => {
            computes_a_power_of_two(&call.receiver) && call.args.iter().all(computes_a_power_of_two)
        }
        (_, Expr::Path(path)) => is_in_capitals(path),
        _ => false,
    }
}
