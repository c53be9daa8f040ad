//! Generated code must not trip the lints of a strict crate, nor lean on names that it has changed.

#![forbid(unused, missing_docs, missing_debug_implementations, unreachable_pub, unsafe_op_in_unsafe_fn)]
#![forbid(trivial_casts, trivial_numeric_casts, unused_qualifications, unused_results, non_local_definitions)]
#![deny(rust_2018_idioms, clippy::all, clippy::pedantic, clippy::nursery, clippy::undocumented_unsafe_blocks)]
#![no_implicit_prelude]

use ::cudarc::driver::LaunchConfig;
use ::launch_config as renamed;
use renamed::{Plan, launch_config};

const TILE: u32 = 16;
const BLOCK: (u32, u32, u32) = (TILE, TILE, 1);

/// Shadows what generated code might lean on.
#[derive(Debug)]
pub struct Result;

/// Has every kind of parameter, under names that the launcher uses too.
#[launch_config(crate = renamed, cc = "8.6", block = (TILE, TILE), work = (work, config * 2), index = i32)]
#[launch_config(requires = [stream.len() >= (work * 2) as usize, config > 0 && work.is_power_of_two()])]
pub unsafe fn everything<'a, T: 'a, const N: usize>(
    scale: T,
    stream: &'a [T],
    left: &mut [T],
    function: ::core::option::Option<&[u8]>,
    kernel: ::core::option::Option<&mut [u8]>,
    raw: *const T,
    _: *mut f32,
    work: u32,
    config: u32,
    _spare: u32,
)
where
    T: ::core::marker::Copy + 'a;

/// Reads its file.
#[launch_config(from = ::core::concat!(::core::env!("FIXTURES"), "/zstd.fatbin"), block = TILE * 8)]
pub unsafe fn saxpy(a: f32, x: &[f32], y: &mut [f32], n: u32);

/// A plan.
#[launch_config(cc = ["8.0", "9.0a"], regs = TILE * 2, block = 32..=1024, smem = ..=4096)]
pub const RANGED: Plan;

/// Has sites.
#[launch_config(cc = "8.6", regs = TILE)]
#[must_use]
pub const fn sites(n: u32) -> [LaunchConfig; 3] {
    [
        LaunchConfig { grid_dim: (n, 1, 1), block_dim: BLOCK, shared_mem_bytes: TILE * 4 },
        LaunchConfig { grid_dim: (n, 1, 1), block_dim: PLAN.block(), shared_mem_bytes: 0 },
        LaunchConfig { grid_dim: (n, 1, 1), block_dim: (256, 1, 1), shared_mem_bytes: 0 },
    ]
}

/// Does not use its `PLAN`.
#[launch_config(cc = "8.0")]
#[must_use]
pub fn literal(n: u32) -> LaunchConfig {
    LaunchConfig::for_num_elems(n)
}
