//! `prepare`, `diff` and `inspect` on locks. The ignored tests need NVIDIA's compilers, and `.ci/run` runs them.

mod dry_run;
mod edits;
mod folder;
mod shipped;
mod strings;

use folder::{Folder, KERNEL, fixture};
use serde_json::{Value, json};
use std::fs;
use std::path::Path;
use std::process::Command;

#[test]
fn a_mistake_in_the_settings_says_what_to_write() {
    for (settings, words) in [
        (
            "",
            "add this to the `Cargo.toml` of the package that has the kernels:\n\n[package.metadata.launch-config]\ncc = ",
        ),
        ("cc = \"8.6\"\nflgas = []", "unknown setting `flgas`; did you mean `flags`?"),
        ("cc = \"8.6\"\nsource = [\"k.cu\"]", "the files to compile are `sources`"),
        ("cc = \"8.5\"", "unknown compute capability `8.5`; did you mean `8.6`?"),
        ("cc = [8.6]", "`cc` takes a list of strings"),
        ("cc = \"8.6\"\ncompiler = \"clang\"", "`compiler` must be \"nvcc\" or \"nvrtc\""),
        ("cc = \"8.6\"\nptx = 7.5", "`ptx` must be true, false, \"default\" or a target"),
        ("cc = \"7.5 8.6\"\nptx = \"8.0\"", "`k.cu` has `ptx = \"8.0\"`, and that does not load on cc 7.5"),
        ("cc = \"8.6\"\nlints.spils = \"deny\"", "unknown lint `spils`; did you mean `spills`?"),
        ("cc = \"8.6\"\nlints.spills = true", "`lints.spills` must be \"allow\", \"warn\" or \"deny\""),
        (
            "cc = \"8.6\"\nprelude = [\"COMMON\"]",
            "`COMMON` in `prelude` is no string constant of the package",
        ),
        (
            "cc = \"8.6\"\nsources = [\"src/*.rs\"]",
            "no string in the `.rs` files of `sources` holds `__global__`",
        ),
        (
            "source.\"*.cu\".cc = \"8.6\"\nsource.\"k.c*\".cc = \"9.0\"",
            "`*.cu` and `k.c*` both give `k.cu` its `cc`, and neither is more specific",
        ),
        ("flags = []", "`k.cu` has no target; add `cc = "),
        (
            "cc = \"8.6\"\nsources = [\"kernels/*.cu\"]",
            "`kernels/*.cu` in `sources` matches no `.cu` or `.ptx` file",
        ),
        (
            "cc = \"8.6\"\nsource.\"q.cu\".cc = \"9.0\"",
            "`q.cu` has settings of its own, but is not among the `sources`",
        ),
    ] {
        let folder = Folder::package(settings);
        folder.write("k.cu", KERNEL);
        folder.expect("prepare", 2, words);
    }
}

#[test]
fn without_a_compiler_it_says_how_to_install_one() {
    let folder = Folder::package("cc = \"8.6\"");
    folder.write("k.cu", KERNEL);
    let (code, printed) = folder.run_with("prepare", &[("NVCC", "no-such-nvcc")]);
    assert_eq!((code, printed.as_str()), (2, "error: `NVCC` is `no-such-nvcc`, which is no program\n"));
    // The installer's own folder is searched whatever the variables say.
    if !Path::new("/usr/local/cuda").exists() {
        let path = Path::new(env!("CARGO")).parent().unwrap().to_str().unwrap();
        let (code, printed) =
            folder.run_with("prepare", &[("PATH", path), ("NVCC", ""), ("CUDA_HOME", ""), ("CUDA_PATH", "")]);
        assert!(
            code == 2
                && printed.contains("pip install nvidia-cuda-nvcc")
                && printed.contains("python3 -m venv")
                && printed.contains("no GPU is needed"),
            "{printed}"
        );
    }
}

