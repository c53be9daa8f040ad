//! The list of the rules, and of the subjects that their faults belong to.

use super::rule::{Details, Hit};
use super::{block, budget, cluster, dependent, grid, memory, params};
use crate::plan::case::Case;
use crate::util::message::Message;
use crate::util::text::Text;
use core::fmt;

macro_rules! rules {
    ($($rule:ident: $subject:ident from $test:path;)*) => {
        /// Each rule finds at most one fault, and the faults of two rules are independent.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Rule {
            $($rule),*
        }

        impl Rule {
            pub const ALL: &[Rule] = &[$(Rule::$rule),*];

            pub const fn apply(self, case: &Case<'_>) -> Option<Hit<Fault>> {
                match self {
                    $(Rule::$rule => {
                        let Hit { what, targets, token } = some!($test(case));
                        Some(Hit { what: Fault::$subject(what), targets, token })
                    })*
                }
            }
        }
    };
}

// In the order in which their errors are reported.
rules! {
    RegsBudget: Budget from budget::regs_hold;
    StaticSmemBudget: Budget from budget::static_smem_holds;
    StaticSmem: Memory from memory::static_fits;
    Block: Block from block::fits;
    Smem: Memory from memory::fits;
    SmemNeed: Memory from memory::is_enough;
    Cluster: Cluster from cluster::fits;
    Dependent: Dependent from dependent::waits;
    Grid: Grid from grid::fits;
}

macro_rules! subjects {
    ($d:tt $($subject:ident: $module:ident::$type:ident, $macro:ident;)*) => {
        /// Why a launch cannot run, with its numbers.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Fault {
            $($subject($module::$type)),*
        }

        /// The faults of all subjects, each by its own name.
        pub mod faults {
            $(pub use crate::rules::$module::$type::*;)*
        }

        impl Fault {
            pub(crate) const fn describe(&self, text: &mut Text) {
                match self { $(Fault::$subject(fault) => fault.describe(text)),* }
            }

            pub const fn details(&self) -> Details {
                match self { $(Fault::$subject(fault) => fault.details()),* }
            }
        }

        $(
            impl From<$module::$type> for Fault {
                fn from(fault: $module::$type) -> Fault {
                    Fault::$subject(fault)
                }
            }

            impl TryFrom<Fault> for $module::$type {
                type Error = ();

                fn try_from(fault: Fault) -> Result<Self, ()> {
                    if let Fault::$subject(fault) = fault { Ok(fault) } else { Err(()) }
                }
            }
        )*

        /// Calls another macro with every fault and its docs, which is how the runtime's `Error` gets its
        /// variants. The macro of each subject in turn adds its own. `Axis` and `Cc` must be in scope.
        #[doc(hidden)]
        #[macro_export]
        macro_rules! with_faults {
            ($d callback:ident) => { $crate::with_faults! { [$($macro)*] $d callback } };
            ([$d next:ident $d ($d rest:ident)*] $d ($d so_far:tt)*) => {
                $crate::$d next! { [$d ($d rest)*] $d ($d so_far)* }
            };
            ([] $d callback:ident $d ($d faults:tt)*) => { $d callback! { $d ($d faults)* } };
        }
    };
}

subjects! {
    $
    Grid: grid::GridFault, grid_faults;
    Block: block::BlockFault, block_faults;
    Memory: memory::MemoryFault, memory_faults;
    Cluster: cluster::ClusterFault, cluster_faults;
    Dependent: dependent::DependentFault, dependent_faults;
    Budget: budget::BudgetFault, budget_faults;
    Param: params::ParamFault, param_faults;
}

impl Fault {
    /// Writes its headline, and the notes of the subjects that have any.
    pub(crate) const fn explain(&self, case: &Case<'_>, message: &mut Message) {
        self.describe(message.line());
        match self {
            Fault::Block(fault) => fault.add_notes(case, message),
            Fault::Memory(fault) => fault.add_notes(message),
            _ => {}
        }
    }

    pub const fn text(&self) -> Text {
        let mut text = Text::new();
        self.describe(&mut text);
        text
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text().fmt(f)
    }
}
