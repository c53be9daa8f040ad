//! From a `.cu` file to a checked launcher. The targets, the registers and the parameter sizes all come
//! from what `build.rs` has compiled.

use cudarc::driver::{CudaContext, sys};
use launch_config::launch_config;

#[launch_config(from = concat!(env!("OUT_DIR"), "/kernels.fatbin"), block = 256, work = n)]
unsafe fn scale(x: &mut [f32], factor: f32, n: u32);

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("{}", Scale::PLAN);
    // SAFETY: this only tries to load the driver.
    let Some(Ok(context)) = unsafe { sys::is_culib_present() }.then(|| CudaContext::new(0)) else {
        println!("no GPU was found, so nothing was launched");
        return Ok(());
    };
    let (scale, stream) = (Scale::load_embedded(&context)?, context.default_stream());
    let mut x = stream.clone_htod(&[1.0, 2.0, 3.0])?;
    // SAFETY: `x` has 3 elements.
    unsafe { scale.launch(&stream, &mut x, 10.0, 3) }?;
    assert_eq!(stream.clone_dtoh(&x)?, [10.0, 20.0, 30.0]);
    Ok(())
}
