//! Occupancy is under `min_occupancy`.

use super::prelude::*;
use crate::model::{Cc, Occupancy, Resource};
use crate::util::Percent;

/// In thousandths of a percent.
const DEFAULT_MINIMUM: u32 = 50_000;

pub const KEYS: &[Key] = &[
    Key::BlockDim,
    Key::SharedMemBytes,
    Key::Block,
    Key::BlockRange,
    Key::Regs,
    Key::Smem,
    Key::SmemRange,
    Key::SmemPerThread,
    Key::StaticSmem,
    Key::Barriers,
    Key::MaxThreads,
    Key::MinOccupancy,
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Found {
    cc: Cc,
    occupancy: Occupancy,
    minimum: u32,
}

pub const fn find(case: &Case<'_>) -> Option<(Found, Details)> {
    let (worst, occupancy) = some!(case.worst());
    let minimum = or!(case.spec().get(Key::MinOccupancy), DEFAULT_MINIMUM);
    if occupancy.reaches(minimum) || !case.spec().knows(Key::MinOccupancy) {
        return None;
    }
    // A real kernel may need its block, so its occupancy is an error only if the user has asked for that.
    let is_real = case.usage.has_from || worst.compiled.is_some();
    let weight = if is_real && !case.spec().has(Key::MinOccupancy) { Weight::Mild } else { Weight::Usual };
    let key = key_that_limits(case, &occupancy, minimum);
    let mut details = Details::at(key).weight(weight).on(worst.cc).remedy(Remedy::BestBlock);
    if occupancy.is_limited_by(Resource::Registers) {
        details = details.remedy(Remedy::FewerRegs);
    }
    if occupancy.is_limited_by(Resource::SharedMemory) {
        details = details.remedy(Remedy::LessSmem);
    }
    details.accept = Some(Remedy::Accept(occupancy.thousandths()));
    Some((Found { cc: worst.cc, occupancy, minimum }, details))
}

/// The block if another one would do, or else the key of the scarcest resource.
const fn key_that_limits(case: &Case<'_>, occupancy: &Occupancy, minimum: u32) -> Key {
    let block_would_do = matches!(case.best_occupancy(), Some(best) if best.reaches(minimum));
    let key = match occupancy.ranking()[0] {
        _ if block_would_do => case.block_key(),
        Resource::SharedMemory if !matches!(case.spec().get(Key::SharedMemBytes), Some(0)) => case.smem_key(),
        Resource::Registers if !case.is_site() => Key::Regs,
        Resource::Barriers if !case.is_site() => Key::Barriers,
        _ => case.block_key(),
    };
    match case.spec().has(key) {
        true => key,
        false if case.spec().has(Key::MaxThreads) => Key::MaxThreads,
        false => Key::MinOccupancy,
    }
}

pub const fn describe(Found { cc, occupancy, minimum }: Found, message: &mut Message) {
    say!(message.line(), "occupancy on cc ", cc, " is ", occupancy);
    say!(message.line(), ", under `min_occupancy = ", Percent(minimum), "`");
    add_limits(&occupancy, message);
}

/// A note with the blocks that each resource allows.
pub const fn add_limits(occupancy: &Occupancy, message: &mut Message) {
    let text = message.note();
    say!(text, "blocks that fit an SM: ");
    each!((place, &resource) in &occupancy.ranking() => {
        if let Some(blocks) = occupancy.limit(resource) {
            say!(text, if place > 0 { ", " } else { "" }, resource, " ", blocks);
            say!(text, if occupancy.is_limited_by(resource) { " (the limit)" } else { "" });
        }
    });
}
