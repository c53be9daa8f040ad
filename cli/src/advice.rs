//! The model run backwards: the best blocks, the room before occupancy drops, and the price of more.

use crate::summary::printable;
use launch_config_arch::check::{
    BlockSearch, BlockUse, Compiled, FEWEST_FAST_THREADS, Overrun, Percent, Planned, SmemNeed, Target, WARP,
    volume,
};
use launch_config_arch::{Occupancy, Resource};
use serde_json::{Value, json};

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

/// The most that a kernel can use while an SM holds so many of its blocks.
struct Budget {
    blocks: u32,
    regs: Option<u32>,
    dynamic_smem: Option<u32>,
}

pub struct Advice {
    occupancy: Occupancy,
    /// Each of its figures holds while the other resource stays as it is.
    headroom: Option<Budget>,
    /// It has a figure for each resource that must shrink.
    next_step: Option<Budget>,
    block_warps: u32,
}

impl Advice {
    pub fn new(plan: &Planned<'_>, target: &Target) -> Advice {
        let threads = volume(plan.block()).min(u32::MAX.into()) as u32;
        let (arch, kernel, block_warps) =
            (&target.arch, target.resources(plan.spec(), plan.dynamic_smem()), threads.div_ceil(WARP));
        let occupancy = arch.occupancy(kernel, threads);
        let (blocks, warps) = (occupancy.blocks(), occupancy.warps());
        let headroom = Budget {
            blocks,
            regs: arch.regs_budget(kernel, threads, warps),
            dynamic_smem: arch.smem_budget(kernel, threads, warps),
        };

        let more_warps = warps.saturating_add(block_warps);
        let mut next_step = Some(Budget { blocks: blocks + 1, regs: None, dynamic_smem: None });
        for resource in occupancy.limited_by() {
            next_step = next_step.and_then(|step| match resource {
                Resource::Registers => Some(Budget {
                    regs: Some(arch.regs_budget(kernel.dynamic_smem(0), threads, more_warps)?),
                    ..step
                }),
                Resource::SharedMemory => Some(Budget {
                    dynamic_smem: Some(arch.smem_budget(kernel.regs(0), threads, more_warps)?),
                    ..step
                }),
                _ => None,
            });
        }
        Advice { occupancy, headroom: (blocks > 0).then_some(headroom), next_step, block_warps }
    }

    fn percent(&self, budget: &Budget) -> f64 {
        f64::from(budget.blocks * self.block_warps * 100) / f64::from(self.occupancy.max_warps())
    }

    pub fn text(&self) -> String {
        let figures = |budget: &Budget, word: &str| {
            let both = [(budget.regs, "registers"), (budget.dynamic_smem, "dynamic bytes")];
            Vec::from_iter(both.iter().filter_map(|(most, unit)| Some(format!("{} {unit}", (*most)?))))
                .join(word)
        };
        let headroom = |budget| format!("  headroom: occupancy holds up to {}\n", figures(budget, " or "));
        let headroom = self.headroom.as_ref().map(headroom);
        let next_step = match &self.next_step {
            Some(step) => format!(
                "{}% needs at most {}",
                Percent((self.percent(step) * 10.0).round() as u32 * 100),
                figures(step, " and ")
            ),
            None if self.occupancy.warps() == self.occupancy.max_warps() => "none, the SM is full".into(),
            None => "fewer registers or dynamic bytes would add no block of this size".into(),
        };
        format!("{}  next step: {next_step}\n", headroom.unwrap_or_default())
    }

    /// `headroom` and `next_step`.
    pub fn json(&self) -> [Value; 2] {
        let json = |budget: &Budget| json!({ "occupancy": self.percent(budget), "regs": budget.regs, "dynamic_smem": budget.dynamic_smem });
        [&self.headroom, &self.next_step].map(|budget| budget.as_ref().map(json).into())
    }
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
