//! Launch code that was written for plain cudarc, with two calls changed and one attribute added.

use cudarc::driver::{CudaContext, CudaFunction, CudaSlice, CudaStream, LaunchConfig};
use launch_config::{CheckedLaunch, Plan, launch_config};
use launch_config_examples::{Outcome, compare, input};
use std::sync::Arc;

const N: usize = 100_000;

/// Make this 2048, and `cargo check` points at its use.
const THREADS: u32 = 256;

struct Ops {
    stream: Arc<CudaStream>,
    saxpy: CudaFunction,
}

#[launch_config(cc = ["7.5", "8.6", "9.0"], regs = 32)]
impl Ops {
    const PLAN: Plan;

    /// The block is a constant, so it is checked at compile time. The body is as it was.
    fn add(&self, x: &CudaSlice<f32>, y: &mut CudaSlice<f32>) -> Outcome {
        let blocks = u32::try_from(x.len())?.div_ceil(THREADS);
        let config =
            LaunchConfig { grid_dim: (blocks, 1, 1), block_dim: (THREADS, 1, 1), shared_mem_bytes: 0 };
        self.launch(config, x, y)
    }

    /// The block is a run-time value. `PLAN.check` holds it to every target, and not only to this device.
    fn add_tuned(&self, threads: u32, x: &CudaSlice<f32>, y: &mut CudaSlice<f32>) -> Outcome {
        let blocks = u32::try_from(x.len())?.div_ceil(threads.max(1));
        let config =
            LaunchConfig { grid_dim: (blocks, 1, 1), block_dim: (threads, 1, 1), shared_mem_bytes: 0 };
        self.launch(PLAN.check(config)?, x, y)
    }

    fn launch(&self, config: LaunchConfig, x: &CudaSlice<f32>, y: &mut CudaSlice<f32>) -> Outcome {
        let n = u32::try_from(x.len().min(y.len()))?;
        // SAFETY: these are the kernel's parameters, and both buffers have `n` elements.
        unsafe {
            self.stream.checked_builder(&self.saxpy).arg(&1.0_f32).arg(x).arg(y).arg(&n).launch(config)
        }?;
        Ok(())
    }
}

/// Launches the kernel twice and checks its result.
pub fn run(context: &Arc<CudaContext>) -> Outcome {
    let module = launch_config::load_module(context, include_str!("kernels/saxpy.ptx").into())?;
    let ops = Ops { stream: context.default_stream(), saxpy: module.load_function("saxpy")? };

    let host = input(N);
    let (x, mut y) = (ops.stream.clone_htod(&host)?, ops.stream.alloc_zeros(N)?);
    ops.add(&x, &mut y)?;
    ops.add_tuned(128, &x, &mut y)?;
    if let Err(error) = ops.add_tuned(2048, &x, &mut y) {
        println!("refused before the driver saw it: {error}");
    }
    compare(&ops.stream.clone_dtoh(&y)?, host.iter().map(|x| 2.0 * x))
}

fn main() -> Outcome {
    launch_config_examples::main(Ops::PLAN, N, run)
}
