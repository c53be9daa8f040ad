#[launch_config(cc = "8.6", regs = 32)]
mod kernels {
    #[cfg(feature = "gelu")]
    #[launch_config(block = 128)]
    pub unsafe fn gelu(x: &mut [f32]);

    pub const SHARED: Plan;
}
