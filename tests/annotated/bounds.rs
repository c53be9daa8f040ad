//! Run-time values that arithmetic keeps within bounds.
#![allow(unused)]
use cudarc::driver::LaunchConfig;
use launch_config::{Error, launch_config};

const BASE: LaunchConfig = LaunchConfig { grid_dim: (1, 1, 1), block_dim: (256, 1, 1), shared_mem_bytes: 0 };
const MOST: u32 = 512;
const ROWS: u32 = 65536;

#[launch_config(cc = "8.6", regs = 72)]
fn blocks(n: usize, signed: i32) {
    let threads = n.next_power_of_two().clamp(32, 512) as u32;
    let _ = LaunchConfig { block_dim: (threads, 1, 1), shared_mem_bytes: threads * 4, ..BASE };
    let _ = LaunchConfig { block_dim: ((n as u32).min(MOST), 1, 1), ..BASE };
    let _ = LaunchConfig { block_dim: (32, (n % 16) as u32, 1), ..BASE };
    let _ = LaunchConfig { block_dim: (threads * 2, 1, 1), ..BASE }; //~ warning `threads * 2` can go so far that 1024 threads need 73728 registers
    let _ = LaunchConfig { block_dim: ((n as u32).min(4 * MOST), 1, 1), ..BASE }; //~ warning `(n as u32)` may not fit
    let _ = LaunchConfig { block_dim: (signed.min(256) as u32, 1, 1), ..BASE }; //~ warning `(signed.min(256) as u32, 1, 1)` run-time value
    let _ = LaunchConfig { block_dim: (signed.clamp(1, 256) as u32, 1, 1), ..BASE };
    let _ = LaunchConfig { shared_mem_bytes: (threads + 1) * 128, ..BASE }; //~ warning `(threads + 1) * 128` can go so far that 65664 bytes of shared memory are over the 49152
    let _ = LaunchConfig { block_dim: ((threads as i32 - 64).min(256) as u32, 1, 1), ..BASE }; //~ warning `((threads as i32 - 64).min(256) as u32, 1, 1)` run-time value
    let _ = LaunchConfig { block_dim: ((threads - 64).min(256), 1, 1), ..BASE };
}

struct Tiles<const N: u32>;
static mut TUNED: u32 = 256;

impl<const N: u32> Tiles<N> {
    const MOST: u32 = 4096;

    #[launch_config(cc = "8.6")]
    fn a_bound_that_cannot_warn_proves_nothing<T>(n: u32) {
        let _ = LaunchConfig { block_dim: (n.min(MOST), 1, 1), ..BASE };
        let _ = LaunchConfig { block_dim: (n.min(N), 1, 1), ..BASE }; //~ warning `n` may not fit
        let _ = LaunchConfig { block_dim: (n.min(Self::MOST), 1, 1), ..BASE }; //~ warning `(n.min(Self::MOST), 1, 1)` run-time value
        let _ = LaunchConfig { shared_mem_bytes: n.min(64) * size_of::<T>() as u32, ..BASE }; //~ warning `n.min(64) * size_of::<T>() as u32` run-time value
        let _ = unsafe { LaunchConfig { grid_dim: (1, n.min(TUNED), 1), ..BASE } }; //~ warning `(1, n.min(TUNED), 1)` grid y is a run-time value
    }
}

#[launch_config(cc = "8.6", block = 64..=512)]
fn a_range_has_two_ends(n: u32) {
    let _ = LaunchConfig { block_dim: (n.clamp(64, 512), 1, 1), ..BASE }; //~ warning `(n.clamp(64, 512), 1, 1)` `block_dim` is a run-time value
    let _ = LaunchConfig { block_dim: (n.clamp(32, 512), 1, 1), ..BASE }; //~ warning `(n.clamp(32, 512), 1, 1)` `block_dim` is a run-time value
}

#[launch_config(cc = "8.6")]
fn grids(n: u32, small: u16) -> Result<(), Error> {
    let _ = LaunchConfig { grid_dim: (n, n.min(65535), small.into()), ..BASE }; //~ warning `(n, n.min(65535), small.into())` grid z is a run-time value
    let _ = LaunchConfig { grid_dim: (1, n, 1), ..BASE }; //~ warning `(1, n, 1)` grid y is a run-time value that nothing keeps within the limit of 65535
    let _ = LaunchConfig { grid_dim: (1, 1, n.div_ceil(16)), ..BASE }; //~ warning `(1, 1, n.div_ceil(16))` grid z is a run-time value
    let _ = LaunchConfig { grid_dim: (1, n.min(65536), 1), ..BASE }; //~ warning `n.min(65536)` can go so far that grid y would be 65536 blocks
    let _ = LaunchConfig { grid_dim: (1, n % ROWS, 1), ..BASE };
    let _ = LaunchConfig { grid_dim: (1, n.min(ROWS), 1), ..BASE }; //~ warning `(1, n.min(ROWS), 1)` over 65535
    PLAN.check(LaunchConfig { grid_dim: (1, n, n.min(65536)), ..BASE })?;
    Ok(())
}
