//! `index`, `requires`, and the stream's context.

use crate::*;
use launch_config::Error;

#[test]
fn index_refuses_work_whose_last_thread_would_overflow() {
    let rig = Rig::with_kernel("8.6", |_| {});
    let signed = load!(rig, cc = "8.6", block = 256, index = i32).unwrap();
    assert_eq!(rig.launch(|| unsafe { signed.launch(&rig.stream, 1_u64 << 31) }).grid[0], 1 << 23);
    let expected =
        "the last index on x would be 2147483903, over the limit of 2147483647 for the kernel's `i32` index";
    assert_eq!(rig.refusal(|| unsafe { signed.launch(&rig.stream, (1_u64 << 31) + 1) }), expected);
    assert_eq!(
        rig.refusal(|| unsafe { signed.launch_with(&rig.stream, config((1 << 23) + 1, 256, 0)) }),
        expected
    );

    let unsigned = load!(rig, cc = "8.6", block = 256, index = u32).unwrap();
    assert_eq!(rig.launch(|| unsafe { unsigned.launch(&rig.stream, 1_u64 << 32) }).grid[0], 1 << 24);
    assert!(
        rig.refusal(|| unsafe { unsigned.launch(&rig.stream, (1_u64 << 32) + 1) }).ends_with("`u32` index")
    );
}

#[test]
fn index_counts_the_step_that_ends_a_grid_stride_loop() {
    #[launch_config(cc = "8.6", block = 256, index = i32, grid_stride, work = n)]
    unsafe fn looping(n: i32);

    let rig = Rig::new("8.6", [Function::new("looping", &[4])]);
    let (looping, last_safe) = (Looping::load(&rig.module).unwrap(), i32::MAX - 492 * 256 + 1);
    assert_eq!(rig.launch(|| unsafe { looping.launch(&rig.stream, last_safe) }).grid[0], 492);
    assert!(rig.refusal(|| unsafe { looping.launch(&rig.stream, last_safe + 1) }).contains("2147483648"));
    assert!(
        rig.refusal(|| unsafe { looping.launch_with(&rig.stream, config(492, 256, 0), last_safe + 1) })
            .contains("2147483648")
    );
}

#[test]
fn an_unmet_requirement_shows_its_values() {
    #[launch_config(cc = "8.6", work = n, requires = [x.len() >= n as usize && n % 4 == 0, step.is_power_of_two()])]
    unsafe fn vectorized(x: &mut [f32], n: u32, step: u32);

    let rig = Rig::new("8.6", [Function::new("vectorized", &[8, 4, 4])]);
    let (k, mut x) = (Vectorized::load(&rig.module).unwrap(), buffer(&rig));
    assert_eq!(rig.launch(|| unsafe { k.launch(&rig.stream, &mut x, 16, 2) }).grid, [1, 1, 1]);
    for (n, step, expected) in [
        (20, 2, "`x.len() >= n as usize`, but `x.len()` is 16 and `n as usize` is 20"),
        (6, 2, "`n % 4 == 0`, but `n % 4` is 2 and `n` is 6"),
        (8, 3, "`step.is_power_of_two()`, but `step` is 3"),
    ] {
        let expected = format!("the launch requires {expected}");
        assert_eq!(rig.refusal(|| unsafe { k.launch(&rig.stream, &mut x, n, step) }), expected);
        assert_eq!(
            rig.refusal(|| unsafe { k.launch_with(&rig.stream, config(1, 256, 0), &mut x, n, step) }),
            expected
        );
    }
}

#[test]
fn arithmetic_in_a_requirement_neither_wraps_nor_panics() {
    #[launch_config(cc = "8.6", work = 1, requires = [
        x.len() >= (n * n) as usize,
        n % step != 1,
        scale * 2.0 < 9.0,
        n - 4 >= step || step == 1,
    ])]
    unsafe fn square(x: &[f32], n: u32, step: u32, scale: f32);

    let rig = Rig::new("8.6", [Function::new("square", &[8, 4, 4, 4])]);
    let (k, x) = (Square::load(&rig.module).unwrap(), buffer(&rig));
    assert_eq!(rig.launch(|| unsafe { k.launch(&rig.stream, &x, 2, 1, 1.0) }).grid, [1, 1, 1]);
    for (n, step, scale, expected) in [
        (65536, 1, 1.0, "`x.len()` is 16 and `(n * n) as usize` is 4294967296 and `n` is 65536"),
        (4, 0, 1.0, "`n % step != 1` is out of range or divides by zero"),
        (4, 1, 4.5, "`scale * 2.0` is 9.0 and `scale` is 4.5"),
        (2, 2, 1.0, "`n` is 2 and `step` is 2"),
    ] {
        let refusal = rig.refusal(|| unsafe { k.launch(&rig.stream, &x, n, step, scale) });
        assert_eq!(refusal.split_once(", but ").unwrap().1, expected);
    }
}

#[test]
fn arithmetic_in_work_does_not_wrap_inside_a_cast_or_a_method() {
    #[launch_config(cc = "8.6", block = 256, work = ((n * n) as u32, (n * n).next_power_of_two() >> 32, (scale * 2.0) as u32))]
    unsafe fn square(n: u32, scale: f32);

    let rig = Rig::new("8.6", [Function::new("square", &[4, 4])]);
    let k = Square::load(&rig.module).unwrap();
    // 131072 squared is 2 to the 34th.
    assert_eq!(rig.launch(|| unsafe { k.launch(&rig.stream, 131_072, 1.5) }).grid, [1 << 26, 4, 3]);
}

#[test]
fn a_stream_of_another_context_is_refused() {
    let (own, other) = (Rig::with_kernel("8.6", |_| {}), Rig::with_kernel("8.6", |_| {}));
    let k = load!(own, cc = "8.6").unwrap();
    for result in unsafe { [k.launch(&other.stream, 1), k.launch_with(&other.stream, config(1, 256, 0))] } {
        let Err(Error::WrongContext { kernel_device, stream_device, .. }) = result else {
            panic!("{result:?}")
        };
        assert_eq!((kernel_device, stream_device), (own.context.ordinal(), other.context.ordinal()));
    }
    // The other context is current now, and the launch switches back.
    assert_eq!(own.launch(|| unsafe { k.launch(&own.stream, 1) }).kernel, "k");
}

#[test]
fn a_cast_in_a_condition_keeps_its_meaning() {
    #[launch_config(cc = "8.6", name = "k", work = 1, requires = [
        (flags as u8) == 1,
        ((flags >> 8) as u8) == 2,
        ((offset - 1) as usize) < 10,
        (flags * flags) as u64 > u32::MAX as u64,
    ])]
    unsafe fn flagged(flags: u32, offset: i32);

    let rig = Rig::with_kernel("8.6", |k| k.param_sizes = vec![4, 4]);
    let k = Flagged::load(&rig.module).unwrap();
    rig.launch(|| unsafe { k.launch(&rig.stream, 0x7_0201, 1) });
    for (flags, offset, unmet) in
        [(0x7_0202, 1, "flags as u8"), (0x7_0301, 1, "flags >> 8"), (0x7_0201, 0, "offset - 1")]
    {
        assert!(rig.refusal(|| unsafe { k.launch(&rig.stream, flags, offset) }).contains(unmet));
    }
}
