//! Whether a compiled kernel stays within the `regs` and `static_smem` that were written for it.

use super::fault::Fault::{self, *};
use crate::plan::{Case, Compiled, Key, Target};

/// The rule for `regs` and for `static_smem`.
pub const fn holds(case: &Case<'_>, key: Key) -> Option<Fault> {
    let budget = some!(case.spec().get(key));
    worst_fault!(case.planned.targets, |target| fault(target, key, budget))
}

pub const fn fault(target: &Target, key: Key, budget: u32) -> Option<Fault> {
    match (key, &target.compiled, target.cc) {
        (Key::Regs, &Some(Compiled { regs: Some(used), .. }), cc) if used > budget => {
            Some(RegsOverBudget { used, budget, cc })
        }
        (Key::StaticSmem, &Some(Compiled { static_smem: used, .. }), cc) if used > budget => {
            Some(StaticSmemOverBudget { used, budget, cc })
        }
        _ => None,
    }
}
