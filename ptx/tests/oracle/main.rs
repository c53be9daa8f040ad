//! Compiles seeded kernels twice: to PTX for the dry run, and as C++ for the CPU, where each access is recorded. The two
//! share no code. `.ci/run` runs these, and `--nocapture` shows the share of short buffers that is refused.
//! `SEED=100` tries other kernels.

mod kernels;

use fastrand::Rng;
use kernels::{Seeded, seeded};
use launch_config_ptx::dry_run::{Arg, Args, Fault, FaultKind, Kernel, Launch, Memory};
use launch_config_ptx::syntax::Module;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

const KERNELS: usize = 120;
const LAUNCHES: usize = 4;
const TILE_BYTES: u64 = 1024;

/// A launch of a seeded kernel.
#[derive(Clone, Copy, Debug)]
struct Trial {
    kernel: usize,
    grid: [u32; 2],
    block: [u32; 2],
    /// `n`, `m` and `k`.
    sizes: [u32; 3],
    /// Of `x`, `y`, `flags`, `tile` and `extra`.
    bytes: [u64; 5],
}

impl Args for Trial {
    fn read(&self, index: usize, offset: u32, _: u32) -> Arg {
        match (index, offset) {
            (0..3, 0) => Arg::buffer(self.bytes[index]),
            (3..6, 0) => self.sizes[index - 3].into(),
            (3..5, 4) => 0.into(),
            (6, 0) => 1.7_f32.into(),
            (7, 4) => (self.sizes[1] + 3).into(),
            _ => panic!("byte {offset} of argument {index} is padding, or of no use to any address"),
        }
    }
}

impl Trial {
    fn launch(&self) -> Launch<'_> {
        let [grid, block] = [self.grid, self.block].map(|[x, y]| [x, y, 1]);
        Launch { shared_bytes: self.bytes[4] as u32, ..Launch::new(grid, block, self) }
    }
}

/// The index in `Trial::bytes`.
fn area(memory: &Memory) -> usize {
    match *memory {
        Memory::Argument { index, .. } => index,
        Memory::Shared { is_dynamic, .. } => 3 + usize::from(is_dynamic),
        _ => panic!("{memory} is none of the kernel's"),
    }
}

struct Cpu(Child);

