//! Times the dry run on a table of launches: `scripts/bench.sh --bench dry_run [-- TABLE KERNELS]`.
//!
//! `tests/data/README.md` has the table's columns, and KERNELS is the folder of its sources. Of a table with `real` rows,
//! only those are timed. It needs nvcc and ptxas.

#[path = "../tests/common/mod.rs"]
mod common;

use common::Case;
use launch_config_ptx::dry_run::{Arg, Kernel, Launch};
use launch_config_ptx::syntax::Module;
use std::collections::BTreeMap;
use std::hint::black_box;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

/// What cudarc's builder took for a launch on an H200.
const LAUNCH_SECONDS: f64 = 5e-6;

/// The median of `rounds` runs. `run` is told the round.
fn seconds<T>(rounds: u32, mut run: impl FnMut(u32) -> T) -> f64 {
    let time = |round| {
        let start = Instant::now();
        black_box(run(round));
        start.elapsed().as_secs_f64()
    };
    median(&mut Vec::from_iter((0..rounds).map(time)))
}

fn median(figures: &mut [f64]) -> f64 {
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}

fn run(program: &str, arguments: &[&str]) {
    assert!(Command::new(program).args(arguments).status().unwrap().success(), "{program} has failed");
}

/// Another number of shared bytes makes a launch new to the cache.
fn new_shape(kernel: &Kernel, launch: Launch<'_>) -> f64 {
    seconds(201, |round| {
        kernel.check(&Launch { shared_bytes: launch.shared_bytes + 1 + round, ..launch }).is_ok()
    })
}

/// The launch with ten times the blocks on x and ten times its largest count, in buffers that are large enough.
fn ten_times(case: &Case) -> ([u32; 3], Vec<Arg>) {
    let count = |arg: &Arg| if let Arg::Number(count @ ..0xccc_cccc) = *arg { Some(count) } else { None };
    let largest = case.args.iter().filter_map(count).max();
    let grown = |arg: &Arg| match (arg, count(arg)) {
        (Arg::Buffer { bytes, .. }, _) => Arg::buffer(bytes * 1000),
        (_, Some(count)) if Some(count) == largest => Arg::Number(count * 10),
        _ => *arg,
    };
    ([case.grid[0] * 10, case.grid[1], case.grid[2]], case.args.iter().map(grown).collect())
}

fn main() {
    let paths = Vec::from_iter(std::env::args().skip(1).filter(|argument| !argument.starts_with('-')));
    let [table, sources] = paths.try_into().unwrap_or(["tests/data/tricky.csv".into(), "tests/data".into()]);
    let cases = common::cases(Path::new(&table));
    let has_real = cases.iter().any(|case| case.name.contains(", real, "));
    let (folder, mut figures) = (tempfile::tempdir().unwrap(), BTreeMap::<_, Vec<f64>>::new());
    let (mut refused, ptx) = ([0; 2], folder.path().join("kernels.ptx").display().to_string());
    for cases in cases.chunk_by(|a, b| a.source == b.source) {
        run("nvcc", &["-ptx", "-w", "-arch=sm_86", &format!("{sources}/{}.cu", cases[0].source), "-o", &ptx]);
        let ptxas = seconds(3, |_| run("ptxas", &["-arch=sm_86", &ptx, "-o", "/dev/null"]));
        let text = std::fs::read_to_string(&ptx).unwrap();
        let module = Module::parse(&*text).unwrap();
        let mut add = |what, ratio| figures.entry(what).or_default().push(ratio);
        add("keeping and indexing a module, against ptxas", seconds(9, |_| Module::parse(&*text)) / ptxas);
        let instructions = |function| module.body(function).unwrap().instructions.len() as f64;
        let ptxas_each = ptxas / module.functions.iter().map(instructions).sum::<f64>();
        for case in cases {
            let (kernel, launch) = (Kernel::new(&module, &case.kernel).unwrap(), case.launch());
            refused[usize::from(case.is_right)] += u32::from(kernel.check(&launch).is_err());
            if !case.is_right || has_real && !case.name.ends_with(", real, none") {
                continue;
            }
            let first = seconds(9, |_| Kernel::new(&module, &case.kernel).unwrap().check(&launch).is_ok());
            let share = ptxas_each * instructions(module.function(&case.kernel).unwrap());
            add("a first launch, against the kernel's share of ptxas", first / share);
            let repeated =
                seconds(21, |_| (0..100).all(|_| kernel.check(black_box(&launch)).is_ok())) / 100.0;
            add("a launch that repeats, against a real launch", repeated / LAUNCH_SECONDS);
            add("a new shape, against a real launch", new_shape(&kernel, launch) / LAUNCH_SECONDS);
            let (grid, args) = ten_times(case);
            let larger = new_shape(&kernel, Launch { grid, args: &args, is_partial: true, ..launch });
            add("a new shape of ten times the size, against a real launch", larger / LAUNCH_SECONDS);
        }
    }
    let right = cases.iter().filter(|case| case.is_right).count();
    println!(
        "refused: {} of {right} right launches, and {} of {} wrong ones",
        refused[1],
        refused[0],
        cases.len() - right
    );
    for (what, mut ratios) in figures {
        println!("{what}: median {:.4}, worst {:.4}", median(&mut ratios), ratios[ratios.len() - 1]);
    }
}
