//! The lock: its format, and what the attribute does when it is stale, damaged or somewhere else.

use launch_config::arch::Cc;
use launch_config_kernel_info::internal::{Lock, hash_file};
use launch_config_kernel_info::{Error, KernelFile};
use launch_config_tests::{UserCrate, fixture, root};
use std::fs;

const NOTHING: [&str; 0] = [];

#[test]
fn a_lock_of_version_1_opens_whole() {
    let path = root().join("tests/data/version-1.lock");
    let (file, lock) = (KernelFile::open(&path).unwrap(), Lock::open(&path).unwrap());
    let lines =
        |start| fs::read_to_string(&path).unwrap().lines().filter(|line| line.starts_with(start)).count();
    assert_eq!(file.images().iter().map(|image| image.kernels().unwrap().len()).sum::<usize>(), lines("sm_"));
    assert_eq!(
        lock.sources().iter().map(|source| lock.structs(source).unwrap().len()).sum::<usize>(),
        lines("[[source.struct")
    );

    // From the sources that it was made of.
    let find = |name, cc| file.find(name, Cc::parse(cc).unwrap()).unwrap();
    let compiled = |name, cc| find(name, cc).compiled(Cc::parse(cc).unwrap());
    assert_eq!(find("saxpy", "8.6").signature().unwrap(), "saxpy(real a, const real* x, real* y, int n)");
    assert_eq!(
        (find("exact", "7.5").required_block(), find("exact", "7.5").static_smem()),
        (Some([16, 8, 1]), 320)
    );
    assert_eq!(
        (find("at_most_two", "9.0").max_threads(), find("at_most_two", "9.0").max_cluster()),
        (Some(256), Some(2))
    );
    assert!(
        compiled("counts_clusters", "9.0").counts_clusters
            && compiled("needs_a_cluster", "9.0").needs_cluster
    );
    assert!(compiled("stages", "7.5").has_extern_smem && compiled("syncs", "8.6").syncs_grid);
}

#[test]
fn the_hash_of_version_1_stays_what_it_is() {
    let dir = tempfile::tempdir().unwrap();
    fs::write(dir.path().join("file"), "\u{feff}\r").unwrap();
    // XXH64 of no bytes, from its specification.
    assert_eq!(hash_file(&dir.path().join("file")).unwrap(), "ef46db3751d8e999");
}

#[test]
fn the_figures_in_a_lock_are_those_that_ptxas_prints() {
    let [lock, log] = ["locked/launch-config.lock", "family.sm_86.log"]
        .map(|name| KernelFile::open(fixture(name)).unwrap());
    let printed = log.images()[0].kernels().unwrap();
    assert_eq!(printed.len(), 6);
    for printed in printed {
        let locked = lock.find(printed.name(), log.images()[0].cc()).unwrap();
        assert_eq!(
            (locked.regs(), locked.barriers(), locked.stack_bytes()),
            (printed.regs(), printed.barriers(), printed.stack_bytes())
        );
    }
}

#[test]
fn a_lock_that_is_cut_anywhere_is_refused() {
    let text = fs::read_to_string(fixture("locked/launch-config.lock")).unwrap();
    for end in (40..text.len() - 1).step_by(37) {
        let error = KernelFile::from_bytes(text[..end].into()).unwrap_err();
        assert!(matches!(error, Error::Damaged { format: "lock", .. }), "at {end}: {error}");
    }
}

const SETTINGS_OF_VERSION_1: &str = r#"[package.metadata.launch-config]
cc = ["7.5", "8.6", "9.0"]
sources = ["kernels/*.cu"]
source."kernels/scale.cu".compiler = "nvrtc"
"#;

/// A crate with a lock of version 1 and its sources. `change` is applied to each text file.
fn prepared(name: &str, source: &str, change: fn(String) -> String) -> UserCrate {
    let user = UserCrate::new(name, source);
    for file in ["launch-config.lock", "kernels/saxpy.cu", "kernels/scale.cu"] {
        user.write(file, change(fs::read_to_string(root().join("tests/data/version-1").join(file)).unwrap()));
    }
    user.write(
        "Cargo.toml",
        change(fs::read_to_string(user.dir.join("Cargo.toml")).unwrap() + SETTINGS_OF_VERSION_1),
    );
    user
}

