//! What the CUDA driver says about a function and its device.

pub(crate) mod device;
pub(crate) mod handles;
pub(crate) mod mode;
pub(crate) mod optional;
