//! A kernel that is shipped as PTX, which by itself has no register counts and no types.

use cudarc::driver::CudaContext;
use launch_config::launch_config;
use launch_config_examples::{Outcome, compare, input};
use std::sync::Arc;

/// The items to work on.
pub const N: usize = 1_000_000;

/// `y = a * x + y`. Try `a: f64`, or swap `x` and `y`.
#[launch_config(from = "kernels/saxpy.cu", work = n, requires = [x.len() >= n as usize, y.len() >= n as usize])]
pub unsafe fn saxpy(a: f32, x: &[f32], y: &mut [f32], n: u32);

/// Launches the kernel and checks its result.
pub fn run(context: &Arc<CudaContext>) -> Outcome {
    let module = launch_config::load_module(context, include_str!("../kernels/saxpy.ptx").into())?;
    let (saxpy, stream, host) = (Saxpy::load(&module)?, context.default_stream(), input(N));
    let (x, mut y) = (stream.clone_htod(&host)?, stream.clone_htod(&host)?);
    // SAFETY: the kernel touches the first `n` elements, and `requires` checks that there are as many.
    unsafe { saxpy.launch(&stream, 2.0, &x, &mut y, N as u32) }?;
    compare(&stream.clone_dtoh(&y)?, host.iter().map(|x| 3.0 * x))
}