fn edit(user: &UserCrate, file: &str, old: &str, new: &str) {
    let text = fs::read_to_string(user.dir.join(file)).unwrap();
    assert!(text.contains(old), "{file} has no {old}");
    user.write(file, text.replacen(old, new, 1));
}

const RIGHT: &str = "#[launch_config::launch_config(from = \"kernels/saxpy.cu\")] pub unsafe fn saxpy(a: f32, x: &[f32], y: &mut [f32], n: u32);";
const REFUSED: [&str; 1] = ["parameter 1 is `i32`, but the kernel takes `float a`"];

fn wrong() -> String {
    RIGHT.replace("a: f32", "a: i32")
}

#[test]
fn each_change_makes_the_lock_stale_and_its_facts_refuse_nothing() {
    let user = prepared("stale", &wrong(), |text| text);
    assert_eq!(user.headlines(), REFUSED);
    let stale = |change: &str| {
        [format!(
            "{change} since the lock was written, so the kernel's own figures and types are not checked"
        )]
    };

    edit(&user, "kernels/saxpy.cu", "float a", "int a");
    assert_eq!(user.headlines(), stale("`kernels/saxpy.cu` has changed"));
    edit(&user, "kernels/saxpy.cu", "int a", "float a");
    assert_eq!(user.headlines(), REFUSED);

    // The crate compiles, so from here on only the files that the macro has named make Cargo check it again.
    user.write("src/lib.rs", RIGHT.replace("from =", "warn(stale_lock), from ="));
    edit(&user, "kernels/scale.cu", "factor", "by");
    assert_eq!(user.headlines(), NOTHING, "another source's change is no news");
    edit(&user, "Cargo.toml", "sources =", "flags = [\"-O0\"]\nsources =");
    assert_eq!(user.headlines(), stale("the settings for `kernels/saxpy.cu` have changed"));
    edit(&user, "Cargo.toml", "flags = [\"-O0\"]", "# No flags.");
    assert_eq!(user.headlines(), NOTHING);
    let [file, away] = ["kernels/saxpy.cu", "away"].map(|path| user.dir.join(path));
    fs::rename(&file, &away).unwrap();
    assert_eq!(user.headlines(), stale("`kernels/saxpy.cu` is gone"));
    fs::rename(&away, &file).unwrap();
    assert_eq!(user.headlines(), NOTHING, "it is back");
    fs::remove_file(file).unwrap();

    user.write("src/lib.rs", RIGHT.replace("fn saxpy", "fn not_prepared_yet"));
    assert_eq!(user.headlines(), stale("`kernels/saxpy.cu` is gone"));
}

#[test]
fn a_stale_lock_is_an_error_only_for_those_who_can_mend_it() {
    let mut user = prepared("stale_level", RIGHT, |text| text);
    edit(&user, "kernels/saxpy.cu", "float a", "int a");
    let levels = |user: &UserCrate| Vec::from_iter(user.cargo("check").into_iter().map(|each| each.level));
    assert_eq!(levels(&user), ["error"]);
    assert!(user.cargo("check")[0].message.contains("set `LAUNCH_CONFIG_LINTS=warn`"));
    user.env.push(("LAUNCH_CONFIG_LINTS", "warn".into()));
    assert_eq!(levels(&user), ["warning"]);
    user.env.clear();

    // Cargo gives this flag to every package that is not from a path.
    user.write("src/lib.rs", RIGHT.replace("from =", "deny(stale_lock), from ="));
    let capped = ["rustc", "--profile=check", "--", "--cap-lints", "allow"];
    assert!(user.command(env!("CARGO")).args(capped).output().unwrap().status.success());
    assert_eq!(levels(&user), ["error"]);
    // `cargo vendor` adds this file.
    user.write(".cargo-checksum.json", "{}");
    assert_eq!(levels(&user), ["warning"]);
}

