//! After a guard, a value that fits some target is a warning. So is one that the guard may be about.
#![allow(unused)]
use cudarc::driver::LaunchConfig;
use launch_config::launch_config;

const BASE: LaunchConfig = LaunchConfig { grid_dim: (1, 1, 1), block_dim: (256, 1, 1), shared_mem_bytes: 0 };
const ROWS: u32 = 100_000;
const THREADS: u32 = 2048;
const FITS: bool = THREADS <= 1024;

macro_rules! ensure {
    ($condition:expr) => { if !$condition { return None; } };
}

fn require(_: u32) -> Option<()> {
    None
}

#[launch_config(cc = ["8.6", "9.0"], min_occupancy = 0, allow(needs_opt_in))]
mod guarded {
    use super::*;

    fn condition_in_a_let() -> LaunchConfig {
        let fits = ROWS <= 65535;
        if fits {
            LaunchConfig { grid_dim: (1, ROWS, 1), ..BASE } //~ warning `ROWS` this value may not fit
        } else {
            LaunchConfig { grid_dim: (ROWS, 1, 1), ..BASE }
        }
    }

    fn early_return(major: i32) -> Option<LaunchConfig> {
        if major < 9 {
            return None;
        }
        Some(LaunchConfig { shared_mem_bytes: 200_000, ..BASE }) //~ warning `200_000` cc 8.6
    }

    fn built_before_the_guard(major: Option<i32>) -> Option<LaunchConfig> {
        let config = LaunchConfig { shared_mem_bytes: 200_000, ..BASE }; //~ warning `200_000` cc 8.6
        let Some(9..) = major else { return None };
        Some(config)
    }

    fn chosen_by_a_branch(major: i32) -> Option<LaunchConfig> {
        let config = LaunchConfig { shared_mem_bytes: 200_000, ..BASE }; //~ warning `200_000` cc 8.6
        if major >= 9 { Some(config) } else { None }
    }

    fn by_a_macro() -> Option<LaunchConfig> {
        ensure!(THREADS <= 1024);
        Some(LaunchConfig { block_dim: (THREADS, 1, 1), ..BASE }) //~ warning `THREADS` may not fit
    }

    fn by_a_constant_bool() -> Option<LaunchConfig> {
        ensure!(FITS);
        Some(LaunchConfig { block_dim: (THREADS, 1, 1), ..BASE }) //~ warning `THREADS` may not fit
    }

    fn by_a_call() -> Option<LaunchConfig> {
        let threads = 2048; //~ warning `2048` left to run time
        require(threads)?;
        Some(LaunchConfig { block_dim: (threads, 1, 1), ..BASE })
    }

    fn by_its_own_field() -> LaunchConfig {
        let config = LaunchConfig { block_dim: (2048, 1, 1), ..BASE }; //~ warning `2048` left to run time
        assert!(config.block_dim.0 <= 1024);
        config
    }

    fn about_something_else(n: u32) -> Option<LaunchConfig> {
        ensure!(n > 0);
        ensure!(ROWS <= 65535);
        require(n)?;
        let _ = LaunchConfig { shared_mem_bytes: 300_000, ..BASE }; //~ warning `300_000` 300000 bytes of shared memory are over the 101376
        Some(LaunchConfig { grid_dim: (n, 1, 1), block_dim: (THREADS, 1, 1), ..BASE }) //~ warning `THREADS` this value may not fit
    }
}
