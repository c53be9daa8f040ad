//! The dry run in `checked_builder` and in launchers. `ptx/` tests what it finds in a kernel.

use crate::*;
use cudarc::driver::{CudaFunction, CudaModule, DevicePtr, DeviceRepr, PushKernelArg};
use cudarc::nvrtc::Ptx;
use launch_config::{CheckedBuilder, CheckedLaunch, Error, KernelArg};
use launch_config_tests::fixture;
use std::sync::Arc;

const PTX: &str = include_str!("../../fixtures/dry_run.ptx");

fn rig() -> (Rig, Arc<CudaModule>) {
    let rig = Rig::new("8.6", []);
    let module = launch_config::load_module(&rig.context, PTX.into()).unwrap();
    (rig, module)
}

fn floats(rig: &Rig, len: usize) -> CudaSlice<f32> {
    rig.stream.alloc_zeros(len).unwrap()
}

/// The name of the error's variant, or "launched".
fn verdict<T>(outcome: Result<T, Error>) -> String {
    outcome.map_or_else(|error| format!("{error:?}").split(' ').next().unwrap().into(), |_| "launched".into())
}

/// Launches 1024 threads on a buffer of `len` floats.
fn fill(rig: &Rig, function: &CudaFunction, len: usize, n: i32) -> Result<(), Error> {
    unsafe {
        rig.stream.checked_builder(function).arg(&mut floats(rig, len)).arg(&n).launch(config(4, 256, 0))
    }
    .map(drop)
}

#[test]
fn the_readmes_launcher_refuses_buffers_of_1000_items() {
    #[launch_config(from = "../examples/prepared/kernels/saxpy.cu", work = n)]
    unsafe fn saxpy(a: f32, x: &[f32], y: &mut [f32], n: u32);

    let rig = Rig::new("8.6", []);
    let ptx = include_str!("../../../examples/prepared/kernels/saxpy.ptx");
    let saxpy = Saxpy::load(&launch_config::load_module(&rig.context, ptx.into()).unwrap()).unwrap();
    let (x, mut y) = (floats(&rig, 1000), floats(&rig, 1000));
    let (outcome, calls) = rig.calls(|| unsafe { saxpy.launch(&rig.stream, 2.0, &x, &mut y, 1_000_000) });
    assert!(calls.iter().all(|call| call.launch.is_none()));
    assert_eq!(
        outcome.unwrap_err().to_string(),
        "`saxpy` would read past the end of argument 2 (`x`), which has 4000 bytes
  = note: thread 63 of block 3906 reads bytes 3999996..4000000
  = help: if the launch is meant as it is, `allow(dry_run)` in the attribute skips the dry run"
    );
    assert_eq!(rig.launch(|| unsafe { saxpy.launch(&rig.stream, 2.0, &x, &mut y, 1000) }).grid, [4, 1, 1]);
}

#[test]
fn the_builder_refuses_each_fault_and_names_the_way_out() {
    let ((rig, module), unchecked, partial) = (rig(), "`unchecked()`", "`partial_grid()`");
    let mut y = floats(&rig, 1024);
    // The kernel, the start of its view, `n` and the config; then the verdict and the way out.
    for (name, start, n, config, expected, way_out) in [
        ("fill", 0, 1024, config(4, 256, 0), "launched", ""),
        ("fill", 1, 1024, config(4, 256, 0), "OutOfBounds", "pass a longer view"),
        ("fill", 0, 1000, config(3, 256, 0), "WorkLeftOut", partial),
        ("fill4", 4, 255, config(1, 256, 0), "launched", ""),
        ("fill4", 2, 255, config(1, 256, 0), "MisalignedAccess", unchecked),
        ("positive", 0, 1, config(1, 32, 0), "launched", ""),
        ("positive", 0, 0, config(1, 32, 0), "Assertion", unchecked),
        ("swap_pairs", 0, 0, config(1, 256, 1024), "launched", ""),
        ("swap_pairs", 0, 0, config(1, 256, 1020), "SharedOutOfBounds", unchecked),
    ] {
        let (function, mut view) = (module.load_function(name).unwrap(), y.slice_mut(start..));
        let mut builder = rig.stream.checked_builder(&function);
        let (outcome, calls) = rig.calls(|| unsafe { builder.arg(&mut view).arg(&n).launch(config) });
        assert_eq!(calls.iter().any(|call| call.launch.is_some()), expected == "launched", "{name}");
        assert!(
            outcome.as_ref().err().is_none_or(|error| error.to_string().contains(way_out)),
            "{outcome:?}"
        );
        assert_eq!(verdict(outcome), expected, "{name}");
        let in_part = verdict(unsafe { builder.partial_grid().launch(config) });
        assert_eq!(in_part, if way_out == partial { "launched" } else { expected }, "{name}");
        builder.unchecked();
        assert_eq!(verdict(unsafe { builder.launch(config) }), "launched", "{name}");
    }
}

