//! The lock knows which thread first overruns a static shared array, and the dynamic bytes that a block needs.
#![allow(unused)]

#[launch_config::launch_config(from = concat!(env!("FIXTURES"), "defaults/defaults.cu"))]
mod signatures {
    use launch_config::launch_config;
    const BLOCK: u32 = 256;
    const BYTES: u32 = 1020;

    #[launch_config(work = n)]
    unsafe fn sum128(x: &[f32], y: &mut [f32], n: i32); //~ error `sum128` has room for 128 threads
    #[launch_config(name = "sum128", work = n, block = 256)] //~ error `256` a block of 256 threads overruns the kernel's shared array `s`, which has 512 bytes
    unsafe fn over_the_array(x: &[f32], y: &mut [f32], n: i32);
    #[launch_config(name = "sum128", work = n, block = 128)]
    unsafe fn inside(x: &[f32], y: &mut [f32], n: i32);
    #[launch_config(name = "sum128", work = n, block = BLOCK)] //~ error `BLOCK` thread 128 writes bytes 512..516
    unsafe fn named_block(x: &[f32], y: &mut [f32], n: i32);
    #[launch_config(name = "sum128", work = n, block = BLOCK / 2)]
    unsafe fn named_block_inside(x: &[f32], y: &mut [f32], n: i32);
    #[launch_config(name = "sum128", work = n, block = 32..=256)] //~ error `256` the largest block that stays inside is 128
    unsafe fn a_range(x: &[f32], y: &mut [f32], n: i32);
    #[launch_config(name = "sum128", work = n, block = match cc { 8.0.. => 256, _ => 128 })] //~ error `256` overruns
    unsafe fn on_one_target(x: &[f32], y: &mut [f32], n: i32);
    #[launch_config(name = ["copy", "sum128"], work = n, block = 256)] //~ error `256` this is `sum128`
    unsafe fn one_member(x: &mut [f32], y: &mut [f32], n: i32);
    #[launch_config(name = ["copy", "sum128"], work = n)]
    unsafe fn one_member_needs_a_block(x: &mut [f32], y: &mut [f32], n: i32); //~ error `one_member_needs_a_block` this is `sum128`
    #[launch_config(name = "tile", block = (16, 16))] //~ error `16` stays inside is 8 on y
    unsafe fn over_on_y(y: &mut [f32]);
    #[launch_config(name = "tile", block = (16, 8))]
    unsafe fn inside_on_y(y: &mut [f32]);

    // The block that is chosen, or that a message offers, stays inside.
    #[launch_config(name = "sum128", work = n, allow(assumed_block))]
    unsafe fn chosen(x: &[f32], y: &mut [f32], n: i32);
    const _: () = assert!(Chosen::PLAN.block().0 == 128);
    #[launch_config(name = "sum128", work = n, block = 2048)] //~ error `2048` `block = 128` fits
    unsafe fn far_too_large(x: &[f32], y: &mut [f32], n: i32);
    #[launch_config(name = "sum128", work = n, block = 32, min_occupancy = 60)] //~ error `32` `block = 128` reaches
    unsafe fn too_small(x: &[f32], y: &mut [f32], n: i32);
    #[launch_config(name = "sum128", work = n, block = 128, smem = 20_000)] //~ warning `20_000` `smem = 15488` reaches
    unsafe fn only_a_larger_block_would_help(x: &[f32], y: &mut [f32], n: i32);

    #[launch_config(work = n, block = 256, smem = 256)] //~ error `256` a block of 256 threads needs 1024 bytes of dynamic shared memory, but gets 256
    unsafe fn swap_pairs(y: &mut [f32], n: i32);
    #[launch_config(name = "swap_pairs", work = n, block = 256, smem = 1024)]
    unsafe fn enough_bytes(y: &mut [f32], n: i32);
    #[launch_config(name = "swap_pairs", work = n, block = 256, smem = BYTES)] //~ error `BYTES` `smem = 1024` has room
    unsafe fn named_bytes(y: &mut [f32], n: i32);
    #[launch_config(name = "swap_pairs", work = n, smem_per_thread = 2)] //~ error `2` `smem_per_thread = 4` has room
    unsafe fn half_for_each_thread(y: &mut [f32], n: i32);
    #[launch_config(name = "swap_pairs", work = n, smem_per_thread = 4)]
    unsafe fn enough_for_each_thread(y: &mut [f32], n: i32);
    #[launch_config(name = "swap_pairs", work = n, block = 32..=512, smem = ..=1024)] //~ error `1024` `smem = ..=2048` has room
    unsafe fn two_ranges(y: &mut [f32], n: i32);
    #[launch_config(name = ["fill", "swap_pairs"], work = n, block = 256, smem = 256)] //~ error `256` this is `swap_pairs`
    unsafe fn one_member_needs_more(y: &mut [f32], n: i32);
    #[launch_config(name = "swap_pairs", work = n, smem = 512)]
    unsafe fn chosen_for_the_bytes(y: &mut [f32], n: i32);
    const _: () = assert!(ChosenForTheBytes::PLAN.block().0 == 128);
}

