use cudarc::driver::{CudaFunction, LaunchConfig};
use launch_config::{Plan, launch_config};

pub trait Element {
    const THREADS: u32;
}

impl Element for f32 {
    const THREADS: u32 = 1056;
}

#[launch_config(cc = "8.6", block = (N, N))] //~ error `(N, N)` a block of 4096 threads is over the limit of 1024
pub unsafe fn tiled<const N: usize>(x: &mut [f32]);

#[launch_config(cc = "8.6", regs = 32)]
fn by_type<T: Element>() -> LaunchConfig {
    LaunchConfig { grid_dim: (1, 1, 1), block_dim: (T::THREADS, 1, 1), shared_mem_bytes: 0 } //~ error `T::THREADS` 1056 threads
}

#[launch_config(cc = "8.6", regs = 32)]
fn by_size<T>() -> LaunchConfig {
    let bytes = (1024 * size_of::<T>()) as u32; //~ error `(1024 * size_of::<T>()) as u32` 131072 bytes
    LaunchConfig { grid_dim: (1, 1, 1), block_dim: (256, 1, 1), shared_mem_bytes: bytes }
}

pub struct Tiles<'a, T, const SIDE: u32>(pub &'a T);

// These attributes cannot see the `impl`.
impl<T: Element, const SIDE: u32> Tiles<'_, T, SIDE> {
    const BYTES: u32 = SIDE * 4096;

    #[launch_config(cc = "8.6", regs = 32, min_occupancy = 0)]
    fn site() -> LaunchConfig {
        LaunchConfig { grid_dim: (1, 1, 1), block_dim: (SIDE, SIDE, 1), shared_mem_bytes: Self::BYTES } //~ error `(SIDE, SIDE, 1)` 1089 threads
    }

    #[launch_config(cc = "8.6", block = T::THREADS)] //~ error `T::THREADS` 1056 threads
    fn plan() -> Plan {
        println!("{PLAN} {}", PLAN.block().0);
        PLAN
    }
}

pub fn instances(function: CudaFunction) {
    let _ = (Tiled::<16>::new(function.clone()), Tiled::<64>::new(function));
    let _ = (by_type::<f32>(), by_size::<f32>(), by_size::<[u64; 16]>());
    let _ = (Tiles::<f32, 8>::site(), Tiles::<f32, 33>::site(), Tiles::<f32, 8>::plan());
}
