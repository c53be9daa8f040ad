//! The kernel's code is right only for some blocks, and the launch's block may not be one of them.

use super::prelude::*;
use crate::plan::{BlockUse, Overrun};

pub const KEYS: &[Key] = &[Key::BlockDim, Key::Block];

const WRITE_IT: &str = "write the size that the kernel is written for as `block`";
const ODD_HALF: &str = "a reduction that halves an odd number leaves a thread's value out";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Found {
    /// The kernel is written for one block, and none is written.
    Chosen,
    /// A larger block would overrun one of the kernel's shared arrays, and none is written.
    ChosenOverAnArray(Overrun),
    /// The kernel halves its block, whose x has these threads.
    NoPowerOfTwo(u32),
    /// The same, but run time computes them.
    MayBeNoPowerOfTwo,
    /// The kernel's grid counts clusters, and the site's seems to count blocks.
    CountsClusters,
}

pub const fn find(case: &Case<'_>) -> Option<(Found, Details)> {
    let (key, planned, usage) = (case.block_key(), &case.planned, case.usage);
    let is_chosen = !case.spec().has(key) && usage.launches_the_plan();
    let unwritten = Details::NONE.weight(Weight::wrong_if(usage.is_strict()));
    Some(match (planned.block_use(), planned.overrun(), case.spec().dims(key)) {
        _ if usage.counts_blocks && planned.counts_clusters() => {
            (Found::CountsClusters, Details::at(Key::GridDim))
        }
        _ if planned.targets[0].required_block().is_some() => return None,
        (_, Some(overrun), _) if is_chosen => (Found::ChosenOverAnArray(overrun), unwritten),
        (BlockUse::Fixed, ..) if is_chosen => (Found::Chosen, unwritten),
        (BlockUse::PowerOfTwo, ..) if usage.may_be_uneven => (Found::MayBeNoPowerOfTwo, Details::at(key)),
        (BlockUse::PowerOfTwo, _, Some([x, ..])) if !key.is_range() && !x.is_power_of_two() => {
            (Found::NoPowerOfTwo(x), Details::at(key).remedy(Remedy::BestBlock))
        }
        _ => return None,
    })
}

#[rustfmt::skip] // A message reads best on one line.
pub const fn describe(found: Found, message: &mut Message) {
    let t = message.line();
    match found {
        Found::Chosen => {
            say!(t, "the block is chosen for you, but the kernel never reads `blockDim.x`");
            say!(message.note(), "it reads `threadIdx.x`, so it is likely right for one size of block only");
            say!(message.help(), WRITE_IT);
        }
        Found::ChosenOverAnArray(first) => {
            say!(t, "the block is chosen for you, but the kernel's shared array `", first.array, "` has room for ", Count(first.thread as u64, "thread"));
            say!(message.note(), "a larger block overruns the array, and a smaller one may leave part of it unset");
            say!(message.help(), WRITE_IT);
        }
        Found::NoPowerOfTwo(threads) => {
            say!(t, "the kernel halves its block, but ", threads, " is no power of two");
            say!(message.note(), ODD_HALF);
        }
        Found::MayBeNoPowerOfTwo => {
            say!(t, "the kernel halves its block, which is not known to be a power of two");
            say!(message.note(), ODD_HALF);
            say!(message.help(), "compute the block with `next_power_of_two`, and bound it with powers of two");
        }
        Found::CountsClusters => {
            say!(t, "the kernel's grid counts clusters, and not blocks");
            say!(message.note(), "its `__block_size__` names a cluster, so each step of the grid starts a whole cluster of blocks");
            say!(message.help(), "let `PLAN.config` or a launcher compute the grid, or divide it by the cluster's size");
        }
    }
}
