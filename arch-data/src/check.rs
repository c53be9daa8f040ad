//! The rules of `#[launch_config]`, for the macro, generated code, the runtime and the command.
//! None of this is public API.
//!
//! Keys and their values make a `Case`. A [`Review`] of it gives [`Finding`]s, which are values. Only then
//! are fixes searched for and words chosen.

pub use crate::judge::*;
pub use crate::lints::{Level, Lint, Warn, unchecked_site::Unchecked, uncovered_work::Gap};
pub use crate::model::*;
pub use crate::plan::*;
pub use crate::rules::{Fault, Weight, grid::Tiling, params, types};
pub use crate::util::{Dims, Message, Percent, Text, number, pattern, similar, volume};
