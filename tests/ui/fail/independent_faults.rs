//! One build reports them all, and the items are still there to be used.

use launch_config::launch_config;

#[launch_config(cc = "8.6", block = 2048, smem = 200_000, carveout = 150, colour = 1)]
unsafe fn saxpy(a: f32, x: &[f32]);

#[launch_config(cc = "1.0", block = 2048)]
const PLANNED: launch_config::Plan;

#[launch_config(cc = "8.6", regs = )]
fn body() -> launch_config::Plan {
    PLAN
}

fn main() {
    let _ = (Saxpy::PLAN, Saxpy::load, PLANNED, body());
}
