//! The file of `from` does not have the kernel's real register count, so the launch may not fit after all.

use super::prelude::*;
use crate::plan::SAFE_THREADS;

pub use super::better_block::KEYS;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Found {
    /// PTX has no count, and a block of these threads does not fit every kernel.
    Ptx(u64),
    /// Relocatable code has a count, but the link can raise it.
    Unlinked,
}

pub const fn find(case: &Case<'_>) -> Option<(Found, Details)> {
    if case.spec().has(Key::Regs) {
        return None;
    }
    each!(target in case.planned.targets => {
        match (some!(target.compiled), case.largest_block()) {
            (Compiled { is_unlinked: true, .. }, _) if !case.is_site() => return Some((Found::Unlinked, Details::NONE)),
            // ptxas keeps a kernel within the registers that its bounds or its required block can have.
            (Compiled { regs: None, max_threads: None, required_block: None, .. }, Some(block))
                if volume(block) > SAFE_THREADS as u64 && !(case.is_site() && case.spec().has(Key::Block)) =>
            {
                return Some((Found::Ptx(volume(block)), Details::at(case.block_key())));
            }
            _ => {}
        }
    });
    None
}

#[rustfmt::skip] // A message reads best on one line.
pub const fn describe(found: Found, message: &mut Message) {
    match found {
        Found::Ptx(threads) => {
            say!(message.line(), "PTX has no register count, so a block of ", threads, " threads may not fit");
            say!(message.note(), "only a block of up to ", SAFE_THREADS, " threads fits every kernel");
            say!(message.help(), "list the file under `sources` and run `launch-config prepare`, or write `regs`");
        }
        Found::Unlinked => {
            say!(message.line(), "the kernel is not linked yet, so its figures are not final");
            say!(message.note(), "the link adds the registers and the shared memory of the functions that it calls");
            say!(message.help(), "give `from` the result of the device link, or a log of `nvlink -v`");
        }
    }
}
