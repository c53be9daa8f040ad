//! Dry-runs the kernels of any text, with launches of everyday and of extreme sizes.

#![no_main]

use launch_config_ptx::dry_run::{Arg, Kernel, Launch};
use launch_config_ptx::syntax::Module;

const NUMBERS: [u64; 10] = [0, 1, 3, 32, 100, 1000, 1 << 31, u32::MAX as u64, i64::MAX as u64, u64::MAX];

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(module) = Module::parse(text) else { return };
    // The text seeds the launches, so that a finding repeats.
    let mut random = fastrand::Rng::with_seed(text.bytes().map(u64::from).sum());
    for function in module.functions.iter().take(3) {
        let Ok(kernel) = Kernel::new(&module, &function.name) else { continue };
        for choices in [6, 6, NUMBERS.len()] {
            let mut number = || NUMBERS[random.usize(..choices)];
            let args = Vec::from_iter(function.params.iter().map(|param| match (param.bytes, number()) {
                (8, 3..) => Arg::Buffer { address: number(), bytes: number() },
                _ => Arg::Number(number()),
            }));
            let [grid, block] = [(); 2].map(|()| [(); 3].map(|()| (number() as u32).max(1)));
            let launch = Launch { shared_bytes: number() as u32, ..Launch::new(grid, block, &args) };
            let report = kernel.report(&launch);
            assert_eq!(kernel.check(&launch).err(), report.fault);
            _ = (report.to_string(), report.fault.map(|fault| fault.to_string()));
        }
        if random.u8(..) < 8 {
            kernel.shared_limits();
        }
    }
});
