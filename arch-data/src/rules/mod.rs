//! What cannot launch. `fault.rs` has the faults and their words, and `list.rs` lists the rules. Each subject has a
//! file with its tests.

#[macro_use]
mod hit;

pub mod block;
pub mod budget;
pub mod cluster;
pub mod dependent;
pub mod details;
mod fault;
pub mod grid;
mod launch;
mod list;
pub mod memory;
pub mod params;
pub mod tiling;
pub mod types;
pub mod values;

// What later folders use.
pub use details::{Details, Remedy, Weight};
pub use fault::Fault;
pub use list::Rule;
