//! Tokens out. Generated code holds data and calls; whatever can be an ordinary function is one, in the runtime.
//! In that code `__lc` stands for the runtime's `__private` module.

mod arguments;
pub mod deferred;
pub mod diagnostics;
pub mod edits;
mod exact;
mod guards;
pub mod hover;
pub mod launcher;
pub mod operand;
pub mod plan;
pub mod types;
