//! The values that users hold and that need no device: a plan, an amount of work, an error.

pub(crate) mod error;
pub(crate) mod plan;
pub(crate) mod setting;
pub(crate) mod waves;
pub(crate) mod work;
