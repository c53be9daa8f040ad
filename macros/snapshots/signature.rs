#[launch_config(cc = "8.6", regs = 64, smem = 2048, work = n, requires = x.len() >= n as usize)]
pub unsafe fn saxpy(a: f32, x: &[f32], y: &mut [f32], n: u32);
