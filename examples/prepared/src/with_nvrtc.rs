//! A family of kernels in a Rust string. NVRTC compiles it at run time, and a name that is built then picks one.

use cudarc::driver::{CudaContext, DeviceRepr};
use cudarc::nvrtc;
use launch_config::launch_config;
use launch_config_examples::{Outcome, compare, input};
use std::sync::Arc;

/// The items to work on.
pub const N: usize = 100_000;

const SCALE: &str = r#"
#define SCALE(name, T)                                           \
    extern "C" __global__ void name(T *x, T factor, unsigned n) { \
        unsigned i = blockIdx.x * blockDim.x + threadIdx.x;      \
        if (i < n) x[i] *= factor;                               \
    }

SCALE(scale_f32, float)
SCALE(scale_f64, double)
"#;

/// Multiplies each item by `factor`. Every kernel that the pattern matches is checked.
#[launch_config(from = "src/with_nvrtc.rs::SCALE", name = "scale_*", work = n, requires = x.len() >= n as usize)]
pub unsafe fn scale<T: DeviceRepr>(x: &mut [T], factor: T, n: u32);

/// Launches the kernel and checks its result.
pub fn run(context: &Arc<CudaContext>) -> Outcome {
    // SAFETY: this only tries to load the library. Without it, `compile_ptx` panics.
    if !unsafe { nvrtc::sys::is_culib_present() } {
        println!("NVRTC was not found, so nothing was launched");
        return Ok(());
    }
    let module = launch_config::load_module(context, nvrtc::compile_ptx(SCALE)?)?;
    let scale = Scale::<f32>::load_named(&module, &format!("scale_{}", std::any::type_name::<f32>()))?;

    let (stream, host) = (context.default_stream(), input(N));
    let mut x = stream.clone_htod(&host)?;
    // SAFETY: the kernel touches the first `n` elements, and `requires` checks that there are as many.
    unsafe { scale.launch(&stream, &mut x, 3.0, N as u32) }?;
    compare(&stream.clone_dtoh(&x)?, host.iter().map(|x| 3.0 * x))
}
