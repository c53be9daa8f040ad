//! What the attribute adds to `cargo check`. Needs GNU time, for the memory.

use launch_config_tests::{UserCrate, race, report, root};

const IMPORTS: &str = "#![allow(unused_imports)]\nuse cudarc::driver::*;\nuse launch_config::launch_config;\nuse std::sync::Arc;\n";

fn annotated(index: usize) -> String {
    let (regs, smem) = (16 + index % 48, index % 16 * 256);
    format!(
        "#[launch_config(cc = \"8.6\", regs = {regs}, smem = {smem})]\npub unsafe fn kernel{index}(a: f32, x: &[f32], y: &mut [f32], n: u32);\n"
    )
}

/// The same methods as a launcher has, with none of its checks.
fn by_hand(index: usize) -> String {
    format!(
        "#[derive(Clone, Debug)]
        pub struct Kernel{index} {{ function: CudaFunction }}
        impl Kernel{index} {{
            pub fn new(function: CudaFunction) -> Self {{ Self {{ function }} }}
            pub fn load(module: &Arc<CudaModule>) -> Result<Self, DriverError> {{ Ok(Self::new(module.load_function(\"kernel{index}\")?)) }}
            pub fn function(&self) -> &CudaFunction {{ &self.function }}
            pub unsafe fn launch(&self, stream: &CudaStream, work: u32, a: f32, x: &impl DevicePtr<f32>, y: &mut impl DevicePtrMut<f32>, n: u32) -> Result<(), DriverError> {{
                if work == 0 {{ return Ok(()); }}
                let config = LaunchConfig {{ grid_dim: (work.div_ceil(256), 1, 1), block_dim: (256, 1, 1), shared_mem_bytes: 2048 }};
                unsafe {{ self.launch_with(stream, config, a, x, y, n) }}
            }}
            pub unsafe fn launch_with(&self, stream: &CudaStream, config: LaunchConfig, a: f32, x: &impl DevicePtr<f32>, y: &mut impl DevicePtrMut<f32>, n: u32) -> Result<(), DriverError> {{
                let ((x, _read), (y, _write)) = (x.device_ptr(stream), y.device_ptr_mut(stream));
                unsafe {{ stream.launch_builder(&self.function).arg(&a).arg(&x).arg(&y).arg(&n).launch(config) }}?;
                Ok(())
            }}
        }}\n"
    )
}

/// The least that one can write: one function, which takes only whole slices.
fn bare_function(index: usize) -> String {
    format!(
        "pub unsafe fn kernel{index}(function: &CudaFunction, stream: &CudaStream, a: f32, x: &CudaSlice<f32>, y: &mut CudaSlice<f32>, n: u32) -> Result<(), DriverError> {{
            let config = LaunchConfig {{ grid_dim: (n.div_ceil(256), 1, 1), block_dim: (256, 1, 1), shared_mem_bytes: 2048 }};
            unsafe {{ stream.launch_builder(function).arg(&a).arg(x).arg(y).arg(&n).launch(config) }}?;
            Ok(())
        }}\n"
    )
}

/// One function with this many sites. Every other one names a constant.
fn sites(count: usize) -> String {
    let site = |index: usize| {
        let threads = if index.is_multiple_of(2) { "256" } else { "THREADS" };
        format!(
            "let smem = {index}; std::hint::black_box(LaunchConfig {{ grid_dim: (n, 1, 1), block_dim: ({threads}, 1, 1), shared_mem_bytes: smem }});\n"
        )
    };
    format!(
        "const THREADS: u32 = 128;\n#[launch_config(cc = \"8.0\", regs = 32)]\npub fn sites(n: u32) {{\n{}}}",
        String::from_iter((0..count).map(site))
    )
}

fn user(name: &str, source: String) -> UserCrate {
    let user = UserCrate::with_dependencies(
        name,
        &(IMPORTS.to_string() + &source),
        &format!("launch-config.path = {:?}", root().join("runtime")),
    );
    assert_eq!(user.headlines(), [""; 0]);
    user
}

fn peak_mib(user: &UserCrate) -> f64 {
    user.touch();
    let output = user
        .command("time")
        .args(["-f", "%M", env!("CARGO"), "check", "--quiet"])
        .output()
        .expect("GNU time is installed");
    String::from_utf8_lossy(&output.stderr).trim().parse::<f64>().unwrap() / 1024.0
}

fn signatures() {
    let many = |one: fn(usize) -> String| (0..500).map(one).collect();
    let users = [
        user("annotated", many(annotated)),
        user("by_hand", many(by_hand)),
        user("bare_functions", many(bare_function)),
    ];
    let [ours, by_hand, bare] =
        race(7, [&mut || users[0].recheck(), &mut || users[1].recheck(), &mut || users[2].recheck()]);
    report("500 signatures against equivalent wrappers", "s", ours, by_hand, Some(1.5));
    report("500 signatures against bare functions", "s", ours, bare, None);
}

fn scaling() {
    let signatures = |count| (0..count).map(annotated).collect();
    for (what, small, large) in [
        ("200 and 2000 signatures", signatures(200), signatures(2000)),
        ("50 and 500 sites", sites(50), sites(500)),
    ] {
        let (small, large) = (user("small", small), user("large", large));
        let [large_time, small_time] = race(3, [&mut || large.recheck(), &mut || small.recheck()]);
        report(&format!("{what}, time"), "s", large_time, small_time, Some(11.0));
        report(&format!("{what}, memory"), "MiB", peak_mib(&large), peak_mib(&small), Some(11.0));
    }
}

fn cold() {
    let syn = r#"syn = { version = "3", features = ["full", "visit-mut"] }"#;
    // `cargo check` only checks a dependency, but it compiles what a build script or a macro depends on.
    let compiled = UserCrate::with_dependencies("cold_compiled", "", &format!("[build-dependencies]\n{syn}"));
    compiled.write("build.rs", "fn main() {}");
    let users = [user("cold", annotated(0)), UserCrate::with_dependencies("cold_checked", "", syn), compiled];
    let mut checks = users.map(|mut user| {
        user.target = user.dir.join("target");
        move || {
            _ = std::fs::remove_dir_all(&user.target);
            user.recheck();
        }
    });
    let [ours, checked, compiled] = race(5, checks.each_mut().map(|check| check as &mut dyn FnMut()));
    report("a cold check against cudarc and syn", "s", ours, checked, Some(1.3));
    report("a cold check against cudarc and a compiled syn", "s", ours, compiled, None);
}

fn main() {
    let filter = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    for (name, benchmark) in [("signatures", signatures as fn()), ("scaling", scaling), ("cold", cold)] {
        if name.contains(&filter) {
            benchmark();
        }
    }
}
