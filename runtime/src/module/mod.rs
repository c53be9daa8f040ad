//! Loads modules and their functions.

pub(crate) mod load;
pub(crate) mod symbols;
