#[launch_config(from = "../tests/fixtures/kernels.sm_86.log")]
pub unsafe fn reverse(data: &mut [f32]);
