//! A written block reaches less than 3/4 of the occupancy that a power of two would.

use super::low_occupancy;
use crate::model::cc::Cc;
use crate::model::occupancy::Occupancy;
use crate::plan::case::{Case, Token};
use crate::plan::key::Key;
use crate::plan::site::Field;
use crate::rules::rule::{Details, Hit, Remedy};
use crate::util::message::Message;
use crate::util::text::Text;

pub const TOKENS: &[Token] =
    &[Token::Field(Field::Block), Token::Key(Key::Block), Token::Key(Key::BlockRange)];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Found {
    cc: Cc,
    occupancy: Occupancy,
    best: Occupancy,
    /// Whether `low_occupancy` has something to say about the same launch.
    pub is_low: bool,
}

pub const fn find(case: &Case<'_>) -> Option<Hit<Found>> {
    if case.spec().has(Key::MinOccupancy) || !case.has(case.block_token()) {
        return None;
    }
    let (worst, occupancy) = some!(case.worst());
    // No block can be better than this by a third, so the search is spared.
    if 4 * occupancy.warps() >= 3 * occupancy.max_warps() {
        return None;
    }
    let best = some!(case.best_occupancy());
    if 4 * occupancy.warps() * best.max_warps() >= 3 * best.warps() * occupancy.max_warps() {
        return None;
    }
    let is_low = low_occupancy::is_low(case, &occupancy);
    Hit::at(case.block_token(), Found { cc: worst.cc, occupancy, best, is_low })
}

impl Found {
    pub const fn describe(&self, text: &mut Text) {
        say!(text, "occupancy on cc ", self.cc, " is ", self.occupancy);
        say!(text, ", but another block reaches ", self.best.printed(), "%");
    }

    pub const fn details(&self) -> Details {
        Details::NONE.remedy(Remedy::BestBlock).remedy(Remedy::Accept(self.occupancy.thousandths()))
    }

    pub const fn add_notes(&self, message: &mut Message) {
        low_occupancy::add_limits(&self.occupancy, message)
    }
}
