//! The driver fails at each call in turn.

use crate::*;
use cuda_double::status;
use cudarc::driver::{CudaStream, DriverError, sys};
use launch_config::{CheckedLaunch, Error};

type Action = fn(&Rig, &CudaStream, &mut CudaSlice<f32>) -> Result<(), Error>;

macro_rules! action {
    ($($keys:tt)*) => {
        |rig, stream, x| {
            #[launch_config(cc = "9.0", name = "k", block = 256, min_occupancy = 0, $($keys)*)]
            unsafe fn k(x: &mut [f32]);
            let k = K::load(&rig.module)?;
            unsafe { k.launch(stream, 1000, x) }?;
            unsafe { k.launch_with(stream, k.kernel().config(1000)?, x) }
        }
    };
}

/// Returns the result and the names of the calls, and checks that nothing is left behind.
fn run(cc: &str, action: Action, failing_call: Option<usize>) -> (Result<(), Error>, Vec<&'static str>) {
    let rig = Rig::with_kernel(cc, |k| k.param_sizes = vec![8]);
    let (stream, mut x) = (rig.context.new_stream().unwrap(), buffer(&rig));
    rig.device(|device| {
        device.fail_at = failing_call.map(|index| (device.calls.len() + index, status::UNKNOWN))
    });
    let (result, calls) = rig.calls(|| action(&rig, &stream, &mut x));
    drop((stream, x));
    assert_eq!(rig.leaks(), 0);
    (result, calls.iter().map(|call| call.name).collect())
}

#[test]
fn every_failed_call_comes_back_as_an_error_and_nothing_leaks() {
    let actions: [(&[&str], Action); 5] = [
        (&["6.1", "8.6", "12.0"], action!(grid_stride)),
        (&["7.0", "9.0"], action!(smem = 90_000, carveout = 100)),
        (&["8.6", "9.0"], action!(dependent)),
        (&["7.5", "10.0"], action!(cooperative)),
        (&["9.0", "10.0"], action!(cluster = 16, non_portable_cluster)),
    ];
    for (cc, action) in actions.into_iter().flat_map(|(ccs, action)| ccs.iter().map(move |cc| (cc, action))) {
        let (result, calls) = run(cc, action, None);
        assert_eq!(result, Ok(()));
        for (index, name) in calls.iter().enumerate() {
            let (result, made) = run(cc, action, Some(index));
            let error = result.expect_err(&format!("call {index} on {cc}, {name}, has failed"));
            let source = std::error::Error::source(&error).and_then(|source| source.downcast_ref());
            assert_eq!(source, Some(&DriverError(sys::CUresult::CUDA_ERROR_UNKNOWN)), "{name}: {error}");
            assert!(
                !made[index + 1..].iter().any(|name| name.starts_with("cuLaunch")),
                "a launch follows a failed {name}"
            );
        }
    }
}

#[test]
fn a_refused_launch_names_the_kernel_its_configuration_and_the_device() {
    // Only the kernel's file tells of a required block.
    let rig = Rig::with_kernel("8.6", |k| k.required_block = Some([64, 1, 1]));
    let error = unsafe { load!(rig, cc = "8.6", smem = 16).unwrap().launch(&rig.stream, 1000) }.unwrap_err();
    assert_eq!(
        error.to_string(),
        "the driver refused to launch `k` with grid 4, block 256 and 16 dynamic shared bytes on Driver Double, cc 8.6 (CUDA_ERROR_INVALID_VALUE)
  = note: the kernel may be compiled for another block, with `__block_size__` or `.reqntid`"
    );
}

/// The errors of each way to launch or check `k`, with `before` run ahead of each.
fn messages(before: impl Fn(&Rig)) -> [String; 4] {
    let rig = Rig::with_kernel("8.6", |_| {});
    let (k, function, one) = (load!(rig, cc = "8.6").unwrap(), rig.function("k"), config(1, 256, 0));
    let ways: [&dyn Fn() -> Result<(), Error>; 4] = [
        &|| unsafe { k.launch(&rig.stream, 1) },
        &|| unsafe { rig.stream.checked_builder(&function).launch(one) }.map(drop),
        &|| launch_config::check(&function, one).map(drop),
        &|| k.kernel().check(config(1, 256, 60_000)).map(drop),
    ];
    ways.map(|way| {
        before(&rig);
        way().unwrap_err().to_string()
    })
}

#[test]
fn after_a_kernel_has_failed_every_error_says_so() {
    for sticky in [226, status::ILLEGAL_ADDRESS, status::LAUNCH_FAILED, 810, 911] {
        for message in messages(|rig| rig.device(|device| device.sticky = Some(sticky))) {
            assert!(message.starts_with("an earlier kernel has failed"), "{sticky}: {message}");
        }
    }
}

#[test]
fn an_error_that_cudarc_had_stored_is_not_blamed_on_the_launch() {
    let stored = DriverError(sys::CUresult::CUDA_ERROR_INVALID_VALUE);
    for message in messages(|rig| rig.context.record_err::<()>(Err(stored))) {
        assert_eq!(
            message,
            "the driver failed to carry out an earlier call, whose error cudarc had stored (CUDA_ERROR_INVALID_VALUE)"
        );
    }
}
