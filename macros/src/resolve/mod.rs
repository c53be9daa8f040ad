//! Works out what an attribute means for one item: its numbers, its targets, the variables and files that it
//! names, and what it inherits.

pub mod entry;
pub mod facts;
#[cfg_attr(not(feature = "lock"), path = "from_without_the_feature.rs")]
pub mod from;
pub mod inherit;
mod name;
pub mod names;
pub mod num;
pub mod setup;
pub mod string;
mod targets;
pub mod values;
pub mod work;
