//! What `declare` prints, compiled and run as a user would.

use launch_config_tests::{UserCrate, fixture, root};
use std::fs;
use std::path::Path;
use std::process::Command;

const NOTHING: [&str; 0] = [];

/// Runs the command on the package in this folder, and returns what it prints.
fn command(package: &Path, arguments: &[&str]) -> String {
    let output = Command::new(env!("CARGO"))
        .args(["run", "--quiet", "--bin", "launch-config", "--"])
        .args(arguments)
        .arg("--manifest-path")
        .arg(package.join("Cargo.toml"))
        .current_dir(root())
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// What is printed for a source of a fixture, which rustfmt must leave as it is, and the diagnostics that it gets.
/// Where values had to be filled in, those are only the errors.
fn declared(package: &str, source: &str) -> (String, Vec<String>) {
    let code = command(&fixture(package), &["declare", source]);
    assert!(code.contains("pub unsafe fn"), "{code}");
    let user = UserCrate::new(&format!("declared_{package}_{}", source.replace(['.', '/'], "")), &code);
    user.write("rustfmt.toml", "");
    let formatted =
        user.command("rustfmt").args(["--check", "--edition=2024", "src/lib.rs"]).output().unwrap();
    assert!(formatted.status.success(), "{}", String::from_utf8_lossy(&formatted.stdout));
    // The user's part. Every kernel of the fixtures can launch with these.
    let filled = code
        .replace("block = _", "block = 128")
        .replace("smem = _", "smem = 4096")
        .replace("cluster = _", "cluster = 1");
    user.write(
        "src/lib.rs",
        filled.replace("from = \"", &format!("from = \"{}/", fixture(package).display())),
    );
    let errors =
        user.cargo("check").into_iter().filter(|each| each.level == "error" || !code.contains(" = _"));
    let headlines = errors.map(|each| each.headline().into()).collect();
    (code, headlines)
}

/// The comments and the attribute above this function.
fn above<'a>(code: &'a str, function: &str) -> &'a str {
    code.split_once(&format!("\npub unsafe fn {function}(")).unwrap().0.rsplit("\n\n").next().unwrap()
}

#[test]
fn what_is_printed_passes_every_check_and_is_formatted() {
    for source in ["types.cu", "family.cu", "../needs.cu", "../clusters.cu", "../exact.ptx"] {
        assert_eq!(declared("locked", source).1, NOTHING, "{source}");
    }
}

#[test]
fn a_launcher_is_complete_or_asks_for_what_is_missing() {
    let (code, diagnostics) = declared("launches", "launches.cu");
    assert_eq!(diagnostics, NOTHING);
    for (function, keys) in [
        ("gain", "work = n"),
        ("sweep", "work = n, grid_stride"),
        ("crop", "block = (32, 8), work = (width, height)"),
    ] {
        assert_eq!(above(&code, function), format!("#[launch_config(from = \"launches.cu\", {keys})]"));
    }
    for (function, words) in [
        ("stage", "never reads `blockDim.x`"),
        ("total", "must be a power of two"),
        ("staged", "smem_per_thread = 4"),
        ("hungry", "The work on x is not known"),
    ] {
        let text = above(&code, function);
        assert!(text.contains(words) && text.contains("block = _"), "{text}");
    }
}

#[test]
fn a_comment_names_the_largest_block_and_speaks_of_per_block() {
    let code = command(&fixture("defaults"), &["declare", "defaults.cu"]);
    assert!(
        above(&code, "sum128").contains("The largest block that stays inside `s` is 128 on x."),
        "{code}"
    );
    assert!(!above(&code, "sum128").contains("per_block"), "{code}");
    let code = command(&fixture("launches"), &["declare", "launches.cu"]);
    assert!(above(&code, "stage").contains("write the items of a block as `per_block`"), "{code}");
}

