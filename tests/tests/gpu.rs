//! The GPU suite: one binary that needs nothing but a driver. Without a GPU its tests are ignored.

mod suite;

use libtest_mimic::{Arguments, Trial};

fn main() -> std::process::ExitCode {
    let (arguments, gpu) = (Arguments::from_args(), launch_config_examples::gpu());
    if let (Ok(context), false) = (&gpu, arguments.list) {
        println!("on {}", context.name().unwrap_or_default());
    }
    let trial = |&(name, check): &(&str, suite::Check)| {
        let context = gpu.clone();
        Trial::test(name, move || Ok(check(&context?)?)).with_ignored_flag(gpu.is_err())
    };
    let with_nvrtc = ("example_prepared_with_nvrtc", prepared::with_nvrtc::run as suite::Check);
    let trials =
        suite::CHECKS.iter().chain(suite::EXAMPLES).chain([&with_nvrtc, &suite::LAST]).map(trial).collect();
    libtest_mimic::run(&Arguments { test_threads: Some(1), ..arguments }, trials).exit_code()
}
