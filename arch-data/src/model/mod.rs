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
mod search;

// What later folders use.
pub use arch::Arch;
pub use cc::{Cc, Suffix};
pub use gpu::Gpu;
pub use gpu_name::UnknownGpu;
pub use limits::{
    Axis, DEFAULT_SMEM, MAX_BARRIERS, MAX_BLOCK, MAX_GRID, MAX_REGS, MAX_THREADS, PORTABLE_CLUSTER, WARP,
};
pub use occupancy::{Occupancy, Resource, allocated_regs, block_regs, charged_warps};
pub use resources::Resources;
pub use search::{BlockSearch, USUAL_THREADS};
