//! What cannot launch. Each subject has a file, where a rule stands beside its fault and the fault's words.
//! `list.rs` lists the rules.

#[macro_use]
pub mod rule;

pub mod block;
pub mod budget;
pub mod cluster;
pub mod dependent;
pub mod grid;
mod launch;
pub mod list;
pub mod memory;
pub mod params;
pub mod tiling;
pub mod types;
pub mod values;
