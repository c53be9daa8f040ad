//! The cost of `from` on a 50 MB fatbin. Needs nvcc's tools on the path.

use launch_config::arch::Cc;
use launch_config_kernel_info::KernelFile;
use launch_config_tests::{UserCrate, profile_dir, race, report};
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

const KERNELS: usize = 100;
const TARGETS: [u32; 4] = [75, 86, 90, 120];

fn run(command: &mut Command) {
    assert!(
        command.stdout(Stdio::null()).status().expect("the tool is on the path").success(),
        "{command:?}"
    );
}

/// A table makes up the size, since that much code would take an hour to compile. It compresses as
/// machine code does, by about 4 to 1.
fn fatbin(mode: &str, table_words: usize) -> PathBuf {
    let (dir, mut random) = (profile_dir().join("large-fatbin"), fastrand::Rng::with_seed(4));
    let path = dir.join(format!("{mode}.fatbin"));
    if !path.exists() {
        let words = Vec::from_iter((0..table_words).map(|_| random.u16(..).to_string())).join(",");
        let kernel = |index| format!(".visible .entry kernel{index}(.param .u64 out) {{ ret; }}\n");
        let kernels = String::from_iter((0..KERNELS).map(kernel));
        fs::create_dir_all(&dir).unwrap();
        fs::write(dir.join("large.ptx"), format!(".version 8.0\n.target sm_75\n.address_size 64\n.visible .global .u64 table[] = {{{words}}};\n{kernels}")).unwrap();
        let mut fatbinary = Command::new("fatbinary");
        for sm in TARGETS {
            run(Command::new("ptxas").current_dir(&dir).args([
                &format!("-arch=sm_{sm}"),
                "large.ptx",
                "-o",
                &format!("{sm}.cubin"),
            ]));
            fatbinary.arg(format!("--image3=kind=elf,sm={sm},file={sm}.cubin"));
        }
        run(fatbinary
            .current_dir(&dir)
            .args(["-64", "--compress-all", &format!("--compress-mode={mode}"), "--create"])
            .arg(&path));
    }
    path
}

fn main() {
    for (name, path) in [("plain", fatbin("none", 1_570_000)), ("zstd", fatbin("default", 4_900_000))] {
        println!(
            "{name}: {:.1} MB, {KERNELS} kernels, {} targets",
            path.metadata().unwrap().len() as f64 / 1e6,
            TARGETS.len()
        );

        let read = |only: Option<Cc>| {
            let file = KernelFile::open(&path).unwrap();
            let images = file.images().iter().filter(|image| only.is_none_or(|cc| cc == image.cc()));
            images.for_each(|image| assert_eq!(image.kernels().unwrap().len(), KERNELS));
        };
        let mut cuobjdump = || run(Command::new("cuobjdump").arg("--dump-resource-usage").arg(&path));
        let [all, one, theirs] =
            race(5, [&mut || read(None), &mut || read(Some(Cc::new(8, 6))), &mut cuobjdump])
                .map(|seconds| seconds * 1e3);
        report("  reading every target against cuobjdump", "ms", all, theirs, None);
        report("  reading one target against cuobjdump", "ms", one, theirs, Some(1.0));

        let signatures = |count, attribute: &str| {
            let signature = |index| format!("{attribute} pub unsafe fn kernel{index}(out: &mut [f32]);\n");
            String::from_iter((0..count).map(signature))
        };
        let attribute = |keys: &str| format!("#[launch_config::launch_config(cc = \"8.6\", {keys})]");
        let from = attribute(&format!("from = {path:?}, allow(large_from)"));
        let [one, many, module, typed] = [
            ("from_one", signatures(1, &from)),
            ("from_many", signatures(KERNELS, &from)),
            (
                "from_module",
                format!("{from} pub mod kernels {{ {} }}", signatures(KERNELS, "#[launch_config]")),
            ),
            ("typed", signatures(KERNELS, &attribute("regs = 8"))),
        ]
        .map(|(name, source)| UserCrate::new(name, &source));
        one.recheck();
        let [many, module, one, typed] = race(
            5,
            [&mut || many.recheck(), &mut || module.recheck(), &mut || one.recheck(), &mut || {
                typed.recheck()
            }],
        );
        report("  cargo check of 100 attributes against one", "s", many, one, Some(1.5));
        report("  the same, with `from` on a module around them", "s", module, one, Some(1.5));
        report("  that module against 100 attributes without a file", "s", module, typed, None);
    }
}
