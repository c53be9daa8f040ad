//! Kernels in Rust strings.

use crate::folder::{Folder, KERNEL};
use launch_config_kernel_info::internal::{Piece, kernel_names, read_strings};

/// Gives the text of these items, and the value that the Rust compiler gives each constant.
macro_rules! both {
    ($($keyword:ident $name:ident: $ty:ty = $value:expr;)*) => {
        (stringify!($($keyword $name: $ty = $value;)*), [$((stringify!($name), $value)),*])
    };
}

#[test]
fn a_string_has_the_value_that_rustc_gives_it() {
    let (text, values) = both! {
        const PLAIN: &str = "a \"b\" \\ \t\x41\u{e9}\u{1_F600} é // no comment";
        static JOINED: &'static str = "one \
            line\nand another";
        const RAW: &str = r##"a "# b \n"##;
        const PARTS: &str = core::concat!("a", concat!(r"b", "c",));
        const EMPTY: &str = "";
    };
    let noise = "\u{feff}/* const A: &str = \"/* \" */ */ // \"\r\nfn f<'a>(r#in: &'a str) { ['\"', '\\'', 'é', '\\\\']; }\n";
    let folder = Folder::new();
    folder.write("a.rs", &format!("{noise}{}", text.replace('\n', "\r\n")));
    let found = read_strings(&folder.0.path().join("a.rs")).unwrap();
    let joined = |pieces: &[Piece]| {
        String::from_iter(pieces.iter().map(|(Piece::Text(text, _) | Piece::File(text))| &**text))
    };
    assert_eq!(
        Vec::from_iter(found.iter().map(|string| (&*string.name, joined(&string.pieces)))),
        values.map(|(name, value)| (name, value.to_owned()))
    );
}

#[test]
fn no_text_makes_the_reader_of_strings_panic() {
    let parts = [
        "\"",
        "'",
        "\\",
        "r",
        "#",
        "é",
        "/*",
        "*/",
        "//",
        "\n",
        "u{",
        "x",
        "const A: &str =",
        "concat!(",
        ")",
        ";",
        "__global__ void ",
        "(",
    ];
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(1));
    for _ in 0..3000 {
        let text = String::from_iter((0..random.usize(..14)).map(|_| parts[random.usize(..parts.len())]));
        folder.write("a.rs", &text);
        assert!(read_strings(&folder.0.path().join("a.rs")).is_ok(), "{text}");
    }
}

#[test]
fn the_kernels_of_a_template_are_named_by_patterns() {
    let text =
        "__global__ void __launch_bounds__(128) plain(int n) {} __global__ void add_{dtype}_inplace(int n) {}
        __global__ void mul_$T (int n) {}";
    assert_eq!(kernel_names(text), ["plain", "add_*_inplace", "mul_*"]);
}

#[test]
#[ignore = "needs nvcc and NVRTC"]
fn an_error_points_at_the_line_in_the_rust_file_and_stops_no_other_string() {
    let source = r##"// Line 1.
const RAW: &str = r#"
__global__ void raw() {
    on_line_4 = 1;
}"#;
const ESCAPED: &str = "__global__ void escaped() {\n\n\n\
    \
    on_line_8 = 1; }";
const FINE: &str = "extern \"C\" __global__ void fine(Item item) {}";
"##;
    for compiler in ["nvrtc", "nvcc"] {
        let folder = Folder::package(&format!(
            "cc = \"8.6\"\nsources = [\"src/**/*.rs\"]\nprelude = [\"COMMON\"]\ncompiler = \"{compiler}\""
        ));
        folder.write("src/lib.rs", source);
        folder.write("src/common.rs", "const COMMON: &str = \"\n\ntypedef int Item; // No line end.\";");
        let printed = folder.expect(
            "prepare --verbose",
            0,
            "warning: skipped `src/lib.rs::RAW`, since it does not compile",
        );
        for line in [4, 8] {
            assert!(
                printed.contains(&format!("\nsrc/lib.rs({line}): error: identifier \"on_line_{line}\"")),
                "{printed}"
            );
        }
        folder.expect("declare src/lib.rs", 0, "from = \"src/lib.rs::FINE\"");
        folder.expect("declare src/lib.rs::RAW", 2, "was skipped, since it does not compile");

        folder.edit("src/lib.rs", "// Line 1.", "\nfn moved() {}\n");
        assert!(folder.expect("prepare", 0, "is up to date; 0 of 3").contains("skipped `src/lib.rs::RAW`"));
        folder.expect("prepare --check", 0, "is up to date");
        folder.edit("src/common.rs", "int", "float");
        folder.expect("prepare --check", 1, "`src/common.rs::COMMON` has changed");
    }
}

