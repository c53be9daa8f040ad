//! The attribute against the lock in `fixtures/shipped`: strings, PTX, the package's settings, and the feature `lock`.

use launch_config_kernel_info::KernelFile;
use launch_config_tests::{UserCrate, fixture, root};
use std::fs;

const NOTHING: [&str; 0] = [];

/// A crate with these features of launch-config, and with a copy of the fixture.
fn with_features(name: &str, source: &str, features: &[&str]) -> UserCrate {
    let dependency =
        format!("launch-config = {{ path = {:?}, features = {features:?} }}", root().join("runtime"));
    let user = UserCrate::with_dependencies(
        name,
        &format!("use launch_config::launch_config;\n{source}"),
        &dependency,
    );
    for file in ["launch-config.lock", "heavy.cu", "strings.rs", "types.cu"] {
        user.write(file, fs::read(fixture("shipped").join(file)).unwrap());
    }
    let manifest = fs::read_to_string(fixture("shipped/Cargo.toml")).unwrap();
    edit(
        &user,
        "Cargo.toml",
        "[workspace]",
        &format!("{}[workspace]", &manifest[manifest.find("[package.metadata").unwrap()..]),
    );
    user
}

fn user(name: &str, source: &str) -> UserCrate {
    with_features(name, source, &["lock"])
}

fn edit(user: &UserCrate, file: &str, old: &str, new: &str) {
    let text = fs::read_to_string(user.dir.join(file)).unwrap();
    assert!(text.contains(old), "{file} has no {old}");
    user.write(file, text.replacen(old, new, 1));
}

/// Each row is an item on one line, and words of its one diagnostic. It has none if they are empty.
fn check(user: UserCrate, rows: &[(&str, &str)]) {
    let items = String::from_iter(rows.iter().map(|(item, _)| format!("{item}\n")));
    user.write("src/lib.rs", format!("use launch_config::launch_config;\n{items}"));
    let found = user.cargo("check");
    for (index, (item, words)) in rows.iter().enumerate() {
        let own =
            Vec::from_iter(found.iter().filter(|each| each.line == index + 2).map(|each| &each.message));
        let is_right =
            if words.is_empty() { own.is_empty() } else { own.len() == 1 && own[0].contains(words) };
        assert!(is_right, "{item}\n{own:#?}");
    }
}

#[test]
fn from_names_one_string_or_all_of_a_file() {
    check(
        user("strings", ""),
        &[
            (
                r#"#[launch_config(from = "strings.rs::NEAREST")] pub unsafe fn resize(src: &[f32], dst: &mut [f32], width: i32);"#,
                "",
            ),
            (
                r#"#[launch_config(from = "strings.rs::BILINEAR", name = "resize", block = 32, min_occupancy = 0, allow(better_block))] pub unsafe fn a(src: &[f32], dst: &mut [f32], n: i32);"#,
                "the kernel takes `float scale`",
            ),
            (
                r#"#[launch_config(from = "strings.rs", name = "resize")] pub unsafe fn b();"#,
                "both `strings.rs::BILINEAR` and `strings.rs::NEAREST` have a kernel `resize`",
            ),
            (
                r#"#[launch_config(from = "strings.rs", block = 256)] pub unsafe fn luma(rgb: &[u8], gray: &mut [u8]);"#,
                "",
            ),
            (
                r#"#[launch_config(from = "strings.rs::NEARST")] pub unsafe fn c();"#,
                "did you mean `NEAREST`?",
            ),
            (
                r#"#[launch_config(from = "strings.rs")] pub unsafe fn add_float();"#,
                "`prepare` skipped `strings.rs::TEMPLATE`, since it does not compile",
            ),
            (
                r#"#[launch_config(from = "launch-config.lock")] pub unsafe fn negate_int();"#,
                "skipped text in `strings.rs`, since it is no string constant",
            ),
        ],
    );
}

