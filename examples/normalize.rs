//! Divides a vector by its sum in one launch. The whole grid waits for the sum, so all its blocks must be
//! resident at once: `cooperative` checks that, and `grid_stride` sizes the grid to fit.

use cudarc::driver::CudaContext;
use launch_config::launch_config;
use launch_config_examples::{Outcome, compare, input};
use std::sync::Arc;

const N: usize = 1_000_000;

#[launch_config(gpu = "RTX 3090", regs = 32, cooperative, grid_stride, index = u32, work = n)]
unsafe fn normalize(x: &mut [f32], total: &mut [f32], n: u32);

/// Launches the kernel and checks its result.
pub fn run(context: &Arc<CudaContext>) -> Outcome {
    let normalize =
        Normalize::load(&launch_config::load_module(context, include_str!("kernels/normalize.ptx").into())?)?;

    let (stream, host) = (context.default_stream(), input(N));
    let (mut x, mut total) = (stream.clone_htod(&host)?, stream.alloc_zeros(1)?);
    // SAFETY: `x` has `N` elements and `total` has one.
    unsafe { normalize.launch(&stream, &mut x, &mut total, N as u32) }?;

    let sum: f32 = host.iter().sum();
    compare(&stream.clone_dtoh(&x)?, host.iter().map(|x| x / sum))
}

fn main() -> Outcome {
    launch_config_examples::main(Normalize::PLAN, N, run)
}
