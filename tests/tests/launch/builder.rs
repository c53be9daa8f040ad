//! `checked_builder`, `check` and `Kernel::check`, which need no attribute.

use crate::*;
use cuda_double::status;
use cudarc::driver::{DeviceRepr, DriverError, PushKernelArg, sys};
use launch_config::{CheckedBuilder as LaunchArgs, CheckedLaunch, Error, KernelArg, Plan};

fn launch(rig: &Rig, config: LaunchConfig, is_cooperative: bool) -> Result<(), Error> {
    let function = rig.function("k");
    let mut builder = rig.stream.checked_builder(&function);
    unsafe { if is_cooperative { builder.launch_cooperative(config) } else { builder.launch(config) } }
        .map(drop)
}

#[test]
fn after_the_first_a_good_launch_makes_the_calls_of_cudarcs_builder() {
    let rig = Rig::new("8.6", [saxpy_function()]);
    let (stream, function, x, mut y) =
        (rig.context.new_stream().unwrap(), rig.function("saxpy"), buffer(&rig), buffer(&rig));
    macro_rules! calls {
        ($builder:ident, $launch:ident) => {{
            let (result, calls) = rig.calls(|| unsafe {
                stream
                    .$builder(&function)
                    .arg(&2.0_f32)
                    .arg(&x)
                    .arg(&mut y)
                    .arg(&7_u32)
                    .$launch(config(4, 256, 0))
                    .is_ok()
            });
            assert!(result);
            // The two ask for the current context as often, but at other points.
            (calls.len(), Vec::from_iter(calls.into_iter().filter(|call| call.name != "cuCtxGetCurrent")))
        }};
    }
    let (_, first) = calls!(checked_builder, launch);
    assert_eq!(first.iter().filter(|call| call.name.starts_with("cuFuncGetParam")).count(), 5);
    assert_eq!(calls!(checked_builder, launch), calls!(launch_builder, launch));
    assert_eq!(calls!(checked_builder, launch_cooperative), calls!(launch_builder, launch_cooperative));
}

type Change = fn(&mut Function);

/// The variant, a kernel and a launch that lead to it, whether that is cooperative, and the words.
fn refusals() -> Vec<(&'static str, Change, LaunchConfig, bool, &'static str)> {
    let any: Change = |_| {};
    let with_block = |block_dim| LaunchConfig { block_dim, ..config(1, 0, 0) };
    vec![
        ("EmptyBlock", any, config(1, 0, 0), false, "block x is 0"),
        ("BlockTooLarge", any, with_block((1, 1, 65)), false, "block z is 65 threads"),
        ("TooManyThreads", any, with_block((64, 32, 1)), false, "help: `block_dim: (32, 32, 1)` fits"),
        (
            "LaunchBounds",
            |k| k.launch_bounds = Some(128),
            config(1, 256, 0),
            false,
            "help: `block_dim: (128, 1, 1)` fits",
        ),
        (
            "Registers",
            |k| k.regs = 72,
            config(1, 1024, 0),
            false,
            "`__launch_bounds__(1024)` or `__maxnreg__(64)`",
        ),
        ("SharedMemory", any, config(1, 256, 232_449), false, "help: `shared_mem_bytes: 232448` is the most"),
        ("NotOptedIn", any, config(1, 256, 65_664), false, "MAX_DYNAMIC_SHARED_SIZE_BYTES` to 65664"),
        ("EmptyGrid", any, config(0, 256, 0), false, "help: skip the launch"),
        (
            "GridTooLarge",
            any,
            LaunchConfig { grid_dim: (1, 65536, 1), ..config(1, 256, 0) },
            false,
            "help: put the long axis on x",
        ),
        (
            "PartialCluster",
            |k| k.required_cluster = Some([2, 1, 1]),
            config(3, 256, 0),
            false,
            "help: round the grid up",
        ),
        (
            "ClusterTooLarge",
            |k| k.required_cluster = Some([16, 1, 1]),
            config(16, 256, 0),
            false,
            "NON_PORTABLE_CLUSTER_SIZE",
        ),
        (
            "NeedsCluster",
            |k| k.needs_cluster = true,
            config(2, 256, 0),
            false,
            "use a launcher with `cluster`",
        ),
        ("NotResident", any, config(82 * 8 + 1, 256, 0), true, "over the limit of 656 that 82 SMs"),
        // Only the kernel's file tells of a required block.
        (
            "Launch",
            |k| k.required_block = Some([64, 1, 1]),
            config(1, 256, 0),
            false,
            "the driver refused to launch `k`",
        ),
    ]
}

