//! Whether a compiled kernel stays within the `regs` and `static_smem` that were written for it.

use super::rule::{Details, Hit, Remedy};
use crate::model::cc::Cc;
use crate::plan::case::{Case, Token};
use crate::plan::compiled::Compiled;
use crate::plan::key::Key;
use crate::plan::target::Target;
use BudgetFault::*;

faults! {
    $ BudgetFault, budget_faults;

    /// The kernel uses more registers than `regs` says.
    RegsOverBudget {
        /// The registers that each thread uses.
        used: u32,
        /// The value of `regs`.
        budget: u32,
        /// The target or device.
        cc: Cc,
    } => ("the kernel uses ", used, " registers a thread on cc ", cc, ", over `regs = ", budget, "`");

    /// The kernel uses more static shared memory than `static_smem` says.
    StaticSmemOverBudget {
        /// The bytes that the kernel uses.
        used: u32,
        /// The value of `static_smem`.
        budget: u32,
        /// The target or device.
        cc: Cc,
    } => (
        "the kernel uses ", used, " bytes of static shared memory on cc ", cc, ", over `static_smem = ", budget, "`"
    );
}

impl BudgetFault {
    pub(crate) const fn details(&self) -> Details {
        let (key, used, budget, cc) = match *self {
            RegsOverBudget { used, budget, cc } => (Key::Regs, used, budget, cc),
            StaticSmemOverBudget { used, budget, cc } => (Key::StaticSmem, used, budget, cc),
        };
        Details::NONE.over_by((used - budget) as u64).on(cc).remedy(Remedy::Set(key, [used, 1, 1]))
    }
}

/// The rule for `regs`.
pub const fn regs_hold(case: &Case<'_>) -> Option<Hit<BudgetFault>> {
    holds(case, Key::Regs)
}

/// The rule for `static_smem`.
pub const fn static_smem_holds(case: &Case<'_>) -> Option<Hit<BudgetFault>> {
    holds(case, Key::StaticSmem)
}

const fn holds(case: &Case<'_>, key: Key) -> Option<Hit<BudgetFault>> {
    if case.is_site() {
        return None;
    }
    let budget = some!(case.spec().get(key));
    Hit::blame(on_each_target!(case.planned.targets, |target| fault(target, key, budget)), Token::Key(key))
}

pub const fn fault(target: &Target, key: Key, budget: u32) -> Option<BudgetFault> {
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
