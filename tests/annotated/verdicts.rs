//! Each launch is proved, checked at run time, or warned of. Correct code gets no error.
#![allow(unused)]
use cudarc::driver::*;
use launch_config::{CheckedLaunch, launch_config};

type Outcome = Result<(), Box<dyn std::error::Error>>;
type Floats = CudaSlice<f32>;
const BASE: LaunchConfig = LaunchConfig { grid_dim: (1, 1, 1), block_dim: (256, 1, 1), shared_mem_bytes: 0 };

fn elsewhere(n: i32) -> LaunchConfig { BASE }
fn submit<'a>(s: &'a CudaStream, k: &'a CudaFunction, c: LaunchConfig, push: impl FnOnce(&mut LaunchArgs<'a>)) {}
fn extras<'a>(b: &mut LaunchArgs<'a>) {}
fn send(_: LaunchConfig) {}

struct Job<'a>(LaunchArgs<'a>);
impl<'a> Job<'a> {
    fn new(s: &'a CudaStream, k: &'a CudaFunction) -> Self { Job(s.launch_builder(k)) }
    fn arg<T>(mut self, arg: T) -> Self where LaunchArgs<'a>: PushKernelArg<T> { self.0.arg(arg); self }
    fn push(&mut self, n: i32) {}
    fn go(self, c: LaunchConfig) {}
}

struct Tensor(Floats, i32);
unsafe impl<'a> PushKernelArg<&'a mut Tensor> for LaunchArgs<'a> {
    fn arg(&mut self, tensor: &'a mut Tensor) -> &mut Self { self.arg(&mut tensor.0).arg(&tensor.1) }
}

#[launch_config(from = concat!(env!("FIXTURES"), "launches/launches.cu"), name = "wipe")]
mod arguments {
    use super::*;

    fn in_a_closure(s: &CudaStream, k: &CudaFunction, y: &Floats, n: i32) {
        submit(s, k, LaunchConfig { ..BASE }, |b| { b.arg(y); b.arg(&n); }); //~ warning `b` help: push them with `launch_config::args!(b, wipe(dst, &n))`
    }

    fn from_a_helpers_builder(s: &CudaStream, k: &CudaFunction, y: &Floats, n: i32) {
        Job::new(s, k).arg(y).arg(&n).go(LaunchConfig { ..BASE }); //~ warning `Job::new(s, k)` this builder is started elsewhere
    }

    fn through_a_wrappers_own_methods(mut job: Job<'_>) {
        job.push(1);
        job.go(LaunchConfig { ..BASE }); //~ warning `job.go(LaunchConfig { ..BASE })` this call may launch the config
    }

    unsafe fn raw(s: &CudaStream, k: &CudaFunction) {
        unsafe { result::launch_kernel(k.cu_function(), (1, 1, 1), (256, 1, 1), 0, s.cu_stream(), &mut []) }; //~ warning `&mut []` arguments are not checked
    }

    fn a_list_that_grows(s: &CudaStream, k: &CudaFunction, y: &mut Floats, ns: &[i32]) {
        let mut b = s.checked_builder(k);
        b.arg(y);
        for n in ns { unsafe { b.arg(n).launch(LaunchConfig { ..BASE }) }; } //~ warning `b` cannot be followed past here
    }

    fn under_a_cfg(s: &CudaStream, k: &CudaFunction, y: &mut Floats, n: i32) {
        let mut b = s.launch_builder(k);
        b.arg(y).arg(&n);
        #[cfg(any())]
        b.arg(&n); //~ warning `b` cannot be followed past here
        unsafe { b.launch(LaunchConfig { ..BASE }) };
    }

    fn before_a_helper(s: &CudaStream, k: &CudaFunction, t: &Tensor, n: f64) {
        let mut b = s.launch_builder(k);
        b.arg(&t.1); //~ warning `&t.1` argument 1 has another type, but the kernel takes `float* dst`
        b.arg(&n); //~ warning `&n` argument 2 is `f64`, but the kernel takes `int n`
        extras(&mut b); //~ warning `b` cannot be followed past here
        unsafe { b.launch(LaunchConfig { ..BASE }) };
    }

    #[launch_config(warn(arg_type))]
    fn as_a_warning(s: &CudaStream, k: &CudaFunction, t: &Tensor) {
        unsafe { s.launch_builder(k).arg(&t.0).arg(&t.0).launch(LaunchConfig { ..BASE }) }; //~ warning `&t.0` argument 2 has another type, but the kernel takes `int n`
    }

    fn one_pushes_two(s: &CudaStream, k: &CudaFunction, t: &mut Tensor) {
        unsafe { s.launch_builder(k).arg(t).launch(LaunchConfig { ..BASE }) }; //~ warning `launch` the launch has 1 argument
    }

    fn any_name_for_the_variable(s: &CudaStream, k: &CudaFunction, y: &mut Floats, n: i32) {
        let mut launch_builder = s.launch_builder(k);
        let n = n;
        unsafe { launch_builder.arg(y).arg(&n).launch(LaunchConfig { ..BASE }) };
    }

