//! What a fault's message says after its first line, apart from the fixes.

use crate::model::{DEFAULT_SMEM, WARP, allocated_regs, charged_warps};
use crate::plan::{Case, Overrun};
use crate::rules::Fault::{self, *};
use crate::util::{Dims, Message, axes_of};

impl Fault {
    #[rustfmt::skip] // A message reads best on one line.
    pub(crate) const fn explain(&self, case: &Case<'_>, message: &mut Message) {
        self.describe(message.line());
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
            (TooManyThreads { .. }, Some(block)) if axes_of(block) > 1 =>
                say!(message.note(), "the limit is on the product of the axes of ", Dims(block)),
            (SharedMemory { static_bytes: static_bytes @ 1.., dynamic_bytes, .. }, _) =>
                say!(message.note(), static_bytes, " bytes are static and ", dynamic_bytes, " are dynamic"),
            (StaticSharedMemory { limit: DEFAULT_SMEM, .. }, _) =>
                say!(message.note(), "more must be dynamic (`extern __shared__`, with `smem`), or built for an `a` target"),
            (WorkAxes { .. }, _) => say!(message.help(), "give `work` each axis, or say what a block covers with `per_block`"),
            (NeedsCluster {}, _) if !case.is_site() => say!(message.help(), "write the blocks that work together as `cluster`, beside `block`"),
            (NeverWaits { .. }, _) =>
                say!(message.help(), "call `cudaGridDependencySynchronize()` before the kernel touches global memory, or remove `dependent`"),
            _ => {}
        }
    }
}
