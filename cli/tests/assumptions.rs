//! Seeded kernels, made from parts whose assumptions are known, and prepared with NVIDIA's compilers. No fact in the lock
//! may be wrong. `.ci/run` runs these, and `--nocapture` shows the share of facts that is found.

use fastrand::Rng;
use launch_config_arch::check::{BlockUse, Share};
use launch_config_kernel_info::KernelFile;
use launch_config_kernel_info::internal::Assumptions;
use std::fs;
use std::process::Command;

const KERNELS: usize = 400;
const HELPERS: &str = "struct Size { float scale; int rows; };
__device__ __noinline__ void put(float* y, long long at) { y[at] = 2; }
__device__ __noinline__ void put_if(float* y, long long at, long long i, long long n) { if (i < n) y[at] = 2; }
#define PLACE(a) __device__ __noinline__ unsigned place_##a() { return blockIdx.a * blockDim.a + threadIdx.a; }
PLACE(x) PLACE(y) PLACE(z)
";

/// An index on the axis `@`, in the type `T`, with the items that it covers.
const INDICES: [(&str, Share); 10] = [
    ("blockIdx.@ * blockDim.@ + threadIdx.@", Share::PerThread(1)),
    ("threadIdx.@ + blockDim.@ * blockIdx.@", Share::PerThread(1)),
    ("(T)blockIdx.@ * blockDim.@ + threadIdx.@", Share::PerThread(1)),
    ("place_@()", Share::PerThread(1)),
    ("(blockIdx.@ * blockDim.@ + threadIdx.@) * 4", Share::PerThread(4)),
    ("blockIdx.@ * blockDim.@ * 2 + threadIdx.@", Share::PerThread(2)),
    ("blockIdx.@ * 64 + threadIdx.@", Share::PerBlock(64)),
    ("blockIdx.@ * 1024 + threadIdx.@", Share::PerBlock(1024)),
    ("blockIdx.@ * 8", Share::PerBlock(8)),
    ("blockIdx.@", Share::PerBlock(1)),
];
const LINEAR_ID: &str = "(blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x";

/// A test of the index `i@`, with the work that it shows and the items for each step of the index.
const TESTS: [(&str, Option<&str>, u32); 18] = [
    ("i@ < n@", Some("n@"), 1),
    ("n@ > i@", Some("n@"), 1),
    ("i@ <= n@", Some("n@ + 1"), 1),
    ("i@ + 2 < n@", Some("n@ - 2"), 1),
    ("i@ + offset < n@", Some("n@ - offset"), 1),
    ("i@ < n@ * m", Some("n@ * m"), 1),
    ("i@ < size.rows", Some("size.rows"), 1),
    ("i@ < pair.y", Some("pair[1]"), 1),
    ("i@ < (m & 0xffff)", None, 1),
    ("i@ < n@ - ((offset - 4) >> 1)", None, 1),
    ("i@ < (n@ + 3) / 4", Some("n@"), 4),
    ("i@ < (n@ + 2) / 3", Some("n@"), 3),
    ("i@ < n@ / 2", Some("n@ / 2"), 1),
    ("i@ < n@ && x[i@] > 0", Some("n@"), 1),
    ("i@ < n@ && i@ < m", None, 1),
    ("i@ < n@ || i@ < m", None, 1),
    ("i@ < (T)x[0]", None, 1),
    ("i@ > n@", None, 1),
];

/// What a thread does with the item `at`, and whether that is right for any block.
const BODIES: [(&str, bool); 8] = [
    ("y[at] = x[at] + 1;", true),
    ("y[at] = sinf(x[at]);", true),
    ("put(y, at);", true),
    ("for (int k = 0; k < offset; k++) atomicAdd(y + k, x[at]);", true),
    ("if (x[at] < 0) y[at] = 0; else y[at + 1] = 1;", true),
    ("y[at] = __shfl_down_sync(~0u, x[at], 1);", false),
    ("y[at] = threadIdx.x;", false),
    ("y[at * (gridDim.x * blockDim.x)] = 1;", false),
];

