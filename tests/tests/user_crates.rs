//! What only a crate of its own can show: rebuilds, variables and features.

use launch_config_tests::{UserCrate, fixture, root};
use std::fs;

const NOTHING: [&str; 0] = [];

#[test]
fn a_crate_outside_the_checkout_compiles_the_first_example() {
    let source = r#"
        use cudarc::driver::{CudaModule, CudaSlice, CudaStream};
        use launch_config::launch_config;
        use std::sync::Arc;

        #[launch_config(cc = "8.6", regs = 64, smem = 2048)]
        pub unsafe fn saxpy(a: f32, x: &[f32], y: &mut [f32], n: u32);

        pub fn run(module: Arc<CudaModule>, stream: Arc<CudaStream>, x: CudaSlice<f32>, mut y: CudaSlice<f32>) -> Result<(), launch_config::Error> {
            let saxpy = Saxpy::load(&module)?;
            unsafe { saxpy.launch(&stream, 1_000_000, 2.0, &x, &mut y, 1_000_000) }?;
            println!("{}", Saxpy::PLAN);
            Ok(())
        }
    "#;
    let (mut user, outside) = (UserCrate::new("outside", source), tempfile::tempdir().unwrap());
    for file in ["Cargo.toml", "Cargo.lock", "src/lib.rs"] {
        fs::create_dir_all(outside.path().join("src")).unwrap();
        fs::copy(user.dir.join(file), outside.path().join(file)).unwrap();
    }
    user.dir = outside.path().into();
    assert_eq!(user.headlines(), NOTHING);
}

#[test]
fn a_renamed_crate_works_and_from_needs_its_feature() {
    let source = r#"
        #[gpu::launch_config(crate = gpu, cc = "8.6")]
        pub unsafe fn renamed(x: &[f32]);
        #[gpu::launch_config(crate = gpu, from = "kernels.fatbin")]
        pub unsafe fn read();
    "#;
    let dependency = format!("gpu = {{ package = \"launch-config\", path = {:?} }}", root().join("runtime"));
    let user = UserCrate::with_dependencies("renamed", source, &dependency);
    assert_eq!(user.headlines(), ["`from` needs the `lock` feature of launch-config"]);
}

#[test]
fn a_kernel_that_outgrows_its_block_fails_the_next_build() {
    let source = r#"
        #[launch_config::launch_config(from = "kernel.bin", cc = "8.6", block = 1024, min_occupancy = 0, allow(unchecked_regs))]
        pub unsafe fn saxpy(a: f32, x: &[f32], y: &mut [f32], n: u32);
    "#;
    let user = UserCrate::new("outgrown", source);
    let log = fs::read_to_string(fixture("kernels.sm_86.log")).unwrap();
    user.write("kernel.bin", &log);
    assert_eq!(user.headlines(), NOTHING);
    user.write("kernel.bin", log.replace("Used 10 registers", "Used 65 registers"));
    assert_eq!(user.headlines(), ["1024 threads need 73728 registers, but a block on cc 8.6 can have 65536"]);

    // A file that the driver can load is embedded, and is watched in that way.
    let ptx = fs::read_to_string(root().join("examples/kernels/saxpy.ptx")).unwrap();
    user.write("kernel.bin", &ptx);
    assert_eq!(user.headlines(), NOTHING);
    user.write("kernel.bin", ptx.replace(")\n{", ")\n.maxntid 512\n{"));
    assert_eq!(user.headlines(), ["a block of 1024 threads is over the kernel's `__launch_bounds__` of 512"]);
}

#[test]
fn a_change_to_a_variable_rebuilds() {
    let source = r#"
        #[launch_config::launch_config(smem = 70_000, regs = 32, block = 1024)]
        pub const FROM_DEFAULT: launch_config::Plan;
        #[launch_config::launch_config(cc = env!("MY_CC"), block = 32)]
        pub const FROM_OWN: launch_config::Plan;
    "#;
    let mut user = UserCrate::new("variables", source);
    // These variables rebuild launch-config too, which the other tests should not have to.
    user.target = user.target.with_file_name("target-variables");
    let mut levels = |default_cc: &str, own_cc: &str, lints: &str| {
        let variables = [("LAUNCH_CONFIG_CC", default_cc), ("MY_CC", own_cc), ("LAUNCH_CONFIG_LINTS", lints)];
        user.env = variables
            .into_iter()
            .filter(|(_, value)| !value.is_empty())
            .map(|(name, value)| (name, value.into()))
            .collect();
        user.cargo("check")
            .iter()
            .map(|found| format!("{}: {}", found.level, found.headline()))
            .collect::<Vec<_>>()
            .join("\n")
    };
    let low = "occupancy on cc 8.6 is 33.3% (16 of 48 warps), under `min_occupancy = 50`";
    assert_eq!(levels("8.6", "8.6", "allow"), "");
    assert_eq!(levels("8.6", "8.6", "warn"), format!("warning: {low}"));
    assert_eq!(levels("8.6", "8.6", ""), format!("error: {low}"));
    assert!(levels("8.6", "8.6", "off").contains("must be `allow`, `warn` or `deny`"));
    assert_eq!(levels("8.6", "8.6", "allow"), "");
    assert!(levels("8.6", "", "allow").contains("the variable `MY_CC` is not set"));
    assert_eq!(levels("8.6", "8.6", "allow"), "");
    assert_eq!(
        levels("75;86", "8.6", "allow"),
        "error: 70000 bytes of shared memory are over the 65536 that a block on cc 7.5 can have"
    );
    assert!(
        levels("8.5", "8.6", "allow")
            .starts_with("error: in `LAUNCH_CONFIG_CC`: unknown compute capability `8.5`")
    );
    assert!(levels("", "8.6", "allow").starts_with("error: no GPU to check against"));
}

#[test]
fn a_file_is_tracked_and_embedded_even_if_its_first_user_is_compiled_out() {
    let source = r#"
        // The compiler expands this attribute, and then drops the function with all that is in it.
        #[launch_config::launch_config(from = "kernel.ptx", name = "saxpy")]
        #[drops]
        fn first() {
            #[launch_config::launch_config(name = "saxpy")]
            unsafe fn unused(a: f32, x: &[f32], y: &mut [f32], n: u32);
        }
        #[allow(unused_imports)]
        use core::prelude::v1::test as drops;
        #[launch_config::launch_config(from = "kernel.ptx", cc = "8.6", block = 512, allow(unchecked_regs))]
        pub unsafe fn saxpy(a: f32, x: &[f32], y: &mut [f32], n: u32);
    "#;
    let user = UserCrate::new("compiled_out", source);
    let ptx = fs::read_to_string(root().join("examples/kernels/saxpy.ptx")).unwrap();
    user.write("kernel.ptx", &ptx);
    assert_eq!(user.headlines(), NOTHING);
    user.write("kernel.ptx", ptx.replace(")\n{", ")\n.maxntid 256\n{"));
    assert_eq!(user.headlines(), ["a block of 512 threads is over the kernel's `__launch_bounds__` of 256"]);
}
