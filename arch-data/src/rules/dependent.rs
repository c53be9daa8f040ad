//! Whether a kernel is safe to launch with `dependent`.

use super::rule::{Details, Hit};
use crate::model::cc::Cc;
use crate::plan::case::{Case, Token};
use crate::plan::compiled::Compiled;
use crate::plan::key::Key;
use DependentFault::*;

faults! {
    $ DependentFault, dependent_faults;

    /// With `dependent`, the kernel would run while the one ahead of it still writes.
    NeverWaits {
        /// The target.
        cc: Cc,
    } => ("the kernel's code for cc ", cc, " never waits for the kernel ahead of it, so `dependent` would be a race");
}

impl DependentFault {
    pub(crate) const fn details(&self) -> Details {
        let NeverWaits { cc } = *self;
        Details::NONE
            .on(cc)
            .advice("call `cudaGridDependencySynchronize()` before the kernel touches global memory, or remove `dependent`")
    }
}

/// The rule: code that can start early must wait. Code for an older GPU is launched plainly, so it need not.
pub const fn waits(case: &Case<'_>) -> Option<Hit<DependentFault>> {
    if case.is_site() || !case.spec().has(Key::Dependent) {
        return None;
    }
    let hit = on_each_target!(case.planned.targets, |target| match target.compiled {
        Some(Compiled { waits: Some(false), .. }) if target.cc.major() >= 9 =>
            Some(NeverWaits { cc: target.cc }),
        _ => None,
    });
    Hit::blame(hit, Token::Key(Key::Dependent))
}
