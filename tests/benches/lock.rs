//! What `prepare` takes, and what a lock and its types add to `cargo check`. Needs nvcc and GNU time.

use launch_config_tests::{UserCrate, profile_dir, race, race_programs, report, root, run_chosen};
use std::fs;
use std::process::Command;
use std::sync::Mutex;

const LOCK: &str = "launch-config.lock";
const IMPORTS: &str = "#![allow(unused_imports)]\nuse cudarc::driver::*;\nuse launch_config::launch_config;\nuse std::ffi::*;\n";

fn run(command: &mut Command) {
    let output = command.output().expect("the tool is there");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

/// A crate with these items, whose kernels are to be prepared for `cc`.
fn package(name: &str, items: impl Iterator<Item = String>, cc: &str) -> UserCrate {
    let user = UserCrate::new(name, &(IMPORTS.to_owned() + &String::from_iter(items)));
    let manifest = fs::read_to_string(user.dir.join("Cargo.toml")).unwrap();
    user.write("Cargo.toml", format!("{manifest}[package.metadata.launch-config]\ncc = {cc:?}\n"));
    user
}

/// The size of the crate's optimised machine code.
fn instructions(user: &UserCrate) -> f64 {
    let file = user.dir.join("lib.s");
    let emit = format!("--emit=asm={}", file.display());
    run(user.command(env!("CARGO")).args(["rustc", "--release", "--", "-Ccodegen-units=1", &emit]));
    let is_instruction = |line: &&str| line.starts_with('\t') && !line.starts_with("\t.");
    fs::read_to_string(file).unwrap().lines().filter(is_instruction).count() as f64
}

fn run_prepare(user: &UserCrate) {
    run(user.command(profile_dir().join("launch-config")).arg("prepare"));
}

/// On the examples' kernels. The baseline keeps every core busy too.
fn prepare() {
    let (user, mut jobs) = (package("prepared", [].into_iter(), "7.5 8.6 9.0"), Vec::new());
    for name in ["blur", "matmul", "normalize", "reduce", "saxpy"].map(|name| format!("{name}.cu")) {
        user.write(&name, fs::read(root().join("examples/kernels").join(&name)).unwrap());
        jobs.extend(
            [75, 86, 90].map(|sm| [format!("-arch=sm_{sm}"), format!("-o={name}.{sm}"), name.clone()]),
        );
    }
    let mut nvcc = || {
        let jobs = Mutex::new(jobs.iter());
        let next = || jobs.lock().unwrap().next();
        let work =
            || std::iter::from_fn(next).for_each(|job| run(user.command("nvcc").arg("-cubin").args(job)));
        let cores = std::thread::available_parallelism().unwrap().get();
        std::thread::scope(|scope| (0..cores).for_each(|_| _ = scope.spawn(work)));
    };
    let mut full = || {
        _ = fs::remove_file(user.dir.join(LOCK));
        run_prepare(&user);
    };
    let [full, unchanged, nvcc] = race(5, [&mut full, &mut || run_prepare(&user), &mut nvcc]);
    report("a full `prepare` for three targets against nvcc alone", "s", full, nvcc, Some(1.4));
    report("`prepare` with nothing changed against a full one", "s", unchanged, full, Some(0.1));
}

/// Gives a crate the source `kernels.cu` with this many kernels, and its lock.
fn add_kernels(users: &[&UserCrate], count: usize) {
    let kernel = |index| {
        let params = "float a, const float *x, float *y, int rows, unsigned columns, size_t stride";
        format!(
            "extern \"C\" __global__ void kernel{index}({params}) {{ y[rows] = a * x[stride + {index}]; }}\n"
        )
    };
    users.iter().for_each(|user| user.write("kernels.cu", String::from_iter((0..count).map(kernel))));
    run_prepare(users[0]);
    users.iter().for_each(|user| user.write(LOCK, fs::read(users[0].dir.join(LOCK)).unwrap()));
}

const PARAMS: &str = "a: f32, x: &[f32], y: &mut [f32], rows: i32, columns: u32, stride: usize";
const FROM: &str = "from = \"kernels.cu\"";
const TYPED: &str = "cc = \"8.6\", regs = 10";

fn signature(keys: &str, index: usize, params: &str) -> String {
    format!("#[launch_config({keys})] pub unsafe fn kernel{index}({params});\n")
}

fn size() {
    let user = |name, keys| package(name, (0..100).map(|index| signature(keys, index * 50, PARAMS)), "8.6");
    let [typed, locked, larger] = [
        user("typed", TYPED),
        user("locked", FROM),
        user("larger", "from = \"kernels.cu\", allow(large_from)"),
    ];
    add_kernels(&[&locked, &larger], 5000);
    // As if there were nine copies of the source, which would take nvcc minutes.
    let lock = fs::read_to_string(locked.dir.join(LOCK)).unwrap();
    let (head, source) = lock.split_once("[[source]]").unwrap();
    let copies = (0..9).map(|copy| {
        format!("[[source]]{}", source.replace("kernels.cu", &format!("copy{copy}.cu")).replace("[end]", ""))
    });
    larger.write(LOCK, format!("{head}{}[[source]]{source}", String::from_iter(copies)));

    let times = race(7, [&mut || typed.recheck(), &mut || locked.recheck(), &mut || larger.recheck()]);
    report(
        "100 attributes with a lock of 5000 kernels against typed `regs`",
        "s",
        times[1],
        times[0],
        Some(1.3),
    );
    report("50000 kernels against 5000, time", "s", times[2], times[1], Some(11.0));
    report("50000 kernels against 5000, memory", "MiB", larger.peak_mib(), locked.peak_mib(), Some(11.0));
}

/// `values` gives the function's parameters `a`, `rows`, `columns` and `stride` their last form.
fn chain(keys: &str, index: usize, values: &str) -> String {
    let params = PARAMS.replace("[f32]", "CudaSlice<f32>");
    format!(
        "#[launch_config({keys}, name = \"kernel{index}\")]
        pub fn launch{index}(stream: &CudaStream, function: &CudaFunction, {params}) -> Result<(), DriverError> {{
            {values}
            let config = LaunchConfig {{ grid_dim: (columns, 1, 1), block_dim: (256, 1, 1), shared_mem_bytes: 0 }};
            let mut builder = stream.launch_builder(function);
            builder.arg(&a).arg(x).arg(y).arg(&rows).arg(&columns).arg(&stride);
            unsafe {{ builder.launch(config) }}?;
            Ok(())
        }}\n"
    )
}

/// The baseline has no lock at all, so reading it counts as a cost of the types.
fn types() {
    let compare = |what: &str, item: &dyn Fn(&str, usize) -> String| {
        let user = |name, keys| package(name, (0..500).map(|index| item(keys, index)), "8.6");
        let [checked, typed] = [user("checked", FROM), user("typed", TYPED)];
        add_kernels(&[&checked], 500);
        let [checked, typed] = race(7, [&mut || checked.recheck(), &mut || typed.recheck()]);
        report(&format!("500 {what} against typed `regs`"), "s", checked, typed, Some(1.2));
    };
    let aliases = PARAMS.replace("i32", "c_int").replace("u32", "c_uint");
    let inferred = "let (a, rows, columns, stride) = (a.abs(), rows.abs(), columns.max(1), stride.max(1));";
    compare("signatures", &|keys, index| signature(keys, index, PARAMS));
    compare("signatures with two aliases each", &|keys, index| signature(keys, index, &aliases));
    compare("chains of six arguments", &|keys, index| chain(keys, index, ""));
    compare("chains of six, four of inferred type", &|keys, index| chain(keys, index, inferred));
}

/// The same function with a plain chain, with `args!`, and with the attribute as well as the plain chain.
fn args() {
    let function = |attribute: &str, index: usize, push: &str| {
        format!(
            "{attribute} pub fn launch{index}(stream: &CudaStream, function: &CudaFunction, v: &mut Values) -> Result<(), DriverError> {{
                let config = LaunchConfig {{ grid_dim: (v.columns, 1, 1), block_dim: (256, 1, 1), shared_mem_bytes: 0 }};
                let mut builder = stream.launch_builder(function);
                {push};
                unsafe {{ builder.launch(config) }}?;
                Ok(())
            }}\n"
        )
    };
    let operands = ["&v.a", "&v.x", "&mut v.y", "&v.rows", "&v.columns", "&v.stride"];
    let chain = format!("builder.arg({})", operands.join(").arg("));
    let user = |name, item: &dyn Fn(usize) -> String| {
        let values = format!("pub struct Values {{ {} }}\n", PARAMS.replace("&mut ", "").replace('&', ""));
        package(name, (0..500).map(item).chain([values.replace("[f32]", "CudaSlice<f32>")]), "8.6")
    };
    let call = |index| format!("launch_config::args!(builder, kernel{index}({}))", operands.join(", "));
    let ours = user("with_args", &|index| function("", index, &call(index)));
    let plain = user("plain", &|index| function("", index, &chain));
    let typed = user("typed", &|index| function(&format!("#[launch_config({TYPED})]"), index, &chain));
    add_kernels(&[&ours], 500);
    let (with_args, without) = (instructions(&ours), instructions(&plain));
    report(
        "500 `args!` against plain chains, in a release build",
        "instructions",
        with_args,
        without,
        Some(1.0),
    );
    let [ours, plain, typed] =
        race_programs(7, [&mut || ours.recheck(), &mut || plain.recheck(), &mut || typed.recheck()]);
    report("500 `args!` of six inferred arguments against plain chains", "s", ours, plain, Some(4.0));
    report("the same against chains in functions with typed `regs`", "s", ours, typed, None);
}

