//! A config is judged where it leaves the function or reaches a launch.
#![allow(unused)]
use cudarc::driver::{CudaFunction, CudaStream, DriverError, LaunchConfig, LaunchConfig as Config, result};
use launch_config::{CheckedLaunch, Error, Plan, launch_config};

const BASE: LaunchConfig = LaunchConfig { grid_dim: (1, 1, 1), block_dim: (256, 1, 1), shared_mem_bytes: 0 };
const HUGE: LaunchConfig = LaunchConfig { block_dim: (4096, 1, 1), ..BASE };

fn send(_: LaunchConfig) {}

#[launch_config(cc = "8.6", regs = 72, min_occupancy = 0)]
fn placeholders_and_templates(n: u32) {
    let mut a = LaunchConfig { grid_dim: (0, 0, 0), block_dim: (0, 0, 0), shared_mem_bytes: 0 };
    a = LaunchConfig { grid_dim: (n, 1, 1), block_dim: (256, 1, 1), shared_mem_bytes: 0 };
    send(a);

    let mut b = LaunchConfig { grid_dim: (0, 0, 0), block_dim: (0, 0, 0), shared_mem_bytes: 0 }; //~ warning `0` block x is 0
    //~^ warning `0` grid x is 0
    if n > 9 { b = LaunchConfig { ..BASE } } else { b = LaunchConfig { grid_dim: (n, 1, 1), ..BASE } }
    send(b);

    let mut c = LaunchConfig { block_dim: (0, 1, 1), ..BASE }; //~ warning `0` block x is 0
    if n > 9 { c = LaunchConfig { ..BASE } }
    send(c);

    let base = LaunchConfig { grid_dim: (0, 1, 1), block_dim: (256, 1, 1), shared_mem_bytes: 0 };
    send(LaunchConfig { grid_dim: (n, 1, 1), ..base });
    let mut copy = base;
    copy.grid_dim = (n, 1, 1); //~ warning `copy.grid_dim` the config is changed after it is built
    send(copy);

    let wide = LaunchConfig::for_num_elems(n);
    send(LaunchConfig { block_dim: (128, 1, 1), ..wide });
    let grid_dim = wide.grid_dim;
    send(LaunchConfig { grid_dim, ..BASE });

    let both = LaunchConfig { grid_dim: (0, 1, 1), ..BASE }; //~ error `0` grid x is 0
    send(LaunchConfig { grid_dim: (n, 1, 1), ..both });
    send(both);

    let mut early = LaunchConfig { block_dim: (2048, 1, 1), ..BASE }; //~ error `2048` 2048 threads
    send(early);
    early = LaunchConfig { ..BASE };

    let kept = LaunchConfig { block_dim: (2048, 1, 1), ..BASE }; //~ warning `2048` a block of 2048 threads is over the limit of 1024
    let mut other = kept;
    other = LaunchConfig { ..BASE };
    send(kept);
}

#[launch_config(cc = "8.6")]
fn aliases(n: u32) -> [Config; 4] {
    let base = LaunchConfig { grid_dim: (n, 1, 1), block_dim: (256, 1, 1), shared_mem_bytes: 0 };
    let unknown = Config { block_dim: (2048, 1, 1), ..BASE }; //~ warning `2048` 2048 threads
    let poor = Config { block_dim: (32, 1, 1), ..base }; //~ warning `32` under `min_occupancy
    [base, Config { block_dim: (2048, 1, 1), ..base }, unknown, poor] //~ warning `2048` a block of 2048 threads is over the limit of 1024
}

#[launch_config(cc = "8.6", regs = 72)]
mod aliased_in_the_module {
    type Launch = super::LaunchConfig;

    fn f(n: u32) -> Launch {
        Launch::for_num_elems(n) //~ warning `Launch::for_num_elems(n)` 73728 registers
    }
}

trait Widen {
    fn widen(&mut self);
}

impl Widen for LaunchConfig {
    fn widen(&mut self) {
        self.block_dim.0 *= 8;
    }
}

macro_rules! widen {
    ($config:ident) => { $config.block_dim.0 *= 8 };
}

#[launch_config(cc = "8.6")]
fn changes(n: u32, elsewhere: &mut LaunchConfig) {
    let mut a = LaunchConfig { ..BASE };
    a.grid_dim.1 = 70_000; //~ warning `a.grid_dim.1` the config is changed after it is built
    send(a);

    let mut b = LaunchConfig { ..BASE };
    b.grid_dim = (1, 1, 70_000);
    b.grid_dim.2 = 7; //~ warning `b.grid_dim.2` the config is changed after it is built
    send(b);

    let mut c = LaunchConfig { grid_dim: (1, 70_000, 1), ..BASE };
    c.grid_dim.0 = n; //~ warning `c.grid_dim.0` the config is changed after it is built
    send(c);

    let mut d = LaunchConfig { ..BASE };
    d.widen(); //~ warning `d` PLAN.check
    let mut e = LaunchConfig { ..BASE };
    widen!(e); //~ warning `e` changed after it is built
    let mut f = LaunchConfig { ..BASE };
    let LaunchConfig { ref mut block_dim, .. } = f; //~ warning `f` changed after it is built
    let mut g = LaunchConfig { ..BASE };
    let borrowed = &mut g.shared_mem_bytes; //~ warning `g.shared_mem_bytes` changed after it is built
    let mut h = LaunchConfig { ..BASE };
    h.grid_dim.1 *= n; //~ warning `h.grid_dim.1` the config is changed after it is built
    [d, e, f, g, h].map(send);
    (*elsewhere).block_dim.0 = n; //~ warning `(*elsewhere).block_dim.0` changed after it is built
}

