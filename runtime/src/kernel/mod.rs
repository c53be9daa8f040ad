//! A plan or a config, judged against a real function and its device.

pub(crate) mod bind;
pub(crate) mod bound;
pub(crate) mod check;
pub(crate) mod judge;
pub(crate) mod sized;
