//! Sources, patterns and lists against the lock in `fixtures/locked`.
#![allow(unused)]

#[launch_config::launch_config(from = concat!(env!("FIXTURES"), "locked/family.cu"))]
mod kernels {
    use cudarc::driver::{CudaModule, DeviceRepr, LaunchConfig};
    use launch_config::launch_config;

    const WIDE: u32 = 1024;

    #[launch_config(block = 1024, min_occupancy = 0)]
    unsafe fn mix_light(y: &mut [f32], n: i32);
    #[launch_config(block = 1024)] //~ error `1024` the figures are from nvcc 13.5.37
    unsafe fn mix_heavy(y: &mut [f32], n: i32);
    #[launch_config(name = "mix_*", block = 1024)] //~ error `1024` this is `mix_heaviest`, and 1 more of the 3 kernels fail too
    unsafe fn all_wide(y: &mut [f32], n: i32);
    #[launch_config(name = "mix_*", block = WIDE)] //~ error `WIDE` of 3 kernels, of which `mix_heaviest` has the most registers
    unsafe fn by_a_constant(y: &mut [f32], n: i32);
    #[launch_config(name = "mix_*", min_occupancy = 25)]
    unsafe fn all_chosen(y: &mut [f32], n: i32);
    #[launch_config(name = "max_*")] //~ error `"max_*"` the file has no kernel `max_*`
    unsafe fn none(y: &mut [f32], n: i32);

    #[launch_config(name = ["mix_light", "mix_heavy"], block = 1024)] //~ error `1024` this is `mix_heavy`
    unsafe fn two_of_three(y: &mut [f32], n: i32);
    #[launch_config(name = ["mix_light", "mix_l*"], block = 1024, min_occupancy = 0)]
    unsafe fn one_found_twice(y: &mut [f32], n: i32);
    #[launch_config(name = ["mix_light", "mix_lihgt"])] //~ error `"mix_lihgt"` no kernel `mix_lihgt`
    unsafe fn one_misspelt(y: &mut [f32], n: i32);
    #[launch_config(name = ["mix_light", 2])] //~ error `2` `name` takes a string
    unsafe fn one_number(y: &mut [f32], n: i32);

    #[launch_config(name = "mix_h*", min_occupancy = 0)]
    fn sites(n: u32) -> LaunchConfig {
        LaunchConfig::for_num_elems(n) //~ error `LaunchConfig::for_num_elems(n)` this is `mix_heaviest`, and 1 more of the 2
    }

    #[launch_config(name = "mix_*", min_occupancy = 0)]
    fn a_block_for_each_member(is_light: bool) -> LaunchConfig {
        let threads = if is_light { 1024 } else { 256 }; //~ warning `1024` `launch_config::check
        LaunchConfig { grid_dim: (1, 1, 1), block_dim: (threads, 1, 1), shared_mem_bytes: 0 }
    }

    unsafe fn relu_bf16(x: &mut [u16], n: u32); //~ warning `relu_bf16` the file has no kernel `relu_bf16` for cc 7.5, so it cannot be loaded there
    #[launch_config(name = "relu_bf16", cc = "8.6")]
    unsafe fn on_ampere(x: &mut [u16], n: u32);
    #[launch_config(name = "relu_bf16", cc = "7.5")] //~ error `"relu_bf16"` the file has no kernel `relu_bf16` for cc 7.5
    unsafe fn on_turing(x: &mut [u16], n: u32);
    #[launch_config(name = "relu_*")] //~ warning `"relu_*"` no kernel `relu_bf16` for cc 7.5
    unsafe fn relu<T: DeviceRepr>(x: &mut [T], n: u32);
    #[launch_config(cc = "8.9")] //~ error `"8.9"` the lock has `family.cu` for cc 7.5, 8.6, but not for cc 8.9
    unsafe fn relu_f32(x: &mut [f32], n: u32);
    unsafe fn relu_f46(x: &mut [f64], n: u32); //~ error `relu_f46` the nearest names are `relu_f64`

    #[launch_config(name = [f32 => "relu_f32", f32 => "relu_f64"])] //~ error `f32` `f32` is listed twice
    unsafe fn twice<T>(x: &mut [u8], n: u32);
    #[launch_config(name = [f32 => "relu_f32"])] //~ error `f32` a name for each type needs a generic signature
    unsafe fn not_generic(x: &mut [f32], n: u32);
    #[launch_config(name = [f32 => "relu_f32", f64 => "relu_f64"])]
    unsafe fn listed<T: DeviceRepr>(x: &mut [T], n: u32);

    fn load(module: &std::sync::Arc<CudaModule>) {
        let _ = OneFoundTwice::load_named(module, "mix_light");
        let _ = Listed::<f64>::load(module);
        let _ = Listed::<u8>::load(module); //~ error `Listed::<u8>::load(module)` `name` lists no kernel for
    }
}

#[launch_config::launch_config(from = concat!(env!("FIXTURES"), "locked/launch-config.lock"))]
mod any_source {
    use launch_config::{Plan, launch_config};

    unsafe fn saxpy(a: f32, x: &[f32], y: &mut [f32], n: i32);
    unsafe fn exact(out: &mut [f32], unused: u32); //~ error `u32` parameter 2 is `u32`, but the kernel takes 2 bytes
    unsafe fn stages(y: &mut [f32]); //~ error `stages` gives it 0 bytes
    unsafe fn syncs(y: &mut [f32]); //~ error `syncs` not cooperative
    #[launch_config(name = "relu_f*")]
    const RELU: Plan;
}
