//! A driver from before the optional calls. It needs a process of its own.

#![cfg(target_os = "linux")]

use cuda_double::Function;
use cudarc::driver::LaunchConfig;
use launch_config::{CheckedLaunch, Error, launch_config};
use launch_config_tests::{Rig, load_double_without};

#[launch_config(cc = "9.0")]
unsafe fn plain(n: u32);

#[launch_config(cc = "9.0", name = "plain", block = 128, cluster = 2)]
unsafe fn clustered(n: u32);

#[test]
fn only_cluster_fails_and_it_says_why() {
    load_double_without(&[
        "cuLaunchKernelEx",
        "cuFuncGetParamInfo",
        "cuFuncGetParamCount",
        "cuFuncGetName",
        "cuModuleGetFunctionCount",
    ]);

    let rig = Rig::new("9.0", [Function::new("plain", &[4])]);
    let (plain, calls) = rig.calls(|| Plain::load(&rig.module).unwrap());
    assert!(calls.iter().all(|call| !call.name.ends_with("ParamInfo")));
    // SAFETY: the double runs no kernel.
    assert_eq!(rig.launch(|| unsafe { plain.launch(&rig.stream, 1, 7) }).args, [[7, 0, 0, 0]]);
    let error = Clustered::load(&rig.module).unwrap_err();
    assert_eq!(error.to_string(), "`cluster` needs `cuLaunchKernelEx`, from the driver of CUDA 11.8");

    // Only `launch_config::load_function` can tell this driver's functions apart.
    let (one, mut y) = (LaunchConfig::for_num_elems(1), rig.stream.alloc_zeros::<f32>(1).unwrap());
    let load =
        || launch_config::load_module(&rig.context, include_str!("../fixtures/dry_run.ptx").into()).unwrap();
    let functions =
        [launch_config::load_function(&load(), "fill").unwrap(), load().load_function("fill").unwrap()];
    // SAFETY: the same.
    let outcomes = functions
        .map(|fill| unsafe { rig.stream.checked_builder(&fill).arg(&mut y).arg(&2).launch(one) }.map(drop));
    assert!(matches!(outcomes, [Err(Error::OutOfBounds { .. }), Ok(())]), "{outcomes:?}");

    let message = launch_config::load_function(&rig.module, "plan").unwrap_err().to_string();
    assert!(message.contains("`plan`") && message.ends_with("only with `extern \"C\"`"), "{message}");
}
