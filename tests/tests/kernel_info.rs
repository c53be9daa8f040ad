//! The readers of compiled kernels, against what ptxas printed and what the kernels' source says.

use launch_config::arch::Cc;
use launch_config_kernel_info::{Error, Kernel, KernelFile};
use launch_config_tests::fixture;
use std::fs;
use std::path::Path;

fn open(name: &str) -> KernelFile {
    KernelFile::open(fixture(name)).unwrap()
}

fn cc(name: &str) -> Cc {
    Cc::parse(name).unwrap()
}

fn message<T: std::fmt::Debug>(result: Result<T, Error>) -> String {
    result.unwrap_err().to_string()
}

/// Returns the kernels compared.
fn agrees_with_log(file: &KernelFile, log: &Path) -> usize {
    let log = KernelFile::open(log).unwrap();
    let [image] = log.images() else { panic!("a log of one target") };
    let figures = |kernel: &Kernel| {
        (
            kernel.regs(),
            kernel.static_smem(),
            kernel.barriers(),
            kernel.stack_bytes(),
            kernel.spills().unwrap_or(false),
        )
    };
    for printed in image.kernels().unwrap() {
        assert_eq!(
            figures(file.find(printed.name(), image.cc()).unwrap()),
            figures(printed),
            "{} on {image}",
            printed.name()
        );
    }
    image.kernels().unwrap().len()
}

#[test]
fn a_log_gives_what_it_says() {
    let log = open("kernels.sm_86.log");
    let [reverse, cramped, staged] =
        ["reverse", "cramped", "staged"].map(|name| log.find(name, cc("8.6")).unwrap());
    assert_eq!((reverse.regs(), reverse.static_smem(), reverse.spills()), (Some(10), 2000, Some(false)));
    assert_eq!(
        (cramped.regs(), cramped.stack_bytes(), cramped.spill_bytes()),
        (Some(64), Some(64), Some((108, 112)))
    );
    assert_eq!(staged.barriers(), Some(4));
}

#[test]
fn cubins_of_both_abis_agree_with_ptxas() {
    for stem in
        ["kernels.sm_86", "kernels.sm_90", "kernels.sm_90a", "kernels.sm_120", "cuda12.sm_90", "exact.sm_86"]
    {
        let file = open(&format!("{stem}.cubin"));
        assert_eq!(
            agrees_with_log(&file, &fixture(&format!("{stem}.log"))),
            file.images()[0].kernels().unwrap().len()
        );
    }
}

#[test]
fn every_container_agrees_with_ptxas() {
    for name in ["plain.fatbin", "lz4.fatbin", "zstd.fatbin", "kernels.o", "libkernels.a", "libkernels.so"] {
        assert_eq!(agrees_with_log(&open(name), &fixture("kernels.sm_86.log")), 9, "{name}");
        assert_eq!(open(name).is_module(), name.ends_with("fatbin"));
    }
    assert_eq!(agrees_with_log(&open("zstd.fatbin"), &fixture("kernels.sm_90.log")), 11);
}

/// `scripts/candle-kernels.sh` runs this.
#[test]
#[ignore = "needs a folder of cubins, each with its log, in CUBINS_WITH_LOGS"]
fn a_folder_of_cubins_agrees_with_ptxas() {
    let (mut files, mut kernels) = (0, 0);
    for entry in fs::read_dir(std::env::var("CUBINS_WITH_LOGS").unwrap()).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|extension| extension == "cubin") {
            let (file, log) = (KernelFile::open(&path).unwrap(), path.with_extension("log"));
            let count = file.images()[0].kernels().unwrap().len();
            assert_eq!(
                count,
                fs::read_to_string(&log).unwrap().matches("Compiling entry function").count(),
                "{path:?}"
            );
            (files, kernels) =
                (files + 1, kernels + if count > 0 { agrees_with_log(&file, &log) } else { 0 });
        }
    }
    assert!(kernels > 0);
    println!("{kernels} kernels in {files} cubins agree with ptxas");
}

