//! Modules that the driver refuses.

use crate::*;
use cuda_double::status;
use cudarc::nvrtc::Ptx;
use launch_config::{Error, load_function, load_module};
use launch_config_tests::fixture;

#[launch_config(from = "fixtures/kernels.ptx", name = "saxpy")]
unsafe fn embedded(a: f32, x: &[f32], y: &mut [f32], n: u32);

/// The fixture in each form that cudarc takes. nvcc 13.5 has made it for cc 9.0, as version 9.5.
fn forms() -> [Ptx; 3] {
    let text = std::fs::read_to_string(fixture("kernels.ptx")).unwrap();
    [
        Ptx::from_file(fixture("kernels.ptx")),
        Ptx::from_binary(format!("{text}\0").into()),
        Ptx::from_src(text.replace('\n', "\r\n")),
    ]
}

fn messages(rig: &Rig) -> Vec<String> {
    let errors = forms().map(|ptx| load_module(&rig.context, ptx).unwrap_err());
    errors
        .into_iter()
        .chain([Embedded::load_embedded(&rig.context).unwrap_err()])
        .map(|error| error.to_string())
        .collect()
}

#[test]
fn a_module_that_loads_is_cudarcs() {
    let rig = Rig::new("9.0", []);
    assert!(
        forms().into_iter().all(|ptx| load_module(&rig.context, ptx).unwrap().load_function("saxpy").is_ok())
    );
}

#[test]
fn ptx_that_is_newer_than_the_driver_gives_both_versions() {
    for (driver, words) in [
        ((12040, (8, 4)), "12.4 and reads versions up to 8.4"),
        ((12080, (8, 7)), "12.8 and reads versions up to 8.7"),
    ] {
        let rig = Rig::new("9.0", []);
        rig.device(|device| device.driver = driver);
        for message in messages(&rig) {
            assert!(
                message.contains(&format!(
                    "the PTX is version 9.5, but the driver is that of CUDA {words}; update the driver"
                )),
                "{message}"
            );
        }
    }
}

#[test]
fn code_for_another_device_says_what_to_compile_for() {
    let rig = Rig::new("7.5", []);
    for message in messages(&rig) {
        assert!(message.contains("the PTX is for cc 9.0, which does not run on Driver Double, cc 7.5; compile it with `-arch=sm_75`"), "{message}");
    }
    let module = load_module(&rig.context, Ptx::from_file(fixture("zstd.fatbin"))).unwrap();
    let message = Saxpy::load(&module).unwrap_err().to_string();
    assert!(
        message
            .contains("there is no code that runs on Driver Double, cc 7.5; compile it with `-arch=sm_75`"),
        "{message}"
    );
}

#[test]
fn a_failed_call_during_the_explanation_leaves_the_drivers_own_error() {
    let rig = Rig::new("7.5", []);
    let load = || load_module(&rig.context, Ptx::from_file(fixture("kernels.ptx"))).unwrap_err().to_string();
    let (_, calls) = rig.calls(load);
    for index in calls.iter().position(|call| call.name == "cuModuleLoad").unwrap() + 1..calls.len() {
        rig.device(|device| device.fail_at = Some((device.calls.len() + index, status::UNKNOWN)));
        assert!(load().ends_with("(CUDA_ERROR_INVALID_PTX)"), "call {index}");
    }
}

#[test]
fn ptx_with_a_mistake_gives_the_drivers_log() {
    let (rig, dir) = (Rig::new("8.6", []), tempfile::tempdir().unwrap());
    // The mistake is far past the part that tells the version.
    let text = format!(".version 7.0\r\n.target sm_75\r\n{}no_such_instruction;", "// café\r\n".repeat(5000));
    let path = dir.path().join("a café.ptx");
    std::fs::write(&path, &text).unwrap();
    for ptx in [Ptx::from_file(path), Ptx::from_binary(format!("{text}\0").into()), Ptx::from_src(text)] {
        assert_eq!(
            load_module(&rig.context, ptx).unwrap_err().to_string(),
            "the driver failed to load the module: the PTX does not compile (CUDA_ERROR_INVALID_PTX)
  = note: ptxas application ptx input, line 5003; error   : Not a name of any known instruction: 'no_such_instruction'
  = note: ptxas fatal   : Ptx assembly aborted due to errors"
        );
    }
    assert_eq!(rig.leaks(), 0);
}

#[test]
fn a_missing_kernel_is_named_with_those_that_may_be_meant() {
    let symbols =
        ["affine_f32", "affine_f64", "_Z5saxpyfPKfPfj", "_ZN2v14fillIiEEvPT_S1_", "_Z7fill_upPf", "gather"];
    let rig = Rig::new("8.6", symbols.map(|symbol| Function::new(symbol, &[])));
    let cpp = |symbol| {
        format!("help: C++ has given it the symbol `{symbol}`; load that, or declare it `extern \"C\"`")
    };
    for (name, help) in [
        ("affine_f16", "help: did you mean `affine_f32` or `affine_f64`?".to_string()),
        ("gather_u8", "help: did you mean `gather`?".into()),
        ("saxpy", cpp("_Z5saxpyfPKfPfj")),
        ("v1::fill<int>", cpp("_ZN2v14fillIiEEvPT_S1_")),
        ("fill", cpp("_ZN2v14fillIiEEvPT_S1_") + "\n  = help: did you mean `_Z7fill_upPf`?"),
        ("unknown", "note: it has `affine_f32`, `affine_f64`, `_Z5saxpyfPKfPfj` and 3 more".into()),
    ] {
        let error = load_function(&rig.module, name).unwrap_err();
        assert_eq!(
            error.to_string(),
            format!(
                "the driver failed to load the kernel `{name}`: the module has no kernel of that name (CUDA_ERROR_NOT_FOUND)\n  = {help}"
            )
        );
        assert!(matches!(error, Error::Load { kernel, .. } if kernel == name));
    }
    assert_eq!(Saxpy::load(&rig.module).unwrap_err(), load_function(&rig.module, "saxpy").unwrap_err());
    assert!(load_function(&rig.module, "gather").is_ok() && load_function(&rig.module, "gather\0").is_err());
}
