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

// The folders build on one another, in the order util, model, plan, rules, lints, judge. Only `model` has
// public API.
#[macro_use]
#[allow(missing_docs)]
mod util;
#[allow(missing_docs)]
mod judge;
#[allow(missing_docs)]
mod lints;
mod model;
#[allow(missing_docs)]
mod plan;
#[allow(missing_docs)]
mod rules;

#[doc(hidden)]
pub mod check;

pub use model::{Arch, Axis, Cc, Gpu, Occupancy, Resource, Resources, UnknownGpu};
