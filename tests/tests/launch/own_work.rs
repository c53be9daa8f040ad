//! What the lock knows of a kernel's own work, against the grid of a `launch`.

use crate::*;
use launch_config::Error;

const I32: u32 = i32::MAX as u32;

fn last_index(launched: Result<(), Error>) -> Option<(i128, u32)> {
    match launched {
        Ok(()) => None,
        Err(Error::IndexOverflow { last, limit, .. }) => Some((last, limit)),
        Err(other) => panic!("{other}"),
    }
}

#[test]
fn a_stride_must_not_step_past_the_kernels_index() {
    #[launch_config(from = "fixtures/defaults/defaults.cu", block = 256, grid_stride)]
    unsafe fn strided(y: *mut f32, count: i32);
    #[launch_config(from = "fixtures/defaults/defaults.cu", name = "strided", block = 256, work = n)]
    unsafe fn whole_grid(y: *mut f32, n: i32);

    let rig = Rig::new("8.6", [Function::new("strided", &[8, 4])]);
    let (strided, whole) = (Strided::load(&rig.module).unwrap(), WholeGrid::load(&rig.module).unwrap());
    let launch = |work: u64, n| last_index(unsafe { strided.launch(&rig.stream, work, 0, n) });
    // 82 SMs hold 6 blocks of 256 each.
    let (stride, n) = (82 * 6 * 256, i32::MAX - 1000);
    assert_eq!(launch(n as u64, n), Some((i128::from(n) - 1 + i128::from(stride), I32)));
    assert_eq!(launch(n as u64, i32::MAX - stride + 1), None);
    assert_eq!(launch(u64::MAX, 1000), None, "the loop ends at the argument, and not at the work");
    assert_eq!(last_index(unsafe { whole.launch(&rig.stream, 0, 1 << 30) }), None);
    assert!(last_index(unsafe { whole.launch(&rig.stream, 0, (1 << 30) + 1) }).is_some());
}

#[test]
fn a_grid_must_not_reach_past_the_kernels_index() {
    #[launch_config(from = "fixtures/defaults/defaults.cu", block = 256, work = rows * columns)]
    unsafe fn product(y: *mut f32, rows: i32, columns: i32);
    #[launch_config(from = "fixtures/defaults/defaults.cu", block = 256, work = n)]
    unsafe fn wide_bound(y: *mut f32, n: usize);
    #[launch_config(from = "fixtures/defaults/defaults.cu", block = 384, work = n)]
    unsafe fn fill(y: *mut f32, n: i32);

    let sizes: [(_, &[usize]); 3] = [("product", &[8, 4, 4]), ("wide_bound", &[8, 8]), ("fill", &[8, 4])];
    let rig = Rig::new("8.6", sizes.map(|(name, sizes)| Function::new(name, sizes)));
    let product =
        |side| last_index(unsafe { Product::load(&rig.module).unwrap().launch(&rig.stream, 0, side, side) });
    assert_eq!((product(46_340), product(50_000)), (None, Some((2_499_999_999, I32))));

    let wide = |n| last_index(unsafe { WideBound::load(&rig.module).unwrap().launch(&rig.stream, 0, n) });
    assert_eq!((wide(1 << 32), wide(5_000_000_000)), (None, Some((4_999_999_999, u32::MAX))));

    // 2^31 is 128 more than a multiple of 384, so only the threads that the rounding adds overflow.
    let fill = |n| last_index(unsafe { Fill::load(&rig.module).unwrap().launch(&rig.stream, 0, n) });
    assert_eq!((fill(i32::MAX - 127), fill(i32::MAX - 126)), (None, Some(((1 << 31) + 255, I32))));
}

#[test]
fn work_must_have_each_axis_on_which_the_kernel_has_more_than_one_item() {
    #[launch_config(from = "fixtures/defaults/defaults.cu")]
    unsafe fn image(y: *mut f32, width: i32, height: i32);
    #[launch_config(from = "fixtures/defaults/defaults.cu", name = "image", allow(uncovered_work))]
    unsafe fn first_row(y: *mut f32, width: i32, height: i32);

    let rig = Rig::new("8.6", [Function::new("image", &[8, 4, 4])]);
    let (image, first_row) = (Image::load(&rig.module).unwrap(), FirstRow::load(&rig.module).unwrap());
    let message = rig.refusal(|| unsafe { image.launch(&rig.stream, 1000, 0, 1000, 480) });
    assert!(
        message.starts_with("the work lacks y, where the kernel works up to `h`, which is 480\n"),
        "{message}"
    );
    assert!(message.contains("`allow(uncovered_work)`"), "{message}");
    assert_eq!(rig.launch(|| unsafe { image.launch(&rig.stream, 1000, 0, 1000, 1) }).grid[1], 1);
    assert_eq!(rig.launch(|| unsafe { image.launch(&rig.stream, (1000, 480), 0, 1000, 480) }).grid[1], 480);
    assert_eq!(rig.launch(|| unsafe { first_row.launch(&rig.stream, 1000, 0, 1000, 480) }).grid[1], 1);
}

#[test]
fn a_kernel_that_ignores_the_grid_gets_one_block() {
    #[launch_config(from = "fixtures/defaults/defaults.cu", block = 256)]
    unsafe fn one_block(y: *mut f32, n: i32);
    #[launch_config(
        from = "fixtures/defaults/defaults.cu",
        name = "one_block",
        block = 256,
        allow(unused_axis)
    )]
    unsafe fn repeated(y: *mut f32, n: i32);

    let rig = Rig::new("8.6", [Function::new("one_block", &[8, 4])]);
    let (one, repeated) = (OneBlock::load(&rig.module).unwrap(), Repeated::load(&rig.module).unwrap());
    let message = rig.refusal(|| unsafe { one.launch(&rig.stream, 1000, 0, 1000) });
    assert!(
        message.starts_with("grid x would be 4 blocks, but the kernel never reads `blockIdx`"),
        "{message}"
    );
    assert_eq!(rig.launch(|| unsafe { one.launch(&rig.stream, 1, 0, 1000) }).grid, [1; 3]);
    assert_eq!(rig.launch(|| unsafe { repeated.launch(&rig.stream, 1000, 0, 1000) }).grid, [4, 1, 1]);
}

#[test]
fn load_refuses_a_function_that_differs_from_a_fresh_lock() {
    #[launch_config(from = "fixtures/defaults/defaults.cu", work = n)]
    unsafe fn fill(y: &mut [f32], n: i32);

    let load =
        |sizes: &[usize]| Fill::load(&Rig::new("8.6", [Function::new("fill", sizes)]).module).map(drop);
    assert_eq!(load(&[8, 4]), Ok(()));
    assert!(matches!(load(&[8, 4, 4]), Err(Error::ParamCount { declared: 2, expected: 3, .. })));
    assert!(matches!(load(&[8, 8]), Err(Error::ParamSize { index: 1, .. })));
}