#[test]
fn each_string_of_a_rust_file_is_named_in_from() {
    let (code, diagnostics) = declared("shipped", "strings.rs");
    assert_eq!(diagnostics, NOTHING);
    assert!(above(&code, "resize").contains(r#"from = "strings.rs::BILINEAR""#), "{code}");
    assert!(above(&code, "resize_2").contains(r#""strings.rs::NEAREST", name = "resize", work = width"#));
}

#[test]
fn odd_types_compile_and_a_kernel_that_cannot_be_loaded_says_so() {
    let (code, diagnostics) = declared("shipped", "types.cu");
    assert!(code.contains("map: cudarc::driver::sys::CUtensorMap") && !code.contains("struct CUtensorMap"));
    // The C++ struct also has an empty member, which takes no room.
    assert!(code.contains("pub struct Counter {\n    pub count: i32,\n}"), "{code}");
    assert!(above(&code, "hidden").contains("so `load` cannot find it"), "{code}");
    assert!(diagnostics.iter().all(|each| each.contains("`load` cannot find it")), "{diagnostics:?}");
}

/// A crate with these sources, prepared for `cc`. Each source is declared into a module of its name.
fn prepared(name: &str, cc: &str, sources: &[(&str, String)]) -> UserCrate {
    let user = UserCrate::new(
        name,
        &String::from_iter(sources.iter().map(|(name, _)| format!("pub mod {name};\n"))),
    );
    let manifest = fs::read_to_string(user.dir.join("Cargo.toml")).unwrap();
    user.write("Cargo.toml", format!("{manifest}[package.metadata.launch-config]\ncc = {cc:?}\n"));
    sources.iter().for_each(|(name, text)| user.write(&format!("{name}.cu"), text));
    command(&user.dir, &["prepare"]);
    for (name, _) in sources {
        user.write(&format!("src/{name}.rs"), command(&user.dir, &["declare", &format!("{name}.cu")]));
    }
    assert_eq!(user.headlines(), NOTHING);
    user
}

#[test]
#[ignore = "needs nvcc"]
fn parameters_that_differ_between_targets_get_a_signature_each() {
    let source = "#if __CUDA_ARCH__ >= 900\ntypedef double Sum;\n#else\ntypedef float Sum;\n#endif
        extern \"C\" __global__ void clear(Sum *x) { *x = 0; }";
    let user = prepared("declared_per_target", "7.5 9.0a", &[("clear", source.into())]);
    let code = fs::read_to_string(user.dir.join("src/clear.rs")).unwrap();
    for (function, cc, element) in [("clear", "7.5", "f32"), ("clear_2", "9.0a", "f64")] {
        assert!(above(&code, function).contains(&format!("cc = {cc:?}")), "{code}");
        assert!(code.contains(&format!("fn {function}(x: &mut [{element}])")), "{code}");
    }
}

#[test]
#[ignore = "needs nvcc"]
#[cfg(target_os = "linux")]
fn saxpy_and_blur_become_launchers_with_no_edit() {
    let example =
        |name| (name, fs::read_to_string(root().join(format!("examples/kernels/{name}.cu"))).unwrap());
    let user = prepared("unedited", "7.5 8.6", &["saxpy", "blur"].map(example));
    let manifest = fs::read_to_string(user.dir.join("Cargo.toml")).unwrap();
    user.write(
        "Cargo.toml",
        format!("{manifest}[dependencies.launch-config-tests]\npath = {:?}", root().join("tests")),
    );
    let main = r#"use unedited::{blur::Blur, saxpy::Saxpy};

    fn main() -> Result<(), Box<dyn std::error::Error>> {
        let rig = launch_config_tests::Rig::new("8.6", []);
        let (context, stream) = (&rig.context, &rig.stream);
        let (x, mut y) = (stream.alloc_zeros::<f32>(1_000_000)?, stream.alloc_zeros::<f32>(1_000_000)?);
        let saxpy = Saxpy::load(&context.load_module(include_str!("KERNELS/saxpy.ptx").into())?)?;
        let blur = Blur::load(&context.load_module(include_str!("KERNELS/blur.ptx").into())?)?;
        let saxpy = rig.launch(|| unsafe { saxpy.launch(stream, 2.0, &x, &mut y, 1_000_000) });
        let blur = rig.launch(|| unsafe { blur.launch(stream, &x, &mut y, 1000, 600) });
        Ok(print!("{:?}", [saxpy.grid, saxpy.block, blur.grid, blur.block]))
    }"#;
    let printed = user.run(&main.replace("KERNELS", root().join("examples/kernels").to_str().unwrap()));
    // The smallest grids that cover 1,000,000 items and 1000 by 600 pixels.
    assert_eq!(printed, "[[3907, 1, 1], [256, 1, 1], [32, 75, 1], [32, 8, 1]]");
}