#[test]
fn only_the_end_of_a_view_gets_the_help_to_pass_a_longer_one() {
    #[launch_config(cc = "8.6", work = n)]
    unsafe fn fill(y: &mut [f32], n: i32);

    let (rig, module) = rig();
    let (launcher, function) = (Fill::load(&module).unwrap(), module.load_function("fill").unwrap());
    let (stream, mut y) = (&rig.stream, floats(&rig, 1000));
    let mut unified = unsafe { rig.context.alloc_unified::<f32>(1000, true) }.unwrap();
    let help = |error: Error| error.to_string().split_once("= help: ").unwrap().1.to_owned();
    let longer = "if the kernel is meant to reach further into the allocation, pass a longer view";
    for outcome in [
        unsafe { launcher.launch(stream, &mut y.slice_mut(..999), 1000) },
        unsafe { launcher.launch(stream, &mut unified.slice_mut(..999), 1000) },
        unsafe {
            stream.checked_builder(&function).arg(&y.slice(..999)).arg(&1000).launch(config(4, 256, 0))
        }
        .map(drop),
    ] {
        assert_eq!(help(outcome.unwrap_err()), longer);
    }
    assert_eq!(
        help(unsafe { launcher.launch(stream, &mut y, 1001) }.unwrap_err()),
        "if the launch is meant as it is, `allow(dry_run)` in the attribute skips the dry run"
    );
}

#[test]
fn a_config_that_cannot_launch_is_named_before_what_its_threads_do() {
    let (rig, module) = rig();
    let (function, mut y) = (module.load_function("fill").unwrap(), floats(&rig, 1024));
    for (config, expected) in [
        (config(1, 2048, 0), "TooManyThreads"),
        (config(0, 256, 0), "EmptyGrid"),
        (config(1, 0, 0), "EmptyBlock"),
    ] {
        assert_eq!(
            verdict(unsafe { rig.stream.checked_builder(&function).arg(&mut y).arg(&2048).launch(config) }),
            expected
        );
    }
}

#[test]
fn a_signature_chooses_how_much_is_checked() {
    let (rig, module) = rig();
    let mut y = floats(&rig, 1000);
    // The verdicts for `launch` and `launch_with`: each with too few blocks, and then with too large an `n`.
    macro_rules! verdicts {
        ($($keys:tt)*) => {{
            #[launch_config(cc = "8.6", block = 256, work = n / 2, $($keys)*)]
            unsafe fn fill(y: &mut [f32], n: i32);
            let (fill, stream) = (Fill::load(&module).unwrap(), &rig.stream);
            [
                verdict(unsafe { fill.launch(stream, &mut y, 1000) }),
                verdict(unsafe { fill.launch_with(stream, config(3, 256, 0), &mut y, 1000) }),
                verdict(unsafe { fill.launch_with(stream, config(4, 256, 0), &mut y, 1001) }),
            ]
        }};
    }
    assert_eq!(verdicts!(), ["WorkLeftOut", "launched", "OutOfBounds"]);
    assert_eq!(verdicts!(covers_work), ["WorkLeftOut", "WorkLeftOut", "OutOfBounds"]);
    assert_eq!(verdicts!(covers_work, allow(uncovered_work)), ["launched", "launched", "OutOfBounds"]);
    assert_eq!(verdicts!(allow(dry_run)), ["launched"; 3]);
}