#[test]
fn a_refused_launch_names_its_cause_and_a_fix() {
    for (variant, change, config, is_cooperative, words) in refusals() {
        let rig = Rig::with_kernel("9.0", change);
        let error = launch(&rig, config, is_cooperative).unwrap_err();
        assert!(format!("{error:?}").starts_with(&format!("{variant} {{")), "{variant}: {error:?}");
        assert!(error.to_string().contains(words), "{variant}: {error}");
        if !is_cooperative && !["Launch", "PartialCluster"].contains(&variant) {
            assert_eq!(launch_config::check(&rig.function("k"), config).unwrap_err(), error);
        }
    }
    let error = launch(&Rig::with_kernel("5.2", |_| {}), config(1, 256, 0), true).unwrap_err();
    assert!(matches!(error, Error::Unsupported { key: "cooperative", .. }), "{error}");

    let (rig, other) = (Rig::with_kernel("8.6", |_| {}), Rig::new("8.6", []));
    let error =
        unsafe { other.stream.checked_builder(&rig.function("k")).launch(config(1, 256, 0)) }.unwrap_err();
    assert!(matches!(error, Error::WrongContext { .. }), "{error}");
}

#[test]
fn a_failed_call_during_a_refusal_still_gives_an_error_and_no_launch() {
    for (variant, change, config, is_cooperative, _) in refusals() {
        let (_, calls) = {
            let rig = Rig::with_kernel("9.0", change);
            rig.calls(|| launch(&rig, config, is_cooperative))
        };
        // The first call finds the function.
        for index in 1..calls.len() {
            let rig = Rig::with_kernel("9.0", change);
            rig.device(|device| device.fail_at = Some((device.calls.len() + index, status::UNKNOWN)));
            let (result, made) = rig.calls(|| launch(&rig, config, is_cooperative));
            let error = result.unwrap_err();
            let is_expected = format!("{error:?}").starts_with(variant)
                || matches!(error, Error::Launch { .. } | Error::Driver { .. });
            assert!(
                is_expected && made.iter().all(|call| call.launch.is_none()),
                "{variant}, call {index}: {error:?}"
            );
            assert_eq!(rig.leaks(), 0);
        }
    }
}

#[test]
fn an_earlier_kernels_fault_is_not_blamed_on_the_config() {
    let rig = Rig::with_kernel("8.6", |_| {});
    launch(&rig, config(1, 256, 0), false).unwrap();
    let (_, calls) = rig.calls(|| launch(&rig, config(1, 256, 0), false));
    rig.device(|device| {
        device.fail_at = Some((device.calls.len() + calls.len() - 1, status::ILLEGAL_ADDRESS))
    });
    let error = launch(&rig, config(1, 256, 0), false).unwrap_err();
    assert!(matches!(
        error,
        Error::Launch { source: DriverError(sys::CUresult::CUDA_ERROR_ILLEGAL_ADDRESS), .. }
    ));
    assert!(
        error.to_string().starts_with("an earlier kernel has failed") && !error.to_string().contains("256"),
        "{error}"
    );
}

