//! Works out what an attribute means for one item: its numbers, its targets, the variables and files that it
//! names, and what it inherits.

pub mod entry;
pub mod facts;
#[cfg(feature = "from-file")]
mod file;
#[cfg(feature = "from-file")]
mod file_cache;
pub mod inherit;
pub mod names;
pub mod num;
pub mod setup;
pub mod string;
mod targets;
pub mod values;
pub mod work;
