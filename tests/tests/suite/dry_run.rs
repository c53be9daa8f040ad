//! The dry run and the builder, where they depend on the driver: names, handles, events and graph capture.

use super::counting::{counted, kernels, module};
use super::driver_version;
use cudarc::driver::sys::{CUevent_flags, CUgraphInstantiate_flags, CUstreamCaptureMode};
use cudarc::driver::{CudaContext, CudaFunction, CudaSlice, CudaStream, LaunchConfig, PushKernelArg};
use launch_config::{CheckedLaunch, Error, launch_config};
use launch_config_examples::Outcome;
use std::sync::Arc;

const THREADS: usize = 512;
const CONFIG: LaunchConfig =
    LaunchConfig { grid_dim: (4, 1, 1), block_dim: (128, 1, 1), shared_mem_bytes: 0 };

/// The first driver that names a function.
const NAMES: i32 = 12030;

/// Each thread writes four bytes of `bytes`.
#[launch_config(cc = "8.6", block = 128, work = THREADS)]
unsafe fn marks(total: &mut [u64], bytes: &mut [u8]);

fn launch(
    stream: &CudaStream,
    function: &CudaFunction,
    total: &mut CudaSlice<u64>,
    bytes: &mut CudaSlice<u8>,
) -> Result<(), Error> {
    unsafe { stream.checked_builder(function).arg(total).arg(bytes).launch(CONFIG) }.map(drop)
}

/// The threads that run with a buffer of `len` bytes.
fn run(context: &Arc<CudaContext>, function: &CudaFunction, len: usize) -> Result<u64, Error> {
    let stream = context.default_stream();
    let mut bytes = stream.alloc_zeros(len)?;
    counted(context, |total| launch(&stream, function, total, &mut bytes))
}

pub fn cudarcs_function(context: &Arc<CudaContext>) -> Outcome {
    let function = module(context, "marks")?.load_function("marks")?;
    assert_eq!(run(context, &function, 4 * THREADS)?, 512);
    if driver_version()? >= NAMES {
        let refused = run(context, &function, 4 * THREADS - 1);
        assert!(matches!(refused, Err(Error::OutOfBounds { .. })), "{refused:?}");
    }
    Ok(())
}

pub fn view(context: &Arc<CudaContext>) -> Outcome {
    let (marks, stream) = (Marks::load(&module(context, "marks")?)?, context.default_stream());
    let mut bytes = stream.alloc_zeros::<u8>(8 * THREADS)?;
    let mut run = |range| {
        counted(context, |total| unsafe { marks.launch(&stream, total, &mut bytes.slice_mut(range)) })
    };
    assert_eq!(run(4..4 * THREADS + 4)?, 512);
    assert!(matches!(run(4..4 * THREADS), Err(Error::OutOfBounds { .. })));
    assert!(matches!(run(2..8 * THREADS), Err(Error::MisalignedAccess { .. })));
    Ok(())
}

/// A driver gives the handles of an unloaded module to the next one.
pub fn reloaded(context: &Arc<CudaContext>) -> Outcome {
    let marks = kernels().into_iter().find(|kernel| kernel.function.name.to_bytes() == b"marks");
    let narrow = marks.ok_or("no kernel")?.ptx();
    let wide = narrow.replace("%word, 4;", "%word, 8;");
    for round in 0..8 {
        let (ptx, is_kept) = (if round % 2 == 0 { &wide } else { &narrow }, round % 4 != 3);
        let module = match is_kept {
            true => launch_config::load_module(context, ptx.into())?,
            false => context.load_module(ptx.into())?,
        };
        let outcome = run(context, &launch_config::load_function(&module, "marks")?, 4 * THREADS);
        match round % 2 {
            0 => assert!(matches!(outcome, Err(Error::OutOfBounds { .. })), "{round}: {outcome:?}"),
            _ => assert_eq!(outcome, Ok(512), "{round}"),
        }
    }
    Ok(())
}

/// The kernel's first launch, and so each question about it, falls inside the capture.
pub fn captured(context: &Arc<CudaContext>) -> Outcome {
    unsafe { context.disable_event_tracking() };
    let outcome = capture(context);
    unsafe { context.enable_event_tracking() };
    outcome
}

fn capture(context: &Arc<CudaContext>) -> Outcome {
    let (stream, function) = (context.new_stream()?, module(context, "marks")?.load_function("marks")?);
    let marks = Marks::load(&module(context, "marks")?)?;
    // The driver is asked for the parameters of a function whose PTX was not kept.
    let unknown = context.load_module(super::kernels::ptx().into())?.load_function("keeps_1")?;
    let (mut total, mut bytes) = (stream.alloc_zeros(1)?, stream.alloc_zeros(4 * THREADS)?);
    let mut short = stream.alloc_zeros(4)?;
    stream.synchronize()?;

    stream.begin_capture(CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_GLOBAL)?;
    let launched = [
        launch(&stream, &function, &mut total, &mut bytes),
        unsafe { marks.launch(&stream, &mut total, &mut bytes) },
        unsafe { stream.checked_builder(&unknown).arg(&0_u64).launch(CONFIG) }.map(drop),
    ];
    let refused = unsafe { marks.launch(&stream, &mut total, &mut short) };
    let graph =
        stream.end_capture(CUgraphInstantiate_flags::CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH)?;
    assert_eq!(launched, [Ok(()), Ok(()), Ok(())]);
    assert!(matches!(refused, Err(Error::OutOfBounds { .. })), "{refused:?}");
    let graph = graph.ok_or("nothing was captured")?;
    graph.launch()?;
    let total = stream.clone_dtoh(&total)?;
    stream.synchronize()?;
    assert_eq!(total, [1024]);
    Ok(())
}

/// The builder makes its own calls, and leaves them to cudarc only after `unchecked`.
pub fn across_streams(context: &Arc<CudaContext>) -> Outcome {
    let (streams, function) =
        ([context.new_stream()?, context.new_stream()?], module(context, "marks")?.load_function("marks")?);
    let (mut total, mut bytes) =
        (streams[0].alloc_zeros::<u64>(1)?, streams[1].alloc_zeros::<u8>(4 * THREADS)?);
    for (round, stream) in streams.iter().cycle().take(100).enumerate() {
        let mut builder = stream.checked_builder(&function);
        builder.arg(&mut total).record_kernel_launch(CUevent_flags::CU_EVENT_DEFAULT);
        if round % 3 == 0 {
            builder.unchecked().arg(&mut bytes);
        } else {
            builder.arg(&mut bytes);
        }
        assert!(unsafe { builder.launch(CONFIG) }?.is_some());
    }
    let total = streams[0].clone_dtoh(&total)?;
    streams.iter().try_for_each(|stream| stream.synchronize())?;
    assert_eq!(total, [100 * 512]);
    Ok(())
}
