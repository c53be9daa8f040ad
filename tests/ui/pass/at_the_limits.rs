//! Each case is at a limit. `fail/past_the_limits.rs` has it one step further.

#![allow(dead_code)]
#![deny(deprecated)]
use launch_config::launch_config;

#[derive(Clone, Copy)]
#[repr(C)]
struct Old([u8; 4096]);
unsafe impl cudarc::driver::DeviceRepr for Old {}

#[derive(Clone, Copy)]
#[repr(C)]
struct New([u8; 32764]);
unsafe impl cudarc::driver::DeviceRepr for New {}

#[launch_config(allow(low_occupancy, better_block, partial_warp))]
mod kernels {
    use super::*;

    #[launch_config(cc = "8.6", block = 1024)]
    unsafe fn case_0();

    #[launch_config(cc = "8.6", block = (32, 32))]
    unsafe fn case_1();

    #[launch_config(cc = "8.6", block = (1, 1, 64))]
    unsafe fn case_2();

    #[launch_config(cc = "8.6", block = 1)]
    unsafe fn case_3();

    #[launch_config(cc = "8.6", regs = 64, block = 1024)]
    unsafe fn case_4();

    #[launch_config(cc = "8.6", regs = 72, block = 896)]
    unsafe fn case_5();

    #[launch_config(cc = "8.6", regs = 255)]
    unsafe fn case_6();

    #[launch_config(cc = "8.6", smem = 101376)]
    unsafe fn case_7();

    #[launch_config(cc = "8.6", smem = 101000, static_smem = 376)]
    unsafe fn case_8();

    #[launch_config(cc = "8.6", smem_per_thread = 99, block = 1024)]
    unsafe fn case_9();

    #[launch_config(cc = "8.6", static_smem = 49152)]
    unsafe fn case_10();

    #[launch_config(cc = "9.0a", static_smem = 232448)]
    unsafe fn case_11();

    #[launch_config(cc = "9.0", barriers = 16)]
    unsafe fn case_12();

    #[launch_config(cc = "8.6", carveout = 100)]
    unsafe fn case_13();

    #[launch_config(cc = "8.6", max_threads = 512, block = 512)]
    unsafe fn case_14();

    #[launch_config(cc = "8.6", regs = 72, block = 32..=896)]
    unsafe fn case_15();

    #[launch_config(cc = "8.6", smem = ..=101376)]
    unsafe fn case_16();

    #[launch_config(cc = ["7.5", "8.6", "9.0", "12.0"], smem = 65536)]
    unsafe fn case_17();

    #[launch_config(cc = "8.6", block = 256, work = 2147483647_u64 * 256)]
    unsafe fn case_18();

    #[launch_config(cc = "8.6", block = 256, work = (1, 65535))]
    unsafe fn case_19();

    #[launch_config(cc = "8.6", block = 256, index = i32, work = 1_u64 << 31)]
    unsafe fn case_20();

    #[launch_config(gpu = "RTX 3090", regs = 32, block = 256, cooperative, work = 492 * 256)]
    unsafe fn case_21();

    #[launch_config(cc = "9.0", block = 128, cluster = 8)]
    unsafe fn case_22();

    #[launch_config(cc = "9.0", block = 128, cluster = 2)]
    unsafe fn case_23();

    #[launch_config(cc = "6.1")]
    unsafe fn old_parameters(all: Old);

    #[launch_config(cc = "7.0")]
    unsafe fn new_parameters(all: New);
}

const KIB: f64 = 99.0;

#[launch_config(cc = "8.6", smem = (KIB * 1024.0) as u32, min_occupancy = 0)]
unsafe fn cast_from_a_float();

fn main() {}