#[test]
fn every_kind_of_parameter_reaches_the_dry_run() {
    #[derive(Clone, Copy)]
    #[repr(C)]
    struct Span(i8, i64);
    unsafe impl DeviceRepr for Span {}

    #[launch_config(cc = "8.6", work = span.1)]
    unsafe fn fill_span(y: Option<&mut [f32]>, span: Span);
    #[launch_config(cc = "8.6", name = "fill", work = n)]
    unsafe fn raw(y: *mut f32, n: i32);

    let (rig, module) = rig();
    let (fill, raw, stream) = (FillSpan::load(&module).unwrap(), Raw::load(&module).unwrap(), &rig.stream);
    let (mut y, mut unified) =
        (floats(&rig, 1000), unsafe { rig.context.alloc_unified::<f32>(1000, true) }.unwrap());
    for (n, expected) in [(1000, "launched"), (1001, "OutOfBounds")] {
        assert_eq!(verdict(unsafe { fill.launch(stream, Some(&mut y), Span(1, n)) }), expected);
        assert_eq!(verdict(unsafe { fill.launch(stream, Some(&mut unified), Span(1, n)) }), expected);
    }
    assert_eq!(verdict(unsafe { fill.launch(stream, None, Span(1, 1)) }), "OutOfBounds");
    let address = y.device_ptr(stream).0;
    for (address, expected) in [(address, "launched"), (address + 2, "MisalignedAccess"), (0, "OutOfBounds")]
    {
        assert_eq!(
            verdict(unsafe { raw.launch(stream, address, 5000) }),
            expected,
            "a raw address has no ends"
        );
    }
}

#[test]
fn wrappers_keep_the_lengths() {
    struct Job<'a>(CheckedBuilder<'a>);
    impl<'a> Job<'a> {
        fn arg<How>(&mut self, value: impl KernelArg<'a, How>) -> &mut Self {
            self.0.arg(value);
            self
        }
    }

    struct OrNull<'a>(Option<&'a CudaSlice<f32>>);
    unsafe impl<'a> PushKernelArg<OrNull<'a>> for CheckedBuilder<'a> {
        fn arg(&mut self, buffer: OrNull<'a>) -> &mut Self {
            if let Some(buffer) = buffer.0 { self.arg(buffer) } else { self.arg(&0_u64) }
        }
    }

    let (rig, module) = rig();
    let (function, y) = (module.load_function("fill").unwrap(), floats(&rig, 1000));
    for (y, n, expected) in [
        (Some(&y), 1000, "launched"),
        (Some(&y), 1001, "OutOfBounds"),
        (None, 1, "OutOfBounds"),
        (None, 0, "launched"),
    ] {
        let mut job = Job(rig.stream.checked_builder(&function));
        assert_eq!(
            verdict(unsafe { job.arg(OrNull(y)).arg(&n).0.launch(config(4, 256, 0)) }),
            expected,
            "{n}"
        );
    }
}

#[test]
fn ptx_is_kept_however_it_is_given() {
    let (rig, folder) = (Rig::new("8.6", []), tempfile::tempdir().unwrap());
    let file = |name: &str, bytes: &[u8]| {
        std::fs::write(folder.path().join(name), bytes).unwrap();
        Ptx::from_file(folder.path().join(name))
    };
    for (index, ptx) in [
        Ptx::from_src(PTX),
        Ptx::from_binary([PTX.as_bytes(), &[0]].concat()),
        Ptx::from_file(fixture("dry_run.ptx")),
        file("my (\"new\") \\ cafe\u{301} é's.ptx", PTX.as_bytes()),
        file("crlf.ptx", PTX.replace('\n', "\r\n").as_bytes()),
    ]
    .into_iter()
    .enumerate()
    {
        let function = launch_config::load_module(&rig.context, ptx).unwrap().load_function("fill").unwrap();
        assert_eq!(
            [1000, 1001].map(|n| verdict(fill(&rig, &function, 1000, n))),
            ["launched", "OutOfBounds"],
            "{index}"
        );
    }

    #[launch_config(from = "fixtures/dry_run.ptx", name = "fill", cc = "8.6", work = n)]
    unsafe fn embedded(y: &mut [f32], n: i32);
    let embedded = Embedded::load_embedded(&rig.context).unwrap();
    assert_eq!(
        verdict(unsafe { embedded.launch(&rig.stream, &mut floats(&rig, 1000), 1001) }),
        "OutOfBounds"
    );
}

