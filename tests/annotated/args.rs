//! `args!`, by itself and inside an annotated function. `k!` gives it the `from` that a package's lock would spare.
#![allow(unused)]
use cudarc::driver::*;
use launch_config::{CheckedLaunch, args, launch_config};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;
type Floats = CudaSlice<f32>;
const BASE: LaunchConfig = LaunchConfig { grid_dim: (1, 1, 1), block_dim: (256, 1, 1), shared_mem_bytes: 0 };

macro_rules! k {
    ($($input:tt)*) => { args!($($input)*, from = concat!(env!("FIXTURES"), "launches/launch-config.lock")) };
}

fn submit<'a>(s: &'a CudaStream, c: LaunchConfig, push: impl FnOnce(&mut LaunchArgs<'a>)) {}

/// Takes its arguments by value, and is taken by value.
struct Job;
impl Job {
    fn arg<T>(self, _: T) -> Job { self }
    fn go(self) {}
}

/// Takes one type, to which its argument is coerced.
struct Buffers;
impl Buffers {
    fn arg(&mut self, _: &mut Floats) -> usize { 1 }
}

struct Either;
unsafe impl PushKernelArg<&Either> for LaunchArgs<'_> {
    fn arg(&mut self, _: &Either) -> &mut Self { self.arg(&0_u64) }
}

fn right<'a>(s: &'a CudaStream, f: &'a CudaFunction, b: &mut LaunchArgs<'a>, x: &'a Floats, y: &'a mut Floats, n: &'a i32) -> Outcome {
    unsafe { k!(s.checked_builder(f), gain(&x.slice(1..), &mut y.slice_mut(..), &2.0_f32, &(x.len() as i32))).launch(BASE) }?;
    let count: usize = k!(Buffers, wipe(y, ..));
    k!(b, gain(x, ..));
    k!(b, gain(.., n));
    k!(b, gain(..));
    k!(b, wipe(&Either, n));
    k!(b, crop(src = x, dst = x, width = n, height = n));
    k!(b, "wipe*"(x, n));
    k!(b, ["wipe", "sweep"](x, n));
    k!(b, wipe(n, n), allow(arg_type));
    submit(s, BASE, |b| { k!(b, wipe(y, n)); });
    k!(Job, gain(x, 0_u64, 2.0_f32, *n)).go();
    Ok(())
}

fn inference_stays<T: DeviceRepr + ValidAsZeroBits>(s: &std::sync::Arc<CudaStream>, f: &CudaFunction) -> Outcome<CudaSlice<T>> {
    let (mut out, factor, n) = (s.alloc_zeros(64)?, 2.0, 64);
    k!(s.launch_builder(f), gain(&0_u64, &mut out, &factor, &n));
    let _: (f32, u32) = (factor, n);
    Ok(out)
}

fn wrong(b: &mut LaunchArgs<'static>, x: &'static Floats, wide: &'static CudaSlice<f64>, width: &'static i32, height: &'static i32, len: &'static usize) {
    k!(b, wipe(x, len)); //~ error `len` argument 2 is `usize`, but the kernel takes `i32`
    k!(b, wipe(wide, width)); //~ error `wide` argument 1 is `&[f64]`, but the kernel takes `&[f32]`
    k!(b, wipe(x, &1_u64)); //~ error `&1_u64` this is 8 bytes, and the kernel takes 4
    k!(b, gain(x, x, &2.0, width)); //~ error `&2.0` argument 3 is `f64`, but the kernel takes `f32`
    k!(Job, wipe(x, *len)); //~ error `*len` argument 2 is `usize`
    k!(b, gain(.., x, width)); //~ error `x` argument 3 is `&[f32]`, but the kernel takes `f32`
    k!(b, "wipe*"(x, &1_f32, width)); //~ error `&1_f32` argument 2 is `f32`, but the kernel takes `float* other`
    k!(b, ["gain", "crop"](x, x, len, width)); //~ error `len` it fits no kernel of the family

    k!(b, wipe(x)); //~ error `wipe` the launch has 1 argument, but the kernel takes 2
    k!(b, wipe(x, width, width, ..)); //~ error `wipe` the launch has at least 3 arguments, but the kernel takes 2
    k!(b, "wipe*"(x)); //~ error `"wipe*"` no kernel of the family takes as many
    k!(b, wpie(x, width)); //~ error `wpie` `wipe`

    k!(b, crop(x, x, height = height, width)); //~ error `height` argument 3 is labelled `height`, but the kernel takes `int width` there
    k!(b, crop(x, x, height, width)); //~ warning `height` argument 3 is `height`, but the kernel takes `int width` there
    k!(b, crop(x, x, width = height, height = width));

    k!(b, gain(x, .., width)); //~ error `..` `..` stands once, before or after all of the arguments
    k!(b, wipe(x, width), block = 256); //~ error `block` `args!` takes only `from`
    k!(b, wipe); //~ error `wipe` expected a builder and a call of a kernel
    args!(b, wipe(x, width)); //~ error `wipe` there is no `launch-config.lock`
    args!(b, reverse(x), from = concat!(env!("FIXTURES"), "kernels.sm_86.log")); //~ warning `reverse` does not have the kernel's parameters
    args!(b, exact(x, width), from = concat!(env!("FIXTURES"), "exact.sm_86.cubin")); //~ error `width` argument 2 is `i32`, but the kernel takes 2 bytes
}

