//! On a signature with `from` the macro generates the launch, so a known mistake is an error.
#![allow(unused)]

#[launch_config::launch_config(from = concat!(env!("FIXTURES"), "defaults/defaults.cu"))]
mod kernels {
    use launch_config::launch_config;

    #[launch_config(name = "fill", work = n / 2)] //~ error `n / 2` allow(uncovered_work)
    unsafe fn half_the_work(y: &mut [f32], n: i32);
    #[launch_config(name = "fill", work = n / 2, allow(uncovered_work))]
    unsafe fn half_the_work_on_purpose(y: &mut [f32], n: i32);
    #[launch_config(name = "fill", work = n / 2, warn(uncovered_work))] //~ warning `n / 2` can leave items out
    unsafe fn half_the_work_as_a_warning(y: &mut [f32], n: i32);
    #[launch_config(name = "fill", work = n, grid_stride)] //~ error `grid_stride` allow(uncovered_work)
    unsafe fn a_stride_that_the_kernel_lacks(y: &mut [f32], n: i32);
    #[launch_config(name = ["strided", "fill"], work = n, grid_stride)] //~ error `grid_stride` this is `fill`
    unsafe fn a_stride_that_one_member_lacks(y: &mut [f32], n: i32);
    #[launch_config(name = "fill4", work = n >> 2)] //~ error `n >> 2` allow(uncovered_work)
    unsafe fn a_shift_loses_the_tail(y: &mut [f32], n: i32);
    #[launch_config(name = "fill4", work = (n + 3) >> 2)]
    unsafe fn a_shift_that_rounds_up(y: &mut [f32], n: i32);
    #[launch_config(name = "keywords", work = n / 2)] //~ error `n / 2` allow(uncovered_work)
    unsafe fn the_kernels_bound_is_named_like_a_keyword(x: &[f32], y: &mut [f32], n: i32);
    #[launch_config(name = ["fill", "fill4"], work = n, per_thread = 4)] //~ error `4` this is `fill`, the only one of the 2
    unsafe fn one_member_is_uncovered(y: &mut [f32], n: i32);

    #[launch_config(work = n, per_thread = 1)]
    unsafe fn fixed128(y: &mut [f32], n: i32); //~ error `fixed128` write the size that the kernel is written for as `block`
    #[launch_config(name = ["fill", "fixed128"], work = n)]
    unsafe fn one_is_fixed(y: &mut [f32], n: i32); //~ error `one_is_fixed` this is `fixed128`
    #[launch_config(name = "sum128", work = n, block = 128)]
    unsafe fn the_block_is_written(x: &[f32], y: &mut [f32], n: i32);

    #[launch_config(name = "one_block", work = n)] //~ error `n` the kernel never reads `blockIdx`
    unsafe fn many_blocks_for_one(y: &mut [f32], n: i32);
    #[launch_config(name = "one_block", work = 1)]
    unsafe fn one_block_for_one(y: &mut [f32], n: i32);
    #[launch_config(work = n, block = 256)]
    unsafe fn count(total: &mut [i32], n: i32);

    #[launch_config(work = n, block = 256)]
    unsafe fn swap_pairs(y: &mut [f32], n: i32); //~ error `swap_pairs` allow(missing_smem)
    #[launch_config(work = n, block = 256)]
    unsafe fn two_phases(y: &mut [f32], n: i32); //~ error `two_phases` add `cooperative`

    #[launch_config(name = "fill", work = n)]
    unsafe fn shared_borrow_is_written(y: &[f32], n: i32); //~ error `&[f32]` allow(arg_mut)
    #[launch_config(name = "copy", work = n)]
    unsafe fn shared_borrow_is_only_read(x: &[f32], y: &mut [f32], n: i32); //~ warning `&[f32]` it may write there
    #[launch_config(name = ["copy", "product"])]
    unsafe fn a_later_member_writes<T>(x: &[f32], other: T, n: i32); //~ error `&[f32]` this is `product`
    //~^ warning `&[f32]` this is `copy`

    #[launch_config(name = "fixed128", block = _)] //~ error `_` as in `block = 128`
    unsafe fn block_left_open(y: &mut [f32], n: i32);
    #[launch_config(name = "swap_pairs", block = 256, smem = _)] //~ error `_` as in `smem = 1024`
    unsafe fn smem_left_open(y: &mut [f32], n: i32);

    #[launch_config(name = "fill", work = n, allow(dry_run))]
    unsafe fn no_dry_run(y: &mut [f32], n: i32);
    #[launch_config(name = "fill", work = n, warn(dry_run))] //~ error `dry_run` takes only `allow` or `deny`
    unsafe fn no_warning_at_run_time(y: &mut [f32], n: i32);
}

#[launch_config::launch_config(cc = "10.7", smem = 300 * 1024)] //~ error `300 * 1024` without `CU_SHARED_MEMORY_MODE_ALLOW_OVERSIZED_SHARED_MEMORY`
unsafe fn oversized(y: &mut [f32]);