#[test]
fn what_has_no_readable_ptx_launches_and_has_its_arguments_compared() {
    let rig = Rig::new("8.6", [Function::new("fill", &[8, 4])]);
    let cubin = std::fs::read(fixture("kernels.sm_86.cubin")).unwrap();
    let ours = [
        PTX[..PTX.find("st.global").unwrap()].into(),
        PTX.replace("address_size 64", "address_size 32").into(),
        Ptx::from_binary(cubin),
    ];
    let modules = ours.map(|ptx| launch_config::load_module(&rig.context, ptx).unwrap());
    for module in modules.iter().chain([&rig.context.load_module(PTX.into()).unwrap()]) {
        let function = module.load_function("fill").unwrap();
        assert_eq!(fill(&rig, &function, 1000, 1001), Ok(()));
        assert_eq!(
            verdict(unsafe { rig.stream.checked_builder(&function).launch(config(1, 1, 0)) }),
            "ParamCount"
        );
    }
}

#[test]
fn the_ptx_gives_the_parameters_and_the_driver_only_the_name() {
    let (rig, module) = rig();
    let (function, mut y) = (module.load_function("fill").unwrap(), floats(&rig, 1024));
    let mut builder = rig.stream.checked_builder(&function);
    builder.arg(&mut y);
    let mut launch = |n| {
        let (outcome, calls) = rig.calls(|| unsafe {
            Option::into_iter(n).fold(&mut builder, CheckedBuilder::arg).launch(config(4, 256, 0))
        });
        (verdict(outcome), Vec::from_iter(calls.into_iter().map(|call| call.name)))
    };
    assert_eq!(launch(None), ("ParamCount".into(), vec!["cuFuncGetName"]));
    assert_eq!(launch(Some(&1024)), ("launched".into(), vec!["cuCtxGetCurrent", "cuLaunchKernel"]));
}

#[test]
fn a_reused_handle_is_never_judged_by_the_ptx_of_a_dropped_module() {
    let rig = Rig::new("8.6", []);
    let idle = ".version 7.0\n.target sm_75\n.address_size 64\n.visible .entry fill(.param .u64 y, .param .u32 n) { ret; }";
    for (ptx, is_kept, expected) in [
        (PTX, true, "OutOfBounds"),
        (idle, true, "launched"),
        (PTX, true, "OutOfBounds"),
        (idle, false, "launched"),
    ] {
        rig.device(|device| device.next_handles = vec![0xE000, 0xE100]);
        let module = match is_kept {
            true => launch_config::load_module(&rig.context, ptx.into()).unwrap(),
            false => rig.context.load_module(ptx.into()).unwrap(),
        };
        let function = module.load_function("fill").unwrap();
        assert_eq!(function.cu_function().addr(), 0xE000);
        assert_eq!(verdict(fill(&rig, &function, 1000, 1001)), expected);
    }
}

#[test]
fn many_threads_get_their_own_verdicts_while_modules_come_and_go() {
    let (rig, shared) = rig();
    std::thread::scope(|scope| {
        for thread in 0..8 {
            let (rig, shared) = (&rig, &shared);
            scope.spawn(move || {
                for len in (1..=1000).skip(thread).step_by(17) {
                    let own = launch_config::load_module(&rig.context, PTX.into()).unwrap();
                    for function in [shared, &own].map(|module| module.load_function("fill").unwrap()) {
                        let verdicts =
                            [0, 1].map(|more| verdict(fill(rig, &function, len, len as i32 + more)));
                        assert_eq!(verdicts, ["launched", "OutOfBounds"], "{len}");
                    }
                }
            });
        }
    });
}
