//! A written block is no multiple of 32 threads.

use super::prelude::*;
use crate::model::limits::WARP;

pub use super::better_block::TOKENS;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Found {
    threads: u64,
}

pub const fn find(case: &Case<'_>) -> Option<Hit<Found>> {
    let token = case.block_token();
    let threads = volume(some!(case.value(token)));
    if token.is_range() || threads.is_multiple_of(WARP as u64) {
        None
    } else {
        Hit::at(token, Found { threads })
    }
}

impl Found {
    pub const fn describe(&self, message: &mut Message) {
        let idle = self.threads.next_multiple_of(WARP as u64) - self.threads;
        say!(message.line(), "a block of ", Count(self.threads, "thread"), " is no multiple of 32");
        say!(message.line(), ", so its last warp leaves ", Count(idle, "lane"), " idle");
    }

    pub const fn details(&self) -> Details {
        Details::NONE.remedy(Remedy::WholeWarps)
    }
}
