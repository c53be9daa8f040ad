//! Works out what an attribute means for one item: its numbers, its targets, the variables and files that it
//! names, and what it inherits.

mod facts;
#[cfg_attr(not(feature = "lock"), path = "from_without_the_feature.rs")]
pub mod from;
mod inherit;
mod leaf;
pub mod name;
mod num;
pub mod setup;
mod string;
mod targets;
mod values;

// What later folders use.
pub use facts::{Facts, Layout, Member, Typed};
pub use inherit::{Context, NAME, is_conditional, is_ours};
pub use leaf::{Around, Conversion, Leaf, Reach};
pub use num::{Entry, Num, Source, spec, with_numbers};
pub use setup::Setup;
pub use values::{Folder, Work};
