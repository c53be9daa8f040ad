//! A driver that lists a kernel's parameters but does not count them. It needs a process of its own.

#![cfg(target_os = "linux")]

use cuda_double::Function;
use launch_config::{Error, launch_config};
use launch_config_tests::{Rig, load_double_without};

#[launch_config(cc = "9.0")]
unsafe fn plain(n: u32);

#[test]
fn the_parameters_are_counted_up_to_the_first_that_is_not_there() {
    load_double_without(&["cuFuncGetParamCount"]);
    assert!(Plain::load(&Rig::new("9.0", [Function::new("plain", &[4])]).module).is_ok());
    let error = Plain::load(&Rig::new("9.0", [Function::new("plain", &[4, 8])]).module).unwrap_err();
    assert!(matches!(error, Error::ParamCount { declared: 1, expected: 2, .. }), "{error}");
}
