//! Whether a block can launch: its shape, its registers, and what the kernel and the attribute allow.

use super::rule::{Details, Hit, Remedy};
use crate::model::cc::Cc;
use crate::model::limits::{Axis, MAX_BLOCK, MAX_THREADS, WARP};
use crate::model::occupancy::{allocated_regs, block_regs, charged_warps};
use crate::plan::assumed::Overrun;
use crate::plan::case::Case;
use crate::plan::key::Key;
use crate::plan::planned::Planned;
use crate::plan::site::Field;
use crate::plan::spec::Spec;
use crate::plan::target::Target;
use crate::util::dims::{axes_of, same_dims, volume};
use crate::util::message::Message;
use crate::util::text::Dims;
use BlockFault::*;

faults! {
    $ BlockFault, block_faults;

    /// An axis of the block is 0.
    EmptyBlock {
        /// The axis at fault.
        axis: Axis,
    } => ("block ", axis, " is 0, but every axis needs at least 1 thread");

    /// An axis of the block is over its limit.
    BlockTooLarge {
        /// The axis at fault.
        axis: Axis,
        /// The threads on that axis.
        size: u32,
        /// The most threads that it can have.
        limit: u32,
    } => ("block ", axis, " is ", size, " threads, over the limit of ", limit);

    /// The block has more threads than any GPU allows.
    TooManyThreads {
        /// The threads of the block.
        threads: u64,
        /// The most threads that a block can have.
        limit: u32,
    } => ("a block of ", threads, " threads is over the limit of ", limit);

    /// The block has more threads than the kernel's `__launch_bounds__`.
    LaunchBounds {
        /// The threads of the block.
        threads: u32,
        /// The most threads that the kernel takes.
        limit: u32,
    } => ("a block of ", threads, " threads is over the kernel's `__launch_bounds__` of ", limit);

    /// The kernel was compiled for one block, and this is another.
    RequiredBlock {
        /// The block asked for.
        block: [u32; 3],
        /// The block that the kernel requires.
        required: [u32; 3],
    } => ("the block is ", Dims(block), ", but the kernel requires ", Dims(required));

    /// A thread of the block writes outside one of the kernel's static shared arrays, whatever the arguments are.
    SharedOverrun {
        /// The threads of the block.
        threads: u32,
        /// The axis at fault.
        axis: Axis,
        /// The most threads on that axis that stay inside.
        limit: u32,
        /// The name of the array.
        array: &'static str,
        /// The bytes of the array.
        bytes: u32,
    } => ("a block of ", threads, " threads overruns the kernel's shared array `", array, "`, which has ", bytes, " bytes");

    /// The block is not the plan's.
    BlockMismatch {
        /// The block asked for.
        block: [u32; 3],
        /// The plan's block.
        planned: [u32; 3],
    } => ("the block is ", Dims(block), ", but the plan has `block = ", Dims(planned), "`");

    /// The block is outside the range given as `block`.
    BlockOutOfRange {
        /// The threads asked for.
        threads: i128,
        /// The start of the range.
        min: u32,
        /// The end of the range, which is part of it.
        max: u32,
    } => ("a block of ", threads, " threads is outside `block = ", min, "..=", max, "`");

    /// The block needs more registers than a block can have.
    Registers {
        /// The threads of the block.
        threads: u32,
        /// The registers of each thread.
        regs: u32,
        /// The registers that the block is charged for.
        needed: u64,
        /// The most registers that a block can have.
        limit: u32,
        /// The target or device.
        cc: Cc,
    } => (threads, " threads need ", needed, " registers, but a block on cc ", cc, " can have ", limit);
}

impl BlockFault {
    pub(crate) const fn details(&self) -> Details {
        let details = Details::NONE;
        match *self {
            EmptyBlock { axis } | BlockTooLarge { axis, .. } => details.axis(axis).remedy(Remedy::BestBlock),
            TooManyThreads { .. } | BlockOutOfRange { .. } => details.remedy(Remedy::BestBlock),
            LaunchBounds { threads, limit } => {
                details.over_by((threads - limit) as u64).remedy(Remedy::BestBlock)
            }
            SharedOverrun { axis, limit, .. } => details.axis(axis).over_by((MAX_THREADS - limit) as u64),
            RequiredBlock { required, .. } => details.remedy(Remedy::KernelsBlock(required)),
            BlockMismatch { planned, .. } => details.remedy(Remedy::PlansBlock(planned)),
            Registers { needed, limit, cc, .. } => details
                .over_by(needed - limit as u64)
                .on(cc)
                .remedy(Remedy::SmallerBlock)
                .remedy(Remedy::FewerRegs),
        }
    }