    #[launch_config(name = "crop")]
    fn swapped(s: &CudaStream, k: &CudaFunction, src: &Floats, dst: &mut Floats, width: i32, height: i32) {
        unsafe { s.launch_builder(k).arg(src).arg(dst).arg(&height).arg(&width).launch(LaunchConfig { ..BASE }) }; //~ warning `&height` argument 3 is `height`, but the kernel takes `int width` there
    }

    fn loads(m: &std::sync::Arc<CudaModule>) -> LaunchConfig {
        let _ = (m.load_function("wipe"), m.load_function("wipe_twice")); //~ warning `"wipe_twice"` this loads `wipe_twice`, but the launches here are checked against `wipe`
        LaunchConfig { ..BASE }
    }

    #[launch_config]
    fn no_config(s: &CudaStream, k: &CudaFunction, y: &Floats, n: i32) { //~ warning `no_config` no launch is found here
        submit(s, k, elsewhere(n), |b| { b.arg(y).arg(&n); }); //~ warning `b` this builder is started elsewhere
    }

    fn one_config_of_two(s: &CudaStream, k: &CudaFunction, y: &Floats, n: i32) {
        submit(s, k, LaunchConfig { ..BASE }, |b| { launch_config::args!(b, wipe(y, &n)); });
        submit(s, k, elsewhere(n), |c| { launch_config::args!(c, wipe(y, &n)); }); //~ warning `c` the config that this builder is launched with is not found
    }

    fn returns_a_closure(s: std::sync::Arc<CudaStream>, k: CudaFunction) -> impl Fn(&mut Floats) {
        move |y| {
            let n = y.len() as i32;
            unsafe { s.launch_builder(&k).arg(y).arg(&n).launch(LaunchConfig { ..BASE }) }.unwrap();
        }
    }

    #[forbid(unreachable_code, unused_must_use)]
    fn under_strict_lints(s: &CudaStream, k: &CudaFunction, t: &Tensor) -> Outcome {
        unsafe { s.launch_builder(k).arg(&t.0).arg(&t.1).launch(LaunchConfig { ..BASE }) }?;
        Ok(())
    }
}

#[launch_config(from = concat!(env!("FIXTURES"), "launches/launches.cu"))]
mod name_left_out {
    use super::*;

    fn gain(s: &CudaStream, k: &CudaFunction) {
        unsafe { s.launch_builder(k).arg(&1f64).launch(LaunchConfig { ..BASE }) }; //~ warning `launch` the launch has 1 argument, but the kernel takes 4
    }

    fn no_kernel(s: &CudaStream, k: &CudaFunction, c: LaunchConfig) { //~ warning `no_kernel` nothing names the kernel
        unsafe { s.launch_builder(k).arg(&1f64).launch(c) }; //~ warning `c` this config is built elsewhere
    }

    #[launch_config]
    #[repr(C)]
    struct Dim { rows: i32, cols: i32, marker: std::marker::PhantomData<u8> }

    #[launch_config(name = "hungry", allow(unchecked_args))]
    fn a_bound_that_does_not_fit(s: &CudaStream, k: &CudaFunction, y: &mut Floats, n: u32) {
        let c = LaunchConfig { block_dim: (n.min(1024), 1, 1), ..BASE }; //~ warning `n.min(1024)` 1024 threads need
        unsafe { s.checked_builder(k).arg(y).arg(&3).launch(c) };
    }
}

#[launch_config(cc = ["8.6", "9.0"], regs = 32, min_occupancy = 0, allow(needs_opt_in))]
mod geometry {
    use super::*;

    macro_rules! ensure { ($c:expr, $m:expr) => { if !$c { return None; } } }
    macro_rules! write_tile { ($c:ident) => { $c.block_dim.0 = 4096 } }
    const BIG: u32 = 4_000_000_000;
    const ALL: u32 = u32::MAX;
    const MOST: u32 = 512;

    fn chosen_later(s: &CudaStream, k: &CudaFunction, major: i32) {
        let (big, small) = (LaunchConfig { shared_mem_bytes: 200_000, ..BASE }, LaunchConfig { ..BASE }); //~ warning `200_000` cc 8.6
        unsafe { s.checked_builder(k).launch(if major >= 9 { big } else { small }) };
    }

    fn tried_with_a_fallback(s: &CudaStream, k: &CudaFunction) -> Outcome {
        let (big, small) = (LaunchConfig { shared_mem_bytes: 300_000, ..BASE }, LaunchConfig { ..BASE }); //~ warning `300_000` 300000 bytes of shared memory are over the 101376
        unsafe { s.launch_builder(k).launch(launch_config::check(k, big).unwrap_or(small)) }; //~ warning `launch_config::check(k, big).unwrap_or(small)` this config is built elsewhere
        send(if PLAN.check(big).is_ok() { big } else { small });
        send(PLAN.check(big).or_else(|_| PLAN.check(small))?);
        match PLAN.check(big) { Ok(_) => send(big), Err(_) => send(small) }
        Ok(())
    }

