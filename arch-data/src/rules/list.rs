//! The list of the rules.

use super::details::Details;
use super::fault::Fault;
use super::hit::Hit;
use super::{block, budget, cluster, dependent, grid, memory};
use crate::plan::{Case, Field, Key, Token};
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
        let (Hit { fault, targets }, token) = match self {
            Block => (some!(block::fits(case)), case.block_token()),
            Smem => (some!(memory::fits(case)), case.smem_token()),
            SmemNeed => (some!(memory::is_enough(case)), case.dynamic_smem_token()),
            Grid if case.is_site() => (some!(grid::fits(case)), Token::Field(Field::Grid)),
            // The rest are about the attribute alone, and are reported there.
            _ if case.is_site() => return None,
            Grid => (some!(grid::fits(case)), Token::Key(Key::Work)),
            RegsBudget => (some!(budget::holds(case, Key::Regs)), Token::Key(Key::Regs)),
            StaticSmemBudget => (some!(budget::holds(case, Key::StaticSmem)), Token::Key(Key::StaticSmem)),
            StaticSmem => (some!(memory::static_fits(&case.planned)), Token::Key(Key::StaticSmem)),
            Cluster => (some!(cluster::fits(case)), Token::Key(Key::Cluster)),
            Dependent => (some!(dependent::waits(case)), Token::Key(Key::Dependent)),
        };
        Some((fault, Details { token, targets, ..fault.details() }))
    }
}
