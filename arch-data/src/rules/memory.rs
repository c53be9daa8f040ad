//! Whether a block's shared memory fits the GPU, and what the attribute allows.

use super::block;
use super::rule::{Details, Hit, Remedy};
use crate::model::cc::Cc;
use crate::model::limits::{DEFAULT_SMEM, MAX_THREADS};
use crate::plan::case::{Case, Token};
use crate::plan::key::Key;
use crate::plan::planned::Planned;
use crate::plan::site::Field;
use crate::util::dims::volume;
use crate::util::message::Message;
use crate::util::text::Count;
use MemoryFault::*;

/// `cuda_occupancy.h` has a carveout of 328 KiB for cc 10.7, of which a block can have 327. `cuda.h` allows that only
/// in this mode.
const OVERSIZED: &str = " without `CU_SHARED_MEMORY_MODE_ALLOW_OVERSIZED_SHARED_MEMORY`, a mode that launch-config does not support";

faults! {
    $ MemoryFault, memory_faults;

    /// The dynamic shared memory is outside what `smem` allows.
    SmemOutOfRange {
        /// The bytes asked for.
        bytes: u64,
        /// The fewest bytes allowed.
        min: u64,
        /// The most bytes allowed.
        max: u64,
    } => (
        bytes, " bytes of dynamic shared memory are ", if bytes < min { "under the " } else { "over the " },
        if bytes < min { min } else { max }, if bytes < min { " that `smem` asks for" } else { " that `smem` allows" }
    );

    /// The static shared memory is more than ptxas allows.
    StaticSharedMemory {
        /// The static bytes.
        bytes: u32,
        /// The most static bytes that a kernel can have.
        limit: u32,
        /// The target.
        cc: Cc,
    } => (bytes, " bytes of static shared memory are over the limit of ", limit, " on cc ", cc);

    /// The block needs more shared memory than a block can have.
    SharedMemory {
        /// The kernel's own bytes.
        static_bytes: u32,
        /// The bytes of the launch.
        dynamic_bytes: u64,
        /// The most bytes that a block can have, of both kinds together.
        limit: u32,
        /// The target or device.
        cc: Cc,
    } => (
        dynamic_bytes.saturating_add(static_bytes as u64), " bytes of shared memory are over the ", limit,
        " that a block on cc ", cc, " can have",
        if cc.sm() == 107 && dynamic_bytes.saturating_add(static_bytes as u64) <= 327 * 1024 { OVERSIZED } else { "" }
    );

    /// The block writes past its dynamic shared memory, whatever the arguments are.
    SmemTooSmall {
        /// The threads of the block.
        threads: u64,
        /// The bytes of the launch.
        bytes: u64,
        /// The bytes that the block writes to. It may need more.
        needed: u64,
    } => ("a block of ", Count(threads, "thread"), " needs ", needed, " bytes of dynamic shared memory, but gets ", bytes);

    /// The launch needs more dynamic shared memory than the kernel was bound with.
    NotOptedIn {
        /// The bytes asked for.
        bytes: u32,
        /// The bytes that the kernel was bound with.
        limit: u32,
    } => (
        bytes, " bytes of dynamic shared memory are over the ", limit,
        " that the kernel is bound with; write `smem = ..=", bytes, "` to opt in"
    );
}

impl MemoryFault {
    pub(crate) const fn details(&self) -> Details {
        let details = Details::NONE;
        match *self {
            SmemOutOfRange { .. } => details.remedy(Remedy::Lower),
            StaticSharedMemory { bytes, limit, cc } => {
                details.over_by((bytes - limit) as u64).on(cc).remedy(Remedy::Lower)
            }
            SharedMemory { static_bytes, dynamic_bytes, limit, cc } => {
                let overshoot = dynamic_bytes.saturating_add(static_bytes as u64) - limit as u64;
                details.over_by(overshoot).on(cc).remedy(Remedy::SmallerBlockForSmem).remedy(Remedy::Lower)
            }
            SmemTooSmall { needed, .. } => details.over_by(needed).remedy(Remedy::MoreSmem(needed)),
            NotOptedIn { .. } => details,
        }
    }

    pub(crate) const fn add_notes(&self, message: &mut Message) {
        match *self {
            SharedMemory { static_bytes, dynamic_bytes, .. } if static_bytes > 0 => {
                say!(message.note(), static_bytes, " bytes are static and ", dynamic_bytes, " are dynamic")
            }
            StaticSharedMemory { limit: DEFAULT_SMEM, .. } => {
                say!(
                    message.note(),
                    "more must be dynamic (`extern __shared__`, with `smem`), or built for an `a` target"
                )
            }
            _ => {}
        }
    }
}

