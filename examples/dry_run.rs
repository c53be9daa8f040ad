//! A launch that would overrun its buffers is refused, and then mended. It needs no GPU, so it suits your own tests.

use launch_config::ptx::dry_run::{Arg, Fault, Kernel, Launch};
use launch_config::ptx::syntax::Module;

const N: u32 = 1_000_000;

/// Dry-runs `saxpy` for `N` items, on buffers of `len` floats.
fn check(saxpy: &Kernel, len: u64, blocks: u32) -> Result<(), Fault> {
    let args = [2.0_f32.into(), Arg::buffer(4 * len), Arg::buffer(4 * len), N.into()];
    saxpy.check(&Launch::new([blocks, 1, 1], [256, 1, 1], &args))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let saxpy = Kernel::new(&Module::parse(include_str!("kernels/saxpy.ptx"))?, "saxpy")?;
    for (what, len, blocks) in [
        ("buffers of 1000 items", 1000, N.div_ceil(256)),
        ("whole buffers, and a grid that is rounded down", N.into(), N / 256),
        ("whole buffers, and a grid that is rounded up", N.into(), N.div_ceil(256)),
    ] {
        match check(&saxpy, len, blocks) {
            Ok(()) => println!("With {what}, the launch passes."),
            Err(mut fault) => {
                fault.name_arguments(&["a", "x", "y", "n"]);
                println!("With {what}:\n{fault}\n");
            }
        }
    }
    Ok(())
}