#[test]
fn a_pattern_over_the_whole_lock_is_stale_when_any_source_has_changed() {
    let source = RIGHT.replace("\"kernels/saxpy.cu\"", "\"launch-config.lock\", name = \"sax*\"");
    let user = prepared("stale_pattern", &source, |text| text);
    assert_eq!(user.headlines(), NOTHING);
    edit(&user, "kernels/scale.cu", "scale_f64", "saxpy_f64");
    assert!(user.headlines()[0].starts_with("`kernels/scale.cu` has changed"));
}

#[test]
fn a_kernel_with_a_form_for_each_target_is_checked_on_each() {
    let user = prepared("two_forms", RIGHT, |text| text);
    let second = "[[source.kernel]]\nname = \"saxpy\"\nparams = [[\"a\", \"int\", \"i32\"]]\nsm_90";
    edit(&user, "launch-config.lock", "sm_90", second);
    assert_eq!(user.headlines(), ["the signature has 4 parameters, but the kernel takes 1"]);
    edit(&user, "src/lib.rs", "from =", "cc = \"7.5 8.6\", from =");
    assert_eq!(user.headlines(), NOTHING);
}

#[test]
fn a_fault_names_only_the_targets_that_share_it() {
    let user = prepared("shared_fault", &RIGHT.replace("from =", "block = 1024, from ="), |text| text);
    for target in ["sm_75", "sm_86"] {
        edit(
            &user,
            "launch-config.lock",
            &format!("{target} = {{ regs = 10"),
            &format!("{target} = {{ regs = 72"),
        );
    }
    edit(&user, "launch-config.lock", "sm_90 = {", "sm_90 = { max_threads = 256,");
    let registers = "1024 threads need 73728 registers, but a block on cc 7.5 can have 65536";
    assert_eq!(user.headlines(), [format!("{registers}; likewise on cc 8.6")]);
}

#[test]
fn a_field_of_another_kind_follows_the_level_of_its_lint() {
    let source = "#[launch_config::launch_config(from = \"kernels/saxpy.cu\")] #[repr(C)] pub struct P { pub width: f32 }";
    let user = prepared("field_level", source, |text| text);
    let record = "[[source.struct]]\nname = \"P\"\nsize = 4\nfields = [[0, \"width\", \"int\", \"i32\"]]\n";
    edit(&user, "launch-config.lock", "[[source.kernel]]", &format!("{record}[[source.kernel]]"));
    for (key, levels) in [("", &["error"][..]), ("warn(arg_type),", &["warning"]), ("allow(arg_type),", &[])]
    {
        user.write("src/lib.rs", source.replace("from =", &format!("{key} from =")));
        assert_eq!(Vec::from_iter(user.cargo("check").into_iter().map(|each| each.level)), levels, "{key}");
    }
}

