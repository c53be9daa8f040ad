//! Signatures and structs against the types in `fixtures/locked/types.cu`.
#![allow(unused, non_camel_case_types)]

#[launch_config::launch_config(from = concat!(env!("FIXTURES"), "locked/types.cu"))]
mod kernels {
    use cudarc::driver::{DeviceRepr, sys::CUdeviceptr};
    use launch_config::launch_config;
    use std::ffi::{c_double, c_float, c_int};

    type Count = u32;
    #[derive(Clone, Copy)]
    struct Meters(f32);
    unsafe impl DeviceRepr for Meters {}
    struct f16(u16);
    unsafe impl DeviceRepr for f16 {}
    struct bf16(u16);
    struct F8E4M3(u8);

    unsafe fn saxpy(a: f32, x: &[f32], y: &mut [f32], n: i32);
    #[launch_config(name = "saxpy")]
    unsafe fn through_aliases(a: c_float, x: &[c_float], y: Option<&mut [u8]>, n: c_int);
    #[launch_config(name = "saxpy")]
    unsafe fn by_address(a: Meters, x: *const f32, y: CUdeviceptr, n: i32);

    struct Point(f32, f32, f32);
    #[launch_config(name = "saxpy")]
    unsafe fn points_as_floats(a: f32, x: &[Point], y: &mut [f32], n: i32);

    #[launch_config(name = "saxpy")]
    unsafe fn swapped_kinds(
        factor: i32, //~ error `i32` parameter 1 is `i32`, but the kernel takes `real a`
        x: &[f64], //~ error `&[f64]` parameter 2 is `&[f64]`, but the kernel takes `const real* x`
        y: f64, //~ error `f64` help: write `&mut [f32]`
        count: f32, //~ error `f32` parameter 4 is `f32`, but the kernel takes `int n`
    );
    #[launch_config(name = "saxpy", allow(arg_type))]
    unsafe fn a_size_cannot_be_allowed(a: i32, x: &[f32], y: &mut [f32], n: usize); //~ error `usize` help: write `i32`
    #[launch_config(name = "saxpy")]
    unsafe fn aliases(
        a: Count, //~ error `Count` parameter 1 is `Count`, but the kernel takes `real a`
        x: &[c_double], //~ error `&[c_double]` but the kernel takes `const real* x`
        y: Meters, //~ error `Meters` but the kernel takes `real* y`
        n: Count, //~ warning `Count` parameter 4 is `Count`, but the kernel takes `int n`
    );
    #[launch_config(name = "saxpy")]
    unsafe fn milder(
        a: f32,
        x: &[f32],
        y: &[f32], //~ error `&[f32]` parameter 3 is `&[f32]`, but the kernel takes `real* y`
        n: u32, //~ warning `u32` parameter 4 is `u32`, but the kernel takes `int n`
    );
    #[launch_config(name = "saxpy")]
    unsafe fn out_of_order(a: f32, y: &mut [f32], x: &[f32], n: i32); //~ error `y` parameter 2 is `y: &mut [f32]`, but the kernel takes `const real* x` there, and `real* y` as parameter 3
    #[launch_config(name = "saxpy")]
    unsafe fn one_name_by_chance(a: f32, y: &[f32], out: &mut [f32], n: i32);
    #[launch_config(name = "saxpy")]
    unsafe fn short(a: f32, x: &[f32], y: &mut [f32]); //~ error `short` it takes `(real a, const real* x, real* y, int n)`

    unsafe fn scalars(on: bool, c: i8, s: u16, i: usize, l: i64, d: f64, mode: u32, small: u8);
    unsafe fn halves(h: f16, b: &[bf16], e: &mut [F8E4M3], pairs: &[f16]);
    #[launch_config(name = "halves")]
    unsafe fn as_bits(h: u16, b: &[u16], e: &mut [u8], pairs: &[Meters]);
    #[launch_config(name = "halves")]
    unsafe fn other_halves(h: f16, b: &[f16], e: &mut [u8], pairs: &[u16]); //~ error `&[f16]` help: write `&[half::bf16]`
    unsafe fn pointers(any: &mut [f64], bytes: &[Camera], vectors: &mut [f32], rows: &mut [u64], blocks: &[[u8; 34]], list: &[u8]);
    #[launch_config(name = "ops::fill<int>")]
    unsafe fn fill(out: &mut [f32], value: i32); //~ error `&mut [f32]` the kernel takes `int* out`

    #[launch_config(name = "copy_*")]
    unsafe fn any_copy<T: DeviceRepr>(from: &[T], to: &mut [T], fill: T);
    #[launch_config(name = "copy_*")]
    unsafe fn only_floats(from: &[u8], to: &mut [f32], fill: i128); //~ error `&mut [f32]` this is `copy_f64`, the only one of the 2 kernels that fails
    //~^ error `i128` this is `copy_f32`, and 1 more of the 2 kernels fail too
    #[launch_config(name = [f32 => "copy_f32", f64 => "copy_f64"])]
    unsafe fn listed<T: DeviceRepr>(from: &[T], to: &mut [T], fill: T);
    #[launch_config(name = [f32 => "copy_f32", i64 => "copy_f64"])]
    unsafe fn mislisted<T: DeviceRepr>(from: &[u8], to: &mut [u8], fill: T); //~ error `T` parameter 3 is `i64`, but the kernel takes `double fill`

    #[launch_config]
    #[repr(C)]
    struct Camera { origin: [c_float; 3], fov: f32, frame: u64 }

    #[launch_config(name = "scene::Light")]
    #[repr(C)]
    struct Lamp { id: u8, _padding: [u8; 15], color: [f32; 4], camera: Camera, map: CUdeviceptr, grid: [i16; 6], kind: bool }

    #[launch_config(name = "Camera")]
    struct Unordered { origin: [f32; 3], fov: f32, frame: u64 } //~ error `Unordered` `Unordered` needs `#[repr(C)]`, or Rust may put its fields in another order

    #[launch_config(name = "Camera")]
    #[repr(C)]
    struct Swapped { fov: f32, origin: [f32; 3], frame: u64 } //~ error `fov` field `fov` is at offset 0, but the kernel has `float fov` at offset 12

    #[launch_config(name = "Camera")]
    #[repr(C)]
    struct OtherKind { origin: [f32; 3], fov: Count, frame: f64 } //~ error `Count` field `fov` is `Count`, but the kernel has `float fov`

    #[launch_config(name = "Light")]
    #[repr(C)]
    struct Unpadded { id: u8, colour: [f32; 4] } //~ error `colour` field `colour` is at offset 4, but the kernel has `float4 colour` at offset 16

    #[launch_config(name = "Camera")]
    #[repr(C)]
    struct Partial { origin: [f32; 3], fov: f32 } //~ error `Partial` `Partial` has no field for the kernel's `unsigned long long frame`, at offset 16

    #[launch_config(name = "Flags")]
    #[repr(C)]
    struct Wide(u64); //~ error `Wide` `Wide` is 8 bytes, but the kernel's struct is 4

    #[launch_config]
    #[repr(C)]
    struct Camara(u8); //~ error `Camara` takes a struct `Camara`, or a pointer to one; did you mean `name = "Camera"`?
}
