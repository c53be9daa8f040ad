//! A written block is no multiple of 32 threads.

use crate::model::limits::WARP;
use crate::plan::case::Case;
use crate::rules::rule::{Details, Hit, Remedy};
use crate::util::dims::volume;
use crate::util::message::Message;
use crate::util::text::{Count, Text};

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
    pub const fn describe(&self, text: &mut Text) {
        let idle = self.threads.next_multiple_of(WARP as u64) - self.threads;
        say!(text, "a block of ", Count(self.threads, "thread"), " is no multiple of 32");
        say!(text, ", so its last warp leaves ", Count(idle, "lane"), " idle");
    }

    pub const fn details(&self) -> Details {
        Details::NONE.remedy(Remedy::WholeWarps)
    }

    pub const fn add_notes(&self, _: &mut Message) {}
}
