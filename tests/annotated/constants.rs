#![allow(dead_code)]
use cudarc::driver::LaunchConfig;
use launch_config::{Plan, launch_config};

const TILE: usize = 64;
const BLOCK: (u32, u32, u32) = (1, 1, 128);
const SQUARE: [u16; 2] = [16, 16];
const NEGATIVE: i32 = -4;
const HALF: f64 = 0.5;
const ODD: u32 = 200;
static WIDE: u32 = 2048;
const BAD: LaunchConfig = LaunchConfig { grid_dim: (1, 1, 1), block_dim: (2048, 1, 1), shared_mem_bytes: 0 };
const GOOD: LaunchConfig = LaunchConfig { block_dim: (256, 1, 1), ..BAD };

mod sizes {
    pub const REGS: u8 = 65;
}

struct Tuning;

impl Tuning {
    const BYTES: u32 = 200_000;
}

#[derive(Clone, Copy)]
enum Width {
    Wide = 1280,
}

const WIDTH: Width = Width::Wide;

const fn doubled(n: u32) -> u32 {
    n * 2
}

#[launch_config(cc = "8.6", block = (TILE, TILE))] //~ error `(TILE, TILE)` a block of 4096 threads is over the limit of 1024
const SQUARED: Plan;

#[launch_config(cc = "8.6", block = BLOCK)] //~ error `BLOCK` block z is 128 threads
const TUPLE: Plan;

#[launch_config(cc = "8.6", block = SQUARE, smem = (TILE as f32 * 1.5) as u32)]
const ARRAY: Plan;
const _: () = assert!(ARRAY.block().1 == 16);

#[launch_config(cc = "8.6", block = 1024, regs = sizes::REGS)] //~ error `1024` `block = 128` fits, at 58.3% occupancy
unsafe fn literal_is_blamed();

#[launch_config(cc = "8.6", block = doubled(1024), smem = Tuning::BYTES)] //~ error `doubled(1024)` 2048 threads
//~^ error `Tuning::BYTES` 200000 bytes
unsafe fn both_are_reported();

#[launch_config(cc = "8.6", smem = NEGATIVE, min_occupancy = HALF)] //~ error `NEGATIVE` `smem` is -4
//~^ error `HALF` did you mean `50`?
const SIGNS: Plan;

#[launch_config(cc = "8.6", block = TILE / (TILE - 64))] //~ error `TILE / (TILE - 64)` divides by zero
const DIVIDED: Plan;

#[launch_config(cc = "8.6", block = 32..=WIDE)] //~ error `WIDE` 2048 threads
const RANGE: Plan;

#[launch_config(cc = "8.6", block = ODD)] //~ warning `ODD` no multiple of 32
const WARNED: Plan;

#[launch_config(cc = "8.6", block = ODD, deny(partial_warp))] //~ error `ODD` leaves 24 lanes idle
const DENIED: Plan;

#[launch_config(gpu = "RTX 3090", work = TILE * 4)] //~ warning `TILE` leaves SMs without a block
unsafe fn little_work();

#[launch_config(cc = "8.6", regs = 32)]
fn sites() {
    let _ = LaunchConfig { block_dim: (TILE as u32, TILE as _, 1), ..GOOD }; //~ error `(TILE as u32, TILE as _, 1)` 4096 threads
    let _ = LaunchConfig { block_dim: BLOCK, ..GOOD }; //~ error `BLOCK` block z is 128
    let _ = LaunchConfig { block_dim: (WIDE, 1, 1), ..GOOD }; //~ error `WIDE` 2048 threads
    let _ = LaunchConfig { block_dim: (WIDTH as u32, 1, 1), ..GOOD }; //~ error `WIDTH as u32` 1280 threads
    let _ = LaunchConfig { shared_mem_bytes: Tuning::BYTES, ..GOOD }; //~ error `Tuning::BYTES` 200000 bytes
    let _ = LaunchConfig { grid_dim: (1, Tuning::BYTES, 1), ..GOOD }; //~ error `Tuning::BYTES` grid y would be 200000
    let _ = LaunchConfig { grid_dim: (9, 1, 1), ..BAD }; //~ error `BAD` 2048 threads
    let _ = LaunchConfig { block_dim: (ODD, 1, 1), ..GOOD }; //~ warning `ODD` no multiple of 32
}

#[launch_config(cc = "8.6", regs = 32)]
fn local_items() {
    const LOCAL: u32 = 33 * 32;
    let _ = LaunchConfig { block_dim: (LOCAL, 1, 1), ..GOOD }; //~ error `LOCAL` a block of 1056 threads is over the limit of 1024
    {
        const WIDE: u32 = doubled(64);
        const WIDER: u32 = doubled(WIDE * 8);
        let _ = LaunchConfig { block_dim: (WIDE, 1, 1), ..GOOD };
        let _ = LaunchConfig { block_dim: (WIDER, 1, 1), ..GOOD }; //~ error `WIDER` 2048 threads
    }
    let escaped = {
        const WIDE: u32 = doubled(64);
        WIDE
    };
    let _ = LaunchConfig { block_dim: (escaped, 1, 1), ..GOOD }; //~ warning `(escaped, 1, 1)` run-time value
}

#[launch_config(cc = "8.6", block = WIDE)] //~ error `WIDE` 2048 threads
fn in_the_attribute_of_a_function() -> Plan {
    PLAN
}
