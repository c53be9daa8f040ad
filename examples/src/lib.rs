//! What the examples share: finding a GPU, and comparing its result with the CPU's.

use cudarc::driver::{CudaContext, sys};
use launch_config::{Plan, Work};
use std::error::Error;
use std::sync::Arc;

/// The result of an example.
pub type Outcome = Result<(), Box<dyn Error>>;

/// The first GPU, or why there is none.
pub fn gpu() -> Result<Arc<CudaContext>, String> {
    // SAFETY: this only tries to load the driver. Without one, any other call of cudarc panics.
    if !unsafe { sys::is_culib_present() } {
        return Err("there is no CUDA driver".into());
    }
    CudaContext::new(0).map_err(|error| format!("the driver says {:?}", error.0))
}

/// Prints the plan and its grid for `work`, and then calls `run` if there is a GPU.
pub fn main(plan: Plan, work: impl Work, run: fn(&Arc<CudaContext>) -> Outcome) -> Outcome {
    println!("{plan}\ngrid {:?}", plan.config(work)?.grid_dim);
    match gpu() {
        Ok(context) => run(&context)?,
        Err(why) => println!("no GPU was found ({why}), so nothing was launched"),
    }
    Ok(())
}

/// Small whole numbers. Their sums are exact in `f32`, whatever order the GPU adds them in.
pub fn input(len: usize) -> Vec<f32> {
    (0..len).map(|index| (index * 7 % 11) as f32).collect()
}

/// Fails at the first element that differs by more than rounding.
pub fn compare(gpu: &[f32], cpu: impl IntoIterator<Item = f32>) -> Outcome {
    let cpu = Vec::from_iter(cpu);
    let agree = |index: &usize| {
        gpu.get(*index).is_some_and(|gpu| (gpu - cpu[*index]).abs() <= cpu[*index].abs() * 1e-6)
    };
    match (0..cpu.len()).find(|index| !agree(index)) {
        Some(index) => {
            Err(format!("element {index} is {:?} on the GPU and {} on the CPU", gpu.get(index), cpu[index])
                .into())
        }
        None => {
            println!("the GPU agrees with the CPU on all {} results", cpu.len());
            Ok(())
        }
    }
}