#[test]
fn the_compiler_is_looked_for_in_the_order_that_the_manual_gives() {
    let folder = Folder::package("cc = \"8.6\"");
    folder.write("k.cu", KERNEL);
    let places = ["named", "path", "cuda_home", "cuda_path", "packages/nvidia/cu13"];
    let [named, ..] =
        places.map(|place| folder.nvcc(&format!("{place}/bin/nvcc"), &format!("echo from {place}; exit 1")));
    let root = folder.0.path().display();
    folder.program("python/python3", &format!("echo '{root}/packages/nvidia'"));
    let path =
        format!("{root}/path/bin:{root}/python:{}", Path::new(env!("CARGO")).parent().unwrap().display());
    let mut env = [
        ("NVCC", named),
        ("PATH", path),
        ("CUDA_HOME", format!("{root}/cuda_home")),
        ("CUDA_PATH", format!("{root}/cuda_path")),
    ];
    for (index, place) in places.into_iter().enumerate() {
        let (_, printed) =
            folder.run_with("prepare", &env.each_ref().map(|(name, value)| (*name, value.as_str())));
        assert!(printed.contains(&format!("from {place}\n")), "{place}: {printed}");
        match env.get_mut(index) {
            Some(("PATH", path)) => *path = path.split_once(':').unwrap().1.into(),
            Some((_, value)) => value.clear(),
            None => {}
        }
    }
}

#[test]
fn an_interrupted_run_leaves_the_old_lock_and_no_scratch_files() {
    let (folder, old) =
        (Folder::package("cc = \"8.6\""), fs::read_to_string(fixture("locked/launch-config.lock")).unwrap());
    folder.write("k.cu", KERNEL);
    folder.write("launch-config.lock", &old);
    let (nvcc, scratch) = (folder.nvcc("nvcc", "touch \"$TMPDIR/its own\"; kill -TERM $PPID"), Folder::new());
    let output =
        folder.command("prepare").env("NVCC", nvcc).env("TMPDIR", scratch.0.path()).output().unwrap();
    assert_eq!(output.status.code(), None, "a signal has ended it");
    assert_eq!(folder.lock(), old);
    assert_eq!(scratch.0.path().read_dir().unwrap().count(), 0);
}

#[test]
fn one_run_reports_every_source_that_fails_on_standard_error() {
    let folder = Folder::package("cc = \"7.5 8.6\"");
    ["a.cu", "b.cu", "c.cu"].iter().for_each(|name| folder.write(name, KERNEL));
    let nvcc = folder.nvcc("nvcc", "echo 'error: no'; exit 1");
    let output = folder.command("prepare").env("NVCC", nvcc).output().unwrap();
    let expected =
        ["a", "b", "c"].map(|name| format!("error: `{name}.cu` does not compile for cc 7.5:\nerror: no\n"));
    assert_eq!(String::from_utf8(output.stderr).unwrap(), expected.concat());
    assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0));
}

#[test]
fn a_file_that_git_ignores_is_no_source_unless_git_tracks_it_or_ignores_the_whole_package() {
    let folder = Folder::new();
    folder.add_package("p", "cc = \"8.6\"");
    let files = ["kept.cu", "my scratch.cu", "out/deep/made.cu", "tracked scratch.cu"];
    files.iter().for_each(|file| folder.write(&format!("p/{file}"), KERNEL));
    for args in [&["init"][..], &["add", "p/tracked scratch.cu"]] {
        assert!(
            Command::new("git").args(args).current_dir(folder.0.path()).output().unwrap().status.success()
        );
    }
    let nvcc = folder.nvcc("nvcc", "echo 'error: no'; exit 1");
    for (ignored, expected) in [("*scratch.cu\nout/", [true, false, false, true]), ("p/", [true; 4])] {
        folder.write(".gitignore", ignored);
        let (_, printed) = folder.run_with("prepare --manifest-path p/Cargo.toml", &[("NVCC", &nvcc)]);
        assert_eq!(files.map(|file| printed.contains(&format!("`{file}`"))), expected, "{printed}");
    }
}

