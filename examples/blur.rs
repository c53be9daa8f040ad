//! A 3 by 3 box filter: a 2-D block over 2-D work, with 32-bit indices that cannot overflow.

use cudarc::driver::CudaContext;
use launch_config::launch_config;
use launch_config_examples::{Outcome, compare, input};
use std::sync::Arc;

const WIDTH: usize = 1000;
const HEIGHT: usize = 601;

#[launch_config(
    cc = ["7.5", "8.6", "9.0"], regs = 32, block = (32, 8), work = (width, height), index = i32,
    requires = image.len() >= width as usize * height as usize && blurred.len() == image.len(),
)]
unsafe fn blur(image: &[f32], blurred: &mut [f32], width: i32, height: i32);

/// Launches the kernel and checks its result.
pub fn run(context: &Arc<CudaContext>) -> Outcome {
    let blur = Blur::load(&launch_config::load_module(context, include_str!("kernels/blur.ptx").into())?)?;

    let (stream, host) = (context.default_stream(), input(WIDTH * HEIGHT));
    let (image, mut blurred) = (stream.clone_htod(&host)?, stream.alloc_zeros(host.len())?);
    // SAFETY: the kernel stays within `width * height` pixels, which `requires` checks.
    unsafe { blur.launch(&stream, &image, &mut blurred, WIDTH as i32, HEIGHT as i32) }?;

    let around = |at: usize, size: usize| [at.saturating_sub(1), at, (at + 1).min(size - 1)];
    let row_sum = |x, y: usize| around(x, WIDTH).map(|x| host[y * WIDTH + x]).iter().sum::<f32>();
    let mean = |x, y| around(y, HEIGHT).map(|y| row_sum(x, y)).iter().sum::<f32>() / 9.0;
    compare(&stream.clone_dtoh(&blurred)?, (0..host.len()).map(|pixel| mean(pixel % WIDTH, pixel / WIDTH)))
}

fn main() -> Outcome {
    launch_config_examples::main(Blur::PLAN, (WIDTH, HEIGHT), run)
}
