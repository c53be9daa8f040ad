//! The compiled kernel keeps some of its values in local memory, for lack of registers.

use super::prelude::*;
use crate::model::cc::Cc;

/// This is empty, because no constant can change this lint, so the macro always reports it itself.
pub const TOKENS: &[Token] = &[];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Found {
    cc: Cc,
    stack_bytes: Option<u32>,
}

pub const fn find(case: &Case<'_>) -> Option<Hit<Found>> {
    on_each_target!(case.planned.targets, |target| match target.compiled {
        Some(Compiled { spills: true, stack_bytes, .. }) if !case.is_site() => {
            Some(Found { cc: target.cc, stack_bytes })
        }
        _ => None,
    })
}

impl Found {
    pub const fn describe(&self, message: &mut Message) {
        say!(message.line(), "the kernel spills registers to local memory on cc ", self.cc);
        if let Some(bytes) = self.stack_bytes {
            say!(message.note(), "each thread has a stack of ", bytes, " bytes");
        }
    }

    pub const fn details(&self) -> Details {
        Details::NONE
            .on(self.cc)
            .advice("looser `__launch_bounds__` or a higher `__maxnreg__` leave it more registers")
    }
}
