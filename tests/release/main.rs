//! The program that `scripts/release-check.sh` builds against the packages and runs on the driver double.

use cudarc::driver::CudaContext;
use launch_config::launch_config;

const THREADS: u32 = 256;

#[launch_config(from = "saxpy.ptx", cc = "8.6", regs = 32, block = THREADS, work = n)]
unsafe fn saxpy(a: f32, x: &[f32], y: &mut [f32], n: u32);

#[launch_config(from = "saxpy.ptx", name = "saxpy", cc = "9.0", block = 256, cluster = 2, work = n)]
unsafe fn clustered(a: f32, x: &[f32], y: &mut [f32], n: u32);

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let context = CudaContext::new(0)?;
    let (saxpy, stream) = (Saxpy::load_embedded(&context)?, context.default_stream());
    let (x, mut y) = (stream.alloc_zeros::<f32>(1000)?, stream.alloc_zeros::<f32>(1000)?);
    // SAFETY: both buffers have 1000 elements.
    unsafe {
        saxpy.launch(&stream, 2.0, &x, &mut y, 1000)?;
        Clustered::load_embedded(&context)?.launch(&stream, 2.0, &x, &mut y, 1000)?;
    }
    println!("{:?}", saxpy.kernel().config(1_000_000)?.grid_dim);
    Ok(())
}
