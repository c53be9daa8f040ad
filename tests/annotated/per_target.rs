//! `match cc`, `EXPRESSION in RANGE` and `covers_work`.
#![allow(unused)]
use cudarc::driver::LaunchConfig;
use launch_config::{Plan, launch_config};

const LARGE: u32 = 240_000;

#[launch_config(cc = ["8.6", "9.0"], block = 256, min_occupancy = 12)]
mod arms {
    use super::*;

    #[launch_config(smem = match cc { 9.0.. => 200_000, _ => 90_000 })]
    unsafe fn each_fits_its_own();
    #[launch_config(smem = 1024 * match cc { 8.0..=8.9 | 7.5 => 90, 9.0 => 200, 12.0.. => 500 }, block = (match cc { ..9.0 => 16, _ => 32 }, 16))]
    unsafe fn within_a_value();
    #[launch_config(smem = match cc { 9.0.. => 90_000, _ => 200_000 })] //~ error `200_000` over the 101376 that a block on cc 8.6 can have
    unsafe fn swapped();
    #[launch_config(smem = match cc { 9.0.. => LARGE, _ => 0 })] //~ error `LARGE` that a block on cc 9.0 can have
    const NAMED: Plan;
    #[launch_config(regs = match cc { 9.0.. => 64 })] //~ error `match cc` `match cc` has no arm for cc 8.6, which is a target
    unsafe fn uncovered();
    #[launch_config(regs = match cc { 12.0 => 300, _ => 64 })] //~ error `300` `regs` is 300, over the limit of 255
    unsafe fn an_arm_for_no_target();
    #[launch_config(regs = match cc { hopper => 64 })] //~ error `hopper` a pattern of `match cc` is a capability such as `8.6`
    unsafe fn unknown_pattern();

    #[launch_config(regs = match cc { 9.0 => 255, _ => 32 }, block = 32..=256)]
    fn sites(hopper: bool) {
        let _ = LaunchConfig { grid_dim: (1, 1, 1), block_dim: (256, 1, 1), shared_mem_bytes: 0 };
        if hopper {
            let _ = LaunchConfig { grid_dim: (1, 1, 1), block_dim: (256, 1, 1), shared_mem_bytes: 200_000 }; //~ warning `200_000` cc 8.6
            //~^ warning `200_000` until it opts in
        }
    }
}

#[launch_config(cc = "8.6", regs = 72)]
mod computed {
    use super::*;

    #[launch_config(block = cols.next_power_of_two() in 32..=1024)] //~ error `1024` 1024 threads need 73728 registers
    unsafe fn too_wide(cols: u32);
    #[launch_config(smem = cols * 4 in ..=128 * 1024)] //~ error `128 * 1024` 131072 bytes
    unsafe fn too_large(cols: u32);
    #[launch_config(block = cols in 256)] //~ error `in` `in` needs the range that `block` can have, such as `32..=1024`
    unsafe fn no_range(cols: u32);
    #[launch_config(regs = cols in ..=64)] //~ error `in` only `block` and `smem` can be computed from the parameters
    unsafe fn other_key(cols: u32);
    #[launch_config(block = cols in 32..=512)] //~ error `cols` `EXPRESSION in RANGE` goes on a kernel's signature only
    const PLAIN: Plan;

    #[launch_config(smem = cols * match cc { 9.0.. => 8, _ => 4 } in ..=4096)] //~ error `match cc` `match cc` picks a constant
    unsafe fn for_each_target(cols: u32); //~^ error `cc` cannot find value

    #[launch_config(covers_work)] //~ error `covers_work` `covers_work` needs a written `work`
    unsafe fn no_work(n: u32);
    #[launch_config(work = n, grid_stride, covers_work)] //~ error `covers_work` contradicts `grid_stride`
    unsafe fn loops(n: u32);
}
