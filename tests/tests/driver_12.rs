//! A driver that lists a kernel's parameters but does not count them. It needs a process of its own.

#![cfg(target_os = "linux")]

use cuda_double::{Function, status};
use cudarc::driver::LaunchConfig;
use launch_config::{CheckedLaunch, Error, launch_config};
use launch_config_tests::{Rig, load_double_without};

#[launch_config(cc = "9.0")]
unsafe fn plain(n: u32);

/// Loads `plain` twice and launches it twice through the builder. Returns how many calls have failed.
fn failed_calls() -> usize {
    let rig = Rig::new("9.0", [Function::new("plain", &[4])]);
    let ((), calls) = rig.calls(|| {
        for _ in 0..2 {
            let plain = Plain::load(&rig.module).unwrap();
            let mut builder = rig.stream.checked_builder(plain.kernel().function());
            // SAFETY: the double runs no kernel.
            unsafe { builder.arg(&7_u32).launch(LaunchConfig::for_num_elems(1)) }.unwrap();
        }
    });
    calls.iter().filter(|call| call.status != status::SUCCESS).count()
}

#[test]
fn the_count_takes_one_call_that_fails_unless_that_is_turned_off() {
    load_double_without(&["cuFuncGetParamCount"]);
    let load = |sizes: &[usize]| Plain::load(&Rig::new("9.0", [Function::new("plain", sizes)]).module);
    assert_eq!(failed_calls(), 1);
    assert!(matches!(load(&[4, 8]), Err(Error::ParamCount { declared: 1, expected: 2, .. })));

    // SAFETY: this is the only test of the process.
    unsafe { std::env::set_var("LAUNCH_CONFIG_COUNT_PARAMS", "0") };
    assert_eq!(failed_calls(), 0);
    assert!(matches!(load(&[8]), Err(Error::ParamSize { .. })), "sizes are still compared");
    assert!(matches!(load(&[]), Err(Error::ParamCount { .. })), "and so is a count that is too high");
}
