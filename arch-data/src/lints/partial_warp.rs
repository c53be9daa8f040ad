//! A written block is no multiple of 32 threads.

use super::prelude::*;
use crate::model::WARP;

pub use super::better_block::KEYS;

/// The threads of the block.
pub type Found = u64;

pub const fn find(case: &Case<'_>) -> Option<(Found, Details)> {
    let key = case.block_key();
    let threads = volume(some!(case.spec().dims(key)));
    let is_partial = !key.is_range() && !threads.is_multiple_of(WARP as u64);
    if is_partial { Some((threads, Details::at(key).remedy(Remedy::WholeWarps))) } else { None }
}

pub const fn describe(threads: Found, message: &mut Message) {
    let idle = threads.next_multiple_of(WARP as u64) - threads;
    say!(message.line(), "a block of ", Count(threads, "thread"), " is no multiple of 32");
    say!(message.line(), ", so its last warp leaves ", Count(idle, "lane"), " idle");
}