#[launch_config(from = concat!(env!("FIXTURES"), "launches/launches.cu"), min_occupancy = 0, allow(better_block))]
mod annotated {
    use super::*;

    fn each_config_is_for_its_own_kernel(s: &CudaStream, f: &CudaFunction, y: &Floats, n: i32) -> Outcome {
        let (fits, too_wide) = (LaunchConfig::for_num_elems(1), LaunchConfig::for_num_elems(2)); //~ error `LaunchConfig::for_num_elems(2)` 1024 threads need
        unsafe { args!(s.launch_builder(f), wipe(y, &n)).launch(fits) }?;
        let mut builder = s.launch_builder(f);
        args!(builder, hungry(y, &n));
        unsafe { builder.launch(PLAN.check(too_wide)?) }?;
        submit(s, LaunchConfig::for_num_elems(3), |b| { args!(b, sweep(y, &n)); });
        Ok(())
    }

    fn through_a_closure(s: &CudaStream, y: &Floats, n: i32) {
        submit(s, LaunchConfig::for_num_elems(1), |b| { args!(b, hungry(y, &n)); }); //~ error `LaunchConfig::for_num_elems(1)` 1024 threads need
    }

    fn a_branch_picks_both(s: &CudaStream, y: &Floats, n: i32, is_light: bool) {
        let config = LaunchConfig { block_dim: (if is_light { 1024 } else { 256 }, 1, 1), ..BASE }; //~ warning `1024` left to run time
        match is_light {
            true => submit(s, config, |b| { args!(b, wipe(y, &n)); }),
            false => submit(s, config, |b| { args!(b, hungry(y, &n)); }),
        }
    }

    #[launch_config(allow(arg_type))]
    fn the_attributes_levels_count(s: &CudaStream, y: &Floats) -> Outcome {
        submit(s, PLAN.config(1)?, |b| { args!(b, wipe(y, y)); });
        Ok(())
    }

    fn a_mistake_in_the_options_shows(s: &CudaStream, y: &Floats, n: i32) {
        submit(s, LaunchConfig { ..BASE }, |b| { args!(b, wipe(y, &n), deny(arg_typo)); }); //~ error `arg_typo` unknown lint
    }

    fn one_argument_more(s: &CudaStream, f: &CudaFunction, y: &Floats, n: i32) {
        let mut builder = s.launch_builder(f); //~ warning `launch_builder` arguments outside its `args!`
        unsafe { args!(builder, wipe(y, &n)).arg(&n).launch(LaunchConfig { ..BASE }) };
    }

    #[launch_config(name = "staged")]
    fn an_opt_in_is_no_guard(s: &CudaStream, f: &CudaFunction, y: &Floats) -> Outcome {
        let bytes = 65_584_u32; //~ error `65_584_u32` 65584 bytes
        f.set_attribute(sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, bytes as i32)?;
        unsafe { s.checked_builder(f).arg(y).launch(LaunchConfig { shared_mem_bytes: bytes, ..BASE }) }?;
        Ok(())
    }

    unsafe fn shaped(dim: u64, quads: &mut [[f32; 3]]); //~ error `&mut [[f32; 3]]` each element is 12 bytes, and the kernel's are 16
}
