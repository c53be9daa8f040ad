//! The rules of `#[launch_config]`, for the macro, generated code, the runtime and the command.
//! None of this is public API.
//!
//! Keys and their values make a [`Case`]. Judging it gives [`Finding`]s, which are values. Only then
//! are fixes searched for and words chosen.

#![allow(missing_docs)]

mod case;
mod choice;
mod fault;
mod fault_wording;
mod finding;
mod fixes;
mod grid;
mod key;
mod launch;
mod level;
mod lints;
pub mod number;
pub mod params;
mod raise;
mod report;
mod rules;
mod shortcut;
pub mod similar;
mod spec;
mod target;
pub(crate) mod text;
mod wording;

pub use crate::arch::Reported;
pub use crate::cc::Suffix;
pub use crate::limits::{DEFAULT_SMEM, MAX_REGS, MAX_THREADS, PORTABLE_CLUSTER, WARP};
pub use case::{Case, Entry, Place};
pub use choice::Planned;
pub use fault::Fault;
pub use finding::{Cause, Finding, Verdict};
pub use fixes::Fix;
pub use grid::{Extent, Tiling};
pub use key::Key;
pub use level::{Level, Lint, Warn};
pub use raise::{Judged, WHOLE, deny, refuse};
pub use report::Report;
pub use shortcut::Shortcut;
pub use spec::Spec;
pub use target::{Compiled, Target, UnknownCc, gpu_conflict};
pub use text::{Dims, Percent, Text, volume};
