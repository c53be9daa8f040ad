//! Values that their key cannot have.

use launch_config::{Plan, launch_config};

#[launch_config(cc = "8.6", regs = 0)]
const CASE_0: Plan;

#[launch_config(cc = "8.6", smem = -1)]
const CASE_1: Plan;

#[launch_config(cc = "8.6", smem = 1 << 32)]
const CASE_2: Plan;

#[launch_config(cc = "8.6", smem = 999999999999999999999999999999999999999999)]
const CASE_3: Plan;

#[launch_config(cc = "8.6", block = 256 / 0)]
const CASE_4: Plan;

#[launch_config(cc = "8.6", regs = "64")]
const CASE_5: Plan;

#[launch_config(cc = "8.6", regs = 6.4)]
const CASE_6: Plan;

#[launch_config(cc = "8.6", regs = (32, 2))]
const CASE_7: Plan;

#[launch_config(cc = "8.6", regs = 32..=64)]
const CASE_8: Plan;

#[launch_config(cc = "8.6", block = (8, 8, 2, 2))]
const CASE_9: Plan;

#[launch_config(cc = "8.6", block = 512..=64)]
const CASE_10: Plan;

#[launch_config(cc = "8.6", block = 32..)]
const CASE_11: Plan;

#[launch_config(cc = "8.6", min_occupancy = 0.5)]
const CASE_12: Plan;

#[launch_config(cc = "8.6", min_occupancy = 101)]
const CASE_13: Plan;

#[launch_config(cc = "8.6", index = usize)]
const CASE_14: Plan;

#[launch_config(cc = "8.6", grid_stride = 1)]
const CASE_15: Plan;

#[launch_config(cc = "8.6", name = 5)]
const CASE_16: Plan;

#[launch_config(cc = "8.6", name = "")]
const CASE_17: Plan;

#[launch_config(cc = "8.6", name = "a\0b")]
unsafe fn nul();

const KIB: f64 = 1.5;

#[launch_config(cc = "8.6", smem = KIB)]
unsafe fn from_a_float();

fn main() {}
