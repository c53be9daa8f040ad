//! Builder chains against the types in `fixtures/locked/types.cu`.
#![allow(unused)]

#[launch_config::launch_config(from = concat!(env!("FIXTURES"), "locked/types.cu"), name = "saxpy")]
mod launches {
    use cudarc::driver::*;
    use launch_config::{CheckedLaunch, launch_config};
    type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

    struct Tensor(CudaSlice<f32>, i32);
    unsafe impl<'a> PushKernelArg<&'a mut Tensor> for LaunchArgs<'a> {
        fn arg(&mut self, tensor: &'a mut Tensor) -> &mut Self {
            self.arg(&mut tensor.0).arg(&tensor.1)
        }
    }

    unsafe fn right(s: &CudaStream, k: &CudaFunction, x: &CudaSlice<f32>, y: &mut CudaSlice<f32>, n: u32) -> Outcome {
        let mut builder = s.launch_builder(k);
        builder.arg(&2.0_f32).arg(x);
        let count = x.len() as i32;
        builder.arg(y);
        unsafe { builder.arg(&count).launch(PLAN.config(n)?) }?;
        Ok(())
    }

    unsafe fn written_types(s: &CudaStream, k: &CudaFunction, a: f64, x: &CudaSlice<f64>, n: usize) -> Outcome {
        let mut builder = s.launch_builder(k);
        builder.arg(&a); //~ error `&a` argument 1 is `f64`, but the kernel takes `real a`
        builder.arg(x); //~ error `x` argument 2 is `&[f64]`, but the kernel takes `const real* x`
        builder.arg(&0_u64);
        builder.arg(&n); //~ error `&n` argument 4 is `usize`, but the kernel takes `int n`
        unsafe { builder.launch(PLAN.config(n)?) }?;
        Ok(())
    }

    unsafe fn the_help_names_what_a_builder_takes(s: &CudaStream, k: &CudaFunction, a: f64) -> Outcome {
        let mut builder = s.launch_builder(k);
        builder.arg(&a); //~ error `&a` help: pass a value of type `f32`
        builder.arg(&a); //~ error `&a` help: pass a buffer such as `&CudaSlice<f32>`
        builder.arg(&a); //~ error `&a` help: pass a buffer such as `&mut CudaSlice<f32>`
        unsafe { builder.arg(&1_i32).launch(PLAN.config(1)?) }?;
        Ok(())
    }

    unsafe fn inferred_types(s: &CudaStream, k: &CudaFunction, t: &Tensor, wide: &[CudaSlice<f64>]) -> Outcome {
        let (a, n) = (2.0_f32, 5);
        let mut builder = s.checked_builder(k);
        builder.arg(&a);
        builder.arg(&wide[0]); //~ error `&wide[0]` argument 2 is `&[f64]`, but the kernel takes `const real* x`
        builder.arg(&t.1); //~ error `&t.1` argument 3 is `i32`, but the kernel takes `real* y`
        builder.arg(&n);
        unsafe { builder.launch(PLAN.config(1)?) }?;
        Ok(())
    }

    unsafe fn a_literal_keeps_its_default_type(s: &CudaStream, k: &CudaFunction, t: &Tensor) -> Outcome {
        let (a, n) = (2.0, 5);
        unsafe { s.launch_builder(k).arg(&a).arg(&t.0).arg(&t.0).arg(&n).launch(PLAN.config(1)?) }?; //~ error `&a` argument 1 is `f64`, but the kernel takes `real a`
        Ok(())
    }

    unsafe fn too_few(s: &CudaStream, k: &CudaFunction, x: &CudaSlice<f32>) -> Outcome {
        unsafe { s.launch_builder(k).arg(&2.0_f32).arg(x).arg(x).launch(PLAN.config(1)?) }?; //~ error `launch` the launch has 3 arguments, but the kernel takes 4
        Ok(())
    }

    unsafe fn too_few_and_inferred(s: &CudaStream, k: &CudaFunction, t: &Tensor) -> Outcome {
        unsafe { s.launch_builder(k).arg(&2.0_f32).arg(&t.0).arg(&t.0).launch(PLAN.config(1)?) }?; //~ warning `launch` the launch has 3 arguments
        Ok(())
    }

    unsafe fn borrows_and_inference_stay<T: DeviceRepr + ValidAsZeroBits>(s: &std::sync::Arc<CudaStream>, k: &CudaFunction, t: &Tensor) -> Outcome<CudaSlice<T>> {
        let mut out = s.alloc_zeros(64)?;
        for row in 0..4 {
            let mut part = out.slice_mut(row as usize * 16..);
            unsafe { s.launch_builder(k).arg(&(row as f32 * 2.0)).arg(&t.0.slice(1..)).arg(&mut part).arg(&(row + 1)).launch(PLAN.config(1)?) }?;
        }
        Ok(out)
    }

    unsafe fn under_a_cfg_that_is_off(s: &CudaStream, k: &CudaFunction, t: &Tensor) {
        #[cfg(any())]
        {
            let mut builder = s.launch_builder(k);
            builder.arg(&t.1).arg(&t.0).arg(&t.0).arg(&t.1);
            unsafe { builder.launch(PLAN.config(1).unwrap()) };
        }
    }

    unsafe fn in_a_closure_that_outlives_it(s: std::sync::Arc<CudaStream>, k: CudaFunction, t: Tensor) {
        std::thread::spawn(|| {
            let (s, k, t) = (s, k, t);
            unsafe { s.launch_builder(&k).arg(&2.0_f32).arg(&t.0).arg(&t.0).arg(&t.1).launch(PLAN.config(1).unwrap()) };
        });
    }

    unsafe fn under_a_branch(s: &CudaStream, k: &CudaFunction, x: Option<&CudaSlice<f32>>) -> Outcome {
        let mut builder = s.launch_builder(k);
        if let Some(x) = x {
            builder.arg(x); //~ warning `builder` the builder's arguments cannot be followed past here, so their types are not checked
        }
        unsafe { builder.launch(PLAN.config(1)?) }?;
        Ok(())
    }

    unsafe fn two_builders_may_be_two_kernels(s: &CudaStream, k: &CudaFunction, other: &CudaFunction) -> Outcome {
        unsafe { s.launch_builder(other).launch(PLAN.config(1)?) }?; //~ warning `launch_builder` the function has several builders
        unsafe { s.launch_builder(k).launch(PLAN.config(1)?) }?; //~ warning `launch_builder` help: push them with `launch_config::args!(builder, saxpy(&a, x, y, &n))`
        Ok(())
    }

    #[launch_config(name = "copy_*")]
    unsafe fn a_family(s: &CudaStream, k: &CudaFunction, x: &CudaSlice<f32>, y: &mut CudaSlice<f64>, n: i32) -> Outcome {
        unsafe { s.launch_builder(k).arg(x).arg(y).arg(&n).launch(PLAN.config(1)?) }?; //~ error `&n` argument 3 is `i32`, but it fits no kernel of the family
        Ok(())
    }
}