#[test]
fn bounds_clusters_and_parameters_are_those_of_the_source() {
    for name in ["kernels.sm_90.cubin", "cuda12.sm_90.cubin", "lz4.fatbin", "kernels.ptx"] {
        let file = open(name);
        let find = |kernel| file.find(kernel, cc("9.0")).unwrap();
        assert_eq!(
            (find("reverse").max_threads(), find("reverse").static_smem()),
            (Some(128), 2000),
            "{name}"
        );
        assert_eq!((find("saxpy").max_threads(), find("saxpy").required_cluster()), (None, None), "{name}");
        assert_eq!(find("paired").required_cluster(), Some([2, 1, 1]), "{name}");
        assert_eq!(find("saxpy").param_sizes(), Some(&[4, 8, 8, 4][..]), "{name}");
        assert_eq!(find("fill<short>").param_sizes(), Some(&[8, 2, 1, 24][..]), "{name}");
        assert_eq!(find("lookup").param_sizes(), Some(&[8, 8000][..]), "{name}");
        assert_eq!(find("hungry").regs().is_none(), name.ends_with("ptx"));
    }
    for name in ["exact.ptx", "exact.sm_86.cubin"] {
        let file = open(name);
        let exact = file.find("exact", cc("8.6")).unwrap();
        assert_eq!(
            (exact.required_block(), exact.static_smem(), exact.param_sizes()),
            (Some([16, 8, 1]), 320, Some(&[8, 2][..]))
        );
    }
}

#[test]
fn a_target_gets_the_code_that_the_driver_would_load_and_no_other_is_decompressed() {
    for (target, loaded) in [("8.6", "sm_86"), ("8.9", "sm_86"), ("9.0", "sm_90"), ("12.0", "compute_90")] {
        // Every other image is spoiled. Each is a zstd frame, which starts with these bytes.
        let mut bytes = fs::read(fixture("zstd.fatbin")).unwrap();
        let frames = (0..bytes.len()).filter(|&at| bytes[at..].starts_with(&[0x28, 0xb5, 0x2f, 0xfd]));
        for (at, image) in Vec::from_iter(frames).into_iter().zip(open("zstd.fatbin").images()) {
            bytes[at] ^= u8::from(image.to_string() != loaded);
        }
        let file = KernelFile::from_bytes(bytes).unwrap();
        file.find("saxpy", cc(target)).unwrap();
        let readable = file.images().iter().filter(|image| image.kernels().is_ok());
        assert_eq!(Vec::from_iter(readable.map(ToString::to_string)), [loaded]);
    }
    let expected = "the file has no code that loads on cc 8.0, only sm_86, compute_90, sm_90";
    assert_eq!(message(open("zstd.fatbin").find("saxpy", cc("8.0"))), expected);
    assert!(matches!(open("kernels.sm_90a.cubin").find("saxpy", cc("10.0")), Err(Error::NoCodeFor { .. })));
    assert_eq!(open("zstd.fatbin").targets("paired").unwrap(), [cc("9.0")]);
}

#[test]
fn a_cpp_kernel_is_found_by_any_name_that_is_unique() {
    let file = open("kernels.sm_86.cubin");
    for name in [
        "fill<float>",
        "ops::fill<float>",
        "ops::fill<float>(float *, float, char, Shape)",
        "_ZN3ops4fillIfEEvPT_S1_c5Shape",
    ] {
        assert_eq!(file.find(name, cc("8.6")).unwrap().name(), "_ZN3ops4fillIfEEvPT_S1_c5Shape");
    }
    assert!(
        message(file.find("fill", cc("8.6")))
            .starts_with("`fill` could be several kernels; write one of `ops::fill<float>(")
    );
    assert_eq!(
        message(file.find("saxyp", cc("8.6"))),
        "the file has no kernel `saxyp` for cc 8.6; did you mean `saxpy`?"
    );
}

#[test]
fn a_log_reads_the_same_however_it_was_saved() {
    let clean = fs::read_to_string(fixture("kernels.sm_86.log")).unwrap();
    let prefixed = |prefix: &str| String::from_iter(clean.lines().map(|line| format!("{prefix}{line}\r\n")));
    let utf16 = |bytes: fn(u16) -> [u8; 2], mark: &str| {
        Vec::from_iter(format!("{mark}{clean}").encode_utf16().flat_map(bytes))
    };
    let kernels =
        |bytes: Vec<u8>| KernelFile::from_bytes(bytes).unwrap().images()[0].kernels().unwrap().to_vec();
    for variant in [
        prefixed("").into_bytes(),
        prefixed("warning: my-kernels@0.1.0: ").into(),
        prefixed("[my-kernels 0.1.0] ").into(),
        prefixed("  12>").into(),
        clean
            .replace("ptxas info", "\x1b[01m\x1b[0;32mptxas info\x1b[0m")
            .replace("Used ", "Used \x1b[1m")
            .into(),
        format!("\u{feff}   Compiling kernels\n{clean}    Finished").into(),
        utf16(u16::to_le_bytes, "\u{feff}"),
        utf16(u16::to_be_bytes, "\u{feff}"),
        utf16(u16::to_le_bytes, ""),
    ] {
        assert_eq!(kernels(variant), kernels(clean.clone().into()));
    }
}

