// The examples need a package with a lock, so the test of the manual compiles them in place of rustdoc.
#![cfg_attr(not(doctest), doc = include_str!("front.md"))]
#![doc = ""]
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
