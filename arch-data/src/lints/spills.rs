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
    each!(target in case.planned.targets => {
        if let Some(Compiled { spills: true, stack_bytes, .. }) = target.compiled && !case.is_site() {
            return Some((Found { cc: target.cc, stack_bytes }, Details::NONE.on(target.cc)));
        }
    });
    None
}

pub const fn describe(Found { cc, stack_bytes }: Found, message: &mut Message) {
    say!(message.line(), "the kernel spills registers to local memory on cc ", cc);
    if let Some(bytes) = stack_bytes {
        say!(message.note(), "each thread has a stack of ", bytes, " bytes");
    }
    say!(message.help(), "looser `__launch_bounds__` or a higher `__maxnreg__` leave it more registers");
}
