#[launch_config(cc = "8.6", regs = 32)]
fn configs(rows: u32, threads: u32) -> [LaunchConfig; 3] {
    let literal = LaunchConfig { grid_dim: (rows, 1, 1), block_dim: (256, 1, 1), shared_mem_bytes: 0 };
    let named = LaunchConfig { block_dim: (THREADS, 1, 1), ..literal };
    [literal, named, LaunchConfig { block_dim: (threads, 1, 1), ..literal }]
}
