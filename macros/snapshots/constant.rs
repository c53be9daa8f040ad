#[launch_config(cc = ["8.0", "8.6"], regs = 32, block = 32..=LARGEST)]
pub const TUNED: Plan;
