#[launch_config(cc = "8.6", regs = 32)]
impl Ops {
    fn inherits(n: u32) -> LaunchConfig {
        LaunchConfig { grid_dim: (n, 1, 1), block_dim: (Self::THREADS, 1, 1), shared_mem_bytes: 0 }
    }

    fn launches_nothing(&self) {}
}
