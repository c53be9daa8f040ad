//! The two ways to launch: `checked_builder` and a generated launcher.

pub(crate) mod args;
pub(crate) mod builder;
pub(crate) mod dry_run;
pub(crate) mod launcher;
pub(crate) mod own_work;