#[launch_config::launch_config(from = concat!(env!("FIXTURES"), "defaults/defaults.cu"), allow(unchecked_args))]
mod sites {
    use cudarc::driver::LaunchConfig;
    use launch_config::launch_config;
    const BLOCK: u32 = 256;

    #[launch_config(name = "sum128")]
    fn for_num_elems(n: u32) -> LaunchConfig {
        LaunchConfig::for_num_elems(n) //~ error `LaunchConfig::for_num_elems(n)` stays inside is 128
    }

    #[launch_config(name = "sum128")]
    fn over_the_array(n: u32, wide: bool) -> [LaunchConfig; 5] {
        let grid_dim = (n, 1, 1);
        [
            LaunchConfig { grid_dim, block_dim: (128, 1, 1), shared_mem_bytes: 0 },
            LaunchConfig { grid_dim, block_dim: (BLOCK, 1, 1), shared_mem_bytes: 0 }, //~ error `BLOCK` overruns
            LaunchConfig { grid_dim, block_dim: (if wide { 256 } else { 128 }, 1, 1), shared_mem_bytes: 0 }, //~ error `256` overruns
            LaunchConfig { grid_dim, block_dim: (n.next_power_of_two().min(256), 1, 1), shared_mem_bytes: 0 }, //~ warning `n.next_power_of_two().min(256)` through `PLAN.check(config)?`
            LaunchConfig { grid_dim, block_dim: (n.next_power_of_two().min(128), 1, 1), shared_mem_bytes: 0 },
        ]
    }

    #[launch_config(name = "swap_pairs")]
    fn too_few_bytes(n: u32, wide: bool) -> [LaunchConfig; 6] {
        let grid_dim = (n, 1, 1);
        [
            LaunchConfig { grid_dim, block_dim: (256, 1, 1), shared_mem_bytes: 1024 },
            LaunchConfig { grid_dim, block_dim: (256, 1, 1), shared_mem_bytes: 256 }, //~ error `256` `shared_mem_bytes: 1024` has room
            LaunchConfig { grid_dim, block_dim: (BLOCK, 1, 1), shared_mem_bytes: BLOCK }, //~ error `BLOCK` but gets 256
            LaunchConfig { grid_dim, block_dim: (BLOCK, 1, 1), shared_mem_bytes: BLOCK * 4 },
            LaunchConfig { grid_dim, block_dim: (if wide { 256 } else { 128 }, 1, 1), shared_mem_bytes: 512 }, //~ error `512` but gets 512
            LaunchConfig::for_num_elems(n), //~ error `LaunchConfig::for_num_elems(n)` needs 4096 bytes
        ]
    }

    // The block and the bytes follow the same condition, or the same value.
    #[launch_config(name = "swap_pairs")]
    fn in_step(n: u32, wide: bool) -> [LaunchConfig; 3] {
        let (grid_dim, picked, bounded) = ((n, 1, 1), if wide { 256 } else { 128 }, n.min(256)); //~ warning `n.min(256)` needs 1024 bytes
        [
            LaunchConfig { grid_dim, block_dim: (picked, 1, 1), shared_mem_bytes: picked * 4 },
            LaunchConfig { grid_dim, block_dim: (bounded, 1, 1), shared_mem_bytes: bounded * 4 },
            LaunchConfig { grid_dim, block_dim: (bounded, 1, 1), shared_mem_bytes: bounded },
        ]
    }

    #[launch_config(name = ["copy", "sum128"])]
    fn a_family(n: u32) -> LaunchConfig {
        LaunchConfig { grid_dim: (n, 1, 1), block_dim: (256, 1, 1), shared_mem_bytes: 0 } //~ error `256` this is `sum128`
    }
}
