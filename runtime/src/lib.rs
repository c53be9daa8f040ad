//! Checks CUDA launches at compile time, and generates the [cudarc] code that makes them.
//!
//! ```no_run
//! # use cudarc::driver::{CudaModule, CudaSlice, CudaStream};
//! # use std::sync::Arc;
//! use launch_config::launch_config;
//!
//! #[launch_config(cc = "8.6", regs = 64, smem = 2048)]
//! pub unsafe fn saxpy(a: f32, x: &[f32], y: &mut [f32], n: u32);
//!
//! # fn run(module: Arc<CudaModule>, stream: Arc<CudaStream>, x: CudaSlice<f32>, mut y: CudaSlice<f32>)
//! # -> Result<(), launch_config::Error> {
//! let saxpy = Saxpy::load(&module)?;
//! // 3907 blocks of 256 threads.
//! unsafe { saxpy.launch(&stream, 1_000_000, 2.0, &x, &mut y, 1_000_000) }?;
//! # Ok(()) }
//! ```
//!
//! [`launch_config`](macro@launch_config) shows the places that the attribute goes. A [`Plan`] is what an
//! attribute has proved, a [`Kernel`] is a plan bound to a real function and device, and [`arch`] is the
//! occupancy model.
//!
//! Some things need no attribute, and judge by the real device: [`CheckedLaunch`] takes the place of cudarc's
//! `launch_builder`, [`check`] tests a config, and [`load_module`] and [`load_function`] explain what does not load.
//!
//! This crate picks neither cudarc's CUDA version nor its loading mode. Its one feature, `from-file`,
//! turns on the `from` key, which checks a kernel's registers and parameter types against its source.
//!
#![doc = include_str!("keys.md")]

mod args;
mod bind;
mod builder;
mod check;
mod device;
mod driver;
mod error;
mod exact;
mod handles;
mod judge;
mod kernel;
mod launch;
mod load;
mod module;
mod operand;
mod params;
mod plan;
mod probe;
mod pushed;
mod sized;
mod symbols;
mod types;
mod waves;
mod work;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

pub use builder::{CheckedBuilder, CheckedLaunch};
pub use check::check;
pub use error::Error;
pub use kernel::Kernel;
#[doc(inline)]
pub use launch_config_arch as arch;
pub use launch_config_macros::{args, launch_config};
pub use load::Listed;
pub use module::{load_function, load_module};
pub use plan::Plan;
pub use waves::Waves;
pub use work::Work;
