//! Runs the rules and the lints on a case, searches for fixes, and puts the result into words.

pub mod deferred;
pub mod finding;
pub mod fixes;
pub mod levels;
mod notes;
mod report;
pub mod review;
pub mod run_time;
mod wording;