    fn bits_shifted_out() {
        send(LaunchConfig { block_dim: ((255_u8 << 7) as u32, 1, 1), ..BASE }); //~ warning `((255_u8 << 7) as u32, 1, 1)` `block_dim` is a run-time value
        send(LaunchConfig { block_dim: ((u32::MAX << 24 >> 24) + 1, 1, 1), ..BASE }); //~ warning `((u32::MAX << 24 >> 24) + 1, 1, 1)` run-time value
        send(LaunchConfig { block_dim: ((ALL << 24 >> 24) + 1, 1, 1), ..BASE }); //~ warning `(ALL << 24 >> 24)` may not fit
    }

    fn a_guard_gives_no_bound(a: u32) -> Option<()> {
        ensure!(a <= 1024, "too many");
        send(LaunchConfig { block_dim: (a, 1, 1), ..BASE }); //~ warning `(a, 1, 1)` run-time value
        None
    }

    fn a_signed_cast_may_wrap(m: u32) -> LaunchConfig {
        LaunchConfig { block_dim: (((m & BIG) as i32).min(300) as u32, 1, 1), ..BASE } //~ warning `(((m & BIG) as i32).min(300) as u32, 1, 1)` run-time value
    }

    fn checks_that_may_not_run(k: &CudaFunction, n: u32, strict: bool) -> Outcome {
        let c = LaunchConfig { block_dim: (n, 1, 1), ..BASE }; //~ warning `(n, 1, 1)` no check sees
        if strict && launch_config::check(k, c).is_err() { return Ok(()); }
        #[cfg(any())]
        launch_config::check(k, c)?;
        debug_assert!(launch_config::check(k, c).is_ok());
        println!("{:?}", launch_config::check(k, c));
        let unread = launch_config::check(k, c);
        if let Err(launch_config::Error::EmptyWork { .. }) = PLAN.check(c) { return Ok(()); }
        send(c);
        let mut d = LaunchConfig { ..BASE };
        let verdict = PLAN.check(d);
        d.block_dim.0 = n; //~ warning `d.block_dim.0` changed after it is built
        verdict?;
        send(d);
        Ok(())
    }

    fn verdicts_that_are_accepted(n: u32) -> Option<()> {
        let a = LaunchConfig { block_dim: (n, 1, 1), ..BASE };
        let Ok(a) = PLAN.check(a) else { return None };
        let b = LaunchConfig { block_dim: (n, 1, 1), ..BASE };
        let verdict = PLAN.check(b).ok();
        verdict?;
        let mut c = LaunchConfig { ..BASE };
        c.block_dim.0 = n;
        c = PLAN.check(c).ok()?;
        [a, b, c].map(send);
        None
    }

    fn a_checked_builder_is_quiet(s: &CudaStream, k: &CudaFunction, n: u32) {
        let mut c = LaunchConfig { grid_dim: (0, 0, 0), block_dim: (0, 0, 0), shared_mem_bytes: 0 };
        if n > 9 { c = LaunchConfig { block_dim: (n, 1, 1), ..BASE } } else { c = elsewhere(1) }
        unsafe { s.checked_builder(k).launch(c) };
        let mut d = LaunchConfig { grid_dim: (0, 1, 1), ..BASE };
        d.grid_dim = (n, n, 1);
        unsafe { s.checked_builder(k).launch(d) };
    }

    fn a_wrapper_may_check(job: Job<'_>, n: u32) {
        job.go(LaunchConfig { block_dim: (n, 1, 1), ..BASE }); //~ warning `(n, 1, 1)` a wrapper around `checked_builder` checks this at run time, and needs no attribute
    }

    struct Lookalike;
    impl Lookalike { fn check(&self, c: LaunchConfig) -> Option<LaunchConfig> { Some(c) } }

    fn names_show_nothing(s: &CudaStream, k: &CudaFunction, cfg_per_stream: LaunchConfig, plan: Lookalike, n: u32) -> Option<()> {
        unsafe { s.launch_builder(k).launch(cfg_per_stream) }; //~ warning `cfg_per_stream` built elsewhere
        let mut c = LaunchConfig { ..BASE };
        write_tile!(c); //~ warning `c` changed after it is built
        send(c);
        send(plan.check(LaunchConfig { block_dim: (n, 1, 1), ..BASE })?); //~ warning `(n, 1, 1)` no check sees
        None
    }

    #[launch_config(block = 256)]
    fn only_a_plan_knows_the_written_block(s: &CudaStream, k: &CudaFunction, n: u32) -> Outcome {
        unsafe { s.checked_builder(k).launch(LaunchConfig { block_dim: (n, 1, 1), ..BASE }) }; //~ warning `(n, 1, 1)` may differ from the attribute's `block`
        unsafe { s.checked_builder(k).launch(elsewhere(1)) }; //~ warning `elsewhere(1)` may differ from the attribute's `block`
        unsafe { s.checked_builder(k).launch(PLAN.check(LaunchConfig { block_dim: (n, 1, 1), ..BASE })?) };
        Ok(())
    }
}
