//! Launches that the driver accepts, judged by what their kernels' own code assumes.
#![allow(unused)]
use cudarc::driver::*;
use launch_config::{Plan, launch_config};

const FOUR: u32 = 4;
const ODD: u32 = 384;

#[launch_config(from = concat!(env!("FIXTURES"), "launches/launches.cu"))]
mod one_size {
    use super::*;

    #[launch_config]
    unsafe fn stage(src: &[f32], dst: &mut [f32]); //~ error `stage` the block is chosen for you, but the kernel never reads `blockDim.x`

    #[launch_config(name = "stage")]
    fn planned(n: u32) -> LaunchConfig { PLAN.config(n).unwrap() } //~ warning `planned` the block is chosen for you

    #[launch_config(name = "stage", allow(unchecked_site))]
    fn computed(n: u32) -> LaunchConfig {
        LaunchConfig { grid_dim: (1, 1, 1), block_dim: (n.clamp(32, 128), 1, 1), shared_mem_bytes: 0 }
    }

    #[launch_config(name = "stage")]
    fn one_warp(n: u32) -> LaunchConfig {
        LaunchConfig { grid_dim: (n, 1, 1), block_dim: (32, 1, 1), shared_mem_bytes: 0 }
        //~^ warning `32` help: if the kernel is written for one warp
    }

    #[launch_config(name = "stage", min_occupancy = 75)]
    fn written_minimum(n: u32) -> LaunchConfig {
        LaunchConfig { grid_dim: (n, 1, 1), block_dim: (32, 1, 1), shared_mem_bytes: 0 } //~ error `32` under `min_occupancy = 75`
    }

    #[launch_config(name = "stage", deny(low_occupancy))]
    fn denied(n: u32) -> LaunchConfig {
        LaunchConfig { grid_dim: (n, 1, 1), block_dim: (32, 1, 1), shared_mem_bytes: 0 } //~ error `32` under `min_occupancy = 50`
    }

    #[launch_config(name = "staged", allow(needs_opt_in))]
    fn tile_fills_the_sm() -> LaunchConfig {
        LaunchConfig { grid_dim: (1, 1, 1), block_dim: (128, 1, 1), shared_mem_bytes: 65_536 } //~ warning `128` if the kernel allows that block
    }
}

#[launch_config(from = concat!(env!("FIXTURES"), "launches/launches.cu"), name = "total")]
mod halving {
    use super::*;

    fn written() -> LaunchConfig {
        LaunchConfig { grid_dim: (1, 1, 1), block_dim: (384, 1, 1), shared_mem_bytes: 0 } //~ warning `384` the kernel halves its block, but 384 is no power of two
    }

    fn named() -> LaunchConfig {
        LaunchConfig { grid_dim: (1, 1, 1), block_dim: (ODD, 1, 1), shared_mem_bytes: 0 } //~ warning `ODD` deny(assumed_block)
    }

    fn any_size(n: u32) -> LaunchConfig {
        LaunchConfig { grid_dim: (1, 1, 1), block_dim: (n.min(1024), 1, 1), shared_mem_bytes: 0 } //~ warning `(n.min(1024), 1, 1)` not known to be a power of two
    }

    fn one_arm(small: bool) -> LaunchConfig {
        let threads = if small { 96 } else { 256 }; //~ warning `96` 96 is no power of two
        LaunchConfig { grid_dim: (1, 1, 1), block_dim: (threads, 1, 1), shared_mem_bytes: 0 }
    }

    fn a_power_of_two(n: u32) -> LaunchConfig {
        LaunchConfig { grid_dim: (1, 1, 1), block_dim: (n.next_power_of_two().clamp(128, 512), 1, 1), shared_mem_bytes: 0 }
    }

    #[launch_config(name = "total", block = 128..=512)] //~ warning `128..=512` not known to be a power of two
    unsafe fn ranged(src: &[f32], dst: &mut [f32]);

    #[launch_config(name = "total", block = src.len().next_power_of_two().clamp(128, 512) in 128..=512)]
    unsafe fn computed(src: &[f32], dst: &mut [f32]);
}

#[launch_config(from = concat!(env!("FIXTURES"), "launches/launches.cu"), name = "wipe")]
mod one_axis {
    use super::*;

    fn one_warp(n: u32) -> LaunchConfig {
        LaunchConfig { grid_dim: (n, 1, 1), block_dim: (32, 1, 1), shared_mem_bytes: 0 } //~ warning `32` `block_dim: (256, 1, 1)` reaches 100%
    }

    #[launch_config(cc = "7.5", block = 64)] //~ warning `64` a block of 64 threads is slow where a thread does one item
    const SMALL: Plan;

    #[launch_config(cc = "7.5", name = "sweep", block = 64)]
    const SMALL_BUT_STRIDING: Plan;

    fn threads() -> LaunchConfig {
        LaunchConfig { grid_dim: (1, 1, 1), block_dim: (64, 4, 1), shared_mem_bytes: 0 } //~ warning `4` block y is 4 threads, but the kernel never reads `threadIdx.y`
    }

    fn named_threads() -> LaunchConfig {
        LaunchConfig { grid_dim: (1, 1, 1), block_dim: (64, FOUR, 1), shared_mem_bytes: 0 } //~ warning `(64, FOUR, 1)` deny(unused_axis)
    }

