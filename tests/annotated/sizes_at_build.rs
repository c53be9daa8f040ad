//! A type that only the compiler can name is checked by its size, once it is known.
#![allow(unused)]

#[launch_config::launch_config(from = concat!(env!("FIXTURES"), "locked/types.cu"), name = "saxpy")]
pub mod launches {
    use cudarc::driver::*;
    use launch_config::launch_config;

    #[launch_config(name = "saxpy")]
    pub unsafe fn generic<T: DeviceRepr>(a: f32, x: &[T], y: &mut [f32], n: i32); //~ error `&[T]` parameter 2 is `&[T]`, but the kernel takes `const real* x`

    unsafe fn chain<T: DeviceRepr>(s: &CudaStream, k: &CudaFunction, a: T, x: &CudaSlice<f32>) {
        let _ = unsafe { s.launch_builder(k).arg(&a).arg(x).arg(x).arg(&1).launch(PLAN.config(1).unwrap()) }; //~ error `&a` argument 1 is a type of another size, or a buffer of one, but the kernel takes `real a`
    }

    unsafe fn only_for_some_types<T: DeviceRepr>(s: &CudaStream, k: &CudaFunction, a: T, x: &CudaSlice<f32>) {
        if size_of::<T>() == 4 {
            let _ = unsafe { s.launch_builder(k).arg(&a).arg(x).arg(x).arg(&1).launch(PLAN.config(1).unwrap()) };
        }
    }

    #[launch_config(name = "copy_*")]
    pub unsafe fn any_copy<T: DeviceRepr>(s: &CudaStream, k: &CudaFunction, x: &CudaSlice<T>, fill: T) {
        let _ = unsafe { s.launch_builder(k).arg(x).arg(x).arg(&fill).launch(PLAN.config(1).unwrap()) };
    }

    pub fn no_kernel_copies_bytes(s: &CudaStream, k: &CudaFunction, x: &CudaSlice<u8>) {
        unsafe { any_copy(s, k, x, 0) };
    }

    #[derive(Clone, Copy)]
    pub struct Camera(pub [f32; 4]);
    unsafe impl DeviceRepr for Camera {}

    #[launch_config(allow(unchecked_site))]
    pub fn a_struct(builder: &mut LaunchArgs<'static>, camera: &'static Camera) {
        launch_config::args!(builder, render(camera, ..)); //~ error `camera` this is 16 bytes, and the kernel takes 24
    }

    #[launch_config(allow(unchecked_site))]
    fn each_type_has_its_branch<T: DeviceRepr>(builder: &mut LaunchArgs<'static>, a: &'static T, x: &'static CudaSlice<T>) {
        if std::any::type_name::<T>() == "f32" {
            launch_config::args!(builder, saxpy(a, x, ..));
        }
    }

    pub fn never_takes_the_branch(builder: &mut LaunchArgs<'static>, x: &'static CudaSlice<f64>) {
        each_type_has_its_branch(builder, &1.0, x);
    }

    pub fn instances(s: &CudaStream, k: CudaFunction, x: &CudaSlice<f32>) {
        unsafe { (chain(s, &k, 1.0_f32, x), chain(s, &k, 1.0_f64, x), only_for_some_types(s, &k, 1.0_f64, x)) };
        let _ = (Generic::<f32>::new(k.clone()), Generic::<f64>::new(k));
    }
}