struct Plane;

impl Plane {
    fn check(&self, config: LaunchConfig) -> LaunchConfig {
        config
    }
}

const FLAT: Plane = Plane;

#[launch_config(cc = "8.6")]
fn checks_that_do_not_count(n: u32, plane: Plane) -> Result<(), Error> {
    send(plane.check(LaunchConfig { block_dim: (n, 1, 1), ..BASE })); //~ warning `(n, 1, 1)` PLAN.check
    send(FLAT.check(LaunchConfig { block_dim: (n, 1, 1), ..BASE })); //~ warning `FLAT` this is no `Plan`

    let a = LaunchConfig { block_dim: (n, 1, 1), ..BASE }; //~ warning `(n, 1, 1)` PLAN.check
    let _ = PLAN.check(a);
    send(a);
    let b = LaunchConfig { block_dim: (n, 1, 1), ..BASE }; //~ warning `(n, 1, 1)` PLAN.check
    PLAN.check(b).ok();
    send(b);
    let c = LaunchConfig { block_dim: (n, 1, 1), ..BASE }; //~ warning `(n, 1, 1)` PLAN.check
    send(PLAN.check(c).unwrap_or(c));
    let d = LaunchConfig { block_dim: (n, 1, 1), ..BASE }; //~ warning `(n, 1, 1)` PLAN.check
    if let Err(error) = PLAN.check(d) {
        eprintln!("{error}");
    }
    send(d);
    let e = LaunchConfig { block_dim: (n, 1, 1), ..BASE }; //~ warning `(n, 1, 1)` PLAN.check
    if n > 9 {
        PLAN.check(e)?;
    }
    send(e);
    let f = LaunchConfig { block_dim: (n, 1, 1), ..BASE }; //~ warning `(n, 1, 1)` PLAN.check
    send(f);
    PLAN.check(f)?;
    Ok(())
}

#[launch_config(cc = "8.6")]
fn checks_that_count(n: u32, function: &CudaFunction, kernel: &launch_config::Kernel) -> Result<(), Error> {
    let a = LaunchConfig { block_dim: (n, 1, 1), ..BASE };
    println!("{a:?} {:?}", a);
    PLAN.check(a)?;
    send(a);
    let b = LaunchConfig { block_dim: (n, 1, 1), ..BASE };
    if let Ok(b) = PLAN.check(b) {
        send(b);
    }
    let c = LaunchConfig { block_dim: (n, 1, 1), ..BASE };
    launch_config::check(function, c).unwrap();
    send(c);
    send(launch_config::check(function, LaunchConfig { block_dim: (n, 1, 1), ..BASE })?);
    send(kernel.check(LaunchConfig { grid_dim: (1, n, 1), ..BASE })?);
    Ok(())
}

fn wide(n: u32) -> LaunchConfig {
    LaunchConfig { grid_dim: (n, 1, 1), ..HUGE }
}

#[launch_config(cc = "8.6")]
unsafe fn launches(stream: &CudaStream, k: &CudaFunction, n: u32, a: LaunchConfig, b: LaunchConfig) -> Result<(), Error> {
    let (function, queue) = (k.cu_function(), stream.cu_stream());
    let own = LaunchConfig { ..BASE };
    unsafe {
        stream.launch_builder(k).launch(own);
        stream.launch_builder(k).launch(wide(n)); //~ warning `wide(n)` built elsewhere
        stream.launch_builder(k).launch_cooperative(a); //~ warning `a` built elsewhere
        stream.launch_builder(k).launch(if n > 9 { own } else { wide(n) }); //~ warning `if n > 9 { own } else { wide(n) }` built elsewhere
        stream.launch_builder(k).launch(PLAN.check(wide(n))?);
        PLAN.check(b)?;
        stream.launch_builder(k).launch(b);
        stream.launch_builder(k).launch(BASE);
        stream.launch_builder(k).launch(HUGE); //~ warning `HUGE` may not fit

        let mut builder = stream.checked_builder(k);
        builder.launch(wide(n))?;
        builder.launch(LaunchConfig { grid_dim: (1, n, 1), block_dim: (n, 1, 1), shared_mem_bytes: n })?;

        let c = wide(n);
        result::launch_kernel(function, own.grid_dim, own.block_dim, own.shared_mem_bytes, queue, &mut []);
        result::launch_kernel(function, c.grid_dim, c.block_dim, c.shared_mem_bytes, queue, &mut []); //~ warning `c.block_dim` `block_dim` is a run-time value
        //~^ warning `c.shared_mem_bytes` `shared_mem_bytes` is a run-time value
        //~^ warning `c.grid_dim` grid y is a run-time value
        result::launch_kernel(function, (n, 1, 1), (2048, 1, 1), 0, queue, &mut []); //~ warning `2048` 2048 threads
        result::launch_kernel(function, (n, 1, 1), (n, 1, 1), 0, queue, &mut []); //~ warning `(n, 1, 1)` run-time value
    }
    Ok(())
}

#[launch_config(cc = "8.6")]
mod only_passes_it_on {
    use super::*;

    unsafe fn for_this_module(stream: &CudaStream, k: &CudaFunction, config: LaunchConfig) {
        unsafe { stream.launch_builder(k).launch(config) }; //~ warning `config` this config is built elsewhere
    }

    pub unsafe fn for_anyone(stream: &CudaStream, k: &CudaFunction, config: LaunchConfig) {
        unsafe { stream.launch_builder(k).launch(config) }; //~ warning `config` built elsewhere
    }
}
