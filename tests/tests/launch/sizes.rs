//! Blocks and bytes that depend on the arguments or on the device.

use crate::*;
use launch_config::{Error, Plan};
use launch_config_tests::allocations;

fn rig(cc: &str) -> Rig {
    Rig::with_kernel(cc, |k| k.param_sizes = vec![4, 4])
}

#[test]
fn the_block_and_the_bytes_follow_the_arguments() {
    #[launch_config(cc = "8.6", name = "k", regs = 40, work = rows, per_block = 1,
        block = cols.next_power_of_two().clamp(32, 1024) in 32..=1024, smem = cols * 4 in ..=64 * 1024)]
    unsafe fn softmax(rows: u32, cols: u32);

    let rig = rig("8.6");
    let k = Softmax::load(&rig.module).unwrap();
    for (cols, block) in [(0, 32), (100, 128), (1024, 1024), (16384, 1024)] {
        let launch = rig.launch(|| unsafe { k.launch(&rig.stream, 7, cols) });
        assert_eq!((launch.grid, launch.block, launch.smem), ([7, 1, 1], [block, 1, 1], cols * 4));
    }
    // In 32 bits, the power of two would overflow and the bytes would wrap to 4.
    for (cols, bytes) in [(16385, 65540_u64), ((3 << 30) + 1, (3 << 32) + 4)] {
        let expected =
            format!("{bytes} bytes of dynamic shared memory are over the 65536 that `smem` allows");
        assert_eq!(rig.refusal(|| unsafe { k.launch(&rig.stream, 7, cols) }), expected);
    }
    assert_eq!(allocations(|| unsafe { k.launch(&rig.stream, 7, 100) }.unwrap()), 0);
}

#[test]
fn the_grid_is_computed_with_that_block() {
    #[launch_config(cc = "8.6", name = "k", work = n, block = 1024 / split in 32..=512, smem_per_thread = 4)]
    unsafe fn flat(n: u32, split: i32);
    #[launch_config(cc = "8.6", name = "k", work = (n, n), block = (side, side) in 64..=1024, grid_stride)]
    unsafe fn tiled(n: u32, side: u32);

    let rig = rig("8.6");
    let (flat, tiled) = (Flat::load(&rig.module).unwrap(), Tiled::load(&rig.module).unwrap());
    let launch = rig.launch(|| unsafe { flat.launch(&rig.stream, 1000, 8) });
    assert_eq!((launch.grid[0], launch.block[0], launch.smem), (8, 128, 512));
    assert_eq!(
        rig.refusal(|| unsafe { flat.launch(&rig.stream, 1000, 1) }),
        "a block of 1024 threads is outside `block = 32..=512`"
    );
    for split in [0, -8] {
        assert!(matches!(
            unsafe { flat.launch(&rig.stream, 1000, split) },
            Err(Error::Overflow { key: "block", .. })
        ));
    }
    assert_eq!(rig.calls(|| unsafe { flat.launch(&rig.stream, 0, 0) }), (Ok(()), Vec::new()), "empty work");

    let launch = rig.launch(|| unsafe { tiled.launch(&rig.stream, 1 << 20, 32) });
    assert_eq!((launch.grid, launch.block), ([82, 1, 1], [32, 32, 1]), "an SM holds one such block");
}

#[test]
fn a_size_in_the_range_must_still_fit_the_real_device() {
    #[launch_config(cc = "8.6", name = "k", work = n, block = threads in 32..=1024)]
    unsafe fn any(n: u32, threads: u32);

    let rig = Rig::with_kernel("8.6", |k| (k.param_sizes, k.regs) = (vec![4, 4], 72));
    let k = Any::load(&rig.module).unwrap();
    assert_eq!(rig.launch(|| unsafe { k.launch(&rig.stream, 1, 896) }).block[0], 896);
    assert!(matches!(unsafe { k.launch(&rig.stream, 1, 897) }, Err(Error::Registers { .. })));
}

#[test]
fn bind_takes_the_arm_of_the_real_device() {
    #[launch_config(cc = ["9.0", "8.6"], name = "k", block = 256, min_occupancy = 12,
        smem = match cc { 9.0..=10.3 => 200_000, 8.0.. => 90_000 })]
    unsafe fn attention(a: u32, b: u32);

    assert_eq!(Attention::PLAN.config(1).unwrap().shared_mem_bytes, 90_000, "that of the oldest target");
    for (cc, bytes) in
        [("8.0", 90_000), ("8.6", 90_000), ("9.0", 200_000), ("10.0", 200_000), ("12.0", 90_000)]
    {
        let rig = rig(cc);
        let k = Attention::load(&rig.module).unwrap();
        assert_eq!(rig.launch(|| unsafe { k.launch(&rig.stream, 1, 0, 0) }).smem, bytes, "{cc}");
    }
    let error = Attention::load(&rig("7.5").module).unwrap_err();
    assert_eq!(error.to_string(), "`match cc` has no arm for this device, which is cc 7.5");
}

#[test]
fn a_narrowed_plan_stays_narrowed_on_another_arm() {
    #[launch_config(cc = ["8.6", "9.0"], block = 32..=1024, smem_per_thread = match cc { 9.0.. => 8, _ => 4 })]
    const STAGED: Plan;

    let config = STAGED.with_block(64).unwrap().bind(rig("9.0").function("k")).unwrap().config(1).unwrap();
    assert_eq!((config.block_dim.0, config.shared_mem_bytes), (64, 512));
}

#[test]
fn covers_work_refuses_a_grid_that_leaves_work_out() {
    #[launch_config(cc = "8.6", name = "k", work = n, per_thread = 2, covers_work)]
    unsafe fn whole(n: u32, unused: u32);

    let rig = rig("8.6");
    let k = Whole::load(&rig.module).unwrap();
    let launch = |config, n| unsafe { k.launch_with(&rig.stream, config, n, 0) };
    assert_eq!(
        rig.refusal(|| launch(config(8, 128, 0), 4096)),
        "the grid covers 2048 of the 4096 items of work on x"
    );
    assert!(matches!(launch(config(16, 128, 0), 4097), Err(Error::UncoveredWork { covered: 4096, .. })));
    rig.launch(|| launch(config(16, 128, 0), 4096));
    rig.launch(|| launch(LaunchConfig { grid_dim: (4, 4, 1), ..config(0, 128, 0) }, 4096));
}
