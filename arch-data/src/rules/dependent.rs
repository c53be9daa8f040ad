//! Whether a kernel is safe to launch with `dependent`.

use super::fault::Fault::{self, *};
use crate::plan::{Case, Compiled, Key};

/// The rule: code that can start early must wait. Code for an older GPU is launched plainly, so it need not.
pub const fn waits(case: &Case<'_>) -> Option<Fault> {
    if !case.spec().has(Key::Dependent) {
        return None;
    }
    worst_fault!(case.planned.targets, |target| match target.compiled {
        Some(Compiled { waits: Some(false), .. }) if target.cc.major() >= 9 =>
            Some(NeverWaits { cc: target.cc }),
        _ => None,
    })
}
