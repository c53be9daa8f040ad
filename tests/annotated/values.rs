#![allow(unused)]
use cudarc::driver::{self, LaunchConfig};
use launch_config::launch_config;

const ONE: (u32, u32, u32) = (1, 1, 1);
type Alias = LaunchConfig;

macro_rules! config {
    ($($tokens:tt)*) => { () };
}

macro_rules! bind {
    ($name:ident) => { let $name = 64; };
}

#[launch_config(cc = "8.6", regs = 32)]
fn spellings(n: u32) {
    let _ = LaunchConfig { grid_dim: ONE, block_dim: (1056, 1, 1), shared_mem_bytes: 0 }; //~ error `1056` a block of 1056 threads
    let _ = driver::LaunchConfig { grid_dim: ONE, block_dim: (64, 32, 1), shared_mem_bytes: 0 }; //~ error `(64, 32, 1)` a block of 2048 threads
    let _ = Alias { grid_dim: ONE, block_dim: (1, 1, 65), shared_mem_bytes: 0 }; //~ error `65` block z is 65
    let _ = LaunchConfig { grid_dim: (n, 65536, 1), block_dim: (256, 1, 1), shared_mem_bytes: 0 }; //~ error `65536` grid y would be 65536
    let _ = LaunchConfig { grid_dim: (n, 65535, 65535), block_dim: (256, 1, 1), shared_mem_bytes: 0 };
    let _ = LaunchConfig { grid_dim: (n, 1, 1), block_dim: (256, 1, 1), shared_mem_bytes: 100 * 1024 }; //~ error `100 * 1024` 102400 bytes
}

#[launch_config(cc = "8.6", regs = 65)]
fn for_num_elems(n: u32, sizes: &[u32]) {
    use driver::LaunchConfig as Config;
    let _ = LaunchConfig::for_num_elems(n); //~ error `LaunchConfig::for_num_elems(n)` 1024 threads need 73728 registers
    let _ = Config::for_num_elems(n); //~ warning `Config::for_num_elems(n)` 1024 threads need 73728 registers
    let _ = <LaunchConfig>::for_num_elems(n); //~ error `<LaunchConfig>::for_num_elems(n)` 73728
    let _ = sizes.iter().copied().map(LaunchConfig::for_num_elems); //~ error `LaunchConfig::for_num_elems` 73728
    let _ = |n| vec![LaunchConfig::for_num_elems(n); 2]; //~ error `LaunchConfig::for_num_elems(n)` 73728
    println!("{config:?}", config = LaunchConfig::for_num_elems(1)); //~ error `LaunchConfig::for_num_elems(1)` 73728
    let _ = stringify!(LaunchConfig::for_num_elems(n));
    config!(run LaunchConfig::for_num_elems(n) now); //~ warning `LaunchConfig` not expressions
    // Only its grid is launched.
    let _ = LaunchConfig { block_dim: (128, 1, 1), ..LaunchConfig::for_num_elems(n) };
    let _ = LaunchConfig { grid_dim: LaunchConfig::for_num_elems(n).grid_dim, block_dim: (128, 1, 1), shared_mem_bytes: 0 };
    let _ = LaunchConfig { grid_dim: ONE, ..LaunchConfig::for_num_elems(n) }; //~ error `LaunchConfig::for_num_elems(n)` 73728
}

