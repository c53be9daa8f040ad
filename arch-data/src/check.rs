//! The rules of `#[launch_config]`, for the macro, generated code, the runtime and the command.
//! None of this is public API.
//!
//! Keys and their values make a [`Case`]. A [`Review`] of it gives [`Finding`]s, which are values. Only then
//! are fixes searched for and words chosen.

pub use crate::judge::deferred::{Attribute, Outcome, deny, refuse};
pub use crate::judge::finding::{Cause, Finding, Verdict};
pub use crate::judge::fixes::Fix;
pub use crate::judge::levels::Levels;
pub use crate::judge::report::Report;
pub use crate::judge::review::Review;
pub use crate::judge::run_time::explain_at_run_time;
pub use crate::lints::level::Level;
pub use crate::lints::unchecked_site::Unchecked;
pub use crate::lints::uncovered_work::Gap;
pub use crate::lints::{Lint, Warn};
pub use crate::model::cc::Suffix;
pub use crate::model::limits::{
    DEFAULT_SMEM, MAX_BLOCK, MAX_GRID, MAX_REGS, MAX_THREADS, PORTABLE_CLUSTER, WARP,
};
pub use crate::model::search::BlockSearch;
pub use crate::plan::assumed::{BlockUse, FEWEST_FAST_THREADS, Overrun, Share, SmemNeed};
pub use crate::plan::case::{Token, Usage};
pub use crate::plan::compiled::Compiled;
pub use crate::plan::extent::Extent;
pub use crate::plan::key::Key;
pub use crate::plan::planned::Planned;
pub use crate::plan::site::{Field, Place};
pub use crate::plan::slot::Form;
pub use crate::plan::spec::{Entry, Spec};
pub use crate::plan::target::Target;
pub use crate::plan::wanted::{CC_VARIABLE, Problem, Wanted};
pub use crate::rules::details::Weight;
pub use crate::rules::fault::Fault;
pub use crate::rules::tiling::Tiling;
pub use crate::rules::{params, types};
pub use crate::util::dims::volume;
pub use crate::util::message::Message;
pub use crate::util::text::{Dims, Percent, Text};
pub use crate::util::{number, pattern, similar};