    fn blocks() -> LaunchConfig {
        LaunchConfig { grid_dim: (1, 8, 1), block_dim: (256, 1, 1), shared_mem_bytes: 0 } //~ warning `8` grid y is 8 blocks, but the kernel never reads `blockIdx.y`
    }

    fn named_blocks() -> LaunchConfig {
        LaunchConfig { grid_dim: (1, 1, FOUR), block_dim: (256, 1, 1), shared_mem_bytes: 0 } //~ warning `FOUR` deny(unused_axis)
    }

    #[launch_config(allow(unchecked_grid))]
    fn run_time_blocks(n: u32) -> LaunchConfig {
        LaunchConfig { grid_dim: (1, n, 1), block_dim: (256, 1, 1), shared_mem_bytes: 0 } //~ warning `(1, n, 1)` grid y is a run-time value, but the kernel never reads `blockIdx.y`
    }

    #[launch_config(allow(unchecked_grid))]
    fn whole_grid(grid_dim: (u32, u32, u32)) -> LaunchConfig {
        LaunchConfig { grid_dim, block_dim: (256, 1, 1), shared_mem_bytes: 0 }
    }

    // One member reads y.
    #[launch_config(name = ["wipe", "crop"])]
    fn family() -> LaunchConfig {
        LaunchConfig { grid_dim: (1, 8, 2), block_dim: (64, 4, 1), shared_mem_bytes: 0 } //~ warning `2` grid z is 2 blocks
    }

    #[launch_config(name = "wipe", work = (n, n))] //~ warning `n` `work` has a y axis, but the kernel never reads `blockIdx.y`
    unsafe fn two_axes(dst: &mut [f32], n: i32);
}

#[launch_config(from = concat!(env!("FIXTURES"), "launches/launches.cu"), name = "wipe")]
mod work {
    use super::*;

    #[launch_config(name = "wipe", work = n, grid_stride)] //~ error `grid_stride` the kernel does not loop over its work on x
    unsafe fn no_loop(dst: &mut [f32], n: i32);

    #[launch_config(grid_stride)] //~ warning `grid_stride` the kernel does not loop over its work on x
    const NO_LOOP: Plan;

    #[launch_config(name = "sweep", work = n, per_thread = 4, grid_stride)]
    unsafe fn with_a_loop(dst: &mut [f32], n: i32);

    #[launch_config(name = "wipe", work = n, per_thread = 4)] //~ error `4` the grid is computed for 4 items a thread on x, but the kernel does 1 item a thread
    unsafe fn several_a_thread(dst: &mut [f32], n: i32);

    #[launch_config(per_thread = 4)] //~ warning `4` the grid is computed for 4 items a thread
    fn at_a_site(n: u32) -> LaunchConfig { PLAN.config(n).unwrap() }

    #[launch_config(name = "wipe", work = n, block = 256, per_block = 512)] //~ error `512` the grid is computed for 512 items a block
    unsafe fn too_many_a_block(dst: &mut [f32], n: i32);

    #[launch_config(name = "wipe", work = n, block = 256, per_block = 256)]
    unsafe fn as_many_as_threads(dst: &mut [f32], n: i32);

    #[launch_config(name = "wipe", work = count * 4, per_thread = 4)]
    unsafe fn in_other_units(dst: &mut [f32], count: i32);

    #[launch_config(name = "wipe", work = n - 1)] //~ error `n - 1` `work` can leave items out on x, where the kernel works up to `n`
    unsafe fn one_short(dst: &mut [f32], n: i32);

    #[launch_config(name = "wipe", work = n / 2)] //~ error `n / 2` can leave items out
    unsafe fn half(dst: &mut [f32], n: i32);

    #[launch_config(name = "wipe", work = n as usize + 1)]
    unsafe fn more_than_enough(dst: &mut [f32], n: i32);

    #[launch_config(name = "wipe", work = dst.len(), per_thread = 4)]
    unsafe fn cannot_be_compared(dst: &mut [f32], n: i32);

    #[launch_config(name = "crop", block = (16, 16), work = (height, width))] //~ error `height` where the kernel works up to `width`
    unsafe fn swapped(src: &[f32], dst: &mut [f32], width: i32, height: i32);

    #[launch_config(name = "crop", work = width * height)] //~ error `width * height` `work` has no y axis, where the kernel works up to `height`
    unsafe fn axis_left_out(src: &[f32], dst: &mut [f32], width: i32, height: i32);

    #[launch_config(name = "crop", block = (16, 16), work = (w, h))]
    unsafe fn right(src: &[f32], dst: &mut [f32], w: i32, h: i32);
}

#[launch_config(from = concat!(env!("FIXTURES"), "locked/launch-config.lock"), name = "counts_clusters", cc = "9.0")]
mod clusters {
    use super::*;

    fn by_blocks(n: u32) -> LaunchConfig {
        LaunchConfig { grid_dim: (n / 128, 1, 1), block_dim: (128, 1, 1), shared_mem_bytes: 0 } //~ warning `(n / 128, 1, 1)` the kernel's grid counts clusters
    }

    fn by_clusters(clusters: u32) -> LaunchConfig {
        LaunchConfig { grid_dim: (clusters, 1, 1), block_dim: (128, 1, 1), shared_mem_bytes: 0 }
    }

    fn planned(n: u32) -> LaunchConfig { PLAN.config(n).unwrap() }
}