impl Cpu {
    fn ask(&mut self, trial: &Trial, question: &str) -> Vec<u64> {
        let Trial { kernel, grid: [gx, gy], block: [bx, by], sizes: [n, m, k], .. } = trial;
        let line = format!("{kernel} {gx} {gy} {bx} {by} {n} {m} {k} {question}\n");
        self.0.stdin.as_mut().unwrap().write_all(line.as_bytes()).unwrap();
        let answer = BufReader::new(self.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        answer.split(' ').map(|number| number.parse().unwrap()).collect()
    }

    fn reach(&mut self, trial: &Trial) -> [u64; 5] {
        self.ask(trial, "0 0 0 0 -1 0 0")[..5].try_into().unwrap()
    }

    fn confirms(
        &mut self,
        trial: &Trial,
        Fault { thread: [x, y, _], block: [bx, by, _], access, .. }: &Fault,
    ) -> bool {
        let access = access.as_ref().unwrap();
        let (area, bytes) = (area(&access.memory), &access.bytes);
        self.ask(trial, &format!("{x} {y} {bx} {by} {area} {} {}", bytes.start, bytes.end))[5] == 1
    }
}

fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// `compile` makes the PTX of `kernels.cu` in a folder. It returns how many short buffers were refused, of how many.
fn compare(seed: u64, compile: impl Fn(&Path) -> String) -> (u32, u32) {
    let seed = std::env::var("SEED").map_or(seed, |first| seed + first.parse::<u64>().unwrap());
    let (mut random, folder) = (Rng::with_seed(seed), tempfile::tempdir().unwrap());
    let kernels = Vec::from_iter((0..KERNELS).map(|_| seeded(&mut random)));
    let (mut source, mut cases) = (include_str!("prelude.h").to_string(), String::new());
    for (at, Seeded { code, element, .. }) in kernels.iter().enumerate() {
        source += &format!("KERNEL k{at}{code}\n");
        let buffers = format!("area<{element}>(0), area<{element}>(1), area<int>(2)");
        cases += &format!("case {at}: return k{at}({buffers}, n, m, k, 1.7f, {{0, (int)m + 3}});\n");
    }
    source += &format!(
        "#ifndef __CUDACC__\nvoid run(int at, long n, long m, int k) {{ switch (at) {{ {cases} }} }}\n#endif\n"
    );
    std::fs::write(folder.path().join("kernels.cu"), source).unwrap();
    std::fs::write(folder.path().join("cpu.cpp"), include_str!("cpu.cpp")).unwrap();
    output(
        Command::new("g++").args(["-std=c++17", "-w", "-ffp-contract=off", "cpu.cpp"]).current_dir(&folder),
    );
    let cpu = Command::new(folder.path().join("a.out")).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let (mut cpu, module) = (Cpu(cpu.unwrap()), Module::parse(compile(folder.path())).unwrap());

    let (mut refused, mut short) = (0, 0);
    for (at, seeded) in kernels.iter().enumerate() {
        let kernel = Kernel::new(&module, &format!("k{at}")).unwrap();
        let limits = kernel.shared_limits();
        for _ in 0..LAUNCHES {
            let sizes = [random.u32(1..90), random.u32(1..300), random.u32(1..7)];
            let block =
                if seeded.has_rows_of_threads { [16, random.u32(1..9)] } else { [32 * random.u32(1..7), 1] };
            let grid = (seeded.grid)([sizes[0], sizes[1]], block);
            let mut trial = Trial { kernel: at, grid, block, sizes, bytes: [0; 5] };
            let reach = cpu.reach(&trial);
            trial.bytes = reach;
            let about = format!("{trial:?}\n{}", seeded.code);

            let overruns = limits.overruns[0].as_ref().is_some_and(|overrun| overrun.thread < block[0]);
            assert!(!overruns || reach[3] > TILE_BYTES, "{limits:?} {about}");
            assert!(
                u64::from(limits.first_thread_bytes + (block[0] - 1) * limits.step[0]) <= reach[4],
                "{limits:?} {about}"
            );
            if reach[3] > TILE_BYTES {
                continue;
            }
            assert_eq!(kernel.check(&trial.launch()), Ok(()), "{about}");
            // Skipping turns of a loop must give what running them gives.
            for found in kernel
                .report_all_threads(&trial.launch(), |_| ())
                .reaches
                .iter()
                .filter(|it| it.doubts.is_empty())
            {
                let end = found.bytes.as_ref().map_or(0, |bytes| bytes.end as u64);
                let is_equal = end == reach[area(&found.memory)];
                assert!(is_equal || !seeded.is_even && end < reach[area(&found.memory)], "{found:?} {about}");
            }

            let mut wrong =
                Vec::from_iter([0, 1, 2, 4].into_iter().filter(|&area| reach[area] > 0).map(|area| Trial {
                    bytes: std::array::from_fn(|at| reach[at] - u64::from(at == area)),
                    ..trial
                }));
            let counted = if seeded.reads_data { 0 } else { wrong.len() };
            wrong.extend((grid[0] > 1).then_some(Trial { grid: [grid[0] - 1, grid[1]], ..trial }));
            for (number, trial) in wrong.iter().enumerate() {
                let fault = kernel.check(&trial.launch()).err();
                // The exact launch is in the cache by now, and `report` has none.
                assert_eq!(fault, kernel.report(&trial.launch()).fault, "{trial:?} {about}");
                assert!(
                    fault.as_ref().is_none_or(|fault| cpu.confirms(trial, fault)),
                    "{fault:?} {trial:?} {about}"
                );
                let is_left_out = fault.as_ref().is_some_and(|fault| fault.kind == FaultKind::WorkLeftOut);
                assert!(
                    fault.is_none() || is_left_out == (trial.grid != grid),
                    "{fault:?} {trial:?} {about}"
                );
                short += u32::from(number < counted);
                refused += u32::from(number < counted && fault.is_some());
            }
        }
    }
    drop(cpu.0.stdin.take());
    assert!(cpu.0.wait().unwrap().success());
    (refused, short)
}

fn nvcc(flags: &str) -> impl Fn(&Path) -> String {
    move |folder| {
        output(
            Command::new("nvcc")
                .args(flags.split(' '))
                .args(["-w", "-ptx", "kernels.cu", "-o", "-"])
                .current_dir(folder),
        )
    }
}

/// `home` is the variable that names NVRTC's folder.
fn nvrtc(home: &str, version: u32, flags: &str) -> impl Fn(&Path) -> String {
    move |folder| {
        let home = std::env::var(home).unwrap();
        let paths = [format!("-I{home}/include"), format!("{home}/lib/libnvrtc.so.{version}")];
        output(
            Command::new("g++").arg("tests/oracle/nvrtc.cpp").args(paths).arg("-o").arg(folder.join("nvrtc")),
        );
        let source = std::fs::File::open(folder.join("kernels.cu")).unwrap();
        output(
            Command::new(folder.join("nvrtc"))
                .args(flags.split(' '))
                .env("LD_LIBRARY_PATH", format!("{home}/lib"))
                .stdin(source),
        )
    }
}

#[test]
#[ignore = "needs nvcc, NVRTC 12 and 13, and g++"]
fn each_refusal_is_an_access_that_the_cpu_makes() {
    let counts = [
        ("nvcc for 7.5", compare(0, nvcc("-arch=compute_75"))),
        ("nvcc for 8.6, -lineinfo", compare(1, nvcc("-arch=compute_86 -lineinfo"))),
        ("nvcc for 12.0", compare(2, nvcc("-arch=compute_120"))),
        ("nvcc for 9.0, -G", compare(3, nvcc("-arch=compute_90 -G"))),
        ("NVRTC 13 for 10.0, -lineinfo", compare(4, nvrtc("CUDA_HOME", 13, "-arch=compute_100 -lineinfo"))),
        ("NVRTC 12 for 8.0", compare(5, nvrtc("NVRTC_12", 12, "-arch=compute_80"))),
    ];
    for (compiler, (refused, short)) in counts {
        println!("{compiler}: {refused} of {short} buffers with one byte fewer are refused");
    }
    assert!(
        counts.iter().all(|(_, (refused, short))| refused * 10 >= short * 8),
        "the oracle must have refusals to judge"
    );
}
