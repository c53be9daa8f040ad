//! What a fault's message says after its first line: its notes, and its fixes in code that has no attribute, where a
//! fix cannot be a key.

use super::deferred::Attribute;
use super::finding::Cause;
use super::levels::Levels;
use crate::lints::Level;
use crate::model::{DEFAULT_SMEM, WARP, allocated_regs, charged_warps};
use crate::plan::{Case, Key, Overrun, Target, Usage};
use crate::rules::Fault::{self, *};
use crate::util::{Dims, Message, axes_of, volume};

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

/// The fault of a launch on a real device, with the fixes that hold there. `numbers` are its block, bytes and grid.
#[rustfmt::skip] // A message reads best on one line.
pub fn explain_at_run_time(fault: Fault, device: &Target, numbers: [u32; 7]) -> Message {
    let (threads, numbers) = (volume([numbers[0], numbers[1], numbers[2]]), numbers.map(i128::from));
    let entries = [(Key::BlockDim, &numbers[..3]), (Key::SharedMemBytes, &numbers[3..4]), (Key::GridDim, &numbers[4..])];
    let (targets, levels) = (core::slice::from_ref(device), Levels::new(&[], Level::Allow));
    let review = Attribute::new(targets, &entries, levels, Usage::default()).review();
    let mut message = Message::EMPTY;
    if let NotOptedIn { bytes, limit } = fault {
        say!(message.line(), bytes, " bytes of dynamic shared memory are over the ", limit);
        say!(message.line(), " that the kernel has until it opts in");
        say!(message.help(), "set its `CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES` to ", bytes);
        return message;
    }
    fault.explain(&review.case, &mut message);
    let verdict = review.verdict();
    let finding =
        verdict.findings().iter().find(|own| matches!(own.cause, Cause::Fault(_, own) if own == fault));
    let fixes = finding.into_iter().flat_map(|finding| review.fixes(finding)).flatten();
    for fix in fixes.filter(|fix| fix.key.is_field() || fix.key == Key::Regs) {
        let ([x, y, z], help) = (fix.value, message.help());
        match fix.key {
            Key::BlockDim => say!(help, "`block_dim: (", x, ", ", y, ", ", z, ")` fits, if the kernel allows that block"),
            Key::SharedMemBytes => say!(help, "`shared_mem_bytes: ", x, "` is the most that fits"),
            _ => say!(help, "the block fits if the kernel is declared with `__launch_bounds__(", threads, ")` or `__maxnreg__(", x, ")`"),
        }
    }
    let advice = match fault {
        EmptyGrid { .. } => "skip the launch when there is no work",
        GridTooLarge { .. } => "put the long axis on x, or split the work into several launches",
        NotResident { .. } => "launch no more blocks than that, and let the kernel loop over its work",
        PartialCluster { .. } => "round the grid up to whole clusters",
        ClusterTooLarge { .. } => "set the kernel's `CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED`, or compile it with a smaller cluster",
        NeedsCluster {} => "a `LaunchConfig` cannot carry one, so use a launcher with `cluster`",
        _ => return message,
    };
    say!(message.help(), advice);
    message
}
