//! Launchers that read their kernel's file.

use crate::*;
use launch_config_tests::fixture;

#[launch_config(from = "fixtures/zstd.fatbin")]
mod kernels {
    use launch_config::launch_config;

    pub unsafe fn reverse(data: &mut [f32]);

    #[launch_config(min_occupancy = 40)]
    pub unsafe fn hungry(data: &mut [f32], rounds: i32);

    #[launch_config(name = "ops::clear")]
    pub unsafe fn clear(out: &mut [f32]);
}

#[launch_config(from = "fixtures/exact.ptx")]
unsafe fn exact(out: &mut [f32], unused: u16);

#[test]
fn load_embedded_loads_the_very_file_that_was_checked() {
    let rig = Rig::new("9.0", []);
    let reverse = kernels::Reverse::load_embedded(&rig.context).unwrap();
    let exact = Exact::load_embedded(&rig.context).unwrap();
    let files = ["zstd.fatbin", "exact.ptx"].map(|name| std::fs::read(fixture(name)).unwrap());
    assert!(rig.device(|device| device.images[1..] == files));
    assert_eq!(reverse.kernel().verify(), Ok(()));

    let mut data = buffer(&rig);
    assert_eq!(
        rig.launch(|| unsafe { reverse.launch(&rig.stream, 1, &mut data) }).block,
        [128, 1, 1],
        "its launch bounds"
    );
    assert_eq!(
        rig.launch(|| unsafe { exact.launch(&rig.stream, (1, 1), &mut data, 0) }).block,
        [16, 8, 1],
        "its required block"
    );
}

#[test]
fn a_cpp_kernel_is_loaded_by_its_symbol() {
    let rig = Rig::new("8.6", []);
    let (clear, mut out) = (kernels::Clear::load_embedded(&rig.context).unwrap(), buffer(&rig));
    assert_eq!(rig.launch(|| unsafe { clear.launch(&rig.stream, 1, &mut out) }).kernel, "_ZN3ops5clearEPi");
}

#[test]
fn the_targets_and_their_registers_are_the_files() {
    let report = kernels::Hungry::PLAN.to_string();
    assert!(report.contains("\ncc 8.6: ") && report.contains("\ncc 9.0: "), "{report}");
    assert_eq!(report.matches("72 a thread").count(), 2, "{report}");
    assert!(Exact::PLAN.to_string().contains("PTX has no register count"));
}

#[test]
fn a_device_that_the_file_has_no_code_for_is_an_error() {
    let error = kernels::Hungry::load_embedded(&Rig::new("7.5", []).context).unwrap_err();
    assert!(error.to_string().ends_with("(CUDA_ERROR_NO_BINARY_FOR_GPU)"), "{error}");
}

#[test]
fn launchers_that_embed_one_file_load_it_once_for_each_context() {
    #[launch_config(from = "fixtures/zstd.fatbin")]
    unsafe fn saxpy(a: f32, x: &[f32], y: &mut [f32], n: u32);

    for rig in [Rig::new("9.0", []), Rig::new("8.6", [])] {
        let launchers = (
            kernels::Reverse::load_embedded(&rig.context).unwrap(),
            kernels::Hungry::load_embedded(&rig.context).unwrap(),
            Saxpy::load_embedded(&rig.context).unwrap(),
        );
        assert_eq!(rig.device(|device| device.images.len()), 2, "the rig's own module, and the file");
        drop(launchers);
        assert_eq!(rig.leaks(), 0);
    }
}

#[test]
fn a_grid_counts_clusters_where_the_kernel_says_so() {
    #[launch_config(from = "fixtures/clusters.ptx")]
    unsafe fn counts_clusters(y: &mut [f32]);

    assert!(CountsClusters::PLAN.check(config(3, 1, 0)).is_ok());
    assert!(Exact::PLAN.check(config(3, 1, 0)).is_err(), "a block of 1 needs `__block_size__`");
    assert_eq!(CountsClusters::PLAN.config(1024).unwrap().grid_dim, (4, 1, 1));
    for rig in [Rig::new("9.0", []), Rig::new("12.0", [])] {
        let (k, mut y) = (CountsClusters::load_embedded(&rig.context).unwrap(), buffer(&rig));
        assert_eq!(rig.launch(|| unsafe { k.launch(&rig.stream, 1024, &mut y) }).grid, [4, 1, 1]);
        assert_eq!(rig.launch(|| unsafe { k.launch(&rig.stream, 513, &mut y) }).grid, [3, 1, 1]);
        assert_eq!(k.kernel().waves(1024).unwrap().blocks(), 8);
        assert_eq!(
            rig.launch(|| unsafe { k.launch_with(&rig.stream, config(3, 1, 0), &mut y) }).block,
            [1; 3]
        );
        let refusal = rig.refusal(|| unsafe { k.launch_with(&rig.stream, config(3, 64, 0), &mut y) });
        assert_eq!(refusal, "the block is 64, but the kernel requires 128");
    }
}
