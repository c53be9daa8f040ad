//! What a kernel's file says about its launch, beyond registers and shared memory.
#![allow(unused)]
use cudarc::driver::{CudaFunction, CudaStream, LaunchConfig};
use launch_config::launch_config;

#[launch_config(from = concat!(env!("FIXTURES"), "clusters.sm_90.cubin"))]
mod clusters {
    use launch_config::launch_config;

    #[launch_config(block = 256, cluster = 4)] //~ error `4` a cluster of 4 blocks is over the kernel's `__launch_bounds__` of 2
    unsafe fn at_most_two(y: &mut [f32]);
    #[launch_config(name = "at_most_two", block = 256, cluster = 2)]
    unsafe fn two(y: &mut [f32]);

    unsafe fn needs_a_cluster(y: &mut [f32]); //~ error `needs_a_cluster` the kernel must be launched in clusters, but the launch has no `cluster`
    #[launch_config(name = "needs_a_cluster", block = 256, cluster = 4)]
    unsafe fn has_one(y: &mut [f32]);
}

#[launch_config(from = concat!(env!("FIXTURES"), "unlinked.cubin"))] //~ warning `concat!(env!("FIXTURES"), "unlinked.cubin")` the kernel is not linked yet, so its figures are not final
unsafe fn outer(y: &mut [f32], n: i32);

#[launch_config(from = concat!(env!("FIXTURES"), "linked.log"), name = "outer", block = 512, allow(spills))] //~ error `512` 512 threads need 131072 registers
unsafe fn linked(y: &mut [f32], n: i32);

#[launch_config(from = concat!(env!("FIXTURES"), "kernels.sm_90.usage"), name = "saxpy")] //~ error `concat!(env!("FIXTURES"), "kernels.sm_90.usage")` the log does not name its target; give it as `cc`
unsafe fn unnamed();

#[launch_config(from = concat!(env!("FIXTURES"), "needs.ptx"))]
mod needs {
    use super::*;

    unsafe fn stages(y: &mut [f32]); //~ error `stages` the kernel uses `extern __shared__` memory, but the launch gives it 0 bytes
    #[launch_config(name = "stages")]
    const STAGES: launch_config::Plan; //~ warning `STAGES` gives it 0 bytes
    #[launch_config(smem_per_thread = 4)]
    unsafe fn stages_in_a_call(y: &mut [f32]);

    unsafe fn syncs(y: &mut [f32]); //~ error `syncs` the kernel synchronises its grid, but the launch is not cooperative
    #[launch_config(name = "syncs", cooperative)]
    unsafe fn cooperates(y: &mut [f32]);

    #[launch_config(block = 512)] //~ warning `512` PTX has no register count, so a block of 512 threads may not fit
    unsafe fn only_ranks(y: &mut [f32]);
    #[launch_config(name = "only_ranks", block = 512, regs = 32)]
    unsafe fn with_regs(y: &mut [f32]);

    #[launch_config(name = "stages")]
    fn sites(bytes: u32) {
        let _ = LaunchConfig { grid_dim: (1, 1, 1), block_dim: (256, 1, 1), shared_mem_bytes: 0 }; //~ warning `0` gives it 0 bytes
        let _ = LaunchConfig { grid_dim: (1, 1, 1), block_dim: (512, 1, 1), shared_mem_bytes: 2048 }; //~ warning `512` no register count
    }

    #[launch_config(name = "syncs")]
    unsafe fn plainly(stream: &CudaStream, k: &CudaFunction) { //~ warning `plainly` launch_cooperative
        let _ = unsafe { stream.launch_builder(k).launch(PLAN.config(1).unwrap()) };
    }

    #[launch_config(name = "syncs")]
    unsafe fn cooperatively(stream: &CudaStream, k: &CudaFunction) {
        let _ = unsafe { stream.launch_builder(k).launch_cooperative(PLAN.config(1).unwrap()) };
    }
}

macro_rules! launchers {
    ($($launcher:ident $kernel:ident,)*) => {$(
        #[launch_config(from = concat!(env!("FIXTURES"), "prototype.ptx"), name = stringify!($kernel))]
        unsafe fn $launcher(y: &mut [f32]);
    )*};
}

launchers!(one first, two second,);

#[launch_config(gpu = "h100", block = 128, cluster = 2)]
unsafe fn any_h100();
