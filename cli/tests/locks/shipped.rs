//! The lock has the figures and the types of the build that ships.

use crate::folder::{Folder, KERNEL, fixture};
use std::fs;
use std::path::Path;
use std::process::Command;

/// What `ptxas -v` prints for the PTX of `heavy.cu`.
fn registers_of_ptx(folder: &Folder, ptx_target: &str) -> String {
    let script =
        format!("nvcc -ptx -arch={ptx_target} -maxrregcount=64 heavy.cu && ptxas -v -arch=sm_86 heavy.ptx");
    let printed =
        Command::new("sh").args(["-c", &script]).current_dir(folder.0.path()).output().unwrap().stderr;
    String::from_utf8(printed).unwrap().split_once("Used ").unwrap().1.split(' ').next().unwrap().into()
}

#[test]
#[ignore = "needs nvcc and NVRTC"]
fn a_limit_on_registers_holds_for_a_cubin_and_not_for_ptx() {
    let folder = Folder::new();
    folder.write("heavy.cu", &fs::read_to_string(fixture("shipped/heavy.cu")).unwrap());
    let [own, old] = ["compute_86", "compute_75"].map(|target| registers_of_ptx(&folder, target));
    for (settings, regs, warns) in [
        ("", "64", true),
        ("ptx = false", "64", false),
        ("ptx = true", &own, false),
        ("ptx = \"7.5\"", &old, false),
        ("ptx = \"default\"\ncompiler = \"nvrtc\"", &old, false),
    ] {
        folder.add_package(".", &format!("cc = \"8.6\"\nflags = [\"-maxrregcount=64\"]\n{settings}"));
        let printed = folder.expect("prepare", 0, "1 of 1");
        assert_eq!(printed.contains("never reaches PTX"), warns, "{settings}: {printed}");
        assert!(
            folder.lock().contains(&format!("sm_86 = {{ regs = {regs}")),
            "{settings}: {}",
            folder.lock()
        );
    }
}

#[test]
#[ignore = "needs nvcc and NVRTC"]
fn ptx_for_an_older_target_lacks_the_newer_kernels() {
    for compiler in ["nvcc", "nvrtc"] {
        for (ptx, has_it) in [("true", true), ("\"default\"", false)] {
            let folder = Folder::package(&format!("cc = \"8.6\"\ncompiler = \"{compiler}\"\nptx = {ptx}"));
            let newer = KERNEL.replace("fill", "newer");
            folder.write("k.cu", &format!("{KERNEL}#if __CUDA_ARCH__ >= 800\n{newer}#endif\n"));
            folder.expect("prepare", 0, "wrote");
            assert_eq!(folder.lock().contains("newer"), has_it, "{compiler}, {ptx}");
            assert!(folder.lock().contains("\"*mut f32\""));
        }
    }
}

#[test]
#[ignore = "needs nvcc"]
fn a_type_is_either_kept_or_its_loss_is_reported() {
    let folder = Folder::package("cc = \"8.6\"\nflags = [\"-dopt=on\"]");
    folder.write("k.cu", KERNEL);
    assert!(
        !folder.expect("prepare", 0, "wrote").contains("warning") && folder.lock().contains("\"*mut f32\"")
    );

    // Nothing tells which of the two has been left out of the debug information.
    let kernel = "extern \"C\" __global__ void k(A a, B b, float *y) { *y = b.d[threadIdx.x]; }";
    folder.write("k.cu", &format!("struct A {{ int d[64]; }}; struct B {{ float d[64]; }};\n{kernel}"));
    for counts in ["1 of 1", "0 of 1"] {
        assert!(
            folder.expect("prepare", 0, "only sizes are recorded for parameters of `k`").contains(counts)
        );
    }
    assert!(folder.lock().contains("\"bytes(256)\"],\n  [\"y\", \"float*\""), "{}", folder.lock());
    assert_eq!(folder.lock().matches("bytes(256)").count(), 2);
}

#[test]
#[ignore = "needs nvcc"]
fn a_sibling_can_have_the_sources_and_the_most_specific_glob_wins() {
    let folder = Folder::new();
    let globs = r#"source."../kernels/**/*.cu" = { cc = "8.0", flags = ["-DITEM=float"] }
        source."../kernels/attention_*.cu".cc = "9.0""#;
    folder.add_package("user", &format!("cc = \"7.5\"\nsources = [\"../kernels/*.cu\"]\n{globs}"));
    for name in ["add", "attention_forward"] {
        folder.write(
            &format!("kernels/{name}.cu"),
            &format!("extern \"C\" __global__ void {name}(ITEM x) {{}}"),
        );
    }
    folder.expect("prepare --manifest-path user/Cargo.toml", 0, "2 of 2");
    let printed = folder.expect("inspect user/launch-config.lock", 0, "");
    let rows = printed.lines().skip(1).take(2).map(|row| {
        (row.split_whitespace().next(), row.split([' ', ';']).filter(|word| !word.is_empty()).nth(10))
    });
    assert_eq!(
        Vec::from_iter(rows),
        [(Some("sm_80"), Some("add")), (Some("sm_90"), Some("attention_forward"))]
    );
}

#[test]
#[ignore = "needs NVRTC"]
fn nvrtc_works_as_pip_lays_it_out_and_says_when_ptxas_is_missing() {
    let (folder, toolkit) =
        (Folder::package("cc = \"8.6\"\ncompiler = \"nvrtc\""), std::env::var("CUDA_HOME").unwrap());
    folder.write("k.cu", &format!("#include <mma.h>\n{KERNEL}"));
    // CUDA 12 has a package for each part. A link to the library would lead back to the whole toolkit.
    let script = r#"mkdir -p pip/cuda_nvrtc/lib pip/cuda_runtime/include pip/cuda_nvcc/include pip/cuda_cccl
        cp "$0"/lib/libnvrtc* pip/cuda_nvrtc/lib && cp "$0"/lib/libcudart.so.13 pip/cuda_nvrtc/lib/libnvrtc-builtins.alt.so.13
        ln -s "$0"/include/*.h* pip/cuda_runtime/include && ln -s "$0"/include/crt pip/cuda_nvcc/include
        ln -s "$0"/include/cccl pip/cuda_cccl/include"#;
    let pip = Folder::new();
    assert!(
        Command::new("sh")
            .args(["-ec", script, &toolkit])
            .current_dir(pip.0.path())
            .status()
            .unwrap()
            .success()
    );
    let (root, path) = (pip.0.path().join("pip/cuda_nvrtc"), Path::new(env!("CARGO")).parent().unwrap());
    let env =
        [("CUDA_HOME", root.to_str().unwrap()), ("PATH", path.to_str().unwrap()), ("LD_LIBRARY_PATH", "")];
    let (code, printed) = folder.run_with("prepare", &env);
    assert_eq!(code, 0, "{printed}");

    // The installer's own folder is searched whatever the variables say.
    if !Path::new("/usr/local/cuda").exists() {
        folder.edit("Cargo.toml", "cc =", "ptx = true\ncc =");
        let (code, printed) = folder.run_with("prepare", &env);
        assert!(
            code == 2
                && printed.contains("cannot find ptxas")
                && printed.contains("pip install nvidia-cuda-nvcc"),
            "{printed}"
        );
    }
}
