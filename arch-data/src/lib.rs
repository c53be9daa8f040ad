//! The limits of NVIDIA GPUs and the occupancy model, as `const fn`.
//!
//! ```
//! use launch_config_arch::{Arch, Resource, Resources};
//!
//! let arch = Arch::find("8.6").unwrap();
//! let occupancy = arch.occupancy(Resources::new().regs(136), 64);
//! assert_eq!((occupancy.blocks(), occupancy.warps()), (6, 12));
//! assert_eq!(occupancy.percent(), 25.0);
//! assert_eq!(occupancy.limit(Resource::Registers), Some(6));
//! ```
//!
//! The crate also holds every rule of `#[launch_config]`, with its wording and its fixes, so that
//! the macro, const evaluation, run time and the command agree. It depends on nothing.

#![no_std]
#![forbid(unsafe_code)]

#[macro_use]
mod const_macros;

mod arch;
mod arch_table;
mod budget;
mod cc;
#[doc(hidden)]
pub mod check;
mod gpu;
mod gpu_table;
mod limits;
mod occupancy;
mod resources;

pub use arch::Arch;
pub use cc::Cc;
pub use gpu::{Gpu, UnknownGpu};
pub use limits::Axis;
pub use occupancy::{Occupancy, Resource};
pub use resources::Resources;