/// The PTX is a source in the lock, and each launcher can embed it.
fn ptx() {
    let from = "from = \"kernels.ptx\"";
    let user =
        |name, keys| package(name, (0..50).map(|index| signature(keys, index, "out: &mut [f32]")), "8.6");
    let [locked, typed] = [user("locked_ptx", from), user("typed", TYPED)];
    let kernel = |index| format!(".visible .entry kernel{index}(.param .u64 out) {{ ret; }}\n");
    let table = format!(".visible .global .u32 table[] = {{{}0}};", "1, ".repeat(350_000));
    let kernels = String::from_iter((0..50).map(kernel));
    locked.write("kernels.ptx", format!(".version 8.0\n.target sm_75\n.address_size 64\n{table}\n{kernels}"));
    locked.write(
        "Cargo.toml",
        fs::read_to_string(locked.dir.join("Cargo.toml")).unwrap() + "sources = [\"*.ptx\"]",
    );
    run_prepare(&locked);
    let [locked, typed] = race(7, [&mut || locked.recheck(), &mut || typed.recheck()]);
    report("50 attributes on a locked PTX of 1 MB against typed `regs`", "s", locked, typed, None);
}

fn main() {
    run(Command::new(env!("CARGO"))
        .args(["build", "--release", "--bin", "launch-config"])
        .current_dir(root()));
    run_chosen(&[("prepare", prepare), ("size", size), ("types", types), ("ptx", ptx), ("args", args)]);
}
