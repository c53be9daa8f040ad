//! From a plan and a function to a `Kernel`: every query and setting that a launch must not make.

use crate::driver::device::{Device, attribute_of, opted_in};
use crate::driver::mode::Mode;
use crate::driver::optional::{self, Extended};
use crate::kernel::bound::Bound;
use crate::kernel::judge::{Judge, Kept, refuse};
use crate::model::setting::Scope;
use crate::module::known::Known;
use crate::{Error, Kernel, Plan};
use cudarc::driver::CudaFunction;
use cudarc::driver::sys::CUfunction_attribute as Attribute;
use launch_config_arch::check::params::{Layout, count_fault, size_fault, total_fault};
use launch_config_arch::check::{DEFAULT_SMEM, Key, PORTABLE_CLUSTER, Planned, volume};
use std::sync::{Arc, Mutex, PoisonError};

/// Binds a launcher, whose parameters have these layouts, and these names with spaces between them. It takes values
/// and the launcher's constructor, since each `&[…]` and each `?` in generated code slows `cargo check` down.
#[doc(hidden)]
pub fn bind<L, const N: usize>(
    plan: Plan,
    function: CudaFunction,
    layouts: [Layout; N],
    names: &'static str,
    scope: Scope,
    launcher: fn(Kernel) -> L,
) -> Result<L, Error> {
    let (plan, device) = &inspect(&plan, &function)?;
    Judge { function: &function, device, plan: &plan.planned, kept: None }.kind()?;
    refuse(total_fault(&[device.target], &layouts))?;
    if let Some(sizes) = Known::of(&function).param_sizes(&function, layouts.len())? {
        refuse(count_fault(layouts.len(), sizes.len()))?;
        refuse((0..sizes.len()).find_map(|index| size_fault(index, layouts[index].0, sizes[index])))?;
    }
    let names = names.split_whitespace().collect();
    Ok(launcher(Kernel(Arc::new(Bound { names, scope, ..prepare(plan, function, *device)? }))))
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
        Ok(Kernel(Arc::new(prepare(&plan, function, device)?)))
    }
}

/// The function's device, and the plan for it.
fn inspect(plan: &Plan, function: &CudaFunction) -> Result<(Plan, Device), Error> {
    let describe = |plan: Plan| Ok((plan, Device::of(function, Some(&plan.planned))?));
    let (plan, device) = describe(*plan)?;
    if plan.arms.is_empty() { Ok((plan, device)) } else { describe(plan.arm_for(device.target.cc)?) }
}

fn prepare(plan: &Plan, function: CudaFunction, device: Device) -> Result<Bound, Error> {
    let planned = plan.planned.on(&device.target);
    // A plan with ranges is of use as long as its smallest launch can run.
    let (smallest, _) = planned.block_bounds();
    refuse(planned.fault(smallest, planned.spec().dynamic_smem(volume(smallest)).0))?;
    refuse(planned.cluster_fault())?;
    let mode = mode(&function, &planned)?;

    let smem_limit = configure(&function, &planned, plan.opts_in)?;
    if let Some((cluster, calls)) = planned.cluster().zip(Extended::get())
        && volume(cluster) > PORTABLE_CLUSTER.into()
    {
        calls.allow_non_portable(&function).map_err(Error::driver("allow a large cluster"))?;
    }
    let (config, fault) = (plan.config_for([1; 3]), planned.fault(planned.block(), planned.dynamic_smem()));
    let judge = Judge { function: &function, device: &device, plan: &planned, kept: None };
    let resident =
        if fault.is_some() { 0 } else { judge.resident(planned.block(), config.shared_mem_bytes)? };
    let tiling = planned.tiling(planned.block()).resident(resident, device.sms);
    let (kept, known) = (Kept { smem_limit, resident }, Known::of(&function));
    let (names, scope) = (Vec::new(), Scope::Whole);
    Ok(Bound { plan: *plan, function, device, mode, config, tiling, fault, kept, known, names, scope })
}

fn mode(function: &CudaFunction, planned: &Planned<'_>) -> Result<Mode, Error> {
    let (spec, mut attributes) = (planned.spec(), Vec::new());
    let is_cooperative = spec.has(Key::Cooperative);
    // A grid that counts clusters has them compiled in, and takes no attribute for them.
    let cluster = spec.dims(Key::Cluster).filter(|_| !planned.counts_clusters());
    attributes.extend(cluster.map(optional::Attribute::cluster));
    if spec.has(Key::Dependent) && !is_cooperative && can_wait(function)? {
        attributes.push(optional::Attribute::DEPENDENT);
    }
    match Extended::get() {
        Some(calls) if !attributes.is_empty() => {
            attributes.extend(is_cooperative.then_some(optional::Attribute::COOPERATIVE));
            Ok(Mode::Extended(calls.launch, attributes.into()))
        }
        None if cluster.is_some() => Err(Error::Unsupported {
            key: "cluster",
            needs: "`cuLaunchKernelEx`, from the driver of CUDA 11.8",
        }),
        _ if is_cooperative => Ok(Mode::Cooperative),
        _ => Ok(Mode::Plain),
    }
}

/// Whether the function's code can have `griddepcontrol.wait`. Its virtual architecture tells: PTX for an older GPU
/// has no wait, even once the driver has compiled it for 9.0. Code for 9.0 loads on no older device.
fn can_wait(function: &CudaFunction) -> Result<bool, Error> {
    Ok(attribute_of(function, Attribute::CU_FUNC_ATTRIBUTE_PTX_VERSION)? >= 90)
}

/// Sets the carveout and opts in. Returns the dynamic shared bytes that a launch may then have.
fn configure(function: &CudaFunction, planned: &Planned<'_>, opts_in: bool) -> Result<u32, Error> {
    let failed = Error::driver("set the kernel's shared memory");
    let set = |attribute, value: u32| function.set_attribute(attribute, value as i32).map_err(failed);
    let (spec, target) = (planned.spec(), &planned.targets()[0]);
    if let Some(percent) = spec.get(Key::Carveout).filter(|_| !target.arch.carveouts_kib().is_empty()) {
        set(Attribute::CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, percent)?;
    }
    let static_smem = target.static_smem(spec);
    let room = target.arch.smem_per_block_optin().saturating_sub(static_smem);
    let wanted = match spec.smem_bounds() {
        // The function's sites bring their own bytes, which nothing bounds.
        None if opts_in => room,
        _ => planned.most_smem().min(room.into()) as u32,
    };
    let without_opt_in = DEFAULT_SMEM.saturating_sub(static_smem);
    if wanted <= without_opt_in {
        return Ok(without_opt_in);
    }
    // The setting belongs to the function, which other plans may share. So it is only ever raised.
    static RAISING: Mutex<()> = Mutex::new(());
    let _raising = RAISING.lock().unwrap_or_else(PoisonError::into_inner);
    if opted_in(function)? < wanted {
        set(Attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, wanted)?;
    }
    Ok(wanted)
}
