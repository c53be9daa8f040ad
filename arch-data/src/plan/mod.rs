//! What a launch asks for: keys and their values, targets, and launch sites. Nothing here judges them.

pub mod assumed;
pub mod case;
pub mod compiled;
pub mod extent;
pub mod key;
pub mod planned;
pub mod site;
pub mod slot;
pub mod spec;
pub mod target;
mod unknown_cc;
pub mod wanted;
