//! What the CUDA driver says about a function and its device.

pub(crate) mod device;
pub(crate) mod handles;
pub(crate) mod optional;
pub(crate) mod params;
