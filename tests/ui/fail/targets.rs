//! Targets that are unknown, ambiguous or contradictory.

use launch_config::{Plan, launch_config};

#[launch_config(regs = 32)]
const CASE_0: Plan;

#[launch_config(cc = "8.5")]
const CASE_1: Plan;

#[launch_config(cc = 8)]
const CASE_2: Plan;

#[launch_config(cc = ["8.6", "sm_86a"])]
const CASE_3: Plan;

#[launch_config(cc = [])]
const CASE_4: Plan;

#[launch_config(cc = true)]
const CASE_5: Plan;

#[launch_config(cc = "RTX 4090")]
const CASE_6: Plan;

#[launch_config(cc = env!("NOT_SET_ANYWHERE"))]
const CASE_7: Plan;

#[launch_config(gpu = "RTX 4009")]
const CASE_8: Plan;

#[launch_config(gpu = "H100", grid_stride)]
const CASE_9: Plan;

#[launch_config(gpu = "RTX 4090", cc = "8.6")]
const CASE_10: Plan;

#[launch_config(gpu = "RTX 4090", sms = 82)]
const CASE_11: Plan;

#[launch_config(cc = ["7.5", "8.0", "8.6", "9.0"], smem = 120_000, min_occupancy = 0)]
const CASE_12: Plan;

#[launch_config(gpu = 4090)]
unsafe fn gpu_number();

fn main() {}