/// What follows the guarded code. The flag tells whether it is right only for a power of two.
const REDUCTIONS: [(&str, bool); 5] = [
    ("for (unsigned s = blockDim.x / 2; s > 0; s >>= 1) { SUM }", true),
    ("for (int s = blockDim.x >> 1; s > 0; s /= 2) { SUM }", true),
    ("for (unsigned n = blockDim.x; n > 1;) { unsigned s = (n + 1) / 2; n = s; SUM }", false),
    (
        "for (unsigned n = blockDim.x; n > 1; n /= 2) { unsigned s = n / 2; SUM if (n & 1) sums[0] += sums[n - 1]; }",
        false,
    ),
    ("for (unsigned s = 1; s < blockDim.x; s *= 2) { SUM }", false),
];
const SUM: &str = "__syncthreads(); if (threadIdx.x < s) sums[threadIdx.x] += sums[threadIdx.x + s];";

/// The body of a kernel, and all that is true of it.
fn kernel(random: &mut Rng, ty: &str) -> (String, Assumptions) {
    let axes = *random.choice(&[1, 1, 1, 2, 2, 3]).unwrap();
    let (body, mut takes_any_block) = *random.choice(&BODIES).unwrap();
    let at = ["ix", "iy * 4096 + ix", "(iz * 64 + iy) * 4096 + ix"][axes - 1];
    let (mut code, mut truth) = (format!("long long at = {at}; {body}"), Assumptions::default());
    let mut max_index = None;
    for (axis, letter) in ["x", "y", "z"].into_iter().enumerate().take(axes) {
        let (mut index, share) = *random.choice(&INDICES).unwrap();
        let (mut test, mut items, mut factor) = *random.choice(&TESTS).unwrap();
        let (tile, step) = match share {
            Share::PerThread(items) => (items, "gridDim.@ * blockDim.@"),
            Share::PerBlock(items) => (items, "gridDim.@"),
        };
        let control = random.usize(..12);
        let outer = match control {
            0..=2 if axis + 1 == axes => "T i@ = INDEX; if (!(TEST)) return; CODE",
            3 => "for (T i@ = INDEX; TEST; i@ += STEP) { CODE }",
            4 => "T step@ = STEP; for (T i@ = INDEX; TEST; i@ += step@) { CODE }",
            5 => "T i@ = INDEX; if (TEST) for (int r = 0; r < offset && (TEST); r++, i@ += STEP) { CODE }",
            6 if axes == 1 && takes_any_block => {
                (test, items, factor) = TESTS[0];
                "T i@ = INDEX; put_if(y, i@, i@, n@);"
            }
            7 if axes == 1 => {
                (index, items) = (LINEAR_ID, None);
                "T i@ = INDEX; if (TEST) { CODE }"
            }
            8 if axis + 1 == axes && random.bool() => {
                (items, truth) = (None, Assumptions::default());
                "T i@ = INDEX; y[i@] = 0; if (TEST) { CODE }"
            }
            // These loops are written for a grid that their code does not show.
            9 => {
                items = None;
                let loops = [
                    "for (T i@ = INDEX; TEST; i@ += m) { CODE }",
                    "for (T i@ = INDEX; TEST; i@ += 65536) { CODE }",
                ];
                *random.choice(&loops).unwrap()
            }
            // What this loop writes depends on where the thread starts.
            10 => {
                "T s@ = INDEX; float v@ = x[s@ % 7]; for (T i@ = s@; TEST; i@ += STEP) { CODE y[i@] += v@; }"
            }
            _ => "T i@ = INDEX; if (TEST) { CODE }",
        };
        let parts = [
            ("INDEX", index),
            ("TEST", test),
            ("STEP", &format!("{step} * {tile}")),
            ("@", letter),
            ("CODE", &code),
        ];
        code = parts.iter().fold(outer.to_owned(), |code, (name, part)| code.replace(name, part));
        let share = match share {
            Share::PerThread(_) => Share::PerThread(tile * factor),
            Share::PerBlock(_) => Share::PerBlock(tile * factor),
        };
        truth.work[axis] = items.map(|items| (items.replace('@', letter), share));
        let has_the_grid_in_it = axis == 0 && body.contains("gridDim.x");
        truth.striding_axes |=
            u8::from(matches!(control, 3 | 4) && items.is_some() && !has_the_grid_in_it) << axis;
        let is_wide = ty.contains("long") && (index.contains("(T)") || outer.contains("STEP"));
        max_index = max_index.or((axis == 0 && !is_wide).then_some(if ty == "int" {
            u32::MAX / 2
        } else {
            u32::MAX
        }));
        // This write is outside the tests and the loops of the earlier axes.
        if control == 10 {
            (truth.striding_axes, truth.work) =
                (0, [0, 1, 2].map(|own| truth.work[own].take().filter(|_| own == axis)));
        }
        takes_any_block &= matches!(share, Share::PerThread(_)) || (axis > 0 && !index.contains("threadIdx"));
    }
    takes_any_block &= truth.work[..axes].iter().all(Option::is_some);
    let (reduction, halves) = REDUCTIONS.get(random.usize(..24)).copied().unwrap_or_default();
    if !reduction.is_empty() {
        code += &format!(
            " __shared__ float sums[2048]; sums[threadIdx.x] = x[threadIdx.x]; {} y[0] = sums[0];",
            reduction.replace("SUM", SUM)
        );
        // Where the test returns, it guards the reduction too. That is the outermost axis.
        let guarded = Some(axes - 1).filter(|_| code.contains("return"));
        truth.work = [0, 1, 2].map(|axis| truth.work[axis].take().filter(|_| guarded == Some(axis)));
        (truth.striding_axes, takes_any_block) = (0, false);
    }

    let reads = |variable: &str, letter| {
        code.contains(&format!("{variable}.{letter}"))
            || (variable != "gridDim" && code.contains(&format!("place_{letter}")))
    };
    let axes_of = |variable| {
        (0..).zip(["x", "y", "z"]).map(|(axis, letter)| u8::from(reads(variable, letter)) << axis).sum()
    };
    truth.reads = Some(["threadIdx", "blockIdx", "blockDim", "gridDim"].map(axes_of));
    truth.block = match () {
        _ if takes_any_block => BlockUse::Any,
        _ if halves => BlockUse::PowerOfTwo,
        _ if reads("threadIdx", "x") && !reads("blockDim", "x") => BlockUse::Fixed,
        _ => BlockUse::Unknown,
    };
    (truth.max_index, truth.stores, truth.has_atomics) =
        (max_index, vec!["y".into()], Some(code.contains("atomicAdd")));
    (code, truth)
}

