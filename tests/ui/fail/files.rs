//! Files that cannot be read, and kernels that are not as declared.

use launch_config::launch_config;

#[launch_config(from = "missing.fatbin")]
unsafe fn missing();

#[launch_config(from = concat!(env!("FIXTURES"), "zstd.fatbin"))]
unsafe fn saxyp();

#[launch_config(from = concat!(env!("FIXTURES"), "zstd.fatbin"), name = "fill")]
unsafe fn ambiguous();

#[launch_config(from = concat!(env!("FIXTURES"), "zstd.fatbin"), cc = "7.5")]
unsafe fn indexed(data: &mut [i32], pick: i32);

#[launch_config(from = concat!(env!("FIXTURES"), "zstd.fatbin"), regs = 64, min_occupancy = 0)]
unsafe fn hungry(data: &mut [f32], rounds: i32);

#[launch_config(from = concat!(env!("FIXTURES"), "zstd.fatbin"), static_smem = 1999, block = 256)]
unsafe fn reverse(data: &mut [f32]);

#[launch_config(from = concat!(env!("FIXTURES"), "zstd.fatbin"))]
unsafe fn saxpy(a: f32, x: &[f32], y: &mut [f32], n: usize);

#[launch_config(from = concat!(env!("FIXTURES"), "zstd.fatbin"))]
unsafe fn staged();

#[launch_config(from = concat!(env!("FIXTURES"), "zstd.fatbin"), name = "fill<float>")]
unsafe fn fill(out: &mut [f32], value: f32, flag: u8, shape: Scale);

#[launch_config(from = concat!(env!("FIXTURES"), "exact.ptx"), block = 128)]
unsafe fn exact(out: &mut [u32], unused: u16);

#[launch_config(from = concat!(env!("FIXTURES"), "zstd.fatbin"), block = 128, cluster = 4)]
unsafe fn paired(out: &mut [i32]);

#[launch_config(from = PATH)]
unsafe fn named_path();

#[launch_config(from = concat!(env!("FIXTURES"), "exact.ptx"), name = NAME)]
unsafe fn named_name();

const NAME: &str = "exact";

type Scale = f64;

fn main() {}
