#![allow(unused)]
use cudarc::driver::LaunchConfig;
use launch_config::launch_config;

const BASE: LaunchConfig = LaunchConfig { grid_dim: (1, 1, 1), block_dim: (256, 1, 1), shared_mem_bytes: 0 };
const TILE: u32 = 64;

#[launch_config(cc = ["8.6", "9.0"], regs = 32, min_occupancy = 0, allow(needs_opt_in))]
fn arms(hopper: bool, n: u32) {
    let threads = if hopper { 2048 } else { 256 }; //~ error `2048` a block of 2048 threads
    let _ = LaunchConfig { block_dim: (threads, 1, 1), ..BASE };

    let threads = match n {
        0 => 0, //~ warning `0` block x is 0
        1 => return,
        2 => unreachable!(),
        _ => 128,
    };
    let _ = LaunchConfig { block_dim: (threads, 1, 1), ..BASE };

    let bytes = if hopper { 200_000 } else { 90_000 }; //~ warning `200_000` over the 101376 that a block on cc 8.6 can have
    let _ = LaunchConfig { shared_mem_bytes: bytes, ..BASE };

    let bytes = if hopper { 240_000 } else { 0 }; //~ error `240_000` 240000 bytes
    let _ = LaunchConfig { shared_mem_bytes: bytes, ..BASE };

    let warps = if hopper { 40 } else { 4 };
    let _ = LaunchConfig { block_dim: (warps * 32, 1, 1), ..BASE }; //~ error `warps * 32` 1280 threads

    let block_dim = if hopper { (64, 32, 1) } else { (16, 16, 1) }; //~ error `(64, 32, 1)` 2048 threads
    let _ = LaunchConfig { block_dim, ..BASE };

    let _ = LaunchConfig { block_dim: (if n > 1024 { 1024 } else { n }, 1, 1), ..BASE }; //~ warning `(if n > 1024 { 1024 } else { n }, 1, 1)` `block_dim` is a run-time value
    let _ = LaunchConfig { block_dim: (if hopper { 1024 } else { n }, 1, 1), ..BASE }; //~ warning `(if hopper { 1024 } else { n }, 1, 1)` run-time value
}

#[launch_config(cc = "8.6", regs = 32)]
fn two_branches_are_never_combined(wide: bool) {
    let x = if wide { 256 } else { 4 };
    let y = if wide { 1 } else { 64 };
    let _ = LaunchConfig { block_dim: (x, y, 1), ..BASE }; //~ warning `(x, y, 1)` run-time value
    let _ = LaunchConfig { block_dim: (x * y, 1, 1), ..BASE }; //~ warning `(x * y, 1, 1)` run-time value
    let (x, y) = if wide { (256, 1) } else { (4, 64) };
    let _ = LaunchConfig { block_dim: (x, y, 1), ..BASE }; //~ warning `(x, y, 1)` run-time value
}

#[launch_config(cc = ["8.6", "9.0"], regs = 32, min_occupancy = 0, allow(needs_opt_in))]
fn sites(hopper: bool) {
    let _ = LaunchConfig { shared_mem_bytes: 200_000, ..BASE }; //~ error `200_000` cc 8.6
    if hopper {
        let _ = LaunchConfig { shared_mem_bytes: 200_000, ..BASE }; //~ warning `200_000` left to run time
        let _ = PLAN.check(LaunchConfig { shared_mem_bytes: 200_000, ..BASE });
        let _ = LaunchConfig { block_dim: (2048, 1, 1), ..BASE }; //~ error `2048` 2048 threads
        let _ = LaunchConfig { block_dim: (TILE, TILE, 1), ..BASE }; //~ error `(TILE, TILE, 1)` 4096 threads
    }
}

#[launch_config(cc = "8.6", regs = 32)]
fn a_guard_may_keep_the_value_away(large: bool) {
    if TILE <= 32 {
        let _ = LaunchConfig { block_dim: (TILE, TILE, 1), ..BASE }; //~ warning `(TILE, TILE, 1)` may not fit
    }
    let threads = if large { 2048 } else { 256 }; //~ warning `2048` left to run time
    if !large {
        let _ = LaunchConfig { block_dim: (threads, 1, 1), ..BASE };
    }
}

#[launch_config(cc = "8.6", regs = 32)]
fn so_may_a_guard_clause(n: u32) -> Option<LaunchConfig> {
    if n == 0 {
        return None;
    }
    let _ = LaunchConfig { block_dim: (TILE, TILE, 1), ..BASE }; //~ warning `(TILE, TILE, 1)` this value may not fit
    if TILE > 32 {
        return None;
    }
    Some(LaunchConfig { block_dim: (TILE, TILE, 1), ..BASE }) //~ warning `(TILE, TILE, 1)` may not fit
}

#[launch_config(cc = "8.6", regs = 32)]
fn a_mask_rounds_up_to_a_warp() {
    let _ = LaunchConfig { block_dim: ((TILE * 16 + 1 + 31) & !31, 1, 1), ..BASE }; //~ error `(TILE * 16 + 1 + 31) & !31` 1056 threads
}