/// Each fact by itself, with its kind.
fn facts(assumptions: &Assumptions) -> Vec<(&'static str, String)> {
    let Assumptions { reads, work, striding_axes, block, max_index, stores, has_atomics, .. } = assumptions;
    let mut facts = Vec::from_iter(reads.map(|reads| ("reads", format!("{reads:?}"))));
    for (axis, work) in work.iter().enumerate() {
        facts.extend(work.iter().map(|work| ("work", format!("{axis}: {work:?}"))));
        facts.extend((striding_axes >> axis & 1 == 1).then(|| ("strides", axis.to_string())));
    }
    facts.extend((*block != BlockUse::Unknown).then(|| ("block", format!("{block:?}"))));
    // An index that passes the larger limit has passed the smaller one too.
    let limits =
        [u32::MAX / 2, u32::MAX].into_iter().filter(|&limit| max_index.is_some_and(|max| max <= limit));
    facts.extend(limits.map(|limit| ("index", limit.to_string())));
    facts.extend(stores.iter().map(|name| ("stores", name.clone())));
    facts.extend(has_atomics.map(|has_atomics| ("atomics", has_atomics.to_string())));
    facts
}

/// The lock of one source, from its name and its text.
fn prepared((name, text): (&str, &str), settings: &str, cuda_home: Option<String>) -> String {
    let folder = tempfile::tempdir().unwrap();
    let manifest = "[package]\nname = \"seeded\"\n[lib]\npath = \"lib.rs\"\n[package.metadata.launch-config]";
    fs::write(folder.path().join("Cargo.toml"), format!("{manifest}\nsources = [{name:?}]\n{settings}"))
        .unwrap();
    fs::write(folder.path().join(name), text).unwrap();
    let mut prepare = Command::new(env!("CARGO_BIN_EXE_launch-config"));
    if let Some(home) = cuda_home {
        prepare.env("LD_LIBRARY_PATH", format!("{home}/lib")).env("CUDA_HOME", home);
    }
    let output = prepare.arg("prepare").current_dir(&folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    fs::read_to_string(folder.path().join("launch-config.lock")).unwrap()
}

fn no_fact_is_wrong(seed: u64, settings: &str, cuda_home: Option<String>) {
    let mut random = Rng::with_seed(seed);
    let kernels = Vec::from_iter((0..KERNELS).map(|_| {
        let ty = random.choice(["int", "unsigned", "long long", "unsigned long long"]).unwrap();
        let (code, truth) = kernel(&mut random, ty);
        let params = format!(
            "float* y, const float* x, {ty} nx, {ty} ny, {ty} nz, {ty} m, int offset, Size size, int2 pair"
        );
        (format!("({params}) {{ typedef {ty} T; {code} }}"), truth)
    }));
    let source = kernels
        .iter()
        .enumerate()
        .map(|(index, (code, _))| format!("extern \"C\" __global__ void k{index}{code}\n"));
    let lock = prepared(
        ("seeded.cu", &(HELPERS.to_owned() + &String::from_iter(source))),
        settings,
        cuda_home.clone(),
    );
    let compiler = lock.lines().find(|line| line.starts_with("compiler")).unwrap().to_owned();
    assert_eq!(compiler.contains(" 12."), cuda_home.is_some(), "{compiler}");
    let file = KernelFile::from_bytes(lock.into()).unwrap();
    let (mut found, mut all, mut wrong) = (Vec::new(), Vec::new(), String::new());
    for (index, (code, truth)) in kernels.iter().enumerate() {
        let recorded = facts(file.find(&format!("k{index}"), file.images()[0].cc()).unwrap().assumptions());
        let truth = facts(truth);
        wrong.extend(
            recorded
                .iter()
                .filter(|fact| !truth.contains(fact))
                .map(|fact| format!("{fact:?} is not in {truth:?}: {code}\n")),
        );
        found.extend(recorded);
        all.extend(truth);
    }
    assert!(wrong.is_empty(), "{wrong}");
    for (kind, least_percent) in [
        ("reads", 100),
        ("work", 80),
        ("strides", 50),
        ("block", 70),
        ("index", 10),
        ("stores", 95),
        ("atomics", 100),
    ] {
        let [found, all] = [&found, &all].map(|facts| facts.iter().filter(|(own, _)| *own == kind).count());
        println!("{compiler}, {settings:?}: {kind}: {found} of {all}");
        assert!(all > 0 && found * 100 >= all * least_percent);
    }
}

#[test]
#[ignore = "needs nvcc"]
fn of_nvcc() {
    no_fact_is_wrong(1, "cc = [\"7.5\"]", None);
}

/// From cc 10.0 on, nvcc has another optimiser.
#[test]
#[ignore = "needs nvcc"]
fn of_nvcc_for_a_new_target_with_line_numbers() {
    no_fact_is_wrong(2, "cc = [\"12.0\"]\nflags = [\"-lineinfo\"]", None);
}

#[test]
#[ignore = "needs nvcc"]
fn of_nvcc_for_both_optimisers_at_once() {
    no_fact_is_wrong(5, "cc = [\"8.6\", \"12.0\"]", None);
}

#[test]
#[ignore = "needs NVRTC"]
fn of_nvrtc() {
    no_fact_is_wrong(3, "cc = [\"9.0\"]\ncompiler = \"nvrtc\"", None);
}

#[test]
#[ignore = "needs the folder of CUDA 12's NVRTC in `NVRTC_12`"]
fn of_nvrtc_12_with_line_numbers() {
    let home = std::env::var("NVRTC_12").unwrap();
    no_fact_is_wrong(4, "cc = [\"8.6\"]\ncompiler = \"nvrtc\"\nflags = [\"-lineinfo\"]", Some(home));
}

#[test]
#[ignore = "needs the folder of CUDA 12's NVRTC in `NVRTC_12`"]
fn cuda_12_is_asked_for_sm_101() {
    let settings = "cc = [\"10.1\"]\ncompiler = \"nvrtc\"";
    let lock =
        prepared(("k.cu", "__global__ void k(int *y) { *y = 1; }"), settings, std::env::var("NVRTC_12").ok());
    assert!(
        lock.contains("nvrtc 12.") && lock.contains("sm_110 = { regs") && lock.contains("*mut i32"),
        "{lock}"
    );
}

/// Each row has a kernel, words that its table must have, and after a `!` words that it must not.
fn check(file: &str, settings: &str, rows: &[(&str, &[&str])]) {
    let text = fs::read_to_string(misread(file)).unwrap();
    let lock = prepared((file.trim_start_matches("../"), &text), settings, None);
    for (kernel, lines) in rows {
        let table = lock
            .split("[[source.kernel]]")
            .find(|table| table.contains(&format!("name = {kernel:?}")))
            .unwrap();
        for line in *lines {
            let absent = line.strip_prefix('!');
            assert_eq!(
                table.contains(absent.unwrap_or(line)),
                absent.is_none(),
                "{line}, with {settings}:{table}"
            );
        }
    }
}

fn misread(file: &str) -> std::path::PathBuf {
    std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/fixtures/misread").join(file)
}

#[test]
#[ignore = "needs nvcc"]
fn code_that_is_easy_to_misread_gets_no_false_fact_and_loses_no_true_one() {
    for (file, kernel, lines) in [
        ("array_size.ptx", "sized", &["smem = 256,"][..]),
        ("is_valid.cu", "asks", &["!syncs_grid"]),
        ("loc_intermediate.ptx", "rows", &["reads = \"threadIdx.xy\""]),
        ("narrow_param.cu", "narrow", &["!work"]),
        ("or_for_add.cu", "tiled", &["work = [\"n\"]", "per_block = [1024]"]),
        ("param_entry.ptx", "fill", &["block = \"any\""]),
        ("pitch.cu", "pitch", &["!block = \"any\"", "work = [\"w\", \"h\"]"]),
        ("register_call.ptx", "marks", &["!block = \"any\"", "reads ="]),
        ("signed_shift.cu", "shifted", &["!work"]),
        ("thread_count.cu", "bias", &["!strides", "work = [\"n\"]"]),
        ("unpacked_param.cu", "unpacked", &["work = [\"size[0]\", \"size[1]\"]", "block = \"any\""]),
    ] {
        // A fact that only one of two targets has is dropped, so a false one must be looked for on each.
        for cc in ["8.6", "12.0"] {
            check(file, &format!("cc = {cc:?}"), &[(kernel, lines)]);
        }
    }
    check("fabric_put.cu", "cc = \"10.0\"", &[("put", &["!work"])]);
    check("this_grid_debug.cu", "cc = \"8.6\"\nflags = [\"-G\"]", &[("ranks", &["!syncs_grid"])]);
    check("../needs.cu", "cc = \"8.6\"\nflags = [\"-G\"]", &[("syncs", &["syncs_grid"])]);
}

#[test]
#[ignore = "needs nvcc"]
fn index_types_stores_loops_and_shared_arrays_are_those_of_the_source() {
    let only_y = "stores = [\"y\"]";
    for cc in ["8.6", "12.0"] {
        check(
            "shapes.cu",
            &format!("cc = {cc:?}"),
            &[
                ("strided", &["index = \"i32\"", "strides", only_y, "atomics = false", "!by_blocks"]),
                ("wide_bound", &["index = \"u32\""]),
                ("wide_counter", &["!index", "strides"]),
                ("narrow_counter", &["index = \"u32\"", "strides"]),
                ("wide_index", &["!index =", "work"]),
                ("low_half", &["!work"]),
                ("running_sum", &["!strides"]),
                ("first_few", &["!strides"]),
                ("second_half", &["!block = \"any\""]),
                ("bounded", &["per_block = [256]"]),
                ("rows", &["by_blocks = \"x\"", only_y]),
                ("in_a_call", &[only_y]),
                ("either", &["stores = [\"y\", \"z\"]"]),
                ("past_const", &[only_y]),
                ("counts", &[only_y, "atomics = true"]),
                ("walks", &[only_y]),
                ("by_distance", &["!stores = [\"x\""]),
                ("stores_an_address", &[only_y]),
                ("half_block", &["overrun_x = [128, \"s\", 512, 512, 516]", "!overrun_y", "!needs_smem"]),
                ("backwards", &["overrun_x = [128, \"s\", 512, -4, 0]"]),
                ("guarded", &["!overrun"]),
                ("within_bounds", &["!overrun"]),
                (
                    "square",
                    &[
                        "overrun_x = [256, \"s\", 1024, 1024, 1028]",
                        "overrun_y = [16, \"s\", 1024, 1024, 1028]",
                    ],
                ),
                ("a_pair_each", &["needs_smem = [8, 8, 0, 0]", "smem_per_thread = 8"]),
                ("two_arrays", &["needs_smem = [4, 4, 0, 0]", "!smem_per_thread"]),
            ],
        );
    }
}

#[test]
fn the_length_of_an_array_may_be_written_in_any_base() {
    let text = fs::read_to_string(misread("array_size.ptx")).unwrap();
    for length in ["0400", "256U", "0X100", "0b100000000"] {
        let file = KernelFile::from_bytes(text.replace("0400", length).into()).unwrap();
        assert_eq!(file.images()[0].kernels().unwrap()[0].static_smem(), 256, "{length}");
    }
}

#[test]
fn no_swap_of_words_makes_the_reader_panic() {
    use launch_config_ptx::{assumptions::Reader, syntax::Module};

    let (mut random, mut read) = (Rng::with_seed(1), 0);
    for file in ["../needs.ptx", "register_call.ptx", "../../../examples/kernels/normalize.ptx"] {
        let text = fs::read_to_string(misread(file)).unwrap();
        let words = Vec::from_iter(text.split_inclusive([' ', '\t', '\n', ',', ';']));
        let odd = [
            "0,",
            "-1;",
            "63;",
            "0x8000000000000000;",
            "%ctaid.x,",
            "%nctaid.y;",
            "{%r1, %r1},",
            "or.b64 ",
            "div.u32 ",
        ];
        for _ in 0..300 {
            let mut changed = words.clone();
            for _ in 0..random.usize(1..6) {
                let (at, from) = (random.usize(..words.len()), if random.bool() { &words[..] } else { &odd });
                let fits = Vec::from_iter(
                    from.iter().filter(|word| word.chars().last() == words[at].chars().last()),
                );
                changed[at] = random.choice(fits).unwrap_or(&words[at]);
            }
            let Ok(module) = Module::parse(changed.concat()) else { continue };
            let mut reader = Reader::new(&module);
            read += module.functions.iter().filter_map(|function| reader.kernel(&function.name)).count();
        }
    }
    assert!(read > 500, "most must still be read: {read}");
}