#[test]
fn the_arguments_are_compared_first() {
    #[repr(C)]
    struct Short(u16);
    unsafe impl DeviceRepr for Short {}

    /// It is 8 bytes, and stands for one argument of 4.
    #[repr(C)]
    struct Shape(u32, u32);
    unsafe impl<'a> PushKernelArg<&'a Shape> for LaunchArgs<'a> {
        fn arg(&mut self, shape: &'a Shape) -> &mut Self {
            self.arg(&shape.0)
        }
    }

    /// It stands for two arguments.
    struct Tensor(CudaSlice<f32>, u32);
    unsafe impl<'a> PushKernelArg<&'a Tensor> for LaunchArgs<'a> {
        fn arg(&mut self, tensor: &'a Tensor) -> &mut Self {
            self.arg(&tensor.0).arg(&tensor.1)
        }
    }

    let rig = Rig::new("8.6", [saxpy_function()]);
    let (function, x, tensor) = (rig.function("saxpy"), buffer(&rig), Tensor(buffer(&rig), 7));
    macro_rules! verdict {
        ($($arg:expr),*) => {
            unsafe { rig.stream.checked_builder(&function)$(.arg($arg))*.launch(config(1, 256, 0)) }.map(drop)
        };
    }
    assert_eq!(verdict!(&2.0_f32, &x, &x.slice(1..), &7_u32), Ok(()));
    assert_eq!(verdict!(&2.0_f32, &x, &tensor), Ok(()));
    assert!(matches!(verdict!(&2.0_f32, &x, &x), Err(Error::ParamCount { declared: 3, expected: 4, .. })));
    assert!(matches!(
        verdict!(&2.0_f32, &x, &7_u32, &7_u32),
        Err(Error::ParamSize { index: 2, declared: 4, .. })
    ));
    assert!(matches!(verdict!(&2.0_f32, &tensor), Err(Error::ParamCount { declared: 3, .. })));
    assert!(matches!(
        verdict!(&2.0_f32, &x, &x, &7_usize),
        Err(Error::ParamSize { index: 3, declared: 8, .. })
    ));
    assert!(matches!(verdict!(&2.0_f32, &x, &x, &x), Err(Error::ParamSize { index: 3, .. })));
    assert!(matches!(verdict!(&2.0_f32, &x, &x, &7_u32, &0_u8), Err(Error::ParamCount { declared: 5, .. })));
    assert!(matches!(
        verdict!(&2.0_f32, &x, &x, &Short(1)),
        Err(Error::ParamSize { index: 3, declared: 2, .. })
    ));
    assert_eq!(verdict!(&2.0_f32, &x, &x, &Shape(1, 2)), Ok(()));

    fn push<'a, How>(builder: &mut LaunchArgs<'a>, arg: impl KernelArg<'a, How>) {
        builder.arg(arg);
    }
    let mut builder = rig.stream.checked_builder(&function);
    push(&mut builder, &2.0_f32);
    push(&mut builder, &tensor);
    assert!(matches!(
        unsafe { builder.launch(config(1, 256, 0)) },
        Err(Error::ParamCount { declared: 3, .. })
    ));
}

#[test]
fn an_unchecked_builder_keeps_its_arguments_in_order_and_compares_none() {
    let rig = Rig::new("8.6", [saxpy_function()]);
    let (stream, function, x, mut y) =
        (rig.context.new_stream().unwrap(), rig.function("saxpy"), buffer(&rig), buffer(&rig));
    let (_, expected) = rig.calls(|| unsafe {
        stream
            .launch_builder(&function)
            .arg(&2.0_f32)
            .arg(&x)
            .arg(&mut y)
            .arg(&7_u32)
            .launch(config(1, 256, 0))
    });
    let mut builder = stream.checked_builder(&function);
    builder.arg(&2.0_f32).unchecked().arg(&x);
    builder.arg(&mut y).arg(&7_u64);
    let (launched, calls) = rig.calls(|| unsafe { builder.launch(config(1, 256, 0)) });
    assert!(launched.is_ok());
    assert_eq!(calls, expected);
    assert!(matches!(unsafe { builder.launch(config(1, 256, 65_664)) }, Err(Error::NotOptedIn { .. })));
}

