//! Each case is one step past its twin in `pass/at_the_limits.rs`.

use launch_config::launch_config;

#[derive(Clone, Copy)]
#[repr(C)]
struct Old([u8; 4097]);
unsafe impl cudarc::driver::DeviceRepr for Old {}

#[derive(Clone, Copy)]
#[repr(C)]
struct New([u8; 32765]);
unsafe impl cudarc::driver::DeviceRepr for New {}

#[launch_config(allow(low_occupancy, better_block, partial_warp))]
mod kernels {
    use super::*;

    #[launch_config(cc = "8.6", block = 1025)]
    unsafe fn case_0();

    #[launch_config(cc = "8.6", block = (41, 25))]
    unsafe fn case_1();

    #[launch_config(cc = "8.6", block = (1, 1, 65))]
    unsafe fn case_2();

    #[launch_config(cc = "8.6", block = 0)]
    unsafe fn case_3();

    #[launch_config(cc = "8.6", regs = 65, block = 1024)]
    unsafe fn case_4();

    #[launch_config(cc = "8.6", regs = 72, block = 897)]
    unsafe fn case_5();

    #[launch_config(cc = "8.6", regs = 256)]
    unsafe fn case_6();

    #[launch_config(cc = "8.6", smem = 101377)]
    unsafe fn case_7();

    #[launch_config(cc = "8.6", smem = 101000, static_smem = 377)]
    unsafe fn case_8();

    #[launch_config(cc = "8.6", smem_per_thread = 100, block = 1024)]
    unsafe fn case_9();

    #[launch_config(cc = "8.6", static_smem = 49153)]
    unsafe fn case_10();

    #[launch_config(cc = "9.0a", static_smem = 232449)]
    unsafe fn case_11();

    #[launch_config(cc = "9.0", barriers = 17)]
    unsafe fn case_12();

    #[launch_config(cc = "8.6", carveout = 101)]
    unsafe fn case_13();

    #[launch_config(cc = "8.6", max_threads = 512, block = 513)]
    unsafe fn case_14();

    #[launch_config(cc = "8.6", regs = 72, block = 32..=897)]
    unsafe fn case_15();

    #[launch_config(cc = "8.6", smem = ..=101377)]
    unsafe fn case_16();

    #[launch_config(cc = ["7.5", "8.6", "9.0", "12.0"], smem = 65537)]
    unsafe fn case_17();

    #[launch_config(cc = "8.6", block = 256, work = 2147483647_u64 * 256 + 1)]
    unsafe fn case_18();

    #[launch_config(cc = "8.6", block = 256, work = (1, 65536))]
    unsafe fn case_19();

    #[launch_config(cc = "8.6", block = 256, index = i32, work = (1_u64 << 31) + 1)]
    unsafe fn case_20();

    #[launch_config(gpu = "RTX 3090", regs = 32, block = 256, cooperative, work = 492 * 256 + 1)]
    unsafe fn case_21();

    #[launch_config(cc = "9.0", block = 128, cluster = 9)]
    unsafe fn case_22();

    #[launch_config(cc = "8.9", block = 128, cluster = 2)]
    unsafe fn case_23();

    #[launch_config(cc = "6.1")]
    unsafe fn old_parameters(all: Old);

    #[launch_config(cc = "7.0")]
    unsafe fn new_parameters(all: New);
}

fn main() {}
