//! Whether a block can launch: its shape, its registers, and what the kernel and the attribute allow.

use super::fault::Fault::{self, *};
use crate::model::{Axis, MAX_BLOCK, MAX_THREADS, WARP, block_regs};
use crate::plan::{Case, Key, Overrun, Planned, Spec, Target};
use crate::util::{same_dims, volume};

/// The rule: the block of an attribute or a site must launch, as far as it is known.
pub const fn fits(case: &Case<'_>) -> Option<Fault> {
    let planned = &case.planned;
    match (case.largest_block(), case.is_site()) {
        (Some(block), true) => as_planned(planned, block),
        (Some(block), false) => on_targets(planned, block),
        (None, true) => axis_fault(planned.spec.lower_bound(Key::BlockDim)),
        (None, false) => axis_fault(planned.spec.lower_bound(Key::Block)),
    }
}

/// Whether the block can launch on every target. No written `block` is compared with it.
#[inline(always)]
pub const fn on_targets(planned: &Planned<'_>, block: [u32; 3]) -> Option<Fault> {
    let block = planned.running_block(block);
    let threads = volume(block);
    if threads > MAX_THREADS as u64 {
        return Some(TooManyThreads { threads, limit: MAX_THREADS });
    }
    first!(
        axis_fault(block),
        worst_fault!(planned.targets, |target| kernel_fault(target, &planned.spec, block))
    )
}

/// Whether the block can launch, and is one that the attribute allows.
#[inline(always)]
pub const fn as_planned(planned: &Planned<'_>, block: [u32; 3]) -> Option<Fault> {
    if let Some(fault) = on_targets(planned, block) {
        return Some(fault);
    }
    let block = planned.running_block(block);
    match planned.spec.dims(Key::Block) {
        Some(written) if same_dims(block, planned.running_block(written)) => None,
        Some(planned) => Some(BlockMismatch { block, planned }),
        None => range_fault(&planned.spec, volume(block) as i128),
    }
}

pub const fn axis_fault(block: [u32; 3]) -> Option<Fault> {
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

pub const fn range_fault(spec: &Spec, threads: i128) -> Option<Fault> {
    let [min, max, _] = some!(spec.dims(Key::BlockRange));
    let is_inside = threads >= min as i128 && threads <= max as i128;
    if is_inside { None } else { Some(BlockOutOfRange { threads, min, max }) }
}

/// What the kernel itself rules out, for a block of at most 1024 threads.
#[inline(always)]
const fn kernel_fault(target: &Target, spec: &Spec, block: [u32; 3]) -> Option<Fault> {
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