#[test]
fn the_events_around_a_launch_are_recorded_as_by_cudarcs_builder() {
    let rig = Rig::new("8.6", [Function::new("k", &[8])]);
    let (stream, function, mut y) = (rig.context.new_stream().unwrap(), rig.function("k"), buffer(&rig));
    macro_rules! calls {
        ($builder:expr) => {{
            let flags = sys::CUevent_flags::CU_EVENT_DEFAULT;
            let (events, calls) = rig.calls(|| {
                unsafe { $builder.arg(&mut y).record_kernel_launch(flags).launch(config(1, 32, 0)) }.unwrap()
            });
            assert!(events.is_some());
            let names = calls.into_iter().map(|call| call.name);
            Vec::from_iter(names.filter(|name| !name.starts_with("cuFunc") && !name.starts_with("cuCtx")))
        }};
    }
    let expected = calls!(stream.launch_builder(&function));
    assert_eq!(calls!(stream.checked_builder(&function)), expected);
    fn unchecked(mut builder: LaunchArgs<'_>) -> LaunchArgs<'_> {
        builder.unchecked();
        builder
    }
    assert_eq!(calls!(unchecked(stream.checked_builder(&function))), expected);
}

#[test]
fn a_kernel_judges_by_its_own_device_where_a_plan_asks_every_target() {
    #[launch_config(cc = ["8.6", "9.0"])]
    const BOTH: Plan;

    let (rig, tile) = (Rig::with_kernel("9.0", |k| k.opted_in_smem = Some(200_000)), config(1, 256, 200_000));
    assert!(matches!(BOTH.check(tile), Err(Error::SharedMemory { .. })));
    let kernel = BOTH.bind(rig.function("k")).unwrap();
    assert_eq!(kernel.check(tile).unwrap().shared_mem_bytes, 200_000);
    assert_eq!(launch_config::check(kernel.function(), tile).unwrap().shared_mem_bytes, 200_000);
    assert!(matches!(kernel.check(config(1, 256, 200_001)), Err(Error::NotOptedIn { .. })));
}

#[test]
fn a_shared_memory_mode_takes_the_place_of_the_opt_in() {
    // 1 requires a portable size, and 2 allows any that the opt-in could.
    let rig = Rig::with_kernel("9.0", |k| k.smem_mode = 2);
    let (large, k) = (config(1, 256, 100_000), load!(rig, cc = "9.0").unwrap());
    assert!(launch_config::check(&rig.function("k"), large).is_ok());
    assert_eq!(rig.launch(|| unsafe { k.launch_with(&rig.stream, large) }).smem, 100_000);
    assert!(matches!(k.kernel().check(config(1, 256, 300_000)), Err(Error::SharedMemory { .. })));

    for opted_in_smem in [None, Some(200_000)] {
        let rig = Rig::with_kernel("9.0", |k| (k.smem_mode, k.opted_in_smem) = (1, opted_in_smem));
        let message = launch(&rig, large, false).unwrap_err().to_string();
        assert!(message.contains("`CU_FUNC_ATTRIBUTE_SHARED_MEMORY_MODE` may not allow"), "{message}");
    }
}

#[test]
fn a_function_is_not_taken_for_one_of_a_module_that_is_gone() {
    let rig = Rig::with_kernel("8.6", |_| {});
    for (sizes, is_right) in [(vec![4], true), (vec![4, 4], false)] {
        rig.device(|device| device.functions[0].param_sizes = sizes);
        rig.device(|device| device.next_handles = vec![0xF000, 0xF100]);
        let function = rig.context.load_module(".version 7.0".into()).unwrap().load_function("k").unwrap();
        assert_eq!(function.cu_function().addr(), 0xF000);
        let launched = unsafe { rig.stream.checked_builder(&function).arg(&7_u32).launch(config(1, 256, 0)) };
        assert_eq!(launched.is_ok(), is_right);
    }
}
