#[launch_config(cc = "8.6", reg = 64, block = 2048)]
pub const BROKEN: Plan;
