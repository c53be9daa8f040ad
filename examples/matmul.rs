//! A tiled matrix product. The tile is a const generic, and a tile of 32 needs 64 KiB of shared memory,
//! which `load` opts in to.

use cudarc::driver::CudaContext;
use launch_config::launch_config;
use launch_config_examples::{Outcome, compare, input};
use std::sync::Arc;

/// As in the kernel: the columns of `a` and the rows of `b` that a block holds at once.
const DEPTH: usize = 256;
const N: usize = 300;

// Try `Matmul::<64>`: `cargo build` refuses it.
#[launch_config(
    cc = ["7.5", "8.6", "9.0"], regs = 64, name = "matmul",
    block = (TILE, TILE), smem = 2 * TILE * DEPTH * size_of::<f32>(), work = (n, n),
)]
unsafe fn matmul<const TILE: usize>(a: &[f32], b: &[f32], product: &mut [f32], n: u32);

/// Launches the kernel and checks its result.
pub fn run(context: &Arc<CudaContext>) -> Outcome {
    let matmul =
        Matmul::<32>::load(&launch_config::load_module(context, include_str!("kernels/matmul.ptx").into())?)?;

    let (stream, host) = (context.default_stream(), input(2 * N * N));
    let (a, b) = host.split_at(N * N);
    let (a_gpu, b_gpu, mut product) =
        (stream.clone_htod(a)?, stream.clone_htod(b)?, stream.alloc_zeros(N * N)?);
    // SAFETY: each matrix has `N * N` elements.
    unsafe { matmul.launch(&stream, &a_gpu, &b_gpu, &mut product, N as u32) }?;

    let element = |at: usize| (0..N).map(|k| a[at / N * N + k] * b[k * N + at % N]).sum();
    compare(&stream.clone_dtoh(&product)?, (0..N * N).map(element))
}

fn main() -> Outcome {
    launch_config_examples::main(Matmul::<32>::PLAN, (N, N), run)
}
