//! Keys that are unknown, repeated, contradictory or malformed.

use launch_config::{Plan, launch_config};

#[launch_config(cc = "8.6", reg = 64)]
const CASE_0: Plan;

#[launch_config(cc = "8.6", shared_mem_bytes = 64)]
const CASE_1: Plan;

#[launch_config(cc = "8.6", colour = 1)]
const CASE_2: Plan;

#[launch_config(cc = "8.6", regs = 32, regs = 64)]
const CASE_3: Plan;

#[launch_config(cc = "8.6" regs = 32)]
const CASE_4: Plan;

#[launch_config(cc = "8.6", regs)]
const CASE_5: Plan;

#[launch_config(cc = "8.6", block = 256 +)]
const CASE_6: Plan;

#[launch_config("8.6")]
const CASE_7: Plan;

#[launch_config(cc = "8.6", allow(low_ocupancy))]
const CASE_8: Plan;

#[launch_config(cc = "8.6", allow = low_occupancy)]
const CASE_9: Plan;

#[launch_config(cc = "8.6", allow(spills), deny(spills))]
const CASE_10: Plan;

#[launch_config(cc = "8.6", partial_warp)]
const CASE_11: Plan;

#[launch_config(cc = "8.6", block = 256, per_thread = 2, per_block = 1)]
const CASE_12: Plan;

#[launch_config(cc = "8.6", per_block = 1)]
const CASE_13: Plan;

#[launch_config(cc = "8.6", cooperative)]
const CASE_14: Plan;

#[launch_config(cc = "8.6", work = 5)]
const CASE_15: Plan;

#[launch_config(cc = "8.6", crate = "launch_config")]
const CASE_16: Plan;

fn main() {}
