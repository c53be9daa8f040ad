//! Runs the rules and the lints on a case, searches for fixes, and puts the result into words.

mod deferred;
mod finding;
mod fixes;
mod levels;
mod notes;
mod report;
mod review;
mod wording;

pub use self::{deferred::*, finding::*, fixes::*, levels::*, notes::*, review::*};
