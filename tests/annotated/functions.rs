//! Correct functions that must get no error, and wrong ones that must not pass in silence.
#![allow(unused)]
use cudarc::driver::*;
use launch_config::{CheckedLaunch, args, launch_config};

macro_rules! push {
    ($b:ident, $kernel:ident, $($arg:expr),*) => { args!($b, $kernel($($arg),*), from = concat!(env!("FIXTURES"), "defaults/defaults.cu")) }
}

#[launch_config(from = concat!(env!("FIXTURES"), "defaults/defaults.cu"))]
fn args_in_a_macro(s: &CudaStream, f: &CudaFunction, y: &mut CudaSlice<f32>, n: i32) { //~ warning `args_in_a_macro` nothing names the kernel
    let mut b = s.launch_builder(f);
    push!(b, fill, y, &n);
    unsafe { b.launch(LaunchConfig { grid_dim: (4, 1, 1), block_dim: (256, 1, 1), shared_mem_bytes: 0 }) }.unwrap();
}

#[launch_config(cc = ["8.6", "9.0"], regs = 32, min_occupancy = 10, allow(needs_opt_in))]
fn the_first_config_that_fits(s: &CudaStream, f: &CudaFunction) {
    let small = LaunchConfig { grid_dim: (1, 1, 1), block_dim: (256, 1, 1), shared_mem_bytes: 0 };
    let all = [LaunchConfig { grid_dim: (1, 1, 1), block_dim: (256, 1, 1), shared_mem_bytes: 150_000 }, small]; //~ warning `150_000` left to run time
    let config = all.into_iter().find(|&c| launch_config::check(f, c).is_ok()).unwrap();
    unsafe { s.checked_builder(f).launch(config) }.unwrap();
}

#[launch_config(from = concat!(env!("FIXTURES"), "defaults/defaults.cu"), allow(better_block))]
mod with_a_lock {
    use super::*;

    fn the_builder_keeps_its_arguments(s: &CudaStream, f: &CudaFunction, ys: &mut [CudaSlice<f32>], n: i32) {
        let mut b = s.launch_builder(f);
        for y in ys {
            args!(b, fill(y, &n)); //~ warning `b` this builder may have its arguments already
            unsafe { b.launch(LaunchConfig::for_num_elems(9)) }.unwrap();
        }
    }

    fn also_without_a_loop(s: &CudaStream, f: &CudaFunction, x: &mut CudaSlice<f32>, y: &mut CudaSlice<f32>, n: i32) {
        let mut b = s.launch_builder(f);
        unsafe { args!(b, fill(x, &n)).launch(LaunchConfig::for_num_elems(9)) }.unwrap();
        unsafe { args!(b, fill(y, &n)).launch(LaunchConfig::for_num_elems(9)) }.unwrap(); //~ warning `b` this builder may have its arguments already
    }

    fn a_builder_for_each_turn(s: &CudaStream, f: &CudaFunction, ys: &mut [CudaSlice<f32>], n: i32) {
        for y in ys {
            let mut b = s.launch_builder(f);
            if n > 9 { args!(b, fill(y, &n)); } else { args!(b, strided(y, &n)); }
            unsafe { b.launch(LaunchConfig::for_num_elems(9)) }.unwrap();
        }
    }

    fn one_axis_for_two(s: &CudaStream, f: &CudaFunction, y: &mut CudaSlice<f32>, w: i32, h: i32) {
        let mut b = s.launch_builder(f);
        args!(b, image(y, &w, &h));
        unsafe { b.launch(LaunchConfig::for_num_elems((w * h) as u32)) }.unwrap(); //~ warning `LaunchConfig::for_num_elems((w * h) as u32)` one thread on the y axis, where the kernel works up to `h`
    }

    #[launch_config(name = "keywords")]
    fn no_keyword_is_offered(b: &mut LaunchArgs<'_>) {
        unsafe { b.launch(LaunchConfig::for_num_elems(9)) }; //~ warning `b` args!(b, keywords(in_arg, ref_arg, &type_arg))
    }
}
