//! The hardware: the tables of capabilities and products, occupancy, and the search for a best block.

pub mod arch;
mod arch_table;
mod budget;
pub mod cc;
pub mod gpu;
pub mod gpu_name;
pub mod limits;
pub mod occupancy;
pub mod resources;
pub mod search;
