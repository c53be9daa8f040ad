//! A sum: a grid-stride loop on as many blocks as the GPU holds, with dynamic shared memory for each thread.

use cudarc::driver::CudaContext;
use launch_config::launch_config;
use launch_config_examples::{Outcome, compare, input};
use std::sync::Arc;

const N: usize = 3_000_000;

// `gpu` is for the compile-time checks and the printed grid. Once loaded, the real GPU sets the grid.
#[launch_config(gpu = "RTX 3090", regs = 32, smem_per_thread = size_of::<f32>(), grid_stride, index = u32, work = n)]
unsafe fn reduce(x: &[f32], total: &mut [f32], n: u32);

/// Launches the kernel and checks its result.
pub fn run(context: &Arc<CudaContext>) -> Outcome {
    let reduce =
        Reduce::load(&launch_config::load_module(context, include_str!("kernels/reduce.ptx").into())?)?;
    println!("on this GPU: {}, in {}", reduce.kernel().occupancy(), reduce.kernel().waves(N)?);

    let (stream, host) = (context.default_stream(), input(N));
    let (x, mut total) = (stream.clone_htod(&host)?, stream.alloc_zeros(1)?);
    // SAFETY: `x` has `N` elements and `total` has one.
    unsafe { reduce.launch(&stream, &x, &mut total, N as u32) }?;
    compare(&stream.clone_dtoh(&total)?, [host.iter().sum()])
}

fn main() -> Outcome {
    launch_config_examples::main(Reduce::PLAN, N, run)
}