#[test]
fn a_bad_file_is_one_clear_error() {
    let half = |name| fs::read(fixture(name)).map(|bytes| bytes[..bytes.len() / 2].to_vec()).unwrap();
    assert_eq!(message(KernelFile::open(fixture("missing"))), "there is no such file");
    assert_eq!(message(KernelFile::from_bytes(Vec::new())), "the file is empty");
    assert!(message(KernelFile::open(fixture("kernels.cu"))).starts_with("it is not a cubin"));
    assert_eq!(message(KernelFile::open(std::env::current_exe().unwrap())), "it has host code but no fatbin");
    for name in
        ["kernels.sm_86.cubin", "zstd.fatbin", "kernels.o", "libkernels.a", "libkernels.so", "kernels.ptx"]
    {
        assert!(message(KernelFile::from_bytes(half(name))).contains("is cut short or damaged"), "{name}");
    }
}

#[test]
fn sizes_past_the_limits_are_refused_unread() {
    let path = launch_config_tests::profile_dir().join("sparse.fatbin");
    fs::File::create(&path).unwrap().set_len((8 << 30) + 1).unwrap();
    let result = KernelFile::open(&path);
    fs::remove_file(path).unwrap();
    assert_eq!(message(result), "the file is over the limit of 8 GiB");

    for name in ["lz4.fatbin", "zstd.fatbin"] {
        let mut bytes = fs::read(fixture(name)).unwrap();
        // The first entry's decompressed size.
        bytes[16 + 56..][..8].copy_from_slice(&((2_u64 << 30) + 1).to_le_bytes());
        assert_eq!(
            message(KernelFile::from_bytes(bytes).unwrap().images()[0].kernels()),
            "a decompressed image is over the limit of 2 GiB"
        );
    }
}

#[test]
fn no_mutation_makes_a_reader_panic() {
    let (mut random, mut outcomes) = (fastrand::Rng::with_seed(4), [0, 0]);
    for name in [
        "exact.sm_86.cubin",
        "cuda12.sm_90.cubin",
        "lz4.fatbin",
        "zstd.fatbin",
        "kernels.o",
        "libkernels.a",
        "exact.ptx",
        "kernels.sm_86.log",
        "nvlink.log",
        "linked.usage",
    ] {
        let original = fs::read(fixture(name)).unwrap();
        for _ in 0..150 {
            let mut bytes = original.clone();
            for _ in 0..random.usize(1..8) {
                // Headers and tables are at the two ends.
                let near = random.usize(..bytes.len().min(2048));
                let at = [near, bytes.len() - 1 - near, random.usize(..bytes.len())][random.usize(..3)];
                bytes[at] = [0, 0xFF, b'9', random.u8(..)][random.usize(..4)];
            }
            if random.u8(..8) == 0 {
                bytes.truncate(random.usize(..bytes.len()));
            }
            let read = KernelFile::from_bytes(bytes)
                .and_then(|file| file.images().iter().try_for_each(|image| image.kernels().map(drop)));
            outcomes[usize::from(read.is_ok())] += 1;
        }
    }
    assert!(outcomes.iter().all(|&count| count > 100), "the mutations must reach both ends: {outcomes:?}");
}

#[test]
fn relocatable_code_has_the_figures_of_the_link() {
    // What nvlink printed in `linked.log`.
    for name in ["linked.log", "linked.cubin", "nvlink.log", "linked.usage"] {
        let file = open(name);
        let outer = file.find("outer", cc("8.6")).unwrap();
        assert_eq!(
            (outer.regs(), outer.static_smem(), outer.stack_bytes()),
            (Some(254), 32768, Some(280)),
            "{name}"
        );
        assert_eq!(outer.barriers(), (name != "linked.usage").then_some(1), "{name}");
        assert!(outer.is_final());
        assert_eq!(
            Vec::from_iter(file.symbols().unwrap()),
            ["outer"],
            "a function that it calls is no kernel"
        );
    }
    for name in ["nvlink.log", "linked.usage"] {
        assert_eq!(
            open(name).find("outer", cc("9.0")).unwrap().static_smem(),
            8192 * 4,
            "without the reserve"
        );
    }
    assert!(!open("unlinked.cubin").find("outer", cc("8.6")).unwrap().is_final());
}