#[test]
fn structs_and_fields_whose_names_are_alike_are_not_mistaken_for_each_other() {
    let source = "#[launch_config::launch_config(from = \"kernels/saxpy.cu\", name = \"b::P\")]
        #[repr(C)] pub struct P { pub width: f32, pub width_2: i32 }";
    let user = prepared("namesakes", source, |text| text);
    let record = |name: &str, [first, second]: [&str; 2]| {
        let fields = format!(r#"[[0, "Width", "A", "{first}"], [4, "width", "B", "{second}"]]"#);
        format!("[[source.struct]]\nname = \"{name}\"\nsize = 8\nfields = {fields}\n")
    };
    let structs = record("P", ["i32", "f32"]) + &record("P#2", ["f32", "i32"]);
    edit(&user, "launch-config.lock", "[[source.kernel]]", &(structs + "[[source.kernel]]"));
    assert!(user.headlines()[0].contains("write one of `P`, `P#2`"), "{:?}", user.headlines());
    edit(&user, "src/lib.rs", "b::P", "P#2");
    assert_eq!(user.headlines(), NOTHING);
}

#[test]
fn a_changed_header_is_stale_and_the_block_stays_what_it_was() {
    let source = "#[launch_config::launch_config(from = \"family.cu\", smem = 40000, min_occupancy = 0, warn(stale_lock))] pub unsafe fn mix_heaviest(y: &mut [f32], n: i32);";
    let user = UserCrate::new("stale_header", source);
    for file in ["launch-config.lock", "family.cu", "family.cuh"] {
        user.write(file, fs::read(fixture("locked").join(file)).unwrap());
    }
    edit(
        &user,
        "Cargo.toml",
        "[workspace]",
        "[package.metadata.launch-config]\ncc = \"7.5;8.6\"\n[workspace]",
    );
    let block = || user.run("fn main() { print!(\"{:?}\", stale_header::MixHeaviest::PLAN.block()) }");
    let before = block();
    assert_eq!(
        before, "(512, 1, 1)",
        "an SM of cc 7.5 has room for one block, and registers for 512 threads"
    );
    assert_eq!(user.headlines(), NOTHING);
    edit(&user, "family.cuh", "//", "// A comment.\n//");
    assert!(user.headlines()[0].starts_with("`family.cuh` has changed since the lock was written"));
    assert_eq!(block(), before);
}

#[test]
fn a_checkout_with_crlf_and_a_byte_order_mark_is_not_stale() {
    let user = prepared("crlf", &wrong(), |text| format!("\u{feff}{}", text.replace('\n', "\r\n")));
    assert_eq!(user.headlines(), REFUSED);
}

#[test]
fn a_lock_that_cannot_be_used_gives_one_clear_error() {
    let user = prepared("bad_lock", RIGHT, |text| text);
    assert_eq!(user.headlines(), NOTHING);
    let good = fs::read_to_string(user.dir.join("launch-config.lock")).unwrap();
    for (lock, expected) in [
        (
            good.replacen("\nsm_86", "\n<<<<<<< HEAD\n=======\n>>>>>>> theirs\nsm_86", 1),
            "the lock has merge markers in it; run `launch-config prepare` to write it anew",
        ),
        (
            good[..good.rfind("[[source]]").unwrap()].into(),
            "the lock is cut short or damaged: it does not end in `[end]`",
        ),
        (
            good.replace("\nversion = ", "\nversion = 1"),
            "and this release reads only versions 1 to 3; update launch-config",
        ),
        (
            good.replace("kernels/saxpy.cu", "kernels/other.cu"),
            "`kernels/saxpy.cu` is not in `launch-config.lock`",
        ),
    ] {
        user.write("launch-config.lock", lock);
        let found = user.headlines();
        assert!(found.len() == 1 && found[0].contains(expected), "{found:?}");
    }
    fs::remove_file(user.dir.join("launch-config.lock")).unwrap();
    assert_eq!(
        user.headlines(),
        ["`kernels/saxpy.cu` is a source, and there is no `launch-config.lock` with its facts"]
    );
}

#[test]
fn a_packaged_crate_has_what_the_attribute_needs() {
    let user = prepared("packaged", &wrong(), |text| text);
    let manifest = fs::read_to_string(user.dir.join("Cargo.toml")).unwrap();
    // Cargo packages no crate with a bare path among its dependencies, so they are put back afterwards.
    let (start, end) =
        (manifest.find("[dependencies]").unwrap(), manifest.find("[package.metadata").unwrap());
    user.write(
        "Cargo.toml",
        manifest
            .replace(&manifest[start..end], "")
            .replace("[workspace]", "include = [\"*.lock\", \"kernels\", \"src\"]\n[workspace]"),
    );
    let run = |program: &str, args: &[&str]| {
        assert!(user.command(program).args(args).output().unwrap().status.success(), "{args:?}")
    };
    run(env!("CARGO"), &["package", "--no-verify", "--allow-dirty"]);
    run("tar", &["xf", user.target.join("package/packaged-0.0.0.crate").to_str().unwrap()]);

    let unpacked = UserCrate { dir: user.dir.join("packaged-0.0.0"), ..user };
    unpacked.write(
        "Cargo.toml",
        fs::read_to_string(unpacked.dir.join("Cargo.toml")).unwrap()
            + "[workspace]\n"
            + &manifest[start..end],
    );
    unpacked.write("Cargo.lock", fs::read(root().join("Cargo.lock")).unwrap());
    assert_eq!(unpacked.headlines(), REFUSED);
}
