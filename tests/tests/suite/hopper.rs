//! The launches that came with cc 9.0. On an older device, each check ends early.

use super::counting::{counted, function, module};
use super::{driver_version, has_clusters};
use cudarc::driver::{CudaContext, CudaFunction, LaunchConfig};
use launch_config::{CheckedLaunch, Error, check, launch_config};
use launch_config_examples::Outcome;
use std::sync::Arc;

fn config(blocks: u32, threads: u32) -> LaunchConfig {
    LaunchConfig { grid_dim: (blocks, 1, 1), block_dim: (threads, 1, 1), shared_mem_bytes: 0 }
}

/// The threads that run, through `checked_builder`.
fn threads(context: &Arc<CudaContext>, function: &CudaFunction, config: LaunchConfig) -> Result<u64, Error> {
    counted(context, |total| unsafe {
        context.default_stream().checked_builder(function).arg(total).launch(config)
    })
}

pub fn open_cluster(context: &Arc<CudaContext>) -> Outcome {
    #[launch_config(cc = "9.0", block = 128, cluster = 4)]
    unsafe fn needs_a_cluster(total: &mut [u64]);

    if has_clusters(context)? {
        let (launcher, stream) =
            (NeedsACluster::load(&module(context, "needs_a_cluster")?)?, context.default_stream());
        assert_eq!(counted(context, |total| unsafe { launcher.launch(&stream, 5 * 128, total) })?, 8 * 128);
        let refused = threads(context, launcher.kernel().function(), config(4, 128));
        assert!(matches!(refused, Err(Error::NeedsCluster { .. })), "{refused:?}");
    }
    Ok(())
}

pub fn wide_cluster(context: &Arc<CudaContext>) -> Outcome {
    #[launch_config(cc = "9.0", block = 128)]
    unsafe fn wide_cluster(total: &mut [u64]);

    if has_clusters(context)? {
        let (function, stream) = (function(context, "wide_cluster")?, context.default_stream());
        for refused in
            [check(&function, config(16, 128)).map(|_| 0), threads(context, &function, config(16, 128))]
        {
            assert!(matches!(refused, Err(Error::ClusterTooLarge { blocks: 16, .. })), "{refused:?}");
        }
        // A launcher allows it where the device does.
        match WideCluster::new(function) {
            Err(Error::ClusterTooLarge { .. }) => {}
            launcher => assert_eq!(
                counted(context, |total| unsafe { launcher?.launch(&stream, 1, total) })?,
                16 * 128
            ),
        }
    }
    Ok(())
}

pub fn cooperative_clusters(context: &Arc<CudaContext>) -> Outcome {
    #[launch_config(cc = "9.0", block = 128, cooperative, grid_stride)]
    unsafe fn pairs(total: &mut [u64]);

    if has_clusters(context)? {
        let (pairs, stream) = (Pairs::load(&module(context, "pairs")?)?, context.default_stream());
        let most = pairs.kernel().config(u64::MAX)?.grid_dim.0;
        let launch = |blocks| {
            counted(context, |total| unsafe {
                stream
                    .checked_builder(pairs.kernel().function())
                    .arg(total)
                    .launch_cooperative(config(blocks, 128))
            })
        };
        assert_eq!(launch(most)?, u64::from(most) * 128);
        let refused = launch(most + 2);
        assert!(
            matches!(refused, Err(Error::NotResident { limit, .. }) if limit == u64::from(most)),
            "{refused:?}"
        );
    }
    Ok(())
}

pub fn block_size(context: &Arc<CudaContext>) -> Outcome {
    if has_clusters(context)? && driver_version()? >= 13000 {
        let fixed = function(context, "fixed_block")?;
        for block in [128, 1] {
            assert_eq!(threads(context, &fixed, check(&fixed, config(3, block))?)?, 3 * 128);
        }
        let message = threads(context, &fixed, config(3, 64)).unwrap_err().to_string();
        assert!(message.contains("`__block_size__`"), "{message}");

        let (in_clusters, in_blocks) = (function(context, "counts_clusters")?, function(context, "pairs")?);
        assert_eq!(threads(context, &in_clusters, check(&in_clusters, config(3, 128))?)?, 6 * 128);
        let refused = threads(context, &in_blocks, check(&in_blocks, config(3, 128))?);
        assert!(matches!(refused, Err(Error::PartialCluster { .. })), "{refused:?}");
    }
    Ok(())
}

pub fn dependent(context: &Arc<CudaContext>) -> Outcome {
    #[launch_config(cc = "9.0", block = 128, dependent)]
    unsafe fn link(total: &mut [u64]);
    #[launch_config(cc = "9.0", block = 128, cluster = 2, dependent)]
    unsafe fn clustered_link(total: &mut [u64]);

    let stream = context.default_stream();
    // `counts` is for cc 5.0, so it is launched plainly on any device.
    for name in ["counts"].into_iter().chain(has_clusters(context)?.then_some("waits")) {
        let link = Link::new(function(context, name)?)?;
        let total =
            counted(context, |total| (0..500).try_for_each(|_| unsafe { link.launch(&stream, 1, total) }));
        assert_eq!(total?, 500 * 128, "{name}");
    }
    if has_clusters(context)? {
        // Its additions are atomic, so it needs no wait.
        let link = ClusteredLink::new(function(context, "needs_a_cluster")?)?;
        let total =
            counted(context, |total| (0..500).try_for_each(|_| unsafe { link.launch(&stream, 1, total) }));
        assert_eq!(total?, 500 * 256);
    }
    Ok(())
}

pub fn smem_mode(context: &Arc<CudaContext>) -> Outcome {
    type SetAttribute = unsafe extern "C" fn(cudarc::driver::sys::CUfunction, i32, i32) -> u32;
    const MODE: i32 = 17;
    const ALLOW_NON_PORTABLE: i32 = 2;

    let function = function(context, "counts")?;
    // cudarc has no name for this attribute, and an older driver refuses it.
    let set: SetAttribute = *unsafe { cudarc::driver::sys::culib().get("cuFuncSetAttribute") }?;
    if has_clusters(context)? && unsafe { set(function.cu_function(), MODE, ALLOW_NON_PORTABLE) } == 0 {
        let large = check(&function, LaunchConfig { shared_mem_bytes: 90_000, ..config(1, 128) })?;
        assert_eq!(threads(context, &function, large)?, 128);
    }
    Ok(())
}
