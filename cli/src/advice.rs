//! The model run backwards: the best blocks, the room before occupancy drops, and the price of more.

use crate::summary::printable;
use launch_config_arch::check::{
    BlockSearch, BlockUse, Compiled, FEWEST_FAST_THREADS, Overrun, Percent, Planned, SmemNeed, Target, WARP,
    volume,
};
use launch_config_arch::{Occupancy, Resource};
use serde_json::{Map, Value, json};

/// The 1-D blocks of whole warps with the highest occupancy on the worst target, and that occupancy. Blocks that
/// `better_block` would call slow are left out where a larger one is as good.
pub fn best_blocks(plan: &Planned<'_>) -> Option<(Vec<u32>, Occupancy)> {
    let mut blocks = Vec::from_iter(plan.search(BlockSearch::WHOLE_WARPS).all_best());
    let threads = u64::from(*blocks.last()?);
    if plan.block_use() == BlockUse::AnyWithOneItem {
        blocks.retain(|&block| u64::from(block) >= FEWEST_FAST_THREADS.min(threads));
    }
    Some((blocks, plan.worst(threads, plan.spec().dynamic_smem(threads).1).1))
}

/// What follows the best blocks, unless the kernel is known to be right for them.
pub fn caveat(plan: &Planned<'_>) -> &'static str {
    let has_no_choice = plan.targets().iter().any(|target| target.required_block().is_some());
    match plan.block_use() {
        block_use if block_use.is_any() || has_no_choice => "",
        BlockUse::Fixed => {
            ", but the kernel never reads `blockDim.x`, so keep the block that it is written for"
        }
        _ => ", if the kernel allows them",
    }
}

/// The most that a kernel can use at this occupancy, in percent.
#[derive(serde::Serialize)]
struct Budget {
    occupancy: f64,
    regs: Option<u32>,
    dynamic_smem: Option<u32>,
}

impl Budget {
    fn figures(&self, between: &str) -> String {
        let regs = self.regs.map(|most| format!("{most} registers"));
        Vec::from_iter(regs.into_iter().chain(self.dynamic_smem.map(|most| format!("{most} dynamic bytes"))))
            .join(between)
    }
}

/// The launch on one target, in text and in JSON.
pub fn on_target(plan: &Planned<'_>, target: &Target) -> (String, Value) {
    let threads = volume(plan.block()).min(u32::MAX.into()) as u32;
    let (arch, kernel) = (&target.arch, target.resources(plan.spec(), plan.dynamic_smem()));
    let occupancy = plan.occupancy_on(target, volume(plan.block()), plan.dynamic_smem());
    let (warps, more) = (occupancy.warps(), occupancy.warps().saturating_add(threads.div_ceil(WARP)));
    // Each of its figures holds while the other resource stays as it is.
    let (regs, dynamic_smem) =
        (arch.regs_budget(kernel, threads, warps), arch.smem_budget(kernel, threads, warps));
    let headroom = (warps > 0).then_some(Budget { occupancy: occupancy.percent(), regs, dynamic_smem });
    // It has a figure for each resource that must shrink.
    let percent = f64::from(more) * 100.0 / f64::from(occupancy.max_warps());
    let mut step = Budget { occupancy: percent, regs: None, dynamic_smem: None };
    let can_shrink = occupancy.limited_by().all(|resource| {
        let (figure, most) = match resource {
            Resource::Registers => (&mut step.regs, arch.regs_budget(kernel.dynamic_smem(0), threads, more)),
            Resource::SharedMemory => {
                (&mut step.dynamic_smem, arch.smem_budget(kernel.regs(0), threads, more))
            }
            _ => return false,
        };
        *figure = most;
        most.is_some()
    });

    let next_step = if can_shrink {
        format!("{}% needs at most {}", Percent((percent * 10.0).round() as u32 * 100), step.figures(" and "))
    } else if warps == occupancy.max_warps() {
        "none, the SM is full".into()
    } else {
        "fewer registers or dynamic bytes would add no block of this size".into()
    };
    let holds =
        headroom.as_ref().map(|it| format!("  headroom: occupancy holds up to {}\n", it.figures(" or ")));
    let name = |resource: Resource| resource.to_string().replace(' ', "_");
    let json = json!({
        "cc": target.cc.to_string(),
        "occupancy": occupancy.percent(),
        "blocks": occupancy.blocks(),
        "warps": warps,
        "max_warps": occupancy.max_warps(),
        "limits": Map::from_iter(occupancy.ranking().map(|resource| (name(resource), occupancy.limit(resource).into()))),
        "limited_by": Vec::from_iter(occupancy.limited_by().map(name)),
        "headroom": headroom,
        "next_step": can_shrink.then_some(step),
    });
    (format!("{}  next step: {next_step}\n", holds.unwrap_or_default()), json)
}

/// A sentence for each limit that a kernel's shared arrays put on its launch.
pub fn shared_limits(kernel: &Compiled) -> Vec<String> {
    let inside = |(first, axis): (Option<Overrun>, &str)| {
        let Overrun { array, thread, .. } = first?;
        Some(format!("The largest block that stays inside `{}` is {thread} on {axis}.", printable(array)))
    };
    let need = kernel.smem_need.map(|SmemNeed { first, step: [x, ..] }| {
        format!("It writes at least {first} dynamic bytes, and {x} more for each further thread on x.")
    });
    kernel.overruns.into_iter().zip(["x", "y", "z"]).filter_map(inside).chain(need).collect()
}
