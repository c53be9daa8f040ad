#[launch_config(cc = "8.6", block = Self::THREADS)]
fn config(&self, n: u32) -> Result<LaunchConfig, Error> {
    PLAN.config(n)
}
