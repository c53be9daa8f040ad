//! What cannot launch. `fault.rs` has the faults and their words, and `list.rs` lists the rules. Each subject has a
//! file with its tests.

/// Asks each target for its fault, and gives the one that is the furthest past its limit.
macro_rules! worst_fault {
    ($targets:expr, |$target:ident| $fault:expr) => {{
        let mut worst = None;
        each!($target in $targets => {
            if let Some(fault) = $fault {
                worst = Some(Fault::worse(or!(worst, fault), fault));
            }
        });
        worst
    }};
}

mod block;
mod budget;
mod cluster;
mod dependent;
mod details;
mod fault;
pub mod grid;
mod launch;
mod list;
mod memory;
pub mod params;
pub mod types;
pub mod values;

// What later folders use.
pub use self::{details::*, fault::*, list::*};