#[launch_config(cc = "8.6", regs = 32)]
fn bindings(n: u32) {
    let grid_dim = (n, 1, 1);
    let shared_mem_bytes = 0;
    let warps = 33_u16;
    let threads = warps * 32; //~ error `warps * 32` a block of 1056 threads
    let _ = LaunchConfig { grid_dim, block_dim: ((threads, 0).0.into(), 1, 1), shared_mem_bytes };
    let _ = LaunchConfig { grid_dim, block_dim: (threads as _, 1, 1), shared_mem_bytes }; //~ error `threads as _` a block of 1056 threads

    let threads = 256;
    {
        let threads = 2048;
    }
    let _ = LaunchConfig { grid_dim, block_dim: (threads, 1, 1), shared_mem_bytes };

    let (x, y) = (64, 32);
    let block_dim = (x, y, 1); //~ error `(x, y, 1)` a block of 2048 threads
    let first = LaunchConfig { grid_dim, block_dim, shared_mem_bytes };
    let _ = LaunchConfig { grid_dim: ONE, ..first };

    let good = LaunchConfig { grid_dim, block_dim: (256, 1, 1), shared_mem_bytes };
    let _ = LaunchConfig { shared_mem_bytes: 1 << 20, ..good }; //~ error `1 << 20` 1048576 bytes
    let _ = LaunchConfig { block_dim: (good.block_dim.0 * 8, 1, 1), ..good }; //~ error `good.block_dim.0 * 8` 2048 threads
    let _ = LaunchConfig { block_dim: (2304_u64 as u8 as u32 + 256, 1, 1), ..good };
    let _ = LaunchConfig { block_dim: (2048_u32.min(512), 1, 1), ..good };
    let _ = LaunchConfig { block_dim: (1025_u32.next_power_of_two(), 1, 1), ..good }; //~ error `1025_u32.next_power_of_two()` 2048 threads
    let _ = LaunchConfig { shared_mem_bytes: (32768 * size_of::<f32>()) as u32, ..good }; //~ error `(32768 * size_of::<f32>()) as u32` 131072 bytes
}

#[launch_config(cc = "8.6", regs = 32, allow(unchecked_site))]
fn never_a_guess(n: u32, maybe: Option<u32>) {
    let base = LaunchConfig { grid_dim: (n, 1, 1), block_dim: (256, 1, 1), shared_mem_bytes: 0 };
    let threads = 2048;
    let _ = |threads| LaunchConfig { block_dim: (threads, 1, 1), ..base };
    for threads in [32, 64] {
        let _ = LaunchConfig { block_dim: (threads, 1, 1), ..base };
    }
    if let Some(threads) = maybe {
        let _ = LaunchConfig { block_dim: (threads, 1, 1), ..base };
    }
    while let Some(threads) = maybe {
        let _ = LaunchConfig { block_dim: (threads, 1, 1), ..base };
    }
    match n {
        threads @ 1..=1024 => drop(LaunchConfig { block_dim: (threads, 1, 1), ..base }),
        _ => {}
    }
    let _ = LaunchConfig { block_dim: (threads.min(n), 1, 1), ..base };
    {
        let Some(threads) = maybe else { return };
        let _ = LaunchConfig { block_dim: (threads, 1, 1), ..base };
    }
    {
        let mut threads = 2048;
        threads /= 8;
        let _ = LaunchConfig { block_dim: (threads, 1, 1), ..base };
    }
    {
        bind!(threads);
        let _ = LaunchConfig { block_dim: (threads, 1, 1), ..base };
    }
    {
        #[cfg(any())]
        let threads = 4096;
        #[cfg(all())]
        let threads = 64;
        let _ = LaunchConfig { block_dim: (threads, 1, 1), ..base };
    }
    let early = 'pick: {
        if n > 0 {
            break 'pick 64;
        }
        2048
    };
    let _ = LaunchConfig { block_dim: (early, 1, 1), ..base };
    let (_, .., last) = (2048, 2048, 64);
    let _ = LaunchConfig { block_dim: (last, 1, 1), ..base };
    #[cfg(any())]
    let _ = LaunchConfig { block_dim: (2048, MISSING, 1), ..base };
    #[cfg(all())]
    let _ = LaunchConfig { block_dim: (2080, 1, 1), ..base }; //~ error `2080` 2080 threads
}

#[launch_config(cc = "8.6", block = 256, smem = 1024)]
fn held_to_the_attribute(n: u32) {
    let base = LaunchConfig { grid_dim: (n, 1, 1), block_dim: (256, 1, 1), shared_mem_bytes: 512 };
    let _ = LaunchConfig { block_dim: (128, 1, 1), ..base }; //~ error `128` the block is 128, but the plan has `block = 256`
    let _ = LaunchConfig { shared_mem_bytes: 1025, ..base }; //~ error `1025` over the 1024 that `smem` allows
}
