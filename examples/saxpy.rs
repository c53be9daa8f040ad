//! `y = a * x + y`: a kernel's signature becomes a launcher that computes its own grid.

use cudarc::driver::CudaContext;
use launch_config::launch_config;
use launch_config_examples::{Outcome, compare, input};
use std::sync::Arc;

const N: usize = 1_000_000;

// Try `block = 2048`, or `a: f64`.
#[launch_config(from = "../examples/prepared/kernels/saxpy.cu", cc = "8.6", work = n)]
unsafe fn saxpy(a: f32, x: &[f32], y: &mut [f32], n: u32);

/// Launches the kernel and checks its result.
pub fn run(context: &Arc<CudaContext>) -> Outcome {
    let module = launch_config::load_module(context, include_str!("kernels/saxpy.ptx").into())?;
    let saxpy = Saxpy::load(&module)?;

    let (stream, host) = (context.default_stream(), input(N));
    let (x, mut y) = (stream.clone_htod(&host)?, stream.clone_htod(&host)?);
    // SAFETY: the kernel touches the first `n` elements, and both buffers have as many. Try `N as u32 + 1`.
    unsafe { saxpy.launch(&stream, 2.0, &x, &mut y, N as u32) }?;
    compare(&stream.clone_dtoh(&y)?, host.iter().map(|x| 2.0 * x + x))
}

fn main() -> Outcome {
    launch_config_examples::main(Saxpy::PLAN, N, run)
}
