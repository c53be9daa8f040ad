//! A generated launch beside cudarc's builder, on a driver that does nothing.

// The double runs no kernel.
#![allow(clippy::undocumented_unsafe_blocks)]

use cuda_double::Function;
use cudarc::driver::{DevicePtr, DevicePtrMut, LaunchConfig, PushKernelArg, result};
use launch_config::launch_config;
use launch_config_tests::{CountingAllocator, Rig, allocations, double_path, load_double, race, report};
use std::hint::black_box;
use std::sync::atomic::Ordering;

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

#[launch_config(cc = "8.6", regs = 32, work = n)]
unsafe fn saxpy(a: f32, x: &[f32], y: &mut [f32], n: u32);

const LAUNCHES: usize = 100_000;

fn config(n: u32) -> LaunchConfig {
    LaunchConfig { grid_dim: (n.div_ceil(256), 1, 1), block_dim: (256, 1, 1), shared_mem_bytes: 0 }
}

fn main() {
    for streams in ["one stream", "two streams"] {
        let rig = Rig::new("8.6", [Function::new("saxpy", &[4, 8, 8, 4])]);
        let stream =
            if streams == "one stream" { rig.stream.clone() } else { rig.context.new_stream().unwrap() };
        let (saxpy, function) = (Saxpy::load(&rig.module).unwrap(), rig.function("saxpy"));
        let [x, mut y0, mut y1, mut y2] = [(); 4].map(|()| stream.alloc_zeros::<f32>(16).unwrap());
        let repeat = |launch: &mut dyn FnMut(u32)| (0..LAUNCHES).for_each(|_| launch(black_box(1_000_000)));

        let mut ours = || repeat(&mut |n| unsafe { saxpy.launch(&stream, 2.0, &x, &mut y0, n) }.unwrap());
        let mut builder = || {
            repeat(&mut |n| unsafe {
                _ = stream
                    .launch_builder(&function)
                    .arg(&2.0_f32)
                    .arg(&x)
                    .arg(&mut y1)
                    .arg(&n)
                    .launch(config(n))
                    .unwrap()
            })
        };
        let mut bare = || {
            repeat(&mut |n| unsafe {
                let ((x, _read), (y, _write), config) =
                    (x.device_ptr(&stream), y2.device_ptr_mut(&stream), config(n));
                let mut args = [
                    std::ptr::from_ref(&2.0_f32) as _,
                    &raw const x as _,
                    &raw const y as _,
                    &raw const n as _,
                ];
                rig.context.bind_to_thread().unwrap();
                result::launch_kernel(
                    function.cu_function(),
                    config.grid_dim,
                    config.block_dim,
                    0,
                    stream.cu_stream(),
                    &mut args,
                )
                .unwrap();
            })
        };

        let does_nothing = &load_double(&double_path()).does_nothing;
        does_nothing.store(true, Ordering::Relaxed);
        let [ours_ns, builder_ns, bare_ns] =
            race(101, [&mut ours, &mut builder, &mut bare]).map(|seconds| seconds * 1e9 / LAUNCHES as f64);
        report(&format!("{streams}, generated launch"), "ns", ours_ns, builder_ns, Some(0.65));
        report(&format!("{streams}, bare cuLaunchKernel"), "ns", bare_ns, builder_ns, None);
        println!(
            "{streams}, allocations in {LAUNCHES} launches: {} against {}",
            allocations(ours),
            allocations(builder)
        );
        does_nothing.store(false, Ordering::Relaxed);
    }
}
