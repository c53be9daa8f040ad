//! The attribute on what it cannot check.

use launch_config::launch_config;

#[launch_config(cc = "8.6")]
struct Config;

#[launch_config(cc = "8.6")]
const VALUE: u32 = 256;

#[launch_config(cc = "8.6")]
const NUMBER: u32;

#[launch_config(cc = "8.6")]
fn idle() {}

#[launch_config(cc = "8.6")]
unsafe fn returns() -> f32;

#[launch_config(cc = "8.6")]
async unsafe fn waits();

#[launch_config(cc = "8.6")]
unsafe fn references(x: &f32, y: Option<u32>, z: impl Copy, [a, b]: [u8; 2]);

#[launch_config(cc = "8.6")]
unsafe fn owned(x: String);

#[launch_config(cc = "8.6", block = threads)]
unsafe fn run_time(threads: u32);

#[launch_config(cc = "8.6", block = (16, 16), work = n)]
unsafe fn flat(n: u32);

#[launch_config(cc = "8.6", work = "n")]
unsafe fn text(n: u32);

#[launch_config(cc = "9.0", cluster = 2)]
unsafe fn unsized_cluster();

#[launch_config(cc = "8.6")]
const unsafe fn constant();

#[launch_config(cc = "8.6")]
unsafe fn variadic(n: u32, _: ...);

#[launch_config(cc = "8.6")]
unsafe fn _2d();

#[launch_config(cc = "8.6")]
unsafe fn conditional(#[cfg(unix)] n: u32);

trait Launch {
    #[launch_config(cc = "8.6")]
    unsafe fn method(&self);
}

#[launch_config(cc = "8.6")]
mod outer {
    #[launch_config = "regs"]
    unsafe fn inner();
}

fn main() {}
