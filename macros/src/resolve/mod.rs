//! Works out what an attribute means for one item: its numbers, its targets, the variables and files that it
//! names, and what it inherits.

mod entry;
mod facts;
#[cfg_attr(not(feature = "lock"), path = "from_without_the_feature.rs")]
pub mod from;
mod inherit;
pub mod name;
mod names;
mod num;
pub mod setup;
mod string;
mod targets;
mod values;
pub mod work;

// What later folders use.
pub use entry::{Entry, spec, with_numbers};
pub use facts::{Facts, Layout, Member, Typed};
pub use inherit::{Context, NAME, is_conditional, is_ours};
pub use names::{Around, Conversion, Leaf, Reach};
pub use num::{Num, Source};
pub use setup::Setup;
pub use values::Folder;
