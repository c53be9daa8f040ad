//! What a kernel is given, and the errors about loading it and about a failed context.

use super::counting::{counted, function, module};
use super::driver_version;
use cudarc::driver::sys::{CUresult, CUtensorMap};
use cudarc::driver::{CudaContext, DeviceRepr, DriverError, LaunchConfig};
use launch_config::{CheckedLaunch, Error, launch_config};
use launch_config_examples::Outcome;
use std::sync::Arc;

const ONE_THREAD: LaunchConfig =
    LaunchConfig { grid_dim: (1, 1, 1), block_dim: (1, 1, 1), shared_mem_bytes: 0 };

/// The first driver that lists a kernel's parameters, and a module's kernels.
const LISTS: i32 = 12040;

#[launch_config(cc = "8.6", block = 128, work = 1, allow(dry_run))]
unsafe fn counts(total: &mut [u64]);

pub fn exact_work(context: &Arc<CudaContext>) -> Outcome {
    #[repr(C)]
    struct Shape(u32, u32);
    unsafe impl DeviceRepr for Shape {}

    #[launch_config(cc = "8.6", block = 256, work = shape.0 * shape.1)]
    unsafe fn counts_for_a_shape(total: &mut [u64], shape: Shape);

    let (launcher, stream) =
        (CountsForAShape::load(&module(context, "counts_for_a_shape")?)?, context.default_stream());
    assert_eq!(
        counted(context, |total| unsafe { launcher.launch(&stream, total, Shape(65536, 65537)) })?,
        65536 * 65537
    );
    Ok(())
}

pub fn builder(context: &Arc<CudaContext>) -> Outcome {
    let (function, stream) = (function(context, "adds_an_int")?, context.default_stream());
    macro_rules! added {
        ($($arg:expr)?) => {
            counted(context, |total| unsafe { stream.checked_builder(&function).arg(total)$(.arg($arg))?.launch(ONE_THREAD) })
        };
    }
    assert_eq!(added!(&7_i32)?, 7);
    if driver_version()? >= LISTS {
        assert!(matches!(added!(), Err(Error::ParamCount { .. })));
        assert!(matches!(added!(&7_u16), Err(Error::ParamSize { .. })));
        assert!(matches!(added!(&7_usize), Err(Error::ParamSize { .. })));
    }
    Ok(())
}

pub fn tensor_map(context: &Arc<CudaContext>) -> Outcome {
    #[launch_config(cc = "8.6", work = 1)]
    unsafe fn adds_from_a_map(total: &mut [u64], map: CUtensorMap);

    let (launcher, stream) =
        (AddsFromAMap::load(&module(context, "adds_from_a_map")?)?, context.default_stream());
    let map = CUtensorMap { opaque: std::array::from_fn(|index| 1 << (4 * index)) };
    assert_eq!(
        counted(context, |total| unsafe { launcher.launch_with(&stream, ONE_THREAD, total, map) })?,
        1 << 60
    );
    Ok(())
}

pub fn alignment(context: &Arc<CudaContext>) -> Outcome {
    // The lock has a `float4*` for `vectors`.
    #[launch_config(from = "fixtures/locked/types.cu", block = 128, work = 1)]
    unsafe fn pointers(
        any: &mut [u64],
        bytes: *const u8,
        vectors: &mut [f32],
        rows: *mut u64,
        blocks: *const u8,
        list: *const u8,
    );

    let (launcher, stream) = (Pointers::load(&module(context, "pointers")?)?, context.default_stream());
    let mut floats = stream.alloc_zeros::<f32>(16)?;
    let mut launch = |start| {
        counted(context, |total| unsafe {
            launcher.launch(&stream, total, 1, &mut floats.slice_mut(start..), 0, 0, 0)
        })
    };
    let refused = launch(1);
    assert!(matches!(refused, Err(Error::Misaligned { index: 2, align: 16, .. })), "{refused:?}");
    assert_eq!(launch(4)?, 128);
    Ok(())
}

pub fn missing_kernel(context: &Arc<CudaContext>) -> Outcome {
    let message =
        launch_config::load_function(&module(context, "counts")?, "conuts").unwrap_err().to_string();
    assert!(message.contains("`conuts`"), "{message}");
    assert!(driver_version()? < LISTS || message.contains("did you mean `counts`"), "{message}");
    Ok(())
}

pub fn ptx_log(context: &Arc<CudaContext>) -> Outcome {
    let ptx =
        ".version 6.0\n.target sm_50\n.address_size 64\n.visible .entry idle() {\nno_such_instruction;\n}\n";
    let message = launch_config::load_module(context, ptx.into()).unwrap_err().to_string();
    assert!(message.contains("line 5") && message.contains("no_such_instruction"), "{message}");
    Ok(())
}

pub fn stored_error(context: &Arc<CudaContext>) -> Outcome {
    let (function, stream) = (function(context, "counts")?, context.default_stream());
    let total = counted(context, |total| {
        let mut builder = stream.checked_builder(&function);
        context.record_err::<()>(Err(DriverError(CUresult::CUDA_ERROR_INVALID_VALUE)));
        let message = unsafe { builder.arg(total).launch(ONE_THREAD) }.unwrap_err().to_string();
        assert!(message.contains("an earlier call"), "{message}");
        unsafe { builder.launch(ONE_THREAD) }
    });
    assert_eq!(total?, 1);
    Ok(())
}

/// Nothing can use the context after this.
pub fn trap(context: &Arc<CudaContext>) -> Outcome {
    let (traps, stream) = (Counts::new(function(context, "traps")?)?, context.default_stream());
    let (function, mut total) = (function(context, "counts")?, stream.alloc_zeros::<u64>(1)?);
    unsafe { traps.launch(&stream, &mut total) }?;
    assert!(stream.synchronize().is_err());
    for outcome in [
        unsafe { traps.launch(&stream, &mut total) },
        unsafe { stream.checked_builder(&function).arg(&mut total).launch(ONE_THREAD) }.map(drop),
        launch_config::check(&function, ONE_THREAD).map(drop),
    ] {
        let message = outcome.unwrap_err().to_string();
        assert!(message.starts_with("an earlier kernel has failed"), "{message}");
    }
    Ok(())
}
