//! What reading the assumptions adds to `prepare`, and how that and `declare` grow. Needs nvcc.

use launch_config_ptx::{assumptions::Reader, syntax::Module};
use launch_config_tests::{UserCrate, profile_dir, race, race_programs, report, root, run_chosen};
use std::fs;
use std::hint::black_box;
use std::process::Command;

const LOCK: &str = "launch-config.lock";

fn read_assumptions(ptx: &str) -> usize {
    let module = Module::parse(ptx).expect("PTX");
    let mut reader = Reader::new(&module);
    module.functions.iter().filter_map(|function| reader.kernel(&function.name)).count()
}

fn output(command: &mut Command) -> String {
    let output = command.output().expect("the tool is there");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).expect("text")
}

fn command(user: &UserCrate, arguments: &[&str]) {
    output(user.command(profile_dir().join("launch-config")).args(arguments));
}

fn ptx(user: &UserCrate, source: &str) -> String {
    output(user.command("nvcc").args(["-ptx", "-arch=compute_86", "-o=-", source]))
}

/// A package with these kernels of the examples.
fn package(name: &str, sources: &[&str]) -> UserCrate {
    let user = UserCrate::new(name, "");
    let manifest = fs::read_to_string(user.dir.join("Cargo.toml")).unwrap();
    user.write("Cargo.toml", manifest + "[package.metadata.launch-config]\ncc = \"8.6\"\n");
    for source in sources {
        user.write(source, fs::read(root().join("examples/kernels").join(source)).unwrap());
    }
    user
}

/// Both are in processor time, since `prepare` uses every core.
fn share() {
    let sources = ["blur.cu", "matmul.cu", "normalize.cu", "reduce.cu", "saxpy.cu"];
    let user = package("read_share", &sources);
    let texts = sources.map(|source| ptx(&user, source));
    let [read] = race(7, [&mut || texts.iter().for_each(|text| _ = black_box(read_assumptions(text)))]);
    let [prepare] = race_programs(
        3,
        [&mut || {
            _ = fs::remove_file(user.dir.join(LOCK));
            command(&user, &["prepare"]);
        }],
    );
    report("reading the assumptions against all of `prepare`", "ms", read * 1e3, prepare * 1e3, Some(0.05));
}

/// One kernel, made of many loops in a row.
fn growth() {
    let user = package("read_growth", &[]);
    let step = "for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) y[i] *= x[i];";
    let [small, large] = [50, 500].map(|count| {
        user.write(
            "k.cu",
            format!("__global__ void k(float *y, float *x, int n) {{ {} }}", step.repeat(count)),
        );
        ptx(&user, "k.cu")
    });
    let read = |text, times| (0..times).for_each(|_| _ = black_box(read_assumptions(text)));
    let [large, small] = race(9, [&mut || read(&large, 10), &mut || read(&small, 100)]);
    report("reading a kernel of 500 loops against ten of 50", "ms", large * 100.0, small * 100.0, Some(1.3));
}

/// The lock is edited to have many kernels, which would take nvcc minutes.
fn declare() {
    let [small, large] = [3000, 30_000].map(|count| {
        let user = package(&format!("declare_{count}"), &["saxpy.cu"]);
        command(&user, &["prepare"]);
        let lock = fs::read_to_string(user.dir.join(LOCK)).unwrap();
        let (head, kernel) = lock.split_at(lock.find("[[source.kernel]]").unwrap());
        let copy = |index| kernel.replace("saxpy", &format!("saxpy{index:05}")).replace("[end]\n", "");
        user.write(LOCK, format!("{head}{}[end]\n", String::from_iter((0..count).map(copy))));
        user
    });
    let declare = |user| command(user, &["declare", "saxpy.cu"]);
    let [large, small] = race(3, [&mut || declare(&large), &mut || declare(&small)]);
    report("`declare` on 30000 kernels against 3000", "s", large, small, Some(12.0));
}

fn main() {
    output(
        Command::new(env!("CARGO"))
            .args(["build", "--release", "--bin", "launch-config"])
            .current_dir(root()),
    );
    run_chosen(&[("share", share), ("growth", growth), ("declare", declare)]);
}
