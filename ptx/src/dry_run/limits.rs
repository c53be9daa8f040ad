//! What a kernel's shared arrays allow in every launch.

use super::fault::Memory;
use super::machine::Machine;
use super::program::Program;
use super::record::{Record, UNKNOWN_BRANCH};
use std::ops::Range;

/// The most threads that a block can have on each axis.
const MAX_BLOCK: [u32; 3] = [1024, 1024, 64];
/// One thread may run this many operations. What it has surely written by then still counts.
const THREAD_STEPS: u64 = 2_000;
/// No further thread is started once all together have run this many.
const ALL_STEPS: u64 = 2_000_000;

/// The limits that a kernel's writes to shared memory put on its block, whatever its arguments and its grid are.
///
/// ```
/// # use launch_config_ptx::{dry_run::Kernel, syntax::Module};
/// let module = Module::parse(".version 8.0 .entry k() { .reg .b32 %r<3>; .shared .b8 tile[64];
///     mov.u32 %r1, %tid.x; mov.u32 %r2, tile; add.u32 %r2, %r2, %r1; st.shared.u8 [%r2], 1; }")?;
/// let [x, ..] = Kernel::new(&module, "k")?.shared_limits().overruns;
/// assert_eq!(x.map(|overrun| (overrun.thread, overrun.bytes)), Some((64, 64..65)));
/// # Ok::<(), launch_config_ptx::syntax::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SharedLimits {
    /// For each axis, the first thread on it that writes outside a static array.
    pub overruns: [Option<Overrun>; 3],
    /// The dynamic bytes that the first thread needs.
    pub first_thread_bytes: u32,
    /// A block with `n` threads on an axis needs at least `n - 1` times that axis's step more.
    pub step: [u32; 3],
    /// Whether those bytes are also enough for every write to the dynamic array, in a block with only an x axis.
    pub is_enough: bool,
}

/// A write outside a static shared array.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Overrun {
    /// The thread's index on its axis. It is 0 on the others.
    pub thread: u32,
    /// The array's name in the source.
    pub array: String,
    /// The array's size.
    pub array_bytes: u64,
    /// What the thread writes.
    pub bytes: Range<i64>,
}

pub(super) fn shared_limits(program: &Program) -> SharedLimits {
    let (mut limits, mut machine) = (SharedLimits::default(), Machine::new(program, None));
    let arrays = program.memories.iter().enumerate().filter(|(_, it)| matches!(it.0, Memory::Shared { .. }));
    // Thread 0 is on the x axis whatever the kernel reads.
    for axis in (0..3).filter(|axis| arrays.clone().count() > 0 && (program.reads | 1) >> axis & 1 != 0) {
        let (mut step, mut most_step, mut is_whole) = (u32::MAX, 0, true);
        machine.record = Record::new(program, None);
        for thread in 0..MAX_BLOCK[axis] {
            if machine.steps > ALL_STEPS {
                return limits;
            }
            machine.marks.clear();
            is_whole &=
                machine.run(std::array::from_fn(|at| if at == axis { thread } else { 0 }), THREAD_STEPS);
            let mut needed = 0;
            for (region, (memory, _)) in arrays.clone() {
                let (Memory::Shared { name, bytes, is_dynamic }, area) =
                    (memory, machine.record.areas[region])
                else {
                    continue;
                };
                if *is_dynamic {
                    needed = area.highest.map_or(0, |(touch, _)| touch.end.max(0) as u32);
                    is_whole &= area.doubts & !UNKNOWN_BRANCH == 0 && area.possible_end <= needed.into();
                } else if let (Some((touch, _)), None) = (area.outside(), &limits.overruns[axis]) {
                    let (array, array_bytes) = (name.clone(), *bytes);
                    limits.overruns[axis] =
                        Some(Overrun { thread, array, array_bytes, bytes: touch.start..touch.end });
                }
            }
            let more = needed.saturating_sub(limits.first_thread_bytes);
            match more.checked_div(thread) {
                Some(share) => (step, most_step) = (step.min(share), most_step.max(more.div_ceil(thread))),
                None => limits.first_thread_bytes = needed,
            }
        }
        limits.step[axis] = step;
        limits.is_enough |= axis == 0
            && step == most_step
            && is_whole
            && machine.record.stop.is_none()
            && !machine.record.has_lost_write;
    }
    limits
}
