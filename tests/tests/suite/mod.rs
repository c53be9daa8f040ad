//! What only a driver can confirm. Each check takes a context, so that the double can run it too.

// A kernel of the suite touches only its counter, or nothing when its pointer is null.
#![allow(clippy::undocumented_unsafe_blocks)]

mod arguments;
pub mod counting;
mod dry_run;
mod hopper;
pub mod kernels;
mod run_time;

use cudarc::driver::sys::{CUdevice_attribute::*, CUfunction_attribute::*};
use cudarc::driver::{CudaContext, CudaFunction, LaunchConfig, PushKernelArg};
use launch_config::arch::{Arch, Resources};
use launch_config::{Error, launch_config};
use launch_config_examples::Outcome;
use std::sync::Arc;

use kernels::{KERNELS, ptx};

pub type Check = fn(&Arc<CudaContext>) -> Outcome;

pub const CHECKS: &[(&str, Check)] = &[
    ("the_table_equals_the_devices_attributes", table),
    ("the_model_equals_the_drivers_occupancy", occupancy),
    ("the_driver_takes_each_limit_and_refuses_one_past_it", limits),
    ("a_cooperative_grid_is_limited_where_the_driver_limits_it", cooperative),
    ("clusters_launch_from_9_0", clusters),
    ("checked_builder_names_what_the_driver_has_refused", run_time::checked_builder),
    ("check_agrees_with_the_driver", run_time::check),
    ("a_block_from_the_arguments_launches", run_time::sized),
    ("the_arm_of_this_device_launches", run_time::arms),
    ("covers_work_refuses_a_short_grid", run_time::covers_work),
    ("load_module_explains_a_refusal", run_time::load_module),
    ("load_module_gives_the_drivers_log", arguments::ptx_log),
    ("load_function_offers_a_near_name", arguments::missing_kernel),
    ("work_past_32_bits_is_covered", arguments::exact_work),
    ("checked_builder_compares_the_arguments", arguments::builder),
    ("a_stored_error_is_not_blamed_on_the_launch", arguments::stored_error),
    ("a_tensor_map_arrives_whole", arguments::tensor_map),
    ("a_misaligned_view_is_refused", arguments::alignment),
    ("a_function_from_cudarc_gets_a_dry_run", dry_run::cudarcs_function),
    ("a_dry_run_goes_by_the_ends_of_a_view", dry_run::view),
    ("a_dry_run_never_uses_the_ptx_of_a_dropped_module", dry_run::reloaded),
    ("a_dry_run_does_not_break_a_graph_capture", dry_run::captured),
    ("checked_builder_orders_launches_across_streams", dry_run::across_streams),
    ("a_kernel_can_leave_its_cluster_to_the_launch", hopper::open_cluster),
    ("a_wide_cluster_must_be_allowed", hopper::wide_cluster),
    ("a_cooperative_grid_of_clusters_is_limited_where_the_driver_limits_it", hopper::cooperative_clusters),
    ("block_size_is_left_to_the_driver", hopper::block_size),
    ("a_chain_of_dependent_launches_loses_no_count", hopper::dependent),
    ("a_shared_memory_mode_takes_the_place_of_the_opt_in", hopper::smem_mode),
];

/// This one ruins the context, so it must run last.
pub const LAST: (&str, Check) = ("a_trap_is_named_by_every_later_error", arguments::trap);

#[launch_config(cc = "9.0", block = 1..=1024, smem = ..=227 * 1024)]
unsafe fn any(data: *mut u32);

#[launch_config(cc = "8.6", block = 128, cooperative, grid_stride)]
unsafe fn together(data: *mut u32);

#[launch_config(cc = "9.0", block = 128, cluster = 8)]
unsafe fn clustered(data: *mut u32);

fn arch(context: &CudaContext) -> Result<&'static Arch, Box<dyn std::error::Error>> {
    let (major, minor) = context.compute_capability()?;
    Ok(Arch::find(&format!("{major}.{minor}")).ok_or(format!("cc {major}.{minor} is not in the table"))?)
}

fn has_clusters(context: &CudaContext) -> Result<bool, cudarc::driver::DriverError> {
    Ok(context.compute_capability()?.0 >= 9)
}

fn driver_version() -> Result<i32, cudarc::driver::DriverError> {
    let mut version = 0;
    unsafe { cudarc::driver::sys::cuDriverGetVersion(&mut version) }.result().map(|()| version)
}

fn functions(context: &Arc<CudaContext>) -> Result<Vec<CudaFunction>, cudarc::driver::DriverError> {
    let module = context.load_module(ptx().into())?;
    KERNELS.iter().map(|kernel| module.load_function(&kernel.name())).collect()
}

fn table(context: &Arc<CudaContext>) -> Outcome {
    let arch = arch(context)?;
    for (attribute, expected) in [
        (CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, arch.threads_per_sm()),
        (CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, arch.blocks_per_sm()),
        (CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, arch.regs_per_sm()),
        (CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK, arch.regs_per_block()),
        (CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, arch.smem_per_sm()),
        (CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, arch.smem_per_block_optin()),
        (CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK, arch.smem_reserved_per_block()),
    ] {
        assert_eq!(context.attribute(attribute)? as u32, expected, "{attribute:?}");
    }
    if let Ok(gpu) = launch_config::arch::Gpu::find(&context.name()?) {
        assert_eq!(
            (gpu.arch(), gpu.sms()),
            (arch, context.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)? as u32)
        );
    }
    Ok(())
}

