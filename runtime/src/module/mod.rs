//! Loads modules and their functions.

pub(crate) mod known;
pub(crate) mod load;
pub(crate) mod symbols;