#[test]
fn a_log_without_a_target_is_for_the_one_that_is_asked_for() {
    let log = fs::read_to_string(fixture("linked.log")).unwrap();
    let only_nvlink = Vec::from_iter(log.lines().filter(|line| line.starts_with("nvlink"))).join("\n");
    let file = KernelFile::from_bytes(only_nvlink.into()).unwrap();
    assert_eq!(file.find("outer", cc("8.6")).unwrap().regs(), Some(254));
    assert!(matches!(file.targets("outer"), Err(Error::UnnamedTarget)));

    let (usage, log) = (open("kernels.sm_90.usage"), open("kernels.sm_90.log"));
    for printed in log.images()[0].kernels().unwrap() {
        let read = usage.find(printed.name(), cc("9.0")).unwrap().compiled(cc("9.0"));
        assert_eq!(
            (read.regs, read.static_smem, read.stack_bytes),
            (printed.regs(), printed.static_smem(), printed.stack_bytes())
        );
    }
}

#[test]
fn a_prototype_without_a_semicolon_hides_no_kernel() {
    assert_eq!(Vec::from_iter(open("prototype.ptx").symbols().unwrap()), ["first", "second"]);
}

#[test]
fn cluster_directives_are_those_of_the_source() {
    for name in ["clusters.sm_90.cubin", "clusters.ptx"] {
        let file = open(name);
        let facts = |kernel| {
            let compiled = file.find(kernel, cc("9.0")).unwrap().compiled(cc("9.0"));
            (
                compiled.counts_clusters,
                compiled.max_cluster,
                compiled.needs_cluster,
                compiled.required_cluster,
            )
        };
        assert!(matches!(facts("counts_clusters"), (true, None, _, Some([2, 1, 1]))), "{name}");
        assert_eq!(facts("at_most_two"), (false, Some(2), false, None), "{name}");
        assert_eq!(facts("needs_a_cluster"), (false, None, true, None), "{name}");
    }
}

#[test]
fn ptx_tells_of_extern_shared_memory_and_of_a_grid_sync() {
    let file = open("needs.ptx");
    for (name, expected) in [
        ("stages", (true, false)),
        ("stages_in_a_call", (true, false)),
        ("syncs", (false, true)),
        ("only_ranks", (false, false)),
    ] {
        let compiled = file.find(name, cc("7.5")).unwrap().compiled(cc("7.5"));
        assert_eq!((compiled.has_extern_smem, compiled.syncs_grid), expected, "{name}");
    }
}

#[test]
fn a_cubin_of_cuda_12_keeps_its_suffix() {
    assert_eq!(open("cuda12.sm_100a.cubin").images()[0].to_string(), "sm_100a");
    assert_eq!(open("cuda12.sm_90.cubin").images()[0].to_string(), "sm_90");
}

#[test]
fn machine_code_does_not_carry_between_desktop_and_tegra() {
    for (file, target, loads) in [
        ("cuda12.sm_87.cubin", "8.7", true),
        ("cuda12.sm_87.cubin", "8.9", false),
        ("exact.sm_86.cubin", "8.7", false),
        ("exact.sm_86.cubin", "8.9", true),
        ("exact.ptx", "8.7", true),
    ] {
        assert_eq!(open(file).find("exact", cc(target)).is_ok(), loads, "{file} on {target}");
    }
}

#[test]
fn a_large_file_of_another_kind_is_refused_from_its_start() {
    for (byte, most_read) in [(0, 1 << 17), (1, 1 << 17), (b'a', 65 << 20)] {
        let mut endless = std::io::Read::take(std::io::repeat(byte), 3 << 30);
        assert!(matches!(KernelFile::from_reader(&mut endless), Err(Error::Foreign)));
        assert!((3 << 30) - endless.limit() < most_read, "{byte}");
    }
    let late =
        "   Compiling something\n".repeat(10_000) + &fs::read_to_string(fixture("linked.log")).unwrap();
    assert!(KernelFile::from_reader(late.as_bytes()).is_ok());
}
