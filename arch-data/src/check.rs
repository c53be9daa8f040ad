//! The rules of `#[launch_config]`, for the macro, generated code, the runtime and the command.
//! None of this is public API.
//!
//! Keys and their values make a `Case`. A [`Review`] of it gives [`Finding`]s, which are values. Only then
//! are fixes searched for and words chosen.

pub use crate::judge::deferred::{Attribute, Outcome, deny, refuse};
pub use crate::judge::finding::{Cause, Finding, Verdict};
pub use crate::judge::fixes::Fix;
pub use crate::judge::levels::Levels;
pub use crate::judge::review::Review;
pub use crate::judge::run_time::explain_at_run_time;
pub use crate::lints::level::Level;
pub use crate::lints::unchecked_site::Unchecked;
pub use crate::lints::uncovered_work::Gap;
pub use crate::lints::{Lint, Warn};
pub use crate::model::{
    BlockSearch, DEFAULT_SMEM, MAX_BLOCK, MAX_GRID, MAX_REGS, MAX_THREADS, PORTABLE_CLUSTER, Suffix, WARP,
};
pub use crate::plan::wanted::{CC_VARIABLE, Problem, Wanted};
pub use crate::plan::{
    BlockUse, Compiled, Entry, Extent, FEWEST_FAST_THREADS, Field, Form, Key, Overrun, Place, Planned, Share,
    SmemNeed, Spec, Target, Usage,
};
pub use crate::rules::tiling::Tiling;
pub use crate::rules::{Fault, Weight, params, types};
pub use crate::util::{Dims, Message, Percent, Text, number, pattern, similar, volume};
