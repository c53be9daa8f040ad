//! The driver call that launches a kernel.

use crate::driver::handles;
use crate::driver::optional::{Attribute, ExtendedConfig, LaunchEx};
use cudarc::driver::{CudaFunction, CudaStream, DriverError, LaunchConfig, result};
use std::ffi::c_void;

#[derive(Debug)]
pub(crate) enum Mode {
    Plain,
    Cooperative,
    Extended(LaunchEx, Box<[Attribute]>),
}

impl Mode {
    /// # Safety
    /// `args` must point to the kernel's arguments, and the stream's context must be current.
    #[inline]
    pub(crate) unsafe fn launch(
        &self,
        function: &CudaFunction,
        stream: &CudaStream,
        config: LaunchConfig,
        args: &mut [*mut c_void],
    ) -> Result<(), DriverError> {
        let (function, stream) = (handles::of_function(function), stream.cu_stream());
        let LaunchConfig { grid_dim: grid, block_dim: block, shared_mem_bytes: bytes } = config;
        // SAFETY: the function and the stream are alive; the rest is the caller's promise.
        unsafe {
            match self {
                Mode::Plain => result::launch_kernel(function, grid, block, bytes, stream, args),
                Mode::Cooperative => {
                    result::launch_cooperative_kernel(function, grid, block, bytes, stream, args)
                }
                Mode::Extended(launch, attributes) => {
                    let config = ExtendedConfig::new(config, stream, attributes);
                    launch(&config, function, args.as_mut_ptr(), std::ptr::null_mut()).result()
                }
            }
        }
    }
}
