//! What nearly every lint is written with.

pub use crate::plan::{Case, Compiled, Field, Key};
pub use crate::rules::{Details, Remedy, Weight};
pub use crate::util::{Count, Message, volume};
