//! The hardware: the tables of capabilities and products, occupancy, and the search for a best block.

mod arch;
mod arch_table;
mod cc;
mod gpu;
mod gpu_name;
mod limits;
mod occupancy;
mod resources;
mod search;

// What later folders use.
pub use self::{arch::*, cc::*, gpu::*, gpu_name::*, limits::*, occupancy::*, resources::*, search::*};
