//! The macros of `launch-config`, which is the crate to depend on. Tokens in, tokens out.
//!
//! The stages are `parse`, `resolve`, `body`, `check` and `emit`, and each uses only those before it. `expand`
//! takes an item through them. This crate holds no rule of its own about GPUs, and starts no process.

#![forbid(unsafe_code)]

mod body;
mod check;
mod emit;
mod expand;
mod parse;
mod resolve;
#[cfg(test)]
mod snapshots;

use proc_macro::TokenStream;

// rust-analyzer shows neither the docs of a re-export nor an included file, so these must stand here.
/// Checks a CUDA launch at compile time against the GPUs that it names.
///
/// ```
/// use cudarc::driver::LaunchConfig;
/// use launch_config::{Error, Plan, launch_config};
///
/// // On a kernel's signature, it makes the launcher `Saxpy`.
/// #[launch_config(cc = "8.6", regs = 64, work = n, requires = x.len() >= n as usize)]
/// pub unsafe fn saxpy(a: f32, x: &[f32], y: &mut [f32], n: u32);
///
/// // On a function, an `impl` or a module, it checks each `LaunchConfig` and puts `PLAN` in scope.
/// #[launch_config(cc = "8.6", regs = 64)]
/// fn configs(rows: u32, threads: u32) -> Result<[LaunchConfig; 3], Error> {
///     let fixed = LaunchConfig { grid_dim: (rows, 1, 1), block_dim: (16, 16, 1), shared_mem_bytes: 0 };
///     let tuned = PLAN.check(LaunchConfig { block_dim: (threads, 1, 1), ..fixed })?;
///     Ok([fixed, tuned, PLAN.config(rows)?])
/// }
///
/// // On a constant, it makes a plan for many kernels.
/// #[launch_config(cc = ["8.0", "8.6"], regs = 32)]
/// pub const ELEMENTWISE: Plan;
/// ```
///
/// | keys | say |
/// |---|---|
/// | `cc = "8.6"`, `gpu = "RTX 4090"`, `sms = 128` | the targets |
/// | `regs = 64`, `static_smem = 512`, `barriers = 2`, `max_threads = 512` | what the kernel uses |
/// | `from = "kernels/saxpy.cu"`, or a compiled file | where to read that, and its parameter types |
/// | `name = "saxpy_f32"`, `"saxpy_*"` or `[f32 => "saxpy_f32"]` | its symbol, or those of a family |
/// | `block = (16, 16)`, or `32..=1024` | the block, which is otherwise chosen |
/// | `smem = 2048`, or `..=4096`; `smem_per_thread = 4`, `carveout = 50` | dynamic shared memory |
/// | `block = cols in 32..=1024`, `smem = match cc { 9.0.. => 4096, _ => 0 }` | a value from the arguments, or for each target |
/// | `work = n`, `per_thread = 4`, `per_block = 1`, `grid_stride` | how the grid is computed |
/// | `cooperative`, `cluster = 2`, `non_portable_cluster`, `dependent` | the kind of launch |
/// | `index = i32`, `requires = x.len() >= n`, `covers_work` | checks before each launch |
/// | `min_occupancy = 50`, `allow(…)`, `warn(…)`, `deny(…)` | how strict to be; `allow(dry_run)` turns off a launcher's dry run |
/// | `crate = path` | where this crate is, if renamed |
///
/// On a `#[repr(C)]` struct, it checks the layout against that of the source in `from`.
///
/// The front page of `launch_config` has each key in full. A message from a lint names the lint.
#[proc_macro_attribute]
pub fn launch_config(args: TokenStream, item: TokenStream) -> TokenStream {
    expand::expand(args.into(), item.into()).into()
}

/// Pushes a kernel's arguments onto any builder, and checks them against the kernel at compile time.
///
/// ```no_run
/// # use cudarc::driver::*;
/// # macro_rules! args { ($($call:tt)*) => { launch_config::args!($($call)*, from = "../examples/prepared/kernels/saxpy.cu") } }
/// # fn run(stream: &CudaStream, f: &CudaFunction, x: &CudaSlice<f32>, y: &mut CudaSlice<f32>, n: u32) {
/// let mut builder = stream.launch_builder(f);
/// // The same as `builder.arg(&2.0_f32).arg(x).arg(y).arg(&n)`.
/// args!(builder, saxpy(&2.0_f32, x, y, &n));
/// # }
/// ```
///
/// The builder is anything with an `arg` method, and the result is what the last `arg` returns. The kernel comes
/// from the package's `launch-config.lock`, which needs the feature `lock`.
///
/// | write | for |
/// |---|---|
/// | `"relu_*"(x, &n)`, `["erf", "gelu_*"](x, &n)` | a family; each argument must fit some member |
/// | `crop(src = a, dst = b, width = &w, height = &h)` | labels, which must be the kernel's names |
/// | `gather(x, ..)`, `gather(.., &n)` | only the first or the last arguments |
/// | `fill(y, &0_u32), from = "kernels/fill.cu", allow(arg_type)` | one source or another file, and lint levels |
///
/// Each operand is one argument. One with your own `PushKernelArg` counts, but its type is not checked.
#[proc_macro]
pub fn args(input: TokenStream) -> TokenStream {
    expand::args::expand(input.into()).into()
}
