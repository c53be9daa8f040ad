//! A written block reaches less than 3/4 of the occupancy that a power of two would, or is so small that the GPU
//! spends its time starting blocks.

use super::low_occupancy;
use super::prelude::*;
use crate::model::{Cc, Occupancy};
use crate::plan::{BlockUse, FEWEST_FAST_THREADS};

pub const KEYS: &[Key] = &[Key::BlockDim, Key::Block, Key::BlockRange];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Found {
    Occupancy { cc: Cc, own: Occupancy, best: Occupancy },
    FewThreads(u64),
}

pub const fn find(case: &Case<'_>) -> Option<(Found, Details)> {
    let (key, block_use) = (case.block_key(), case.planned.block_use());
    if case.spec().has(Key::MinOccupancy) || !case.spec().has(key) || matches!(block_use, BlockUse::Fixed) {
        return None;
    }
    let ((worst, own), details) = (some!(case.worst()), Details::at(key).remedy(Remedy::BestBlock));
    if let Some(best) = much_better(case, &own) {
        let accept = Some(Remedy::Accept(own.thousandths()));
        return Some((Found::Occupancy { cc: worst.cc, own, best }, Details { accept, ..details }));
    }
    let threads = some!(case.judged_threads());
    let is_slow = matches!(block_use, BlockUse::AnyWithOneItem)
        && threads < FEWEST_FAST_THREADS
        && some!(case.best_power_of_two()) as u64 >= FEWEST_FAST_THREADS;
    if is_slow { Some((Found::FewThreads(threads), details)) } else { None }
}

const fn much_better(case: &Case<'_>, own: &Occupancy) -> Option<Occupancy> {
    // No block can be better than this by a third, so the search is spared.
    if 4 * own.warps() >= 3 * own.max_warps() {
        return None;
    }
    let best = some!(case.best_occupancy());
    if 4 * own.warps() * best.max_warps() >= 3 * best.warps() * own.max_warps() { None } else { Some(best) }
}

#[rustfmt::skip] // A message reads best on one line.
pub const fn describe(found: Found, message: &mut Message) {
    match found {
        Found::Occupancy { cc, own, best } => {
            say!(message.line(), "occupancy on cc ", cc, " is ", own, ", but another block reaches ", best.printed(), "%");
            low_occupancy::add_limits(&own, message);
        }
        Found::FewThreads(threads) => {
            say!(message.line(), "a block of ", Count(threads, "thread"), " is slow where a thread does one item");
            say!(message.note(), "starting so many blocks takes longer than light work does: on an H200, such kernels took up to 2.8 times as long with 64 threads as with 256");
        }
    }
}
