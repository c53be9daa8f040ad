#[launch_config(from = "../tests/fixtures/launches/launches.cu")]
fn clear(stream: &CudaStream, f: &CudaFunction, y: &mut CudaSlice<f32>, n: i32, config: LaunchConfig) {
    unsafe { args!(stream.checked_builder(f), wipe(y, &n)).launch(config) };
}
