//! The checks that judge run-time values against the real function and device.

use super::{arch, functions};
use cudarc::driver::{CudaContext, LaunchConfig, PushKernelArg};
use launch_config::{CheckedLaunch, Error, launch_config};
use launch_config_examples::Outcome;
use std::sync::Arc;

fn config(grid_y: u32, threads: u32, shared_mem_bytes: u32) -> LaunchConfig {
    LaunchConfig { grid_dim: (1, grid_y, 1), block_dim: (threads, 1, 1), shared_mem_bytes }
}

pub fn checked_builder(context: &Arc<CudaContext>) -> Outcome {
    let (function, stream) = (functions(context)?.remove(0), context.default_stream());
    let launch = |config| unsafe { stream.checked_builder(&function).arg(&0_u64).launch(config) }.map(drop);
    launch(config(65535, 32, 0))?;
    assert!(matches!(launch(config(65536, 32, 0)), Err(Error::GridTooLarge { .. })));
    assert!(matches!(launch(config(1, 1025, 0)), Err(Error::TooManyThreads { .. })));
    assert!(matches!(
        launch(config(1, 32, 49153)),
        Err(Error::NotOptedIn { .. } | Error::SharedMemory { .. })
    ));
    Ok(stream.synchronize()?)
}

pub fn check(context: &Arc<CudaContext>) -> Outcome {
    let stream = context.default_stream();
    for function in functions(context)? {
        for config in [32, 256, 384, 512, 896, 1024]
            .into_iter()
            .flat_map(|threads| [0, 32768, 49152].map(|bytes| config(1, threads, bytes)))
        {
            let launched = unsafe { stream.launch_builder(&function).arg(&0_u64).launch(config) };
            assert_eq!(launch_config::check(&function, config).is_ok(), launched.is_ok(), "{config:?}");
        }
    }
    Ok(stream.synchronize()?)
}

pub fn sized(context: &Arc<CudaContext>) -> Outcome {
    // The suite's kernels have only a pointer for a parameter, so the width comes from elsewhere.
    thread_local!(static WIDTH: std::cell::Cell<u32> = const { std::cell::Cell::new(0) });
    #[launch_config(cc = "8.6", block = WIDTH.get().clamp(32, 1024) in 32..=1024, smem = WIDTH.get() * 4 in ..=32768)]
    unsafe fn rows(data: *mut u32);

    for width in [1, 100, 5000] {
        WIDTH.set(width);
        unsafe { Rows::new(functions(context)?.remove(0))?.launch(&context.default_stream(), 10_000, 0) }?;
    }
    Ok(context.default_stream().synchronize()?)
}

pub fn arms(context: &Arc<CudaContext>) -> Outcome {
    #[launch_config(cc = ["8.6", "9.0"], block = 128, min_occupancy = 0,
        smem = match cc { 9.0..=10.3 => 200_000, 8.0.. => 90_000, _ => 32768 })]
    unsafe fn tile(data: *mut u32);

    let tile = Tile::new(functions(context)?.remove(0))?;
    let is_large = tile.kernel().config(1)?.shared_mem_bytes == 200_000;
    assert_eq!(is_large, (90..=103).contains(&arch(context)?.cc().sm()));
    unsafe { tile.launch(&context.default_stream(), 1000, 0) }?;
    Ok(context.default_stream().synchronize()?)
}

pub fn covers_work(context: &Arc<CudaContext>) -> Outcome {
    #[launch_config(cc = "8.6", work = 1024, covers_work)]
    unsafe fn whole(data: *mut u32);

    let (whole, stream) = (Whole::new(functions(context)?.remove(0))?, context.default_stream());
    unsafe { whole.launch_with(&stream, config(8, 128, 0), 0) }?;
    assert!(matches!(
        unsafe { whole.launch_with(&stream, config(7, 128, 0), 0) },
        Err(Error::UncoveredWork { .. })
    ));
    Ok(stream.synchronize()?)
}

pub fn load_module(context: &Arc<CudaContext>) -> Outcome {
    let refusal = |version: &str, target: &str| {
        let ptx = format!(
            ".version {version}\n.target {target}\n.address_size 64\n.visible .entry idle() {{ ret; }}\n"
        );
        launch_config::load_module(context, ptx.into())
            .err()
            .map(|error| error.to_string())
            .unwrap_or_default()
    };
    assert_eq!(refusal("7.0", "sm_60"), "");
    assert!(refusal("99.0", "sm_60").contains("the PTX is version 99.0, but the driver is that of CUDA"));
    if arch(context)?.cc().major() < 9 {
        assert!(refusal("7.8", "sm_90").contains("the PTX is for cc 9.0, which does not run on"));
    }
    Ok(())
}
