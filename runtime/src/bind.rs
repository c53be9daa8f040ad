//! From a plan and a function to a `Kernel`: every query and setting that a launch must not make.

use crate::device::{DESCRIBING, Device, OCCUPANCY, opted_in};
use crate::driver::{self, Clusters};
use crate::kernel::{Bound, Mode};
use crate::{Error, Kernel, Plan};
use cudarc::driver::sys::CUfunction_attribute as Attribute;
use cudarc::driver::{CudaFunction, DriverError};
use launch_config_arch::check::params::{self, Layout};
use launch_config_arch::check::{
    DEFAULT_SMEM, Fault, Key, PORTABLE_CLUSTER, Passing, Planned, Shortcut, faults, volume,
};
use std::sync::{Arc, Mutex, PoisonError};

/// Binds a launcher, whose signature has these parameters.
#[doc(hidden)]
pub fn bind<T, const N: usize>(
    plan: Plan,
    function: CudaFunction,
    params: [Layout; N],
    wrap: fn(Kernel) -> T,
) -> Result<T, Error> {
    bind_signature(&plan, function, &params).map(wrap)
}

fn bind_signature(plan: &Plan, function: CudaFunction, params: &[Layout]) -> Result<Kernel, Error> {
    let (plan, device) = &inspect(plan, &function)?;
    refuse(plan.planned.on(&device.target).missing_cluster())?;
    refuse(params::total_fault(&[device.target], params))?;
    if let Some(sizes) = driver::param_sizes(&function).map_err(Error::driver(driver::LISTING))? {
        refuse(params::count_fault(params.len(), sizes.len()))?;
        refuse((0..sizes.len()).find_map(|index| params::size_fault(index, params[index].0, sizes[index])))?;
    }
    prepare(plan, function, *device)
}

impl Plan {
    /// Checks the plan against the real function and its device, and opts in to more than 48 KiB of
    /// shared memory if the plan needs it. It makes the function's context current.
    ///
    /// ```no_run
    /// # use launch_config::{Plan, launch_config};
    /// # fn run(function: cudarc::driver::CudaFunction) -> Result<(), launch_config::Error> {
    /// #[launch_config(cc = "8.6", regs = 32, grid_stride)]
    /// const LOOPING: Plan;
    ///
    /// let kernel = LOOPING.bind(function)?;
    /// let config = kernel.config(1_u64 << 40)?; // as many blocks as this device holds at once
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    /// A launch that cannot run there, or a failed driver call. A kernel that has outgrown its attribute
    /// but still fits is no error: see [`Kernel::verify`].
    pub fn bind(&self, function: CudaFunction) -> Result<Kernel, Error> {
        let (plan, device) = inspect(self, &function)?;
        prepare(&plan, function, device)
    }
}

fn refuse(fault: Option<impl Into<Fault>>) -> Result<(), Error> {
    fault.map_or(Ok(()), |fault| Err(fault.into().into()))
}

/// The function's device, and the plan for it.
fn inspect(plan: &Plan, function: &CudaFunction) -> Result<(Plan, Device), Error> {
    let describe = |plan: Plan| {
        Ok((plan, Device::of(function, Some(&plan.planned)).map_err(Error::driver(DESCRIBING))?))
    };
    let (plan, device) = describe(*plan)?;
    if plan.has_arms() { describe(plan.arm_for(device.target.cc)?) } else { Ok((plan, device)) }
}

fn prepare(plan: &Plan, function: CudaFunction, device: Device) -> Result<Kernel, Error> {
    let planned = plan.planned.on(&device.target);
    // A plan with ranges is of use as long as its smallest launch can run.
    let (smallest, largest) = planned.block_bounds();
    refuse(planned.fault(smallest, planned.spec().dynamic_smem(volume(smallest)).0))?;
    refuse(planned.cluster_fault())?;
    let mode = mode(&planned, &device)?;

    let smem_limit = configure(&function, &planned, largest, plan.opts_in)
        .map_err(Error::driver("set the kernel's shared memory"))?;
    let fault = planned.fault(planned.block(), planned.dynamic_smem());
    let resident = match fault {
        Some(_) => 0,
        None => resident_blocks(plan, &function, &device, mode)?,
    };
    let tiling = planned.tiling(planned.block()).resident(resident, device.sms);
    let shortcut = if fault.is_none() { Shortcut::new(&tiling) } else { Shortcut::default() };
    let passing = if tiling.restricts_grid() { Passing::default() } else { passing(&planned, smem_limit) };
    let most_bytes = planned.spec().dynamic_smem(volume(largest)).1;
    let ranges_fit = planned.fault(largest, most_bytes).is_none()
        && most_bytes <= smem_limit.into()
        && device.target.required_block().is_none()
        && planned.cluster().is_none()
        && !tiling.needs_residency();
    let config = plan.config_for([1; 3]);
    Ok(Kernel(Arc::new(Bound {
        plan: *plan,
        function,
        device,
        mode,
        config,
        tiling,
        shortcut,
        passing,
        ranges_fit,
        fault,
        resident,
        smem_limit,
    })))
}

