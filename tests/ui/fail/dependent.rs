use launch_config::{Plan, launch_config};

#[launch_config(from = concat!(env!("FIXTURES"), "kernels.ptx"), dependent)]
unsafe fn saxpy(a: f32, x: &[f32], y: &mut [f32], n: u32);

#[launch_config(cc = "9.0", dependent)]
const EARLY: Plan;

fn main() {}