#[test]
#[ignore = "needs NVRTC"]
fn a_file_that_include_str_reads_is_a_source_by_its_own_name() {
    let folder = Folder::package("cc = \"8.6\"\nsources = [\"src/*.rs\"]");
    folder.write("kernels/k.cu", KERNEL);
    folder.write("kernels/part.cuh", "typedef short Item;");
    let source = r#"const K: &str = include_str!("../kernels/k.cu");
        const HELP: &str = include_str!("../missing.md");
        mod a { const SRC: &str = concat!(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/kernels/part.cuh")), "__global__ void a(Item i) {}"); }
        mod b { const SRC: &str = "__global__ void b() {}"; }"#;
    folder.write("src/lib.rs", source);
    folder.expect("prepare", 0, "3 of 3");
    for path in
        ["kernels/k.cu\"\nincluded = true\ncompiler = \"nvrtc", "src/lib.rs::SRC\"", "src/lib.rs::SRC#2\""]
    {
        assert!(folder.lock().contains(&format!("path = \"{path}")), "{}", folder.lock());
    }
    folder.expect("declare kernels/k.cu", 0, "fn fill");
    folder.edit("kernels/part.cuh", "short", "int");
    folder.expect("declare src/lib.rs::SRC", 2, "`kernels/part.cuh` has changed");
}

#[test]
#[ignore = "needs NVRTC"]
fn a_bad_flag_fails_the_run_and_skips_nothing() {
    let folder = Folder::package("cc = \"8.6\"\nsources = [\"src/*.rs\"]\nflags = [\"--no-such-flag\"]");
    folder.write("src/lib.rs", &format!("const K: &str = {KERNEL:?};"));
    folder.expect("prepare", 1, "no-such-flag");
}

#[test]
#[ignore = "needs NVRTC"]
fn many_skipped_strings_take_a_few_lines_and_the_suggested_prelude_mends_them() {
    let folder = Folder::package("cc = \"8.6\"\nsources = [\"src/*.rs\"]");
    let user = |index| format!("const K{index}: &str = \"__global__ void k{index}(Item *x) {{}}\";\n");
    let helper = "const HELPER: &str = \"__device__ float first(Item *x);\";\n";
    folder.write(
        "src/lib.rs",
        &format!("{helper}{}const FINE: &str = {KERNEL:?};", String::from_iter((0..8).map(user))),
    );
    folder.write("src/types.rs", "const TYPES: &str = \"// An Item is a float.\\ntypedef float Item;\";");
    for counts in ["1 of 9 sources compiled, 8 skipped", "0 of 9 sources compiled, 8 skipped"] {
        let printed = folder.expect("prepare", 0, counts);
        assert!(
            printed.contains("skipped `src/lib.rs::K0` and 7 more") && printed.lines().count() <= 5,
            "{printed}"
        );
        assert!(printed.contains("add \"src/types.rs::TYPES\" to `prelude`"), "{printed}");
    }
    assert_eq!(
        folder.expect("prepare --verbose", 0, "src/lib.rs(9): error").matches("warning: skipped").count(),
        8
    );
    folder.edit("Cargo.toml", "cc =", "prelude = [\"src/types.rs::TYPES\"]\ncc =");
    assert!(!folder.expect("prepare", 0, "9 of 9 sources compiled").contains("skipped"));
}
