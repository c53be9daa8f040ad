//! Stream ordering, threads, graphs, and what a launch does not do.

use crate::*;
use cuda_double::Call;
use cudarc::driver::sys::{self, CUstreamCaptureMode};
use cudarc::driver::{PushKernelArg, result};
use launch_config_tests::{CountingAllocator, allocations};

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

fn without_context_calls(mut calls: Vec<Call>) -> Vec<Call> {
    calls.retain(|call| call.name != "cuCtxGetCurrent");
    calls
}

#[test]
fn waits_and_records_equal_those_of_cudarcs_builder() {
    for (streams, expected_calls) in [(1, 1), (2, 6)] {
        let rig = Rig::new("8.6", [saxpy_function()]);
        let stream = if streams == 2 { rig.context.new_stream().unwrap() } else { rig.stream.clone() };
        let (saxpy, x, mut y) = (Saxpy::load(&rig.module).unwrap(), buffer(&rig), buffer(&rig));
        let function = saxpy.kernel().function();

        let ((), ours) = rig.calls(|| unsafe { saxpy.launch(&stream, 1000, 2.0, &x, &mut y, 1000) }.unwrap());
        let (_, theirs) = rig.calls(|| unsafe {
            stream
                .launch_builder(function)
                .arg(&2.0_f32)
                .arg(&x)
                .arg(&mut y)
                .arg(&1000_u32)
                .launch(config(4, 256, 2048))
                .unwrap()
        });
        assert_eq!(without_context_calls(theirs.clone()).len(), expected_calls);
        assert_eq!(without_context_calls(ours), without_context_calls(theirs));
    }
}

#[test]
fn a_launch_allocates_nothing() {
    let rig = Rig::new("8.6", [saxpy_function()]);
    let (stream, saxpy, x, mut y) =
        (rig.context.new_stream().unwrap(), Saxpy::load(&rig.module).unwrap(), buffer(&rig), buffer(&rig));
    let mut launch = || unsafe {
        saxpy.launch(&stream, 1000, 2.0, &x, &mut y, 1000).unwrap();
        saxpy.launch_with(&stream, config(4, 256, 0), 2.0, &x, &mut y, 1000).unwrap();
    };
    // cudarc looks its symbols up at their first use.
    launch();
    assert_eq!(allocations(launch), 0);
    assert_eq!(allocations(|| drop(std::hint::black_box(Box::new(1)))), 1);
}

#[test]
fn every_kind_of_launch_can_be_captured_in_a_graph() {
    let rig = Rig::with_kernel("9.0", |_| {});
    let stream = rig.context.new_stream().unwrap();
    let plain = load!(rig, cc = "9.0", smem = 100_000, min_occupancy = 0, grid_stride).unwrap();
    let cooperative = load!(rig, cc = "9.0", block = 32..=1024, cooperative).unwrap();
    let clustered = load!(rig, cc = "9.0", block = 128, cluster = 2).unwrap();

    stream.begin_capture(CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_GLOBAL).unwrap();
    let ((), calls) = rig.calls(|| unsafe {
        plain.launch(&stream, 1).unwrap();
        cooperative.launch_with(&stream, config(2, 64, 0)).unwrap();
        clustered.launch(&stream, 1).unwrap();
    });
    assert_eq!(stream.synchronize().unwrap_err().0, sys::CUresult::CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    unsafe { result::graph::destroy(result::stream::end_capture(stream.cu_stream()).unwrap()) }.unwrap();
    let names = Vec::from_iter(without_context_calls(calls).iter().map(|call| call.name));
    assert_eq!(names, ["cuLaunchKernel", "cuLaunchCooperativeKernel", "cuLaunchKernelEx"]);
}

#[test]
fn eight_threads_share_one_launcher() {
    let rig = Rig::new("8.6", [saxpy_function()]);
    let saxpy = Saxpy::load(&rig.module).unwrap();
    let streams = Vec::from_iter((0..8).map(|_| rig.context.new_stream().unwrap()));
    let ((), calls) = rig.calls(|| {
        std::thread::scope(|scope| {
            for (thread, stream) in (0_u32..).zip(&streams) {
                let saxpy = &saxpy;
                scope.spawn(move || {
                    let (x, mut y) =
                        (stream.alloc_zeros::<f32>(1).unwrap(), stream.alloc_zeros::<f32>(1).unwrap());
                    (1..=50).for_each(|blocks| {
                        unsafe { saxpy.launch(stream, blocks * 256, 1.0, &x, &mut y, thread) }.unwrap()
                    });
                });
            }
        })
    });
    for (thread, stream) in (0_u32..).zip(&streams) {
        let own = calls
            .iter()
            .filter(|call| call.stream == stream.cu_stream().addr())
            .filter_map(|call| call.launch.as_ref());
        let seen = Vec::from_iter(own.map(|launch| (launch.grid[0], launch.args[3].clone())));
        assert_eq!(seen, Vec::from_iter((1..=50).map(|blocks| (blocks, thread.to_le_bytes().to_vec()))));
    }
}

#[test]
fn every_type_of_buffer_is_ordered_as_by_cudarcs_builder() {
    #[launch_config(cc = "8.6", name = "k", work = 1)]
    unsafe fn direct(x: &[f32], y: &mut [f32]);
    #[launch_config(cc = "8.6", name = "k", work = 1)]
    unsafe fn optional(x: Option<&[f32]>, y: Option<&mut [f32]>);

    for streams in [1, 2] {
        let rig = Rig::with_kernel("8.6", |k| k.param_sizes = vec![8, 8]);
        let stream = if streams == 2 { rig.context.new_stream().unwrap() } else { rig.stream.clone() };
        let (direct, optional) = (Direct::load(&rig.module).unwrap(), Optional::load(&rig.module).unwrap());
        let calls_of = |action: &mut dyn FnMut()| without_context_calls(rig.calls(action).1);
        macro_rules! compare {
            ($x:expr, $y:expr, $records:expr) => {{
                let (x, y, function) = (&$x, &mut $y, direct.kernel().function());
                let theirs = calls_of(&mut || {
                    drop(unsafe {
                        stream.launch_builder(function).arg(x).arg(&mut *y).launch(config(1, 256, 0))
                    })
                });
                assert_eq!(theirs.iter().filter(|call| call.name == "cuEventRecord").count(), $records);
                assert_eq!(calls_of(&mut || unsafe { direct.launch(&stream, x, y) }.unwrap()), theirs);
                // Behind a `dyn`, only the driver knows the kind of memory. That matters with one stream.
                let (queries, ours): (Vec<_>, Vec<_>) =
                    calls_of(&mut || unsafe { optional.launch(&stream, Some(x), Some(y)) }.unwrap())
                        .into_iter()
                        .partition(|call| call.name == "cuPointerGetAttributes");
                assert_eq!((queries.len(), ours), (if streams == 1 { 2 } else { 0 }, theirs));
            }};
        }
        let (x, mut y) = (buffer(&rig), buffer(&rig));
        compare!(x, y, 2 * (streams - 1));
        compare!(x.slice(1..), y.slice_mut(1..), 2 * (streams - 1));
        let unified = || unsafe { rig.context.alloc_unified::<f32>(16, true) }.unwrap();
        let (x, mut y) = (unified(), unified());
        compare!(x, y, 2);
        compare!(x.slice(1..), y.slice_mut(1..), 2);
    }
}
