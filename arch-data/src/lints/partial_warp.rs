//! A written block is no multiple of 32 threads.

use super::prelude::*;
use crate::model::WARP;

pub use super::better_block::TOKENS;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Found {
    threads: u64,
}

pub const fn find(case: &Case<'_>) -> Option<(Found, Details)> {
    let token = case.block_token();
    let threads = volume(some!(case.value(token)));
    let is_partial = !token.is_range() && !threads.is_multiple_of(WARP as u64);
    if is_partial { Some((Found { threads }, Details::at(token).remedy(Remedy::WholeWarps))) } else { None }
}

pub const fn describe(Found { threads }: Found, message: &mut Message) {
    let idle = threads.next_multiple_of(WARP as u64) - threads;
    say!(message.line(), "a block of ", Count(threads, "thread"), " is no multiple of 32");
    say!(message.line(), ", so its last warp leaves ", Count(idle, "lane"), " idle");
}