fn occupancy(context: &Arc<CudaContext>) -> Outcome {
    let arch = arch(context)?;
    for function in functions(context)? {
        let (regs, static_smem) = (function.num_regs()? as u32, function.shared_size_bytes()? as u32);
        let room = arch.smem_per_block_optin() - static_smem;
        function.set_attribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, room as i32)?;
        for threads in (1..=function.max_threads_per_block()? as u32).filter(|threads| threads % 32 <= 1) {
            for smem in [0, 1, 1000, 4096, 10_000, 24_576, 33_000, room / 2, room].map(|smem| smem.min(room))
            {
                let kernel = Resources::new().regs(regs).static_smem(static_smem).dynamic_smem(smem);
                let by_driver =
                    function.occupancy_max_active_blocks_per_multiprocessor(threads, smem as usize, None)?;
                assert_eq!(
                    arch.occupancy(kernel, threads).blocks(),
                    by_driver,
                    "{threads} threads of {kernel:?}"
                );
            }
        }
    }
    Ok(())
}

fn limits(context: &Arc<CudaContext>) -> Outcome {
    let (arch, stream) = (arch(context)?, context.default_stream());
    for (index, function) in functions(context)?.into_iter().enumerate() {
        let launcher = Any::new(function.clone())?;
        let (threads, room) = (
            function.max_threads_per_block()? as u32,
            arch.smem_per_block_optin() - function.shared_size_bytes()? as u32,
        );
        let one = LaunchConfig { grid_dim: (1, 1, 1), block_dim: (1, 1, 1), shared_mem_bytes: 0 };
        for past in [0, 1] {
            let mut configs = vec![
                LaunchConfig { block_dim: (threads + past, 1, 1), ..one },
                LaunchConfig { block_dim: (1, threads + past, 1), ..one },
                LaunchConfig { block_dim: (1, 1, 64 + past), ..one },
                LaunchConfig { block_dim: (1 - past, 1, 1), ..one },
                LaunchConfig { shared_mem_bytes: room + past, ..one },
                LaunchConfig { grid_dim: (1 - past, 1, 1), ..one },
                LaunchConfig { grid_dim: (1, 65535 + past, 1), ..one },
                LaunchConfig { grid_dim: (1, 1, 65535 + past), ..one },
            ];
            // Two billion blocks take seconds, even when each returns at once.
            configs.extend(
                (index == 0).then_some(LaunchConfig { grid_dim: (i32::MAX as u32 + past, 1, 1), ..one }),
            );
            for config in configs {
                let ours = unsafe { launcher.launch_with(&stream, config, 0) };
                assert!(
                    ours.is_ok() == (past == 0) && !matches!(ours, Err(Error::Launch { .. })),
                    "{config:?}: {ours:?}"
                );
                if past == 1 {
                    assert!(
                        unsafe { stream.launch_builder(&function).arg(&0_u64).launch(config) }.is_err(),
                        "{config:?}"
                    );
                }
            }
        }
        stream.synchronize()?;
    }
    Ok(())
}

fn cooperative(context: &Arc<CudaContext>) -> Outcome {
    let stream = context.default_stream();
    for function in functions(context)? {
        let launcher = Together::new(function.clone())?;
        unsafe { launcher.launch(&stream, u64::MAX, 0) }?;
        let mut config = launcher.kernel().config(u64::MAX)?;
        config.grid_dim.0 += 1;
        assert!(matches!(
            unsafe { launcher.launch_with(&stream, config, 0) },
            Err(Error::NotResident { .. })
        ));
        assert!(
            unsafe { stream.launch_builder(&function).arg(&0_u64).launch_cooperative(config) }.is_err(),
            "{config:?}"
        );
    }
    Ok(stream.synchronize()?)
}

fn clusters(context: &Arc<CudaContext>) -> Outcome {
    let (launcher, stream) = (Clustered::new(functions(context)?.remove(0)), context.default_stream());
    if arch(context)?.cc().major() < 9 {
        assert!(matches!(launcher, Err(Error::NoClusters { .. })));
    } else {
        unsafe { launcher?.launch(&stream, 10_000, 0) }?;
    }
    Ok(stream.synchronize()?)
}

macro_rules! examples {
    ($($name:ident $path:literal,)*) => {
        $(#[allow(dead_code)] #[path = $path] mod $name;)*

        /// Each checks its result against the CPU's.
        pub const EXAMPLES: &[(&str, Check)] = &[$((concat!("example_", stringify!($name)), $name::run),)* ("example_prepared", prepared::with_ptx::run)];
    };
}

examples! {
    saxpy "../../../examples/saxpy.rs",
    adopt "../../../examples/adopt.rs",
    closure "../../../examples/closure.rs",
    blur "../../../examples/blur.rs",
    reduce "../../../examples/reduce.rs",
    matmul "../../../examples/matmul.rs",
    normalize "../../../examples/normalize.rs",
}