/// The rule: the kernel's own shared memory must be what ptxas accepts.
pub const fn static_fits(case: &Case<'_>) -> Option<Hit<MemoryFault>> {
    if case.is_site() {
        None
    } else {
        Hit::blame(static_on_targets(&case.planned), Token::Key(Key::StaticSmem))
    }
}

/// The rule: both kinds of shared memory together must fit a block.
pub const fn fits(case: &Case<'_>) -> Option<Hit<MemoryFault>> {
    let (planned, spec) = (&case.planned, case.spec());
    if !spec.knows_smem() || static_on_targets(planned).is_some() {
        return None;
    }
    let hit = match &case.site {
        // An unknown block may be the largest there is, which is allowed the most bytes.
        Some(site) => as_planned(planned, volume(or!(case.block(), [MAX_THREADS, 1, 1])), some!(site.smem())),
        None if spec.has(Key::SmemPerThread) => {
            // The bytes for each thread of a block that is too large are a fault of that block.
            let block = some!(case.largest_block());
            let threads = if block::axis_fault(block).is_some() { 0 } else { volume(block) };
            on_targets(planned, spec.dynamic_smem(threads).1)
        }
        None => on_targets(planned, spec.dynamic_smem(0).1),
    };
    Hit::blame(hit, case.smem_token())
}

/// The rule: a block must get the dynamic bytes that its threads write to. Where none are written as a key,
/// `missing_smem` speaks, since `launch_with` may still give them.
pub const fn is_enough(case: &Case<'_>) -> Option<Hit<MemoryFault>> {
    let (planned, spec) = (&case.planned, case.spec());
    let is_written = spec.smem_bounds().is_some() || spec.has(Key::SmemPerThread);
    let (block, bytes) = match (&case.site, case.largest_block()) {
        (Some(site), block) => {
            (or!(block, some!(site.slot(Field::Block).lower_bound())), some!(site.smem()) as u64)
        }
        (None, Some(block)) if is_written && spec.knows_smem() && case.usage.launches_the_plan() => {
            (block, spec.dynamic_smem(volume(block)).1)
        }
        _ => return None,
    };
    // A block that cannot launch has a fault of its own.
    if block::on_targets(planned, block).is_some() {
        return None;
    }
    let token = if bytes == 0 && !case.is_site() { Token::Key(Key::Smem) } else { case.smem_token() };
    Hit::blame(shortfall(planned, block, bytes), token)
}

pub const fn shortfall(planned: &Planned<'_>, block: [u32; 3], bytes: u64) -> Option<Hit<MemoryFault>> {
    on_each_target!(planned.targets, |target| match target.smem_need() {
        Some(need) if need.bytes(block) > bytes => {
            Some(SmemTooSmall { threads: volume(block), bytes, needed: need.bytes(block) })
        }
        _ => None,
    })
}

const fn static_on_targets(planned: &Planned<'_>) -> Option<Hit<MemoryFault>> {
    on_each_target!(planned.targets, |target| {
        let (bytes, limit) = (target.static_smem(&planned.spec), target.max_static_smem());
        if bytes > limit { Some(StaticSharedMemory { bytes, limit, cc: target.cc }) } else { None }
    })
}

/// Whether these bytes fit a block on every target. No written `smem` is compared with them.
pub const fn on_targets(planned: &Planned<'_>, dynamic_bytes: u64) -> Option<Hit<MemoryFault>> {
    on_each_target!(planned.targets, |target| {
        let (static_bytes, limit) = (target.static_smem(&planned.spec), target.arch.smem_per_block_optin);
        if dynamic_bytes.saturating_add(static_bytes as u64) > limit as u64 {
            Some(SharedMemory { static_bytes, dynamic_bytes, limit, cc: target.cc })
        } else {
            None
        }
    })
}

/// Whether these bytes fit, and are no more than a written `smem`.
pub const fn as_planned(planned: &Planned<'_>, threads: u64, bytes: u32) -> Option<Hit<MemoryFault>> {
    let (bytes, max) = (bytes as u64, planned.spec.dynamic_smem(threads).1);
    let is_over = planned.spec.smem_bounds().is_some() && bytes > max;
    first!(
        on_targets(planned, bytes),
        Hit::everywhere(
            planned.targets,
            if is_over { Some(SmemOutOfRange { bytes, min: 0, max }) } else { None }
        ),
    )
}
