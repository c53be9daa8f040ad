//! Grid-stride, cooperative and cluster launches.

use crate::*;
use launch_config::Error;

#[test]
fn a_grid_stride_launch_fills_the_bound_device_once() {
    // The blocks of 256 that an SM holds, by NVIDIA's limits on warps and registers.
    for (cc, regs, blocks_per_sm) in
        [("8.6", 32, 6), ("8.6", 64, 4), ("7.5", 32, 4), ("9.0", 32, 8), ("6.1", 128, 2)]
    {
        let rig = Rig::with_kernel(cc, |k| k.regs = regs);
        let k = load!(rig, gpu = "A100", block = 256, grid_stride).unwrap();
        assert_eq!(
            rig.launch(|| unsafe { k.launch(&rig.stream, u64::MAX) }).grid,
            [82 * blocks_per_sm, 1, 1]
        );
        assert_eq!(rig.launch(|| unsafe { k.launch(&rig.stream, 1000) }).grid, [4, 1, 1]);
    }
}

#[test]
fn a_cooperative_grid_must_be_resident() {
    for (cc, resident) in [("7.0", 82 * 8), ("8.6", 82 * 6), ("12.0", 82 * 6)] {
        let rig = Rig::with_kernel(cc, |_| {});
        let k = load!(rig, cc = "8.6", block = 256, cooperative).unwrap();
        let launch = rig.launch(|| unsafe { k.launch(&rig.stream, resident * 256) });
        assert_eq!((launch.grid[0], launch.is_cooperative), (resident, true));
        let expected = format!(
            "a cooperative grid of {} blocks is over the limit of {resident} that 82 SMs can hold at once",
            resident + 1
        );
        assert_eq!(rig.refusal(|| unsafe { k.launch(&rig.stream, resident * 256 + 1) }), expected);
        assert_eq!(
            rig.refusal(|| unsafe { k.launch_with(&rig.stream, config(resident + 1, 256, 0)) }),
            expected
        );
        assert!(
            rig.launch(|| unsafe { k.launch_with(&rig.stream, config(resident, 256, 0)) }).is_cooperative
        );

        let looping = load!(rig, cc = "8.6", block = 256, cooperative, grid_stride).unwrap();
        assert_eq!(rig.launch(|| unsafe { looping.launch(&rig.stream, 1 << 30) }).grid[0], resident);
    }
}

#[test]
fn cooperative_needs_a_device_that_has_it() {
    let error = load!(Rig::with_kernel("5.2", |_| {}), cc = "8.6", cooperative).unwrap_err();
    assert!(matches!(error, Error::Unsupported { key: "cooperative", .. }), "{error}");
}

#[test]
fn a_grid_is_whole_clusters() {
    for cc in ["9.0", "10.0", "12.0"] {
        let rig = Rig::with_kernel(cc, |_| {});
        let k = load!(rig, cc = "9.0", block = 128, cluster = (4, 2)).unwrap();
        let launch = rig.launch(|| unsafe { k.launch(&rig.stream, (5 * 128, 3)) });
        assert_eq!((launch.grid, launch.cluster, launch.is_cooperative), ([8, 4, 1], Some([4, 2, 1]), false));
        let odd = LaunchConfig { grid_dim: (4, 3, 1), ..config(0, 128, 0) };
        let expected = "grid y is 3 blocks, which is no multiple of the cluster's 2";
        assert_eq!(rig.refusal(|| unsafe { k.launch_with(&rig.stream, odd) }), expected);
    }
}

#[test]
fn clusters_combine_with_cooperative_and_grid_stride() {
    let rig = Rig::with_kernel("9.0", |_| {});
    let k = load!(rig, cc = "9.0", block = 1024, cluster = 8, cooperative, grid_stride).unwrap();
    let launch = rig.launch(|| unsafe { k.launch(&rig.stream, 1 << 30) });
    // 82 SMs hold 164 blocks, which are 20 whole clusters.
    assert_eq!((launch.grid[0], launch.cluster, launch.is_cooperative), (160, Some([8, 1, 1]), true));
}

#[test]
fn a_large_cluster_is_up_to_the_device() {
    for (max_cluster, fits) in [(16, true), (12, false)] {
        let rig = Rig::with_kernel("9.0", |_| {});
        rig.device(|device| device.max_cluster = max_cluster);
        match load!(rig, cc = "9.0", block = 128, cluster = 16, non_portable_cluster) {
            Ok(k) => assert!(fits && rig.launch(|| unsafe { k.launch(&rig.stream, 1) }).grid == [16, 1, 1]),
            Err(error) => assert!(
                !fits && matches!(error, Error::ClusterTooLarge { blocks: 16, limit: 12, .. }),
                "{error}"
            ),
        }
    }
}

