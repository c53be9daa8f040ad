//! Launchers for several kernels.

use crate::*;
use cudarc::driver::{DeviceRepr, PushKernelArg};
use launch_config::Error;

fn rig() -> Rig {
    let kernels = [
        ("relu_f32", &[8, 4][..]),
        ("copy_f32", &[8, 8, 4]),
        ("copy_f64", &[8, 8, 8]),
        ("_ZN3ops4fillIiEEvPT_S1_", &[8, 4]),
    ];
    Rig::new(
        "8.6",
        kernels.map(|(name, sizes)| Function::new(name, sizes)).into_iter().chain([saxpy_function()]),
    )
}

#[test]
fn load_named_takes_only_the_names_of_its_pattern() {
    #[launch_config(from = "fixtures/locked/family.cu", name = "relu_f*", work = n, allow(unused_axis))]
    unsafe fn relu<T: DeviceRepr>(x: &mut [T], n: u32);
    #[launch_config(from = "fixtures/locked/types.cu", name = "fill<*>", work = 1)]
    unsafe fn fill<T: DeviceRepr>(out: &mut [T], value: T);
    #[launch_config(cc = "8.6", name = "*_f32", work = n)]
    unsafe fn without_a_file(x: &mut [f32], n: u32);

    let rig = rig();
    let (relu, mut x) = (Relu::<f32>::load_named(&rig.module, "relu_f32").unwrap(), buffer(&rig));
    assert_eq!(rig.launch(|| unsafe { relu.launch(&rig.stream, &mut x, 9) }).kernel, "relu_f32");
    assert_eq!(
        rig.refusal(|| Relu::<f32>::load_named(&rig.module, "copy_f32").map(drop)),
        "`copy_f32` does not match `name = \"relu_f*\"`, so it has not been checked"
    );
    assert!(Fill::<i32>::load_named(&rig.module, "_ZN3ops4fillIiEEvPT_S1_").is_ok());
    assert!(matches!(
        Fill::<f64>::load_named(&rig.module, "_ZN3ops4fillIiEEvPT_S1_"),
        Err(Error::ParamSize { .. })
    ));
    assert!(WithoutAFile::load_named(&rig.module, "relu_f32").is_ok());
}

#[test]
fn a_listed_type_loads_its_own_kernel() {
    #[launch_config(cc = "8.6", name = [f32 => "copy_f32", f64 => "copy_f64"], work = 1)]
    unsafe fn copy<T: DeviceRepr>(from: *const T, to: *mut T, fill: T);

    let rig = rig();
    let (narrow, wide) = (Copy::load(&rig.module).unwrap(), Copy::<f64>::load(&rig.module).unwrap());
    assert_eq!(rig.launch(|| unsafe { narrow.launch(&rig.stream, 0, 0, 1.0_f32) }).kernel, "copy_f32");
    assert_eq!(rig.launch(|| unsafe { wide.launch(&rig.stream, 0, 0, 1.0) }).kernel, "copy_f64");
}

#[test]
fn a_checked_chain_passes_what_it_would_without_the_attribute() {
    #[launch_config(from = "fixtures/locked/types.cu", name = "saxpy")]
    fn launch(rig: &Rig, evaluated: &mut Vec<u32>) -> Result<(), Error> {
        let (function, n) = (rig.function("saxpy"), 7);
        let mut next = |value: u32| {
            evaluated.push(value);
            u64::from(value)
        };
        unsafe {
            rig.stream
                .launch_builder(&function)
                .arg(&2.0_f32)
                .arg(&next(1))
                .arg(&next(2))
                .arg(&n)
                .launch(PLAN.config(1)?)
        }
        .unwrap();
        Ok(())
    }

    let (rig, mut evaluated) = (rig(), Vec::new());
    let args = rig.launch(|| launch(&rig, &mut evaluated)).args;
    assert_eq!(args[1..], [&1_u64.to_le_bytes()[..], &2_u64.to_le_bytes(), &7_i32.to_le_bytes()]);
    assert_eq!(evaluated, [1, 2]);
}