    pub(crate) const fn add_notes(&self, case: &Case<'_>, message: &mut Message) {
        match (*self, case.block()) {
            (Registers { threads, regs, .. }, _) => {
                let (text, warps) = (message.note(), threads.div_ceil(WARP));
                say!(text, regs, " registers a thread are allocated ");
                if allocated_regs(regs) != regs as u64 {
                    say!(text, "as ", allocated_regs(regs), ", ");
                }
                say!(text, "for ", charged_warps(warps), " warps");
                if charged_warps(warps) != warps as u64 {
                    say!(text, " (", warps, ", rounded up to a multiple of 4)");
                }
            }
            (SharedOverrun { axis, limit, .. }, _) => {
                let on = ["", " on y", " on z"][axis as usize];
                each!(target in case.planned.targets => {
                    if let Some(Overrun { thread, start, end, .. }) = target.overrun(axis) && thread == limit {
                        say!(message.note(), "thread ", thread, on, " writes bytes ", start as i128, "..", end as i128);
                        break;
                    }
                });
                say!(message.help(), "the largest block that stays inside is ", limit, on);
            }
            (TooManyThreads { .. }, Some(block)) if axes_of(block) > 1 => {
                say!(message.note(), "the limit is on the product of the axes of ", Dims(block))
            }
            _ => {}
        }
    }
}

/// The rule: the block of an attribute or a site must launch, as far as it is known.
pub const fn fits(case: &Case<'_>) -> Option<Hit<BlockFault>> {
    let planned = &case.planned;
    let hit = match (case.largest_block(), &case.site) {
        (Some(block), Some(_)) => as_planned(planned, block),
        (Some(block), None) => on_targets(planned, block),
        (None, site) => {
            let known_axes = match site {
                Some(site) => site.slot(Field::Block).lower_bound(),
                None => planned.spec.lower_bound(Key::Block),
            };
            Hit::everywhere(planned.targets, axis_fault(some!(known_axes)))
        }
    };
    Hit::blame(hit, case.block_token())
}

/// Whether the block can launch on every target. No written `block` is compared with it.
pub const fn on_targets(planned: &Planned<'_>, block: [u32; 3]) -> Option<Hit<BlockFault>> {
    let block = planned.running_block(block);
    let threads = volume(block);
    let shape_fault = match threads > MAX_THREADS as u64 {
        true => Some(TooManyThreads { threads, limit: MAX_THREADS }),
        false => axis_fault(block),
    };
    first!(
        Hit::everywhere(planned.targets, shape_fault),
        on_each_target!(planned.targets, |target| kernel_fault(target, &planned.spec, block)),
    )
}

/// Whether the block can launch, and is one that the attribute allows.
pub const fn as_planned(planned: &Planned<'_>, block: [u32; 3]) -> Option<Hit<BlockFault>> {
    let block = planned.running_block(block);
    first!(
        on_targets(planned, block),
        Hit::everywhere(
            planned.targets,
            match planned.spec.dims(Key::Block) {
                Some(written) if same_dims(block, planned.running_block(written)) => None,
                Some(planned) => Some(BlockMismatch { block, planned }),
                None => range_fault(&planned.spec, volume(block) as i128),
            }
        ),
    )
}

pub const fn axis_fault(block: [u32; 3]) -> Option<BlockFault> {
    each!((index, &axis) in &Axis::ALL => {
        let (size, limit) = (block[index], MAX_BLOCK[index]);
        if size == 0 {
            return Some(EmptyBlock { axis });
        } else if size > limit {
            return Some(BlockTooLarge { axis, size, limit });
        }
    });
    None
}

pub const fn range_fault(spec: &Spec, threads: i128) -> Option<BlockFault> {
    let [min, max, _] = some!(spec.dims(Key::BlockRange));
    if threads < min as i128 || threads > max as i128 {
        Some(BlockOutOfRange { threads, min, max })
    } else {
        None
    }
}

/// What the kernel itself rules out, for a block of at most 1024 threads.
const fn kernel_fault(target: &Target, spec: &Spec, block: [u32; 3]) -> Option<BlockFault> {
    let threads = volume(block) as u32;
    if let Some(required) = target.required_block()
        && !same_dims(block, required)
    {
        return Some(RequiredBlock { block, required });
    }
    if let Some(limit) = target.max_threads(spec)
        && threads > limit
    {
        return Some(LaunchBounds { threads, limit });
    }
    each!(&axis in &Axis::ALL => {
        if let Some(Overrun { thread: limit, array, array_bytes: bytes, .. }) = target.overrun(axis)
            && block[axis as usize] > limit
        {
            return Some(SharedOverrun { threads, axis, limit, array, bytes });
        }
    });
    let regs = some!(target.regs(spec));
    let (needed, limit) = (block_regs(regs, threads.div_ceil(WARP)), target.arch.regs_per_block);
    if needed > limit as u64 { Some(Registers { threads, regs, needed, limit, cc: target.cc }) } else { None }
}
