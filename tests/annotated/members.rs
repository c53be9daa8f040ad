#![allow(dead_code)]
use cudarc::driver::LaunchConfig;
use launch_config::launch_config;

const REGS: u32 = 65;

struct Ops;

#[launch_config(cc = "8.6", regs = 65)]
impl Ops {
    const THREADS: u32 = 1024;
    const FIXED: LaunchConfig = LaunchConfig { grid_dim: (1, 1, 1), block_dim: (928, 1, 1), shared_mem_bytes: 0 }; //~ error `928` 928 threads need

    fn inherits(&self, n: u32) -> LaunchConfig {
        LaunchConfig::for_num_elems(n) //~ error `LaunchConfig::for_num_elems(n)` 73728 registers
    }

    #[launch_config(regs = 64)]
    fn refines(&self, n: u32) -> LaunchConfig {
        LaunchConfig::for_num_elems(n)
    }

    #[cfg_attr(all(), launch_config(regs = 64))]
    fn refines_if_asked(&self, n: u32) -> LaunchConfig {
        LaunchConfig::for_num_elems(n)
    }

    fn associated() -> LaunchConfig {
        LaunchConfig { grid_dim: (1, 1, 1), block_dim: (Self::THREADS, 1, 1), shared_mem_bytes: 0 } //~ error `Self::THREADS` 73728 registers
    }

    #[cfg(any())]
    fn compiled_out(n: u32) -> LaunchConfig {
        LaunchConfig::for_num_elems(n)
    }

    fn launches_nothing(&self) {}

    #[launch_config(regs = 32)]
    fn promises_a_launch(&self) {} //~ warning `promises_a_launch` no launch is found here, so nothing is checked
}

#[launch_config(cc = "8.6", regs = REGS)]
mod kernels {
    use cudarc::driver::LaunchConfig;
    use launch_config::{Plan, launch_config};

    pub unsafe fn inherits(x: &mut [f32]);

    #[launch_config(gpu = "H100 SXM", cluster = 2, block = 128, min_occupancy = 40)]
    pub unsafe fn refines(x: &mut [f32]);

    pub const PLANNED: Plan;
    const _: () = assert!(PLANNED.block().0 == 128 && Inherits::PLAN.block().0 == 128);

    mod deeper {
        fn site(n: u32) -> super::LaunchConfig {
            super::LaunchConfig::for_num_elems(n) //~ error `super::LaunchConfig::for_num_elems(n)` 73728 registers
        }
    }

    trait Launch {
        fn required(&self);

        fn provided(n: u32) -> LaunchConfig {
            LaunchConfig::for_num_elems(n) //~ error `LaunchConfig::for_num_elems(n)` 73728 registers
        }
    }
}

#[launch_config(cc = "8.6", block = 2048)] //~ error `2048` a block of 2048 threads
impl Ops {
    fn one_fault_is_said_once() -> u32 {
        PLAN.block().0
    }

    fn for_all_members() -> u32 {
        PLAN.block().0
    }
}

#[launch_config(cc = "8.6", regs = 65)]
fn outer() {
    fn nested(n: u32) -> LaunchConfig {
        LaunchConfig::for_num_elems(n) //~ error `LaunchConfig::for_num_elems(n)` 73728 registers
    }
}

#[launch_config(cc = "8.6")] //~ warning `#[launch_config(cc = "8.6")]` no launch is found here
impl Ops {
    fn idle() {}
}

#[launch_config(cc = "8.6", regs = 65)]
mod stamped {
    use cudarc::driver::LaunchConfig;

    macro_rules! unchecked {
        ($name:ident) => {
            fn $name(n: u32) -> cudarc::driver::LaunchConfig {
                LaunchConfig::for_num_elems(n) //~ warning `LaunchConfig` put the attribute on the function inside the macro
            }
        };
    }
    unchecked!(add);

    macro_rules! checked {
        ($name:ident) => {
            #[launch_config::launch_config(cc = "8.0")]
            fn $name(n: u32) -> LaunchConfig {
                LaunchConfig::for_num_elems(n)
            }
        };
    }
    checked!(mul);

    macro_rules! items {
        ($($item:item)*) => { $($item)* };
    }

    impl super::Ops {
        items! { fn stamped() -> LaunchConfig { LaunchConfig { ..Self::FIXED } } } //~ warning `LaunchConfig` inside a macro

        unsafe fn kernel(x: &[f32]); //~ error `kernel` a kernel's signature becomes a struct, so it cannot be in an `impl`; move it out
    }

    trait Launch {
        const CONFIG: LaunchConfig = LaunchConfig { grid_dim: (1, 1, 1), block_dim: (928, 1, 1), shared_mem_bytes: 0 }; //~ error `928` 928 threads need
    }
}