#[test]
fn clusters_need_a_device_that_has_them() {
    let error = load!(Rig::with_kernel("8.9", |_| {}), cc = "9.0", block = 128, cluster = 2).unwrap_err();
    assert_eq!(error.to_string(), "clusters need cc 9.0 or later, and cc 8.9 has none");
}

#[test]
fn a_cluster_that_is_compiled_in_is_honoured() {
    let rig = Rig::with_kernel("9.0", |k| k.required_cluster = Some([2, 1, 1]));
    let k = load!(rig, cc = "9.0", block = 128).unwrap();
    assert_eq!(rig.launch(|| unsafe { k.launch(&rig.stream, 3 * 128) }).grid, [4, 1, 1]);
    let error = load!(rig, cc = "9.0", block = 128, cluster = 4).unwrap_err();
    assert_eq!(error.to_string(), "the cluster is 4, but the kernel requires 2");
}

#[test]
fn a_cluster_that_is_compiled_in_is_put_to_the_device() {
    let rig = Rig::with_kernel("9.0", |k| k.required_cluster = Some([16, 1, 1]));
    rig.device(|device| device.max_cluster = 12);
    assert!(matches!(load!(rig, cc = "9.0"), Err(Error::ClusterTooLarge { blocks: 16, .. })));

    rig.device(|device| device.max_cluster = 16);
    let k = load!(rig, cc = "9.0", block = 1024, grid_stride).unwrap();
    // 82 SMs hold 164 blocks, which are 10 whole clusters.
    assert_eq!(rig.launch(|| unsafe { k.launch(&rig.stream, 1 << 30) }).grid, [160, 1, 1]);
}

#[test]
fn a_kernel_that_needs_a_cluster_is_refused_without_one() {
    let rig = Rig::with_kernel("9.0", |k| k.needs_cluster = true);
    assert!(matches!(load!(rig, cc = "9.0"), Err(Error::NeedsCluster { .. })));
    let k = load!(rig, cc = "9.0", block = 128, cluster = 2).unwrap();
    assert_eq!(rig.launch(|| unsafe { k.launch(&rig.stream, 1) }).cluster, Some([2, 1, 1]));
}

#[test]
fn dependent_is_a_plain_launch_where_the_code_cannot_wait() {
    for (cc, virtual_arch, is_dependent) in
        [("9.0", 90, true), ("12.0", 90, true), ("9.0", 80, false), ("8.6", 86, false)]
    {
        let rig = Rig::with_kernel(cc, |k| k.virtual_arch = Some(virtual_arch));
        let k = load!(rig, cc = ["8.6", "9.0"], dependent).unwrap();
        let (result, calls) = rig.calls(|| unsafe { k.launch(&rig.stream, 1) });
        let call = calls.last().unwrap();
        assert_eq!((result, call.launch.as_ref().unwrap().is_dependent), (Ok(()), is_dependent));
        assert_eq!(call.name, if is_dependent { "cuLaunchKernelEx" } else { "cuLaunchKernel" });
    }
}

#[test]
fn dependent_combines_with_a_cluster_and_gives_way_to_cooperative() {
    let rig = Rig::with_kernel("9.0", |_| {});
    let k = load!(rig, cc = "9.0", block = 128, cluster = 2, dependent).unwrap();
    let launch = rig.launch(|| unsafe { k.launch_with(&rig.stream, config(4, 128, 0)) });
    assert_eq!((launch.cluster, launch.is_dependent), (Some([2, 1, 1]), true));
    let k = load!(rig, cc = "9.0", cooperative, dependent).unwrap();
    let launch = rig.launch(|| unsafe { k.launch(&rig.stream, 1) });
    assert_eq!((launch.is_cooperative, launch.is_dependent), (true, false));
}

#[test]
fn only_the_driver_refuses_an_odd_grid_for_a_cluster_that_is_compiled_in() {
    let rig = Rig::with_kernel("9.0", |k| k.required_cluster = Some([2, 1, 1]));
    let (k, odd) = (load!(rig, cc = "9.0", block = 128).unwrap(), config(3, 128, 0));
    assert!(k.kernel().check(odd).is_ok());
    assert!(matches!(unsafe { k.launch_with(&rig.stream, odd) }, Err(Error::PartialCluster { .. })));
}
