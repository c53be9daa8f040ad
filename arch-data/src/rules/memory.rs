//! Whether a block's shared memory fits the GPU, and what the attribute allows.

use super::block;
use super::fault::Fault::{self, *};
use crate::model::{DEFAULT_SMEM, MAX_THREADS, Suffix};
use crate::plan::{Case, Key, Planned};
use crate::util::volume;

/// The rule: the kernel's own shared memory must be what ptxas accepts.
pub const fn static_fits(planned: &Planned<'_>) -> Option<Fault> {
    worst_fault!(planned.targets, |target| {
        // Code that exists has passed ptxas, whatever suffix it was compiled with.
        let may_be_large = matches!(target.cc.suffix(), Suffix::Specific) || target.compiled.is_some();
        let limit = if may_be_large { target.arch.smem_per_block_optin } else { DEFAULT_SMEM };
        let bytes = target.static_smem(&planned.spec);
        if bytes > limit { Some(StaticSharedMemory { bytes, limit, cc: target.cc }) } else { None }
    })
}

/// The rule: both kinds of shared memory together must fit a block.
pub const fn fits(case: &Case<'_>) -> Option<Fault> {
    if !case.spec().knows_smem() || static_fits(&case.planned).is_some() {
        return None;
    }
    let threads = match case.largest_block() {
        // The bytes for each thread of a block that is too large are a fault of that block.
        Some(block) if case.is_site() || block::axis_fault(block).is_none() => volume(block),
        // An unknown block may be the largest there is, which is allowed the most bytes.
        None if case.is_site() => MAX_THREADS as u64,
        None if case.spec().has(Key::SmemPerThread) => return None,
        _ => 0,
    };
    as_planned(&case.planned, threads, some!(case.smem_for(threads)).1)
}

/// The rule: a block must get the dynamic bytes that its threads write to. Where none are written as a key,
/// `missing_smem` speaks, since `launch_with` may still give them.
pub const fn is_enough(case: &Case<'_>) -> Option<Fault> {
    let (planned, spec) = (&case.planned, case.spec());
    let is_written = spec.smem_bounds().is_some() || spec.has(Key::SmemPerThread);
    let block = match case.is_site() {
        true => or!(case.block(), spec.lower_bound(Key::BlockDim)),
        false if is_written && case.usage.launches_the_plan() => some!(case.largest_block()),
        false => return None,
    };
    let fault = some!(shortfall(planned, block, some!(case.smem_for(volume(block))).1));
    // A block that cannot launch has a fault of its own.
    if block::on_targets(planned, block).is_some() { None } else { Some(fault) }
}

#[inline(always)]
pub const fn shortfall(planned: &Planned<'_>, block: [u32; 3], bytes: u64) -> Option<Fault> {
    worst_fault!(planned.targets, |target| match target.smem_need() {
        Some(need) if need.bytes(block) > bytes => {
            Some(SmemTooSmall { threads: volume(block), bytes, needed: need.bytes(block) })
        }
        _ => None,
    })
}

/// Whether these bytes fit a block on every target. No written `smem` is compared with them.
#[inline(always)]
pub const fn on_targets(planned: &Planned<'_>, dynamic_bytes: u64) -> Option<Fault> {
    worst_fault!(planned.targets, |target| {
        let (static_bytes, limit) = (target.static_smem(&planned.spec), target.arch.smem_per_block_optin);
        let is_over = dynamic_bytes.saturating_add(static_bytes as u64) > limit as u64;
        if is_over { Some(SharedMemory { static_bytes, dynamic_bytes, limit, cc: target.cc }) } else { None }
    })
}

/// Whether these bytes fit, and are no more than a written `smem`.
#[inline(always)]
pub const fn as_planned(planned: &Planned<'_>, threads: u64, bytes: u64) -> Option<Fault> {
    let max = planned.spec.dynamic_smem(threads).1;
    let is_over = planned.spec.smem_bounds().is_some() && bytes > max;
    let fault = if is_over { Some(SmemOutOfRange { bytes, min: 0, max }) } else { None };
    first!(on_targets(planned, bytes), fault)
}
