// The examples need a package with a lock, so the test of the manual compiles them in place of rustdoc.
#![cfg_attr(not(doctest), doc = include_str!("front.md"))]
#![doc = ""]
#![doc = include_str!("keys.md")]

mod driver;
mod generated;
mod kernel;
mod launch;
mod model;
mod module;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

pub use generated::load::Listed;
pub use kernel::bound::Kernel;
pub use kernel::check::check;
pub use launch::builder::{CheckedBuilder, CheckedLaunch, KernelArg};
#[doc(inline)]
pub use launch_config_arch as arch;
pub use launch_config_macros::{args, launch_config};
#[doc(inline)]
pub use launch_config_ptx as ptx;
pub use model::error::Error;
pub use model::plan::Plan;
pub use model::waves::Waves;
pub use model::work::Work;
pub use module::load::{load_function, load_module};
