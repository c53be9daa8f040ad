//! From work to the grid that reaches the driver.

use crate::*;

#[test]
fn the_grid_covers_the_work_on_each_axis() {
    let rig = Rig::with_kernel("8.6", |_| {});
    macro_rules! grid {
        ($work:expr, $($keys:tt)*) => {
            rig.launch(|| unsafe { load!(rig, cc = "8.6", $($keys)*)?.launch(&rig.stream, $work) }).grid
        };
    }
    assert_eq!(grid!(256_u16, block = 256), [1, 1, 1]);
    assert_eq!(grid!(257_usize, block = 256), [2, 1, 1]);
    assert_eq!(grid!((1920, 1080), block = (16, 16)), [120, 68, 1]);
    assert_eq!(grid!([9, 9, 9], block = (8, 8, 4)), [2, 2, 3]);
    assert_eq!(grid!((1000, 7), block = 256), [4, 7, 1]);
    assert_eq!(grid!(10_000, block = 256, per_thread = 4), [10, 1, 1]);
    assert_eq!(grid!(77, block = (32, 8), per_block = 1), [77, 1, 1]);
    assert_eq!(grid!((i32::MAX as u64 * 256, 65535, 65535), block = 256), [i32::MAX as u32, 65535, 65535]);
}

#[test]
fn empty_work_launches_nothing() {
    let rig = Rig::new("8.6", [saxpy_function()]);
    let (saxpy, x, mut y) = (Saxpy::load(&rig.module).unwrap(), buffer(&rig), buffer(&rig));
    assert_eq!(rig.calls(|| unsafe { saxpy.launch(&rig.stream, 0, 2.0, &x, &mut y, 0) }), (Ok(()), vec![]));
    assert_eq!(
        rig.calls(|| unsafe { saxpy.launch(&rig.stream, (9, 0), 2.0, &x, &mut y, 0) }),
        (Ok(()), vec![])
    );
}

#[test]
fn work_past_a_limit_is_refused_before_any_call() {
    let rig = Rig::with_kernel("8.6", |_| {});
    let k = load!(rig, cc = "8.6", block = (16, 16)).unwrap();
    let refusal = |work: (i128, i128, i128)| rig.refusal(|| unsafe { k.launch(&rig.stream, work) });
    assert_eq!(refusal((1 << 35, 1, 1)), "grid x would be 2147483648 blocks, over the limit of 2147483647");
    assert_eq!(refusal((1, 65535 * 16 + 1, 1)), "grid y would be 65536 blocks, over the limit of 65535");
    assert_eq!(refusal((1, 1, 65536)), "grid z would be 65536 blocks, over the limit of 65535");
    assert_eq!(refusal((1, -3, 1)), "work y is -3, under the limit of 0");
    assert!(refusal((1 << 64, 1, 1)).starts_with("work x is over the limit of 18446744073709551615"));
    assert!(
        rig.refusal(|| unsafe { k.launch(&rig.stream, 100) })
            .starts_with("the work has 1 axis but the launch has 2")
    );
}

#[test]
fn arithmetic_in_work_does_not_wrap() {
    #[launch_config(cc = "8.6", block = 256, work = (rows * cols - 1) / parts)]
    unsafe fn area(rows: u32, cols: u32, parts: u8);

    let rig = Rig::new("8.6", [Function::new("area", &[4, 4, 1])]);
    let area = Area::load(&rig.module).unwrap();
    assert_eq!(rig.launch(|| unsafe { area.launch(&rig.stream, 1 << 16, 1 << 17, 1) }).grid, [1 << 25, 1, 1]);
    assert_eq!(
        rig.refusal(|| unsafe { area.launch(&rig.stream, 0, 5, 1) }),
        "work x is -1, under the limit of 0"
    );
    assert!(rig.refusal(|| unsafe { area.launch(&rig.stream, 1, 5, 0) }).ends_with("divides by zero"));
}

#[test]
fn launch_with_takes_a_checked_config() {
    let rig = Rig::with_kernel("8.6", |k| k.regs = 72);
    let k = load!(rig, cc = "8.6", block = 32..=512, smem = ..=4096).unwrap();
    let launch = rig.launch(|| unsafe { k.launch_with(&rig.stream, config(5, 96, 100)) });
    assert_eq!((launch.grid, launch.block, launch.smem), ([5, 1, 1], [96, 1, 1], 100));
    let refusal = |config| rig.refusal(|| unsafe { k.launch_with(&rig.stream, config) });
    assert_eq!(refusal(config(0, 96, 0)), "grid x is 0, but every axis needs at least 1 block");
    assert_eq!(refusal(config(1, 544, 0)), "a block of 544 threads is outside `block = 32..=512`");
    assert_eq!(
        refusal(config(1, 1024, 0)),
        "1024 threads need 73728 registers, but a block on cc 8.6 can have 65536"
    );
    assert_eq!(
        refusal(config(1, 96, 4097)),
        "4097 bytes of dynamic shared memory are over the 4096 that `smem` allows"
    );
}
