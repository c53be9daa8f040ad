#[launch_config(cc = "8.0")]
trait Launch {
    fn required(&self);

    fn provided(n: u32) -> LaunchConfig {
        LaunchConfig::for_num_elems(n)
    }
}
