//! Names that the attribute cannot resolve, in code that compiles without it.
#![allow(unused)]
use cudarc::driver::LaunchConfig;
use launch_config::launch_config;
use std::num::NonZeroU32;
use std::sync::LazyLock;

const BASE: LaunchConfig = LaunchConfig { grid_dim: (1, 1, 1), block_dim: (256, 1, 1), shared_mem_bytes: 0 };
const HUGE: u32 = 2048;
const LANES: NonZeroU32 = NonZeroU32::new(4).unwrap();
const BORROWED: &u32 = &128;
static LAZY: LazyLock<u32> = LazyLock::new(|| 256);

macro_rules! with_tile {
    ($name:ident, $body:block) => {{ const $name: u32 = 512; $body }};
    ($body:block) => {{ const TILE: u32 = 512; type Scalar = f32; $body }};
}

macro_rules! with_type {
    ($name:ident, $body:block) => {{ type $name = f64; $body }};
}

#[launch_config(cc = "8.6")]
fn declared_by_a_macro() {
    with_tile!({ LaunchConfig { grid_dim: (1, 1, 1), block_dim: (HUGE, 1, 1), shared_mem_bytes: 0 } }); //~ warning `(HUGE, 1, 1)` `block_dim` is a run-time value
    with_tile!(TILE, { LaunchConfig { grid_dim: (1, 1, 1), block_dim: (TILE, 1, 1), shared_mem_bytes: 0 } }); //~ warning `(TILE, 1, 1)` run-time value
    with_tile!(HUGE, { LaunchConfig { grid_dim: (1, 1, 1), block_dim: (HUGE, 1, 1), shared_mem_bytes: 0 } }); //~ warning `(HUGE, 1, 1)` run-time value
    with_type!(Item, { LaunchConfig { shared_mem_bytes: size_of::<Item>() as u32, grid_dim: (1, 1, 1), block_dim: (256, 1, 1) } }); //~ warning `size_of::<Item>() as u32` run-time value
    with_tile!({ LaunchConfig { grid_dim: (1, 1, 1), block_dim: (TILE, 1, 1), shared_mem_bytes: 0 } }); //~ warning `(TILE, 1, 1)` `block_dim` is a run-time value
    with_tile!({ LaunchConfig { shared_mem_bytes: size_of::<Scalar>() as u32, grid_dim: (1, 1, 1), block_dim: (256, 1, 1) } }); //~ warning `size_of::<Scalar>() as u32` run-time value
}

macro_rules! tuned {
    ($name:ident) => { #[allow(non_snake_case)] let $name = std::hint::black_box(256_u32); };
}

struct Rocket;

impl Rocket {
    unsafe fn launch(&self, _: u32) {}
}

#[launch_config(cc = "8.6")]
fn declared_by_a_statement(n: u32) {
    tuned!(WIDTH);
    let _ = LaunchConfig { block_dim: (WIDTH, 1, 1), ..BASE }; //~ warning `(WIDTH, 1, 1)` `block_dim` is a run-time value
    let _ = LaunchConfig { block_dim: (n.min(WIDTH), 1, 1), ..BASE }; //~ warning `(n.min(WIDTH), 1, 1)` `block_dim` is a run-time value
    unsafe { Rocket.launch(HUGE) }; //~ warning `HUGE` built elsewhere
}

#[launch_config(cc = "8.6")]
fn operands_of_other_types() {
    let _ = LaunchConfig { block_dim: (1024u32 / LANES, 1, 1), ..BASE };
    let _ = LaunchConfig { block_dim: (8192u32 / LANES, 1, 1), ..BASE }; //~ error `8192u32 / LANES` 2048 threads
    let _ = LaunchConfig { block_dim: (2 * BORROWED, 1, 1), ..BASE }; //~ warning `2` may not fit
    let _ = LaunchConfig { block_dim: (LAZY.max(32), 1, 1), ..BASE }; //~ warning `LAZY` may not fit
}

#[launch_config(cc = "8.6")]
mod has_its_own_plan {
    use super::*;
    const PLAN: &str = "tiled";

    fn f() -> (&'static str, LaunchConfig) {
        (PLAN, LaunchConfig { ..BASE })
    }
}
