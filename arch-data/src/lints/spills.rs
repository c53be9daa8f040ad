//! The compiled kernel keeps some of its values in local memory, for lack of registers.

use super::prelude::*;
use crate::model::Cc;

/// This is empty, because no constant can change this lint, so the macro always reports it itself.
pub const KEYS: &[Key] = &[];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Found {
    cc: Cc,
    stack_bytes: Option<u32>,
}

pub const fn find(case: &Case<'_>) -> Option<(Found, Details)> {
    let targets = targets_where!(case, |target| matches!(target.compiled, Some(own) if own.spills));
    if case.is_site() || targets.is_empty() {
        return None;
    }
    let first = &case.planned.targets[targets.first()];
    let found = Found { cc: first.cc, stack_bytes: some!(&first.compiled).stack_bytes };
    Some((found, Details { targets, ..Details::NONE.on(first.cc) }))
}

pub const fn describe(Found { cc, stack_bytes }: Found, message: &mut Message) {
    say!(message.line(), "the kernel spills registers to local memory on cc ", cc);
    if let Some(bytes) = stack_bytes {
        say!(message.note(), "each thread has a stack of ", bytes, " bytes");
    }
    say!(message.help(), "looser `__launch_bounds__` or a higher `__maxnreg__` leave it more registers");
}
