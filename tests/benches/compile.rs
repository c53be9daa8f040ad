//! What the attribute adds to `cargo check`. Needs GNU time, for the memory.

use launch_config_tests::{UserCrate, race_programs, report, root, run_chosen};

const IMPORTS: &str = "#![allow(unused_imports)]\nuse cudarc::driver::*;\nuse launch_config::launch_config;\nuse std::sync::Arc;\n";

fn annotated(index: usize) -> String {
    let (regs, smem) = (16 + index % 48, index % 16 * 256);
    format!(
        "#[launch_config(cc = \"8.6\", regs = {regs}, smem = {smem})]\npub unsafe fn kernel{index}(a: f32, x: &[f32], y: &mut [f32], n: u32);\n"
    )
}

/// What people write by hand: a struct with `load` and `launch`.
fn by_hand(index: usize) -> String {
    format!(
        "pub struct Kernel{index} {{ function: CudaFunction }}
        impl Kernel{index} {{
            pub fn load(module: &Arc<CudaModule>) -> Result<Self, DriverError> {{ Ok(Self {{ function: module.load_function(\"kernel{index}\")? }}) }}
            pub unsafe fn launch(&self, stream: &CudaStream, work: u32, a: f32, x: &impl DevicePtr<f32>, y: &mut impl DevicePtrMut<f32>, n: u32) -> Result<(), DriverError> {{
                if work == 0 {{ return Ok(()); }}
                let config = LaunchConfig {{ grid_dim: (work.div_ceil(256), 1, 1), block_dim: (256, 1, 1), shared_mem_bytes: 2048 }};
                let ((x, _read), (y, _write)) = (x.device_ptr(stream), y.device_ptr_mut(stream));
                unsafe {{ stream.launch_builder(&self.function).arg(&a).arg(&x).arg(&y).arg(&n).launch(config) }}?;
                Ok(())
            }}
        }}\n"
    )
}

/// This many sites, with `each` in a function. `threads` gives the block of each. No two are alike.
fn sites(count: usize, each: usize, threads: fn(usize) -> &'static str) -> String {
    let site = |index: usize| {
        let config =
            format!("grid_dim: (n, 1, 1), block_dim: ({}, 1, 1), shared_mem_bytes: smem", threads(index));
        format!("let smem = {index}; std::hint::black_box(LaunchConfig {{ {config} }});\n")
    };
    let function = |first: usize| {
        let sites = String::from_iter((first..first + each).map(site));
        format!("#[launch_config(cc = \"8.0\", regs = 32)]\npub fn sites{first}(n: u32) {{\n{sites}}}\n")
    };
    "pub const THREADS: u32 = 128;\n".to_string() + &String::from_iter((0..count).step_by(each).map(function))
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

fn signatures() {
    let many = |one: fn(usize) -> String| (0..500).map(one).collect();
    let (ours, by_hand) = (user("annotated", many(annotated)), user("by_hand", many(by_hand)));
    let [ours, by_hand] = race_programs(7, [&mut || ours.recheck(), &mut || by_hand.recheck()]);
    report("500 signatures against wrappers with `load` and `launch`", "s", ours, by_hand, Some(2.0));
}

fn constants() {
    for (what, each) in [("300 sites in one function", 300), ("300 functions with a site each", 1)] {
        let named = user("named", sites(300, each, |_| "THREADS"));
        let literal = user("literal", sites(300, each, |_| "128"));
        let [named, literal] = race_programs(7, [&mut || named.recheck(), &mut || literal.recheck()]);
        report(&format!("{what}, a named constant against a literal"), "s", named, literal, None);
    }
}

fn scaling() {
    let signatures = |count| (0..count).map(annotated).collect();
    let sites = |count| sites(count, count, |index| if index % 2 == 0 { "256" } else { "THREADS" });
    for (what, small, large) in [
        ("200 and 2000 signatures", signatures(200), signatures(2000)),
        ("50 and 500 sites", sites(50), sites(500)),
    ] {
        let (small, large) = (user("small", small), user("large", large));
        let [large_time, small_time] = race_programs(3, [&mut || large.recheck(), &mut || small.recheck()]);
        report(&format!("{what}, time"), "s", large_time, small_time, Some(11.0));
        report(&format!("{what}, memory"), "MiB", large.peak_mib(), small.peak_mib(), Some(11.0));
    }
}

fn cold() {
    let syn = r#"syn = { version = "3", features = ["full", "visit-mut"] }"#;
    // `cargo check` only checks a dependency, but it compiles what a build script or a macro depends on.
    let compiled = UserCrate::with_dependencies("cold_compiled", "", &format!("[build-dependencies]\n{syn}"));
    compiled.write("build.rs", "fn main() {}");
    let with = |name, features: &str| {
        let runtime = root().join("runtime");
        let dependency = format!("launch-config = {{ path = {runtime:?}, features = [{features}] }}");
        UserCrate::with_dependencies(name, &(IMPORTS.to_string() + &annotated(0)), &dependency)
    };
    let users =
        [with("cold", ""), with("cold_lock", "\"lock\""), with("cold_files", "\"from-file\""), compiled];
    let mut checks = users.map(|mut user| {
        user.target = user.dir.join("target");
        move || {
            _ = std::fs::remove_dir_all(&user.target);
            user.recheck();
        }
    });
    let [plain, lock, files, compiled] =
        race_programs(5, checks.each_mut().map(|check| check as &mut dyn FnMut()));
    for (features, ours, target) in
        [("no feature", plain, Some(2.5)), ("`lock`", lock, Some(3.3)), ("`from-file`", files, None)]
    {
        report(&format!("a cold check with {features}, against cudarc and syn"), "s", ours, compiled, target);
    }
}

fn main() {
    run_chosen(&[("signatures", signatures), ("constants", constants), ("scaling", scaling), ("cold", cold)]);
}
