//! The program that `scripts/release-check.sh` builds against the packages and runs on the driver double.

use cudarc::driver::CudaContext;
use launch_config::{CheckedLaunch, Error, launch_config};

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
    let (config, function) = (saxpy.kernel().config(1000)?, saxpy.kernel().function());
    macro_rules! launch {
        ($($n:expr)?) => {{
            let mut builder = stream.checked_builder(function);
            builder.arg(&2.0_f32).arg(&x).arg(&mut y);
            // SAFETY: a launch that is not refused is the one above.
            unsafe { builder$(.arg($n))?.launch(config) }.map(drop)
        }};
    }
    // The second round finds the answers that the first has kept.
    for _ in 0..2 {
        launch!(&1000_u32)?;
        assert!(matches!(launch!(&1001_u32), Err(Error::OutOfBounds { .. })));
        assert!(matches!(launch!(), Err(Error::ParamCount { .. })));
        assert!(matches!(launch!(&1000_u16), Err(Error::ParamSize { .. })));
        assert!(matches!(launch!(&1000_usize), Err(Error::ParamSize { .. })));
    }
    let module = launch_config::load_module(&context, cudarc::nvrtc::Ptx::from_file("saxpy.ptx"))?;
    // Only a driver that was given the module's handle can tell what the module has.
    assert!(launch_config::load_function(&module, "other").unwrap_err().to_string().contains("note: it has"));
    println!("{:?}", saxpy.kernel().config(1_000_000)?.grid_dim);
    Ok(())
}
