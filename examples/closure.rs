//! A project's own helper launches the kernel, and `args!` checks the arguments inside its closure.

use cudarc::driver::{CudaContext, CudaFunction, CudaStream, LaunchConfig};
use launch_config::{CheckedBuilder, CheckedLaunch, Error, Plan, args, launch_config};
use launch_config_examples::{Outcome, compare, input};
use std::sync::Arc;

const N: u32 = 100_000;

#[launch_config(from = "../examples/prepared/kernels/saxpy.cu", name = "saxpy")]
const SAXPY: Plan;

/// The helper knows nothing about any one kernel.
///
/// # Safety
/// `push` must give the kernel arguments that it can safely run with.
unsafe fn submit<'a>(
    stream: &'a CudaStream,
    function: &'a CudaFunction,
    config: LaunchConfig,
    push: impl FnOnce(&mut CheckedBuilder<'a>),
) -> Result<(), Error> {
    let mut builder = stream.checked_builder(function);
    push(&mut builder);
    // SAFETY: the caller's promise.
    unsafe { builder.launch(config) }.map(drop)
}

/// Launches the kernel and checks its result.
pub fn run(context: &Arc<CudaContext>) -> Outcome {
    let module = launch_config::load_module(context, include_str!("prepared/kernels/saxpy.ptx").into())?;
    let (function, stream) = (launch_config::load_function(&module, "saxpy")?, context.default_stream());
    let host = input(N as usize);
    let (a, x, mut y) = (2.0_f32, stream.clone_htod(&host)?, stream.clone_htod(&host)?);
    // SAFETY: both buffers have `N` elements.
    unsafe {
        submit(&stream, &function, SAXPY.config(N)?, |builder| {
            // Try `2.0_f64` for `a`, or leave `&N` out. A package with a lock of its own needs no `from`.
            args!(builder, saxpy(&a, &x, &mut y, &N), from = "../examples/prepared/kernels/saxpy.cu");
        })
    }?;
    compare(&stream.clone_dtoh(&y)?, host.iter().map(|x| 3.0 * x))
}

fn main() -> Outcome {
    launch_config_examples::main(SAXPY, N, run)
}
