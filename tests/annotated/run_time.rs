#![allow(unused)]
use cudarc::driver::{CudaFunction, LaunchConfig, sys::CUfunction_attribute};
use launch_config::{Error, Plan, launch_config};
use std::sync::LazyLock;

const BASE: LaunchConfig = LaunchConfig { grid_dim: (1, 1, 1), block_dim: (256, 1, 1), shared_mem_bytes: 0 };
const HUGE: u32 = 2048;
static LAZY: LazyLock<u32> = LazyLock::new(|| 256);
static mut TUNED: u32 = 256;

#[launch_config(cc = "8.6", regs = 32)]
const SHARED: Plan;

#[launch_config(cc = "8.6", regs = 32)]
fn seen_or_not(threads: u32, plan: &Plan) -> Result<(), Error> {
    let _ = LaunchConfig { block_dim: (threads, 1, 1), ..BASE }; //~ warning `(threads, 1, 1)` `block_dim` is a run-time value
    let _ = LaunchConfig { shared_mem_bytes: threads * 4, ..BASE }; //~ warning `threads * 4` `shared_mem_bytes` is a run-time value
    let _ = LaunchConfig { grid_dim: (threads, 1, 1), ..BASE };
    let _ = LaunchConfig { block_dim: (threads, 1, 65), ..BASE }; //~ error `65` block z is 65
    //~^ warning `(threads, 1, 65)` run-time value

    PLAN.check(LaunchConfig { block_dim: (threads, 1, 1), ..BASE })?;
    let later = LaunchConfig { block_dim: (threads, 1, 1), ..BASE };
    PLAN.check(later)?;
    let _ = LaunchConfig { grid_dim: (2, 1, 1), ..later };
    SHARED.check(LaunchConfig { block_dim: (threads, 1, 1), ..BASE })?;
    plan.check(LaunchConfig { block_dim: (threads, 1, 1), ..BASE })?;
    let narrowed = PLAN.with_smem(0)?;
    narrowed.check(LaunchConfig { block_dim: (threads, 1, 1), ..BASE })?;
    let either = if threads > 1 { LaunchConfig { block_dim: (threads, 1, 1), ..BASE } } else { BASE };
    PLAN.check(either)?;

    let _ = LaunchConfig { grid_dim: (7, 1, 1), ..PLAN.config(threads)? };
    let _ = LaunchConfig { block_dim: PLAN.block(), ..BASE };
    let _ = LaunchConfig { block_dim: (PLAN.block().0, 8, 1), ..BASE }; //~ warning `(PLAN.block().0, 8, 1)` run-time value
    PLAN.check(LaunchConfig { block_dim: (HUGE, 1, 1), shared_mem_bytes: threads, ..BASE })?; //~ error `HUGE` 2048 threads
    Ok(())
}

#[launch_config(cc = "8.0", regs = 32)]
fn changed(threads: u32) -> Result<(), Error> {
    let mut a = LaunchConfig::for_num_elems(threads);
    a.block_dim = (threads, 1, 1); //~ warning `a.block_dim` changed after it is built

    let mut b = PLAN.config(threads)?;
    b.shared_mem_bytes += 4; //~ warning `b.shared_mem_bytes` changed after it is built

    let mut c = PLAN.check(LaunchConfig { block_dim: (threads, 1, 1), ..BASE })?; //~ warning `(threads, 1, 1)` `block_dim` is a run-time value
    tune(&mut c); //~ warning `c` changed after it is built

    let mut d = LaunchConfig { block_dim: (0, 0, 0), ..BASE };
    d.block_dim = (threads, 1, 1);
    PLAN.check(d)?;

    let mut e = LaunchConfig::for_num_elems(threads);
    e.grid_dim.1 = threads; //~ warning `e.grid_dim.1` the config is changed after it is built

    let mut f = LaunchConfig::for_num_elems(threads);
    PLAN.check(f)?;
    f.block_dim.0 = threads; //~ warning `f.block_dim.0` changed after it is built
    Ok(())
}

fn tune(_: &mut LaunchConfig) {}

#[launch_config(cc = "8.6", regs = 32)]
fn statics() -> Result<(), Error> {
    let _ = LaunchConfig { block_dim: (*LAZY, 1, 1), ..BASE }; //~ warning `(*LAZY, 1, 1)` run-time value
    let _ = LaunchConfig { block_dim: (unsafe { TUNED }, 1, 1), ..BASE }; //~ warning `(unsafe { TUNED }, 1, 1)` run-time value
    PLAN.check(LaunchConfig { block_dim: (LAZY.min(512), 1, 1), ..BASE })?;
    unsafe { PLAN.check(LaunchConfig { block_dim: (TUNED, 1, 1), ..BASE })? };
    #[allow(non_snake_case)]
    let LOCAL = *LAZY;
    let _ = LaunchConfig { block_dim: (LOCAL, 1, 1), ..BASE }; //~ warning `(LOCAL, 1, 1)` run-time value
    Ok(())
}

#[launch_config(cc = "8.6", min_occupancy = 0)]
mod opting_in {
    use super::*;

    fn forgets() {
        let _ = LaunchConfig { shared_mem_bytes: 49152, ..BASE };
        let _ = LaunchConfig { shared_mem_bytes: 49153, ..BASE }; //~ warning `49153` until it opts in
    }

    fn binds(function: CudaFunction) {
        let _ = PLAN.bind(function);
        let _ = LaunchConfig { shared_mem_bytes: 65536, ..BASE };
    }

    fn sets(function: CudaFunction) {
        let _ = function.set_attribute(CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 65536);
        let _ = LaunchConfig { shared_mem_bytes: 65536, ..BASE };
    }
}

#[launch_config(cc = "8.6", smem = 65536, min_occupancy = 0)] //~ warning `65536` until it opts in
fn computes_and_forgets(n: u32) -> Result<LaunchConfig, Error> {
    PLAN.config(n)
}

const LARGE: u32 = 65536;

#[launch_config(cc = "8.6", smem = LARGE, min_occupancy = 0)] //~ warning `LARGE` nothing here opts in
fn computes_from_a_constant(n: u32) -> Result<LaunchConfig, Error> {
    PLAN.config(n)
}

#[launch_config(cc = "8.6", smem = 65536, min_occupancy = 0)]
fn computes_and_binds(n: u32, function: CudaFunction) -> Result<LaunchConfig, Error> {
    PLAN.bind(function)?;
    PLAN.config(n)
}

#[launch_config(cc = "8.0", regs = 32)]
fn built_elsewhere(threads: u32, mut a: LaunchConfig, mut b: LaunchConfig) -> Result<(), Error> {
    a.block_dim = (threads, 1, 1); //~ warning `a.block_dim` changed after it is built
    b.shared_mem_bytes = threads;
    PLAN.check(b)?;

    let mut c = LaunchConfig::for_num_elems(threads);
    (c.block_dim, c.grid_dim) = ((threads, 1, 1), (1, 1, 1)); //~ warning `c.grid_dim` the config is changed after it is built
    Ok(())
}
