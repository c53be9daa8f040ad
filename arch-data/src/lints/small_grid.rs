//! A constant grid has fewer blocks than the GPU has SMs.

use super::prelude::*;
use crate::rules::grid;

pub const KEYS: &[Key] = &[Key::GridDim, Key::Work];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Found {
    blocks: u64,
    sms: u32,
}

pub const fn find(case: &Case<'_>) -> Option<(Found, Details)> {
    let sms = some!(case.spec().get(Key::Sms));
    let (grid, key) = match grid::for_constant_work(case) {
        _ if case.is_site() => (some!(case.spec().dims(Key::GridDim)), Key::GridDim),
        Some(Ok(grid)) => (grid, Key::Work),
        _ => return None,
    };
    let blocks = volume(grid);
    if blocks < sms as u64 { Some((Found { blocks, sms }, Details::at(key))) } else { None }
}

pub const fn describe(Found { blocks, sms }: Found, message: &mut Message) {
    let (blocks, idle) = (Count(blocks, "block"), sms as u64 - blocks);
    say!(message.line(), "a grid of ", blocks, " leaves ", idle, " of ", sms, " SMs without one");
}
