//! A driver double: a library that real cudarc loads as `libcuda.so`. It records calls and argument
//! bytes, refuses what `cuda.h` says that a driver refuses and what an H200's did, and fails on demand. It runs no
//! kernel, but can be told the [`Effect`] of one.
//!
//! Each test plugs in a device of its own, so tests can share the process. The limits come from NVIDIA's
//! table, and the occupancy and the kernels from code of its own, so that it can disagree with the product.

#![allow(non_snake_case, clippy::missing_safety_doc, clippy::too_many_arguments)]

mod context;
mod device;
mod graph;
mod kernels;
mod launch;
mod limits;
mod module;
mod stream;
mod unsupported;

pub use device::{Call, Device, Effect, Function, Launch};
pub use limits::Limits;

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

/// A `CUresult`.
pub type Status = u32;

#[allow(missing_docs)]
pub mod status {
    //! The values of `CUresult` that the double returns.

    use super::Status;

    pub const SUCCESS: Status = 0;
    pub const INVALID_VALUE: Status = 1;
    pub const NO_DEVICE: Status = 100;
    pub const INVALID_DEVICE: Status = 101;
    pub const INVALID_IMAGE: Status = 200;
    pub const INVALID_CONTEXT: Status = 201;
    pub const NO_BINARY_FOR_GPU: Status = 209;
    pub const INVALID_PTX: Status = 218;
    pub const UNSUPPORTED_PTX_VERSION: Status = 222;
    pub const INVALID_HANDLE: Status = 400;
    pub const NOT_FOUND: Status = 500;
    pub const ILLEGAL_ADDRESS: Status = 700;
    pub const LAUNCH_OUT_OF_RESOURCES: Status = 701;
    pub const LAUNCH_FAILED: Status = 719;
    pub const COOPERATIVE_LAUNCH_TOO_LARGE: Status = 720;
    pub const NOT_SUPPORTED: Status = 801;
    pub const STREAM_CAPTURE_UNSUPPORTED: Status = 900;
    pub const INVALID_CLUSTER_SIZE: Status = 912;
    pub const UNKNOWN: Status = 999;
}

/// What a test controls.
#[derive(Debug)]
pub struct Driver {
    /// By ordinal.
    pub devices: Mutex<Vec<Device>>,
    /// Makes the calls of a launch return at once, for benchmarks.
    pub does_nothing: AtomicBool,
}

static DRIVER: Driver = Driver { devices: Mutex::new(Vec::new()), does_nothing: AtomicBool::new(false) };

/// A test must get this from the loaded library: its own copy of this crate has other statics.
#[unsafe(no_mangle)]
pub fn cuda_double() -> &'static Driver {
    &DRIVER
}

thread_local! {
    /// The current context, which is its device's ordinal plus 1.
    static CURRENT: Cell<usize> = const { Cell::new(0) };
}

fn does_nothing() -> bool {
    DRIVER.does_nothing.load(Ordering::Relaxed)
}

/// Runs one call on the device of the current context.
fn call(name: &'static str, body: impl FnOnce(&mut Device) -> Result<(), Status>) -> Status {
    CURRENT.get().checked_sub(1).map_or(status::INVALID_CONTEXT, |ordinal| call_on(ordinal, name, body))
}

fn call_on(
    ordinal: usize,
    name: &'static str,
    body: impl FnOnce(&mut Device) -> Result<(), Status>,
) -> Status {
    let mut devices = DRIVER.devices.lock().unwrap_or_else(PoisonError::into_inner);
    let Some(device) = devices.get_mut(ordinal) else { return status::INVALID_DEVICE };
    let status = device.enter(name).and_then(|()| body(device)).err().unwrap_or(status::SUCCESS);
    device.this_call().status = status;
    status
}

fn require(condition: bool, otherwise: Status) -> Result<(), Status> {
    if condition { Ok(()) } else { Err(otherwise) }
}
