//! What `load` and `bind` make of the real function and device.

use crate::*;
use cuda_double::{Device, Limits};
use launch_config::Error;

fn opted_in(rig: &Rig) -> Option<u32> {
    let handle = rig.function("k").cu_function().addr();
    rig.device(|device| device.function(handle).unwrap().opted_in_smem)
}

#[test]
fn load_refuses_real_registers_that_do_not_fit_the_block() {
    let error =
        load!(Rig::with_kernel("8.6", |k| k.regs = 65), cc = "8.0", regs = 64, block = 1024).unwrap_err();
    assert!(matches!(error, Error::Registers { regs: 65, needed: 73728, limit: 65536, .. }), "{error}");
}

#[test]
fn verify_reports_a_kernel_that_fits_but_is_over_its_budget() {
    for (regs, static_smem, expected) in [
        (64, 128, None),
        (65, 128, Some("the kernel uses 65 registers a thread on cc 8.6, over `regs = 64`")),
        (
            64,
            129,
            Some("the kernel uses 129 bytes of static shared memory on cc 8.6, over `static_smem = 128`"),
        ),
    ] {
        let rig = Rig::with_kernel("8.6", |k| (k.regs, k.static_smem) = (regs, static_smem));
        let k = load!(rig, cc = "8.6", regs = 64, static_smem = 128).unwrap();
        assert_eq!(k.kernel().verify().err().map(|error| error.to_string()).as_deref(), expected);
        assert_eq!(rig.launch(|| unsafe { k.launch(&rig.stream, 1) }).block, [256, 1, 1]);
    }
}

#[test]
fn load_refuses_a_block_over_the_real_launch_bounds() {
    let error =
        load!(Rig::with_kernel("8.6", |k| k.launch_bounds = Some(128)), cc = "8.6", block = 256).unwrap_err();
    assert!(matches!(error, Error::LaunchBounds { threads: 256, limit: 128, .. }), "{error}");
}

#[test]
fn load_checks_the_signature_against_the_drivers_parameters() {
    let load = |sizes: &[usize]| {
        Saxpy::load(&Rig::new("8.6", [Function::new("saxpy", sizes)]).module).unwrap_err().to_string()
    };
    assert_eq!(load(&[4, 8, 8]), "the signature has 4 parameters, but the kernel takes 3");
    assert_eq!(load(&[4, 8, 8, 8]), "parameter 4 is 4 bytes, but the kernel takes 8");
}

#[test]
fn load_opts_in_when_both_kinds_of_shared_memory_pass_48_kib() {
    for (static_smem, expected) in [(0, None), (16, Some(49152))] {
        let rig = Rig::with_kernel("8.6", |k| k.static_smem = static_smem);
        let k = load!(rig, cc = "8.6", smem = 49152, min_occupancy = 0).unwrap();
        assert_eq!(opted_in(&rig), expected);
        assert_eq!(rig.launch(|| unsafe { k.launch(&rig.stream, 1) }).smem, 49152);
    }
}

#[test]
fn two_plans_do_not_lower_each_others_opt_in() {
    let rig = Rig::with_kernel("8.6", |_| {});
    let large = load!(rig, cc = "8.6", smem = 90_000, min_occupancy = 0).unwrap();
    load!(rig, cc = "8.6", smem = 60_000, min_occupancy = 0).unwrap();
    assert_eq!(opted_in(&rig), Some(90_000));
    assert_eq!(rig.launch(|| unsafe { large.launch(&rig.stream, 1) }).smem, 90_000);
}

#[test]
fn launch_with_refuses_bytes_that_nothing_has_opted_in_to() {
    let rig = Rig::with_kernel("8.6", |_| {});
    let k = load!(rig, cc = "8.6").unwrap();
    let error = unsafe { k.launch_with(&rig.stream, config(1, 256, 60_000)) }.unwrap_err();
    assert!(matches!(error, Error::NotOptedIn { bytes: 60_000, limit: 49152, .. }), "{error}");
}

#[test]
fn the_carveout_is_set_on_the_function() {
    let rig = Rig::with_kernel("8.6", |_| {});
    let handle = load!(rig, cc = "8.6", carveout = 25).unwrap().kernel().function().cu_function().addr();
    assert_eq!(rig.device(|device| device.function(handle).unwrap().carveout), Some(25));
}

#[test]
fn a_device_that_is_no_target_is_judged_by_its_own_limits() {
    let future = |smem_per_block_optin| {
        let limits = Limits { major: 15, smem_per_block_optin, smem_per_sm: 300_000, ..Limits::of("12.0") };
        let mut device = Device::new(limits, 200);
        device.functions.push(Function::new("k", &[]));
        Rig::of(device)
    };
    for (rig, fits) in [
        (Rig::with_kernel("8.0", |_| {}), true),
        (Rig::with_kernel("7.5", |_| {}), false),
        (future(90_000), true),
        (future(89_999), false),
    ] {
        match load!(rig, cc = "8.6", smem = 90_000, min_occupancy = 0) {
            Ok(k) => assert!(fits && rig.launch(|| unsafe { k.launch(&rig.stream, 1) }).smem == 90_000),
            Err(error) => assert!(!fits && matches!(error, Error::SharedMemory { .. }), "{error}"),
        }
    }
}

#[test]
fn a_bound_kernel_reports_its_real_occupancy_and_waves() {
    // 64 registers give 4 blocks of 256 on each of 82 SMs.
    let k = load!(Rig::with_kernel("8.6", |k| k.regs = 64), cc = "8.6").unwrap();
    assert_eq!((k.kernel().occupancy().blocks(), k.kernel().occupancy().warps()), (4, 32));
    let waves = k.kernel().waves((328 + 82) * 256).unwrap();
    assert_eq!((waves.blocks_per_wave(), waves.count(), waves.idle_share()), (328, 2, 0.75));
}

#[test]
fn a_function_that_binds_can_launch_its_own_large_site() {
    #[launch_config(cc = "8.6", min_occupancy = 0)]
    fn launch(rig: &Rig) -> Result<(), Error> {
        let kernel = PLAN.bind(rig.function("k"))?;
        let config = LaunchConfig { grid_dim: (1, 1, 1), block_dim: (256, 1, 1), shared_mem_bytes: 70_000 };
        unsafe { rig.stream.launch_builder(kernel.function()).launch(config) }.unwrap();
        Ok(())
    }
    let rig = Rig::with_kernel("8.6", |_| {});
    assert_eq!(rig.launch(|| launch(&rig)).smem, 70_000);
}
