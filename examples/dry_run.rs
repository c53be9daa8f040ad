//! A launch that would overrun its buffers is refused, and then mended. It needs no GPU, so it suits your own tests.

use launch_config::ptx::dry_run::{Arg, Kernel, Launch};
use launch_config::ptx::syntax::Module;

const N: u32 = 1_000_000;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let saxpy = Kernel::new(&Module::parse(include_str!("kernels/saxpy.ptx"))?, "saxpy")?;
    for (what, floats, blocks) in [
        ("buffers of 1000 items", 1000, N.div_ceil(256)),
        ("whole buffers, and a grid that is rounded down", u64::from(N), N / 256),
        ("whole buffers, and a grid that is rounded up", u64::from(N), N.div_ceil(256)),
    ] {
        let args = [2.0_f32.into(), Arg::buffer(4 * floats), Arg::buffer(4 * floats), N.into()];
        match saxpy.check(&Launch::new([blocks, 1, 1], [256, 1, 1], &args)) {
            Ok(()) => println!("With {what}, the launch passes."),
            Err(mut fault) => {
                fault.name_arguments(&["a", "x", "y", "n"]);
                println!("With {what}:\n{fault}\n");
            }
        }
    }
    Ok(())
}
