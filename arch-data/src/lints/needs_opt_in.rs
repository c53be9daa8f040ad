//! A launch has more than 48 KiB of shared memory, and nothing in its function opts in to that.

use super::prelude::*;
use crate::model::DEFAULT_SMEM;

pub const KEYS: &[Key] = &[Key::SharedMemBytes, Key::Smem, Key::SmemRange, Key::SmemPerThread];

/// The static and the dynamic bytes together.
pub type Found = u64;

pub const fn find(case: &Case<'_>) -> Option<(Found, Details)> {
    let dynamic = match case.is_site() {
        true => some!(case.smem_for(0)).1,
        false if case.usage.configures => case.planned.most_smem(),
        false => 0,
    };
    if dynamic == 0 || case.usage.opts_in || !case.spec().knows_smem() {
        return None;
    }
    let mut bytes = 0;
    each!(target in case.planned.targets => {
        bytes = max!(bytes, dynamic + target.static_smem(case.spec()) as u64);
    });
    if bytes > DEFAULT_SMEM as u64 { Some((bytes, Details::at(case.smem_key()))) } else { None }
}

#[rustfmt::skip] // A message reads best on one line.
pub const fn describe(bytes: Found, message: &mut Message) {
    say!(message.line(), bytes, " bytes of shared memory are over the ", DEFAULT_SMEM, " that a kernel has until it opts in");
    say!(message.help(), "set the function's `CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES`, or have `PLAN.bind(function)?` set it; the attribute puts `PLAN` in scope");
}
