//! Each lint. A warning is the use of a deprecated item, which this file denies.

#![deny(deprecated)]
use launch_config::{Plan, launch_config};

#[launch_config(cc = "8.6", regs = 32, smem = 2048, block = 32)]
const CASE_0: Plan;

#[launch_config(cc = "8.6", regs = 136)]
const CASE_1: Plan;

#[launch_config(cc = "8.6", regs = 32, block = 1024)]
const CASE_2: Plan;

#[launch_config(cc = "8.6", block = 250)]
const CASE_3: Plan;

#[launch_config(cc = "8.6", block = 32, warn(low_occupancy))]
const CASE_4: Plan;

#[launch_config(cc = "8.6", block = ODD)]
const CASE_5: Plan;

const ODD: u32 = 250;

#[launch_config(gpu = "RTX 4090", work = 1000)]
unsafe fn small_grid();

#[launch_config(from = concat!(env!("FIXTURES"), "kernels.sm_86.cubin"))]
unsafe fn cramped(data: &mut [f32], rounds: i32);

#[launch_config(cc = "8.6", min_occupancy = 0)]
fn sites(threads: u32) {
    use cudarc::driver::LaunchConfig;
    let _ = LaunchConfig { grid_dim: (1, 1, 1), block_dim: (threads, 1, 1), shared_mem_bytes: 0 };
    let _ = LaunchConfig { grid_dim: (1, 1, 1), block_dim: (256, 1, 1), shared_mem_bytes: 64 * 1024 };
    let mut config = LaunchConfig::for_num_elems(1);
    config.block_dim.0 = threads;
    let _ = config;
}

// A whole warp would still be too little, so it is not offered.
#[launch_config(cc = "8.6", block = 20)]
unsafe fn partial_and_low();

fn main() {}
