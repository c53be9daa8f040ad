//! Launches through real cudarc, into the driver double.

// The double runs no kernel, so no launch here touches memory.
#![allow(clippy::undocumented_unsafe_blocks)]
#![cfg(target_os = "linux")]

mod arguments;
mod binding;
mod builder;
mod dry_run;
mod exact;
mod failures;
mod families;
mod files;
mod grids;
mod guards;
mod kinds;
mod modules;
mod own_work;
mod plans;
mod sizes;
mod streams;

use cuda_double::Function;
use cudarc::driver::{CudaSlice, LaunchConfig};
use launch_config::launch_config;
use launch_config_tests::Rig;

#[launch_config(cc = "8.6", regs = 64, smem = 2048)]
unsafe fn saxpy(a: f32, x: &[f32], y: &mut [f32], n: u32);

fn saxpy_function() -> Function {
    Function::new("saxpy", &[4, 8, 8, 4])
}

fn buffer(rig: &Rig) -> CudaSlice<f32> {
    rig.stream.alloc_zeros(16).unwrap()
}

fn config(grid: u32, block: u32, shared_mem_bytes: u32) -> LaunchConfig {
    LaunchConfig { grid_dim: (grid, 1, 1), block_dim: (block, 1, 1), shared_mem_bytes }
}

/// Loads `k` with these keys.
macro_rules! load {
    ($rig:expr, $($keys:tt)*) => {{
        #[launch_config::launch_config($($keys)*)]
        unsafe fn k();
        K::load(&$rig.module)
    }};
}
use load;
