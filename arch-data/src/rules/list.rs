//! The list of the rules.

use super::details::Details;
use super::fault::Fault;
use super::{block, budget, cluster, dependent, grid, memory};
use crate::plan::{Case, Key};
use Rule::*;

/// Each rule finds at most one fault, and the faults of two rules are independent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    RegsBudget,
    StaticSmemBudget,
    StaticSmem,
    Block,
    Smem,
    SmemNeed,
    Cluster,
    Dependent,
    Grid,
}

impl Rule {
    /// In the order in which their errors are reported.
    pub const ALL: &[Rule] =
        &[RegsBudget, StaticSmemBudget, StaticSmem, Block, Smem, SmemNeed, Cluster, Dependent, Grid];

    pub const fn apply(self, case: &Case<'_>) -> Option<(Fault, Details)> {
        let (fault, key) = match self {
            Block => (some!(block::fits(case)), case.block_key()),
            Smem => (some!(memory::fits(case)), case.smem_key()),
            SmemNeed => (some!(memory::is_enough(case)), case.dynamic_smem_key()),
            Grid if case.is_site() => (some!(grid::fits(case)), Key::GridDim),
            // The rest are about the attribute alone, and are reported there.
            _ if case.is_site() => return None,
            Grid => (some!(grid::fits(case)), Key::Work),
            RegsBudget => (some!(budget::holds(case, Key::Regs)), Key::Regs),
            StaticSmemBudget => (some!(budget::holds(case, Key::StaticSmem)), Key::StaticSmem),
            StaticSmem => (some!(memory::static_fits(&case.planned)), Key::StaticSmem),
            Cluster => (some!(cluster::fits(case)), Key::Cluster),
            Dependent => (some!(dependent::waits(case)), Key::Dependent),
        };
        Some((fault, Details { key, ..fault.details() }))
    }
}