/// The launches that `launch_with` can let through with a few comparisons.
fn passing(planned: &Planned<'_>, smem_limit: u32) -> Passing {
    let bytes = planned.spec().smem_bounds().map_or(smem_limit, |(_, most)| most.min(smem_limit));
    let passes = |block| planned.check(block, bytes).is_ok();
    Passing {
        block: if passes(planned.block()) { planned.block() } else { [0; 3] },
        warps: if planned.takes_any_shape() { Passing::warps_that(passes) } else { 0 },
        smem: (0, bytes),
    }
}

fn mode(planned: &Planned<'_>, device: &Device) -> Result<Mode, Error> {
    let cooperative = planned.spec().has(Key::Cooperative);
    if cooperative {
        device.require_cooperative()?;
    }
    // A grid that counts clusters has them compiled in, and takes no attribute for them.
    match (planned.spec().dims(Key::Cluster).filter(|_| !planned.counts_clusters()), Clusters::get()) {
        (Some(cluster), Some(calls)) => Ok(Mode::Cluster { cluster, cooperative, calls }),
        (Some(_), None) => Err(Error::Unsupported {
            key: "cluster",
            needs: "`cuLaunchKernelEx`, from the driver of CUDA 11.8",
        }),
        (None, _) if cooperative => Ok(Mode::Cooperative),
        (None, _) => Ok(Mode::Plain),
    }
}

/// Sets the carveout and opts in. Returns the dynamic shared bytes that a launch may then have.
fn configure(
    function: &CudaFunction,
    planned: &Planned<'_>,
    largest: [u32; 3],
    opts_in: bool,
) -> Result<u32, DriverError> {
    let (spec, target) = (planned.spec(), &planned.targets()[0]);
    if let Some(percent) = spec.get(Key::Carveout).filter(|_| !target.arch.carveouts_kib().is_empty()) {
        function
            .set_attribute(Attribute::CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, percent as i32)?;
    }
    let static_smem = target.static_smem(spec);
    let room = target.arch.smem_per_block_optin().saturating_sub(static_smem);
    let wanted = match spec.smem_bounds() {
        // The function's sites bring their own bytes, which nothing bounds.
        None if opts_in => room,
        _ => spec.dynamic_smem(volume(largest)).1.min(room.into()) as u32,
    };
    let without_opt_in = DEFAULT_SMEM.saturating_sub(static_smem);
    if wanted <= without_opt_in {
        return Ok(without_opt_in);
    }
    // The setting belongs to the function, which other plans may share. So it is only ever raised.
    static RAISING: Mutex<()> = Mutex::new(());
    let _raising = RAISING.lock().unwrap_or_else(PoisonError::into_inner);
    if opted_in(function)? < wanted {
        function.set_attribute(Attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, wanted as i32)?;
    }
    Ok(wanted)
}

/// The plan's blocks that the device holds at once. Where the driver would refuse more, it is asked too.
fn resident_blocks(plan: &Plan, function: &CudaFunction, device: &Device, mode: Mode) -> Result<u64, Error> {
    let failed = Error::driver(OCCUPANCY);
    let planned = plan.planned.on(&device.target);
    let by_model = planned.occupancy().blocks() as u64 * device.sms as u64;
    let by_driver = match (planned.cluster().zip(Clusters::get()), mode) {
        (None, Mode::Plain | Mode::Cluster { .. }) => by_model,
        (None, Mode::Cooperative) => device.resident_blocks(function, plan.config_for([1; 3]))?,
        // The cluster is written, or compiled into the kernel.
        (Some((cluster, calls)), _) => {
            let (blocks, config) = (volume(cluster), plan.config_for(cluster));
            if blocks > PORTABLE_CLUSTER.into() {
                calls.allow_non_portable(function).map_err(Error::driver("allow a large cluster"))?;
            }
            let limit = calls.max_size(function, config).map_err(failed)?;
            if blocks > limit.into() {
                return Err(Fault::from(faults::ClusterTooLarge { blocks, limit }).into());
            }
            calls.max_active(function, config).map_err(failed)? as u64 * blocks
        }
    };
    Ok(by_model.min(by_driver))
}
