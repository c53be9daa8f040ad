//! A written block reaches less than 3/4 of the occupancy that a power of two would, or is so small that the GPU
//! spends its time starting blocks.

use super::low_occupancy;
use super::prelude::*;
use crate::model::cc::Cc;
use crate::model::occupancy::Occupancy;
use crate::plan::assumed::{BlockUse, FEWEST_FAST_THREADS};

pub const TOKENS: &[Token] =
    &[Token::Field(Field::Block), Token::Key(Key::Block), Token::Key(Key::BlockRange)];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Found {
    reason: Reason,
    occupancy: Occupancy,
    /// Whether `low_occupancy` has something to say about the same launch.
    pub is_low: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Reason {
    Occupancy { cc: Cc, best: Occupancy },
    FewThreads(u64),
}

pub const fn find(case: &Case<'_>) -> Option<Hit<Found>> {
    let token = case.block_token();
    if case.spec().has(Key::MinOccupancy)
        || !case.has(token)
        || matches!(case.planned.block_use(), BlockUse::Fixed)
    {
        return None;
    }
    let (worst, occupancy) = some!(case.worst());
    let reason = some!(first!(better_occupancy(case, worst.cc, &occupancy), few_threads(case)));
    Hit::at(token, Found { reason, occupancy, is_low: low_occupancy::is_low(case, &occupancy) })
}

const fn better_occupancy(case: &Case<'_>, cc: Cc, occupancy: &Occupancy) -> Option<Reason> {
    // No block can be better than this by a third, so the search is spared.
    if 4 * occupancy.warps() >= 3 * occupancy.max_warps() {
        return None;
    }
    let best = some!(case.best_occupancy());
    let is_near = 4 * occupancy.warps() * best.max_warps() >= 3 * best.warps() * occupancy.max_warps();
    if is_near { None } else { Some(Reason::Occupancy { cc, best }) }
}

const fn few_threads(case: &Case<'_>) -> Option<Reason> {
    let threads = some!(case.judged_threads());
    let is_slow = matches!(case.planned.block_use(), BlockUse::AnyWithOneItem)
        && threads < FEWEST_FAST_THREADS
        && some!(case.best_power_of_two()) as u64 >= FEWEST_FAST_THREADS;
    if is_slow { Some(Reason::FewThreads(threads)) } else { None }
}

impl Found {
    pub const fn describe(&self, message: &mut Message) {
        match self.reason {
            Reason::Occupancy { cc, best } => {
                say!(message.line(), "occupancy on cc ", cc, " is ", self.occupancy);
                say!(message.line(), ", but another block reaches ", best.printed(), "%");
                low_occupancy::add_limits(&self.occupancy, message);
            }
            Reason::FewThreads(threads) => {
                say!(
                    message.line(),
                    "a block of ",
                    Count(threads, "thread"),
                    " is slow where a thread does one item"
                );
                say!(
                    message.note(),
                    "starting so many blocks takes longer than light work does: on an H200, such kernels took up to 2.8 times as long with 64 threads as with 256"
                );
            }
        }
    }

    pub const fn details(&self) -> Details {
        let details = Details::NONE.remedy(Remedy::BestBlock);
        match self.reason {
            Reason::Occupancy { .. } => details.remedy(Remedy::Accept(self.occupancy.thousandths())),
            Reason::FewThreads(_) => details,
        }
    }
}
