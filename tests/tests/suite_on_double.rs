//! The GPU suite's own code, run on the double. This says nothing about a real GPU.

#![cfg(target_os = "linux")]

mod suite;

use cuda_double::Function;
use launch_config::arch::Arch;
use launch_config_tests::Rig;
use suite::kernels::{KERNELS, Kernel};

#[test]
fn the_checks_pass_on_each_capability_since_pascal() {
    // The double compiles no PTX, so it is told the registers.
    let function = |kernel: &Kernel| Function {
        regs: kernel.values + 4,
        static_smem: kernel.static_smem,
        launch_bounds: kernel.launch_bounds,
        ..Function::new(&kernel.name(), &[8])
    };
    for cc in Arch::all().iter().map(Arch::cc).filter(|cc| cc.major() >= 6) {
        let counting = suite::counting::kernels().into_iter().map(|kernel| kernel.function);
        let rig = Rig::new(&cc.to_string(), KERNELS.iter().map(function).chain(counting));
        suite::CHECKS.iter().chain([&suite::LAST]).for_each(|(name, check)| {
            check(&rig.context).unwrap_or_else(|error| panic!("{name} on {cc}: {error}"))
        });
    }
}

#[test]
fn each_example_launches_and_notices_that_nothing_was_computed() {
    let grids = [(3907, 1), (391, 1), (391, 1), (32, 76), (492, 1), (10, 10), (492, 1), (3907, 1)];
    assert_eq!(suite::EXAMPLES.len(), grids.len());
    for ((name, run), (x, y)) in suite::EXAMPLES.iter().zip(grids) {
        let rig = Rig::new("8.6", []);
        let (outcome, calls) = rig.calls(|| run(&rig.context));
        let error = outcome.unwrap_err().to_string();
        assert!(error.contains("on the GPU and"), "{name}: {error}");
        assert_eq!(calls.into_iter().find_map(|call| call.launch).unwrap().grid, [x, y, 1], "{name}");
    }
}

/// `.ci/run` runs this.
#[test]
#[ignore = "needs ptxas on the path"]
fn ptxas_gives_the_suites_kernels_the_registers_that_they_are_meant_to_have() {
    let dir = tempfile::tempdir().unwrap();
    std::fs::write(dir.path().join("suite.ptx"), suite::kernels::ptx()).unwrap();
    let log = std::process::Command::new("ptxas")
        .args(["-v", "-arch=sm_90", "suite.ptx"])
        .current_dir(&dir)
        .output()
        .unwrap();
    assert!(log.status.success(), "{}", String::from_utf8_lossy(&log.stderr));
    let file = launch_config_kernel_info::KernelFile::from_bytes(log.stderr).unwrap();
    let mut regs = Vec::new();
    for kernel in KERNELS {
        let compiled = file.find(&kernel.name(), file.images()[0].cc()).unwrap();
        assert!(compiled.regs().unwrap() >= kernel.values, "{compiled:?}");
        assert_eq!(compiled.static_smem(), kernel.static_smem);
        regs.push(compiled.regs().unwrap());
    }
    assert!(regs.is_sorted_by(|a, b| a.div_ceil(8) < b.div_ceil(8)), "each is a size of its own: {regs:?}");
}

/// `.ci/run` runs this.
#[test]
#[ignore = "needs ptxas on the path"]
fn ptxas_takes_the_counting_kernels() {
    let dir = tempfile::tempdir().unwrap();
    for kernel in suite::counting::kernels() {
        std::fs::write(dir.path().join("kernel.ptx"), kernel.ptx()).unwrap();
        let mut ptxas = std::process::Command::new("ptxas");
        let log = ptxas.args(["-arch=sm_90", "kernel.ptx"]).current_dir(&dir).output().unwrap();
        assert!(log.status.success(), "{}{}", kernel.ptx(), String::from_utf8_lossy(&log.stderr));
    }
}

/// `.ci/run` runs this.
#[test]
#[ignore = "needs NVRTC on the library path"]
fn the_example_with_nvrtc_launches_and_notices_that_nothing_was_computed() {
    let rig = Rig::new("8.6", []);
    let (outcome, calls) = rig.calls(|| prepared::with_nvrtc::run(&rig.context));
    assert!(outcome.unwrap_err().to_string().contains("on the GPU and"));
    assert_eq!(calls.into_iter().find_map(|call| call.launch).unwrap().kernel, "scale_f32");
}
