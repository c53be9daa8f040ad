//! Each shape of generated launch beside the same launch through cudarc's builder, on a driver that does nothing.

// The double runs no kernel.
#![allow(clippy::undocumented_unsafe_blocks)]

use cuda_double::Function;
use cudarc::driver::{LaunchConfig, PushKernelArg};
use launch_config::{CheckedLaunch, launch_config};
use launch_config_tests::{CountingAllocator, Rig, allocations, double_path, load_double, race, report};
use std::hint::black_box;
use std::sync::atomic::Ordering;

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

/// A round is short, so that on a busy machine most rounds are not interrupted.
const LAUNCHES: usize = 2000;
/// `--profile dev` gives the figures of a debug build, whose rounds take far longer.
const ROUNDS: usize = if cfg!(debug_assertions) { 51 } else { 1001 };

fn config(grid: (u32, u32), block: (u32, u32)) -> LaunchConfig {
    LaunchConfig { grid_dim: (grid.0, grid.1, 1), block_dim: (block.0, block.1, 1), shared_mem_bytes: 0 }
}

/// The nanoseconds of a launch on an H200.
const REAL_LAUNCH: f64 = 5000.0;

/// With no `target`, what `ours` adds is shown as a share of a real launch.
fn compare(what: &str, target: Option<f64>, mut ours: impl FnMut(u32), mut builder: impl FnMut(u32)) {
    let mut ours = || (0..LAUNCHES).for_each(|_| ours(black_box(1000)));
    let mut builder = || (0..LAUNCHES).for_each(|_| builder(black_box(1000)));
    let does_nothing = &load_double(&double_path()).does_nothing;
    does_nothing.store(true, Ordering::Relaxed);
    let [ours_ns, builder_ns] =
        race(ROUNDS, [&mut ours, &mut builder]).map(|seconds| seconds * 1e9 / LAUNCHES as f64);
    let counts =
        format!("{} and {} allocations", allocations(ours) / LAUNCHES, allocations(builder) / LAUNCHES);
    match target {
        Some(_) => report(&format!("{what} ({counts})"), "ns", ours_ns, builder_ns, target),
        None => {
            report(&format!("{what} ({counts}) adds"), "ns", ours_ns - builder_ns, REAL_LAUNCH, Some(0.05))
        }
    }
    does_nothing.store(false, Ordering::Relaxed);
}

/// A launcher with these keys, called by `method` with `extra` first, against the builder with `config`.
macro_rules! shape {
    ($what:literal, $streams:literal streams, ($($keys:tt)*),
        |$x:ident, $n:ident| $method:ident($($extra:expr)?) against $config:expr) => {{
        #[launch_config(cc = "8.6", regs = 32, $($keys)*)]
        unsafe fn saxpy(a: f32, $x: &[f32], y: &mut [f32], $n: u32);

        let rig = Rig::new("8.6", [Function::new("saxpy", &[4, 8, 8, 4])]);
        let stream = if $streams == 1 { rig.stream.clone() } else { rig.context.new_stream().unwrap() };
        let (saxpy, function) = (Saxpy::load(&rig.module).unwrap(), rig.function("saxpy"));
        let [$x, mut ours, mut theirs] = [(); 3].map(|()| stream.alloc_zeros::<f32>(1000).unwrap());
        compare(
            $what,
            Some(1.0),
            |$n| unsafe { saxpy.$method(&stream, $($extra,)? 2.0, &$x, &mut ours, $n) }.unwrap(),
            |$n| unsafe {
                let config = $config;
                stream.launch_builder(&function).arg(&2.0_f32).arg(&$x).arg(&mut theirs).arg(&$n).launch(config).unwrap();
            },
        );
    }};
}

fn main() {
    let plain = |n: u32| config((n.div_ceil(256), 1), (256, 1));
    shape!("one axis", 1 streams, (work = n), |x, n| launch() against plain(n));
    shape!("one axis, two streams", 2 streams, (work = n), |x, n| launch() against plain(n));
    shape!("two axes", 1 streams, (work = (n, n), block = (16, 16)),
        |x, n| launch() against config((n.div_ceil(16), n.div_ceil(16)), (16, 16)));
    shape!("a block of 96", 1 streams, (work = n, block = 96),
        |x, n| launch() against config((n.div_ceil(96), 1), (96, 1)));
    shape!("grid_stride", 1 streams, (work = n, grid_stride),
        |x, n| launch() against config((n.div_ceil(256).min(492), 1), (256, 1)));
    shape!("requires", 1 streams, (work = n, requires = [x.len() >= n as usize, n * 4 <= 1 << 20]),
    |x, n| launch() against {
        assert!(x.len() >= n as usize && n * 4 <= 1 << 20);
        plain(n)
    });
    shape!("launch_with", 1 streams, (), |x, n| launch_with(black_box(plain(n))) against black_box(plain(n)));
    shape!("a block from the arguments", 1 streams,
    (work = n, block = n.next_power_of_two().clamp(32, 1024) in 32..=1024), |x, n| launch() against {
        let threads = n.next_power_of_two().clamp(32, 1024);
        config((n.div_ceil(threads), 1), (threads, 1))
    });

    let rig = Rig::new("8.6", [Function::new("saxpy", &[4, 8, 8, 4])]);
    let (stream, function) = (&rig.stream, rig.function("saxpy"));
    let [x, mut ours, mut theirs] = [(); 3].map(|()| stream.alloc_zeros::<f32>(1000).unwrap());
    macro_rules! through {
        ($builder:ident, $function:ident, $y:ident) => {
            |n| unsafe {
                stream
                    .$builder(&$function)
                    .arg(&2.0_f32)
                    .arg(&x)
                    .arg(&mut $y)
                    .arg(&n)
                    .launch(plain(n))
                    .unwrap();
            }
        };
    }
    compare(
        "checked_builder",
        None,
        through!(checked_builder, function, ours),
        through!(launch_builder, function, theirs),
    );

    let ptx = include_str!("../../examples/kernels/saxpy.ptx");
    let module = launch_config::load_module(&rig.context, ptx.into()).unwrap();
    let (function, saxpy) = (module.load_function("saxpy").unwrap(), Saxpy::load(&module).unwrap());
    compare(
        "checked_builder with the dry run",
        None,
        through!(checked_builder, function, ours),
        through!(launch_builder, function, theirs),
    );
    let launcher = |n| unsafe { saxpy.launch(stream, 2.0, &x, &mut ours, n) }.unwrap();
    compare("a launcher with the dry run", None, launcher, through!(launch_builder, function, theirs));
}

#[launch_config(cc = "8.6", regs = 32, work = n)]
unsafe fn saxpy(a: f32, x: &[f32], y: &mut [f32], n: u32);