#[test]
fn the_facts_are_those_of_the_code_that_ships() {
    check(
        user("shipped_facts", ""),
        &[
            (
                r#"#[launch_config(from = "heavy.cu", cc = "8.6", block = 1024)] pub unsafe fn heavy(x: &[f32], y: &mut [f32], n: i32);"#,
                "168 registers",
            ),
            (
                r#"#[launch_config(from = "types.cu", name = "copy<false>", block = 256)] pub unsafe fn a(strides: [i32; 64], x: &[i32], y: &mut [f32]);"#,
                "the kernel takes `const float* x`",
            ),
            (
                r#"#[launch_config(from = "types.cu")] #[repr(C)] pub struct Arena { pub used: u32, pub nodes: [u64; 1 << 29], pub turn: u32 }"#,
                "",
            ),
            (r#"#[launch_config(from = "types.cu")] #[repr(C)] pub struct Counter { pub count: i32 }"#, ""),
            (
                r#"#[launch_config(from = "types.cu")] pub unsafe fn hidden(x: &mut [f32]);"#,
                "so `load` cannot find it",
            ),
            (
                r#"#[launch_config(from = "Cargo.toml")] pub unsafe fn b();"#,
                "reading a compiled file needs the `from-file` feature",
            ),
        ],
    );
}

#[test]
fn only_a_change_to_a_string_makes_its_lock_stale() {
    let source = r#"#[launch_config(from = "strings.rs", name = "lum*", block = 256)] pub unsafe fn luma(rgb: &[u8], gray: &mut [u8]);"#;
    let user = user("stale_strings", source);
    edit(&user, "strings.rs", "pub const COMMON", "// A comment.\r\nfn other() {}\nconst COMMON");
    assert_eq!(user.headlines(), NOTHING);
    for (old, new, change) in [
        ("3 *", "4 *", "`strings.rs::TO_LUMA` has changed"),
        ("unsigned char", "signed char", "`strings.rs::COMMON` has changed"),
        ("TO_LUMA", "RENAMED", "`strings.rs::TO_LUMA` is gone"),
        ("fn other() {}", "const NEW: &str = \"__global__ void lumen() {}\";", "`strings.rs::NEW` is new"),
    ] {
        edit(&user, "strings.rs", old, new);
        assert!(user.headlines()[0].starts_with(change), "{:?}", user.headlines());
        edit(&user, "strings.rs", new, old);
    }
}

#[test]
fn the_package_sets_the_level_of_a_lint_under_the_attributes_own() {
    let source = "#[launch_config(cc = \"8.6\", block = 250)] pub unsafe fn a();
        #[launch_config(cc = \"8.6\", block = 250, warn(partial_warp))] pub unsafe fn b();";
    let user = user("package_lints", source);
    let levels = || Vec::from_iter(user.cargo("check").into_iter().map(|each| each.level));
    assert_eq!(levels(), ["warning", "warning"]);
    edit(&user, "Cargo.toml", "sources =", "lints.partial_warp = \"allow\"\nsources =");
    assert_eq!(levels(), ["warning"]);
    edit(&user, "Cargo.toml", "\"allow\"", "\"deny\"");
    assert_eq!(levels(), ["error", "warning"]);
    edit(&user, "Cargo.toml", "partial_warp", "partial_wrap");
    assert!(user.headlines()[0].contains("unknown lint `partial_wrap`; did you mean `partial_warp`?"));
    edit(&user, "Cargo.toml", "[\"lock\"]", "[]");
    assert!(
        user.headlines()
            .contains(&"`lints` in `Cargo.toml` needs the `lock` feature of launch-config".into())
    );
}

#[test]
fn a_published_crate_does_without_the_sources_of_its_sibling() {
    let source = r#"#[launch_config(from = "../sibling/types.cu")] pub unsafe fn count(counter: u64);"#;
    let user = user("sibling_user", source);
    for file in ["Cargo.toml", "launch-config.lock"] {
        user.write(
            file,
            fs::read_to_string(user.dir.join(file)).unwrap().replace("\"types.cu", "\"../sibling/types.cu"),
        );
    }
    assert!(user.headlines()[0].starts_with("`../sibling/types.cu` is gone"));
    // `cargo package` adds the first, and `cargo vendor` gives a git dependency only the second.
    for mark in ["Cargo.toml.orig", ".cargo-checksum.json"] {
        user.write(mark, "");
        assert_eq!(user.headlines(), ["parameter 1 is `u64`, but the kernel takes `Counter counter`"]);
        fs::remove_file(user.dir.join(mark)).unwrap();
    }
}

const LONGS: &str = r#"#[launch_config(from = "types.cu")] pub unsafe fn longs(stride: std::ffi::c_long, len: usize, out: &mut [i64]);
    #[launch_config(from = "types.cu")] #[repr(C)] pub struct Span { pub start: i32, pub len: std::ffi::c_long }"#;

#[test]
fn a_lock_from_windows_takes_c_long_here() {
    let user = user("long_from_windows", LONGS);
    assert_eq!(user.headlines(), NOTHING);
    user.write(
        "launch-config.lock",
        fs::read_to_string(user.dir.join("launch-config.lock")).unwrap().replace("long64", "long32"),
    );
    let found = user.headlines();
    assert!(
        found.len() == 1 && found[0].starts_with("the lock was written where a `long` has 4 bytes"),
        "{found:?}"
    );
}

#[test]
#[ignore = "needs `RUSTC_FOR_WINDOWS`, a compiler with the standard library for Windows"]
fn a_lock_from_here_takes_c_long_on_windows() {
    let mut user = user("long_on_windows", LONGS);
    user.env.push(("RUSTC", std::env::var("RUSTC_FOR_WINDOWS").unwrap()));
    // That compiler would otherwise load this toolchain's libraries, and look for `core` beside them.
    user.env.push(("LD_LIBRARY_PATH", String::new()));
    user.env.push(("CARGO_BUILD_TARGET", "x86_64-pc-windows-msvc".into()));
    let found = user.headlines();
    assert!(
        found.len() == 1 && found[0].starts_with("the lock was written where a `long` has 8 bytes"),
        "{found:?}"
    );
    edit(&user, "src/lib.rs", "stride: std::ffi::c_long", "stride: i64");
    assert!(user.cargo("check")[0].message.contains("write `std::ffi::c_long`"));
}

#[test]
fn a_lock_of_version_1_needs_the_demangler_only_for_a_cpp_name() {
    let source = r#"#[launch_config(from = "old/launch-config.lock", warn(stale_lock))] pub unsafe fn saxpy(a: f32, x: &[f32], y: &mut [f32], n: i32);
        #[launch_config(from = "old/launch-config.lock", name = "ops::fill<int>", warn(stale_lock))] pub unsafe fn fill(out: &mut [i32], value: i32);"#;
    let errors = |features| {
        let user = with_features("old_lock", source, features);
        user.write("old/launch-config.lock", fs::read(root().join("tests/data/version-1.lock")).unwrap());
        Vec::from_iter(user.cargo("check").into_iter().filter(|each| each.level == "error"))
    };
    assert_eq!(errors(&["from-file"]), []);
    let found = errors(&["lock"]);
    assert!(
        found.len() == 1
            && found[0].message.contains("run `launch-config prepare`, or turn on the feature `from-file`")
    );
}

/// A crate with the lock, the sources and the settings of a sample in `tests/data`.
fn with_sample(version: u32) -> UserCrate {
    let (user, sample) =
        (user(&format!("version_{version}"), ""), root().join(format!("tests/data/version-{version}")));
    for file in sample.read_dir().unwrap().map(Result::unwrap) {
        user.write(file.file_name().to_str().unwrap(), fs::read(file.path()).unwrap());
    }
    let [manifest, settings] =
        ["Cargo.toml", "settings.toml"].map(|file| fs::read_to_string(user.dir.join(file)).unwrap());
    let ours = manifest.find("[package.metadata").unwrap()..manifest.find("[workspace]").unwrap();
    edit(&user, "Cargo.toml", &manifest[ours], &settings);
    user
}

#[test]
fn the_sample_of_version_3_is_not_stale_and_keeps_its_facts() {
    let item = |keys: &str, signature: &str| {
        format!("#[launch_config(from = \"kernels.cu\", {keys})] pub unsafe fn {signature};")
    };
    let rows = [
        (item("work = n, grid_stride", "sweep(dst: &mut [f32], n: i32)"), ""),
        (item("name = \"sweep\", work = n", "a(dst: &[f32], n: i32)"), "allow(arg_mut)"),
        (item("block = 128", "rows(src: &[f32], dst: &mut [f32])"), ""),
        (
            item("name = \"rows\", block = 256", "b(src: &[f32], dst: &mut [f32])"),
            "array `row`, which has 512 bytes",
        ),
        (item("block = 256, smem_per_thread = 4", "pairs(data: &mut [f32])"), ""),
        (item("name = \"pairs\", block = 256, smem = 256", "c(data: &mut [f32])"), "1024"),
        (item("block = 128, work = 1000", "once(data: &mut [i32])"), "never reads `blockIdx`"),
        (item("block = 128, work = 1000", "tally(total: &mut [i32])"), ""),
    ];
    check(with_sample(3), &rows.each_ref().map(|(item, words)| (item.as_str(), *words)));

    let file = KernelFile::open(root().join("tests/data/version-3/launch-config.lock")).unwrap();
    let facts = |name| file.find(name, file.images()[0].cc()).unwrap().assumptions();
    assert_eq!(facts("sweep").max_index, Some(i32::MAX as u32));
    assert_eq!((facts("rows").by_blocks, facts("pairs").smem_per_thread), (1, Some(4)));
}

#[test]
fn the_sample_of_version_2_is_not_stale_and_keeps_its_facts() {
    let user = with_sample(2);
    check(
        user,
        &[
            (
                r#"#[launch_config(from = "kernels.cu", block = (32, 8), work = (w, h))] pub unsafe fn crop(src: &[f32], dst: &mut [f32], w: i32, h: i32);"#,
                "",
            ),
            (
                r#"#[launch_config(from = "kernels.cu", work = n, grid_stride)] pub unsafe fn sweep(dst: &mut [f32], n: i32);"#,
                "",
            ),
            (
                r#"#[launch_config(from = "kernels.cu")] #[repr(C)] #[derive(Clone, Copy)] pub struct Span { pub start: i32, pub len: std::ffi::c_long }"#,
                "",
            ),
            ("unsafe impl cudarc::driver::DeviceRepr for Span {}", ""),
            (
                r#"#[launch_config(from = "kernels.cu", name = "ops::fill<float4>", work = n, per_thread = 8)] pub unsafe fn fill(out: &mut [f32], span: Span, n: i32);"#,
                "allow(uncovered_work)",
            ),
            (
                r#"#[launch_config(from = "kernels.cu", block = 192)] pub unsafe fn total(src: &[f32], dst: &mut [f32]);"#,
                "allow(assumed_block)",
            ),
            (
                r#"#[launch_config(from = "strings.rs::INVERT", work = n, dependent)] pub unsafe fn invert(image: &mut [u8], n: i32);"#,
                "",
            ),
            (
                r#"#[launch_config(from = "included.cu", block = 256)] pub unsafe fn mark(flags: &mut [f32]);"#,
                "the kernel takes `int* flags`",
            ),
            (
                r#"#[launch_config(from = "strings.rs")] pub unsafe fn add_int();"#,
                "`prepare` skipped `strings.rs::TEMPLATE`",
            ),
        ],
    );
}

#[test]
fn a_large_file_on_a_lone_signature_points_to_a_module() {
    let source = r#"#[launch_config(from = "launch-config.lock")] pub unsafe fn count(counter: i32);
        #[launch_config(from = "launch-config.lock")] pub mod many { pub unsafe fn count(counter: i32); }"#;
    let user = user("large_from", source);
    edit(&user, "launch-config.lock", "version", &format!("#{}\nversion", " ".repeat(5 << 20)));
    assert_eq!(
        user.headlines(),
        ["the compiler reads this file of 5 MiB again for each signature that names it"]
    );
}