/// A folder with the fixture's lock as `old`, and as `new` with one piece of a kernel's table changed.
fn locks(kernel: &str, from: &str, to: &str) -> Folder {
    let (folder, old) = (Folder::new(), fs::read_to_string(fixture("locked/launch-config.lock")).unwrap());
    let (before, table) = old.split_at(old.find(&format!("name = \"{kernel}\"")).unwrap());
    assert!(table.contains(from));
    folder.write("new", &format!("{before}{}", table.replacen(from, to, 1)));
    folder.write("old", &old);
    folder
}

#[test]
fn diff_fails_only_for_a_kernel_that_has_become_worse() {
    let with = |figures: &str| locks("saxpy", "sm_86 = { regs = 10", &format!("sm_86 = {{ {figures}"));
    with("regs = 10").expect("diff old new", 0, "No kernel has changed.");
    locks("saxpy", r#""real", "f32""#, r#""real", "i32""#).expect("diff old new", 0, "param types f32, ");
    with("regs = 40").expect("diff old new", 0, "saxpy on sm_86: regs 10 → 40\n");
    // By NVIDIA's calculator, 72 registers give 58.3% on cc 8.6 and a block of at most 896.
    with("regs = 72").expect(
        "diff old new",
        1,
        "occupancy 100% → 58.3%, largest block 1024 → 896 (lost occupancy, fits a smaller block)",
    );
    with("regs = 72").expect("diff new old", 0, "regs 72 → 10");
    with("regs = 10, max_threads = 512").expect("diff old new", 1, "(fits a smaller block)");
    with("regs = 10, spills = true").expect("diff old new", 1, "(began to spill)");

    let answer: Value =
        serde_json::from_str(&with("regs = 72").expect("diff old new --json", 1, "")).unwrap();
    assert_eq!(answer["changes"][0]["figures"]["regs"], json!({ "old": "10", "new": "72" }));
}

#[test]
fn diff_shows_a_changed_signature_even_where_the_symbol_changes_with_it() {
    locks("saxpy", r#""int", "i32""#, r#""unsigned", "u32""#).expect(
        "diff old new",
        0,
        "real* y, int n) → saxpy(real a, const real* x, real* y, unsigned n)",
    );
    let folder = locks("_ZN3ops4fillIiEEvPT_S1_", "[\"out", "[\"to");
    folder.edit("new", "fillIiEEvPT_S1_", "fillIiEEvPT_i");
    assert_eq!(
        folder
            .expect("diff old new", 0, "ops::fill<int>(int* out, int value) → ops::fill<int>(int* to")
            .lines()
            .count(),
        1
    );
    let printed = locks("saxpy", "saxpy", "axpy").expect("diff old new", 0, "axpy on sm_86: added\n");
    assert!(printed.contains("saxpy on sm_86: removed\n"));
}

#[test]
fn diff_compares_files_of_different_kinds_by_what_both_tell() {
    let folder = Folder::new();
    for name in ["kernels.sm_86.log", "kernels.sm_86.cubin"] {
        fs::copy(fixture(name), folder.0.path().join(name)).unwrap();
    }
    folder.expect("diff kernels.sm_86.log kernels.sm_86.cubin", 0, "No kernel has changed.");
}

#[test]
fn inspect_and_diff_show_what_a_kernel_assumes() {
    let folder = Folder::new();
    let lock = fs::read_to_string(fixture("launches/launch-config.lock")).unwrap();
    folder.write("old", &lock);
    folder.write("new", &lock.replace(r#"["width", "height"]"#, r#"["height", "width"]"#));
    folder.expect("inspect old --name crop", 0, r#"work = ["width", "height"]; block = "any""#);
    let answer: Value =
        serde_json::from_str(&folder.expect("inspect old --name sweep --json", 0, "")).unwrap();
    assert_eq!(answer["kernels"][0]["assumptions"]["strides"], "x");
    folder.expect(
        "diff old new",
        0,
        r#"assumptions work = ["width", "height"] → work = ["height", "width"]"#,
    );
}

#[test]
fn the_limits_of_shared_arrays_are_shown_and_judged() {
    let (folder, lock) = (Folder::new(), fs::read_to_string(fixture("defaults/launch-config.lock")).unwrap());
    folder.write("old", &lock);
    folder.write("new", &lock.replace(r#"[128, "s", 512, 512, 516]"#, r#"[64, "s", 256, 256, 260]"#));
    folder.expect("inspect old --name sum128", 0, r#"overrun_x = [128, "s", 512, 512, 516]"#);
    folder.expect("inspect old --name swap_pairs", 0, "needs_smem = [4, 4, 0, 0]; smem_per_thread = 4");
    folder.expect("diff old new", 1, "largest block 128 → 64");
    folder.expect(
        "explain --from old --name sum128 --block 256",
        1,
        "overruns the kernel's shared array `s`",
    );
    folder.expect(
        "explain --from old --name sum128 --block 128",
        0,
        "largest block that stays inside `s` is 128",
    );
    folder.expect("explain --from old --name swap_pairs --block 256 --smem 256", 1, "1024");
}

#[test]
fn a_name_stays_text_in_markdown() {
    let printed =
        locks("saxpy", "saxpy", "a|b`<i>").expect("diff old new --markdown", 0, "| kernel | target |");
    assert!(printed.contains("| `a\\|b'<i>` | sm_86 | added |"), "{printed}");
}

#[test]
fn inspect_picks_kernels_and_targets_and_can_be_a_gate() {
    let folder = locks("saxpy", "regs = 10", "regs = 72");
    assert_eq!(folder.expect("inspect old --name relu_* --cc 8.6", 0, "relu_bf16").lines().count(), 4);
    assert_eq!(folder.expect("inspect old --name relu_*", 0, "sm_75").lines().count(), 6);
    assert_eq!(folder.expect("inspect old --name fill", 0, "ops::fill<int>").lines().count(), 3);
    folder.expect("inspect old --name saxpy --signatures", 0, "saxpy(real a, const real* x, real* y, int n)");
    folder.expect("inspect old --name saxyp", 2, "did you mean `saxpy`?");
    folder.expect("inspect new --name saxpy --min-occupancy 58.3", 0, "58.3%");
    folder.expect(
        "inspect new --name saxpy --min-occupancy 59",
        1,
        "error: `saxpy` reaches 58.3% on sm_86, under 59%",
    );
    folder.write("ptx", &fs::read_to_string(fixture("exact.ptx")).unwrap());
    folder.expect("inspect ptx --min-occupancy 50", 2, "needs final register counts");
}

#[test]
#[ignore = "needs nvcc and NVRTC"]
fn prepare_compiles_what_has_changed_and_check_says_how() {
    for compiler in ["nvcc", "nvrtc"] {
        let folder = Folder::package(&format!(
            "cc = [\"8.6\"]\ncompiler = \"{compiler}\"\nflags = [\"-Imy headers\"]"
        ));
        folder.write(
            "kernels é/a b.cu",
            "#include \"outer.cuh\"\nextern \"C\" __global__ void a(Count n) {}\n",
        );
        folder.write("my headers/outer.cuh", "#include <cuda_fp16.h>\n#include \"inner.cuh\"\n");
        folder.write("my headers/inner.cuh", "typedef int Count;\n");
        folder.write("b.cu", KERNEL);
        folder.write("target/ignored.cu", "not CUDA");
        folder.expect("prepare --check", 1, "there is no such file");
        folder.expect("prepare", 0, "wrote launch-config.lock; 2 of 2 sources compiled");
        let first = folder.read("launch-config.lock");
        assert!(
            first.contains("\"my headers/inner.cuh\"")
                && !first.contains("cuda_fp16")
                && !first.contains("café"),
            "{first}"
        );
        folder.expect("prepare", 0, "is up to date; 0 of 2");

        folder.write("b.cu", &format!("\u{feff}{}", KERNEL.replace('\n', "\r\n")));
        folder.write("launch-config.lock", &first.replace('\n', "\r\n"));
        folder.expect("prepare --check", 0, "is up to date; 2 of 2");

        folder
            .write("launch-config.lock", &first.replace(&format!("{compiler} 1"), &format!("{compiler} 0")));
        folder.expect("prepare --check", 1, &format!("the lock was made with {compiler} 0"));

        folder.write("launch-config.lock", &first);
        folder.write("my headers/inner.cuh", "typedef long Count;\n");
        folder.expect("prepare --check", 1, "`my headers/inner.cuh` has changed");
        folder.write("b.cu", "__global__ void broken() { undeclared = 1; }");
        assert!(!folder.expect("prepare", 1, "identifier \"undeclared\" is undefined").contains("`-G`"));
        assert_eq!(folder.read("launch-config.lock"), first, "neither a check nor a failure writes");

        // What the failed run did compile is not compiled again.
        folder.write("b.cu", &KERNEL.replace("fill", "mended"));
        folder.expect("prepare", 0, "1 of 2 sources compiled");
        assert!(folder.read("launch-config.lock").contains(r#"["n", "Count", "long64"]"#));
        folder.write("launch-config.lock", "<<<<<<< HEAD\n");
        folder.expect("prepare", 0, "2 of 2 sources compiled");
    }
}

#[test]
#[ignore = "needs nvcc"]
fn a_workspace_has_a_lock_for_each_package_and_each_is_the_same_in_any_folder() {
    let folder = Folder::new();
    folder.write("Cargo.toml", "[workspace]\nmembers = [\"a\", \"b\", \"c\"]\nresolver = \"3\"");
    for (dir, settings) in [("a", "cc = \"8.6\""), ("b", "cc = \"8.6\""), ("c", "")] {
        folder.add_package(dir, settings);
        folder.write(
            &format!("{dir}/k.cu"),
            "namespace { __global__ void k(int *y) { *y = 1; } }\nvoid run() { k<<<1, 1>>>(0); }",
        );
    }
    assert_eq!(
        folder
            .expect("prepare --manifest-path a/Cargo.toml", 0, "wrote a/launch-config.lock")
            .lines()
            .count(),
        1
    );
    assert_eq!(folder.expect("prepare", 0, "wrote b/launch-config.lock").lines().count(), 2);
    assert_eq!(folder.read("a/launch-config.lock"), folder.read("b/launch-config.lock"));
}

#[test]
#[ignore = "needs nvcc"]
fn a_name_that_a_shell_would_act_on_is_refused() {
    let folder = Folder::package("cc = \"8.6\"");
    folder.write("$(touch made).cu", KERNEL);
    folder.expect("prepare", 1, "nvcc would give `$(touch made).cu` to a shell");
    assert!(!folder.0.path().join("made").exists());
}

#[test]
#[ignore = "needs nvcc and NVRTC"]
fn both_compilers_give_the_layouts_that_nvcc_itself_asserts() {
    use launch_config_kernel_info::internal::Lock;

    let source = fs::read_to_string(fixture("locked/types.cu")).unwrap();
    for compiler in ["nvcc", "nvrtc"] {
        let folder = Folder::package(&format!("cc = \"8.6\"\ncompiler = \"{compiler}\""));
        folder.write("types.cu", &source);
        folder.expect("prepare", 0, "wrote");
        assert!(!folder.read("launch-config.lock").contains("sizes ="), "every kernel has its types");
        let (lock, mut asserts) = (Lock::parse(folder.read("launch-config.lock")).unwrap(), Vec::new());
        for (index, record) in lock.structs(&lock.sources()[0]).unwrap().iter().enumerate() {
            asserts.push(format!(
                "using S{index} = {}; static_assert(sizeof(S{index}) == {});",
                record.name, record.size
            ));
            asserts.extend(record.fields.iter().map(|(offset, field)| {
                format!(
                    "static_assert(offsetof(S{index}, {0}) == {offset} && sizeof(S{index}::{0}) == {1});",
                    field.name,
                    field.ty.size()
                )
            }));
        }
        assert_eq!(asserts.len(), 8 + 16, "the structs that the kernels use, and their fields");
        folder.write("asserts.cpp", &format!("{source}\nusing namespace scene;\n{}", asserts.join("\n")));
        let output = Command::new("nvcc")
            .args(["-cubin", "-w", "-x", "cu", "asserts.cpp"])
            .current_dir(folder.0.path())
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
}

#[test]
#[ignore = "needs nvcc"]
fn each_target_has_the_kernels_and_the_types_that_it_is_compiled_with() {
    let folder = Folder::package("cc = \"7.5 9.0\"\nflags = [\"-Xptxas\", \"-O3\"]");
    let old_only = "extern \"C\" __global__ void old(short *y) {}\ntypedef float Real;";
    let both = "extern \"C\" __global__ void both(Real *a) {}";
    folder.write(
        "k.cu",
        &format!("#if __CUDA_ARCH__ < 800\n{old_only}\n#else\ntypedef double Real;\n#endif\n{both}"),
    );
    folder.expect("prepare", 0, "wrote");
    let (_, printed) = folder.run_with("inspect launch-config.lock --json", &[]);
    let kernels = serde_json::from_str::<Value>(&printed).unwrap()["kernels"].as_array().unwrap().clone();
    let facts = kernels
        .iter()
        .map(|kernel| format!("{} {} {}", kernel["target"], kernel["signature"], kernel["param_sizes"]));
    assert_eq!(
        Vec::from_iter(facts),
        [
            r#""sm_75" "both(Real* a)" [8]"#,
            r#""sm_90" "both(Real* a)" [8]"#,
            r#""sm_75" "old(short* y)" [8]"#
        ]
    );
    let lock = folder.read("launch-config.lock");
    for (ty, target) in [("*mut f32", "sm_75"), ("*mut f64", "sm_90")] {
        let table = lock.split("[[source.kernel]]").find(|table| table.contains(ty)).unwrap();
        assert!(table.contains(target) && table.matches("sm_").count() == 1, "{lock}");
    }
}

#[test]
#[ignore = "needs nvcc and NVRTC"]
fn flags_may_name_a_folder_apart_but_no_other_target() {
    let folder = Folder::package("cc = \"8.6\"\nflags = [\"-arch=sm_75\"]");
    folder.write("k.cu", KERNEL);
    folder.expect("prepare", 1, "its `flags` choose cc 7.5; leave the target out of them");
    folder.add_package(".", "cc = \"8.6\"\nflags = [\"--ptx\"]");
    folder.expect("prepare", 1, "`--ptx` chooses the output");
    folder.add_package(".", "cc = \"8.6\"\ncompiler = \"nvrtc\"\nflags = [\"-I\", \"include\"]");
    folder.write("k.cu", "#include <k.cuh>");
    folder.write("include/k.cuh", KERNEL);
    folder.expect("prepare", 0, "wrote");
    assert!(folder.read("launch-config.lock").contains("\"include/k.cuh\""));
}

#[test]
#[ignore = "needs nvcc"]
fn a_change_to_a_header_that_the_lock_cannot_name_is_noticed() {
    let outside = Folder::new();
    let folder = Folder::package(&format!("cc = \"8.6\"\nflags = ['-I{}']", outside.0.path().display()));
    folder.write(
        "k.cu",
        "#include <item.h>\nstruct Node { Node *next; Item item; };\n__global__ void k(Node *list) { list->item = 1; }",
    );
    folder.write("empty.cu", "template <class T> __global__ void never(T *x) {}");
    for (item, ty) in [("float", "f32"), ("int", "i32")] {
        outside.write("item.h", &format!("typedef {item} Item;"));
        folder.expect("prepare", 0, "`empty.cu` has no kernel");
        let fields =
            format!("[0, \"next\", \"Node*\", \"*mut bytes(16)\"],\n  [8, \"item\", \"Item\", \"{ty}\"]");
        assert!(folder.read("launch-config.lock").contains(&fields), "{}", folder.read("launch-config.lock"));
    }
}
