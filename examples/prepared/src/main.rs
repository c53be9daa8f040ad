//! Runs both launches, or without a GPU prints their plans.

use launch_config_examples::Outcome;
use prepared::{with_nvrtc, with_ptx};

fn main() -> Outcome {
    launch_config_examples::main(with_ptx::Saxpy::PLAN, with_ptx::N, with_ptx::run)?;
    launch_config_examples::main(with_nvrtc::Scale::<f32>::PLAN, with_nvrtc::N, with_nvrtc::run)
}
