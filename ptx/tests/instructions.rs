//! Holds the result of each instruction in `data/instructions.txt` against ptxas, which works it out when the operands are
//! constants. `.ci/run` runs this.

use fastrand::Rng;
use launch_config_ptx::dry_run::{Arg, Kernel, Launch};
use launch_config_ptx::syntax::Module;
use std::process::Command;

const INTEGERS: [i64; 15] =
    [0, 1, 3, 7, 31, 32, 33, 64, 300, 0x8000, 0x7fff_ffff, 0x8000_0000, -1, -7, i64::MIN];
const FLOATS: [f64; 14] =
    [0.0, -0.0, 0.5, 1.5, 2.5, -2.5, 0.1, -333.3, 7e4, 3e9, -1e19, 1e-40, 1e38, f64::INFINITY];
const REGISTERS: &str = ".reg .b64 A, B, C, D; .reg .b32 a, b, c, d; .reg .b16 h, i; .reg .pred p, q;";

/// The code finds its inputs in `A`, `B` and `C`, their low halves in `a`, `b` and `c`, and the low quarters of the first two
/// in `h` and `i`. It leaves a result in `d` or `D`, which then goes to `D`.
fn around(code: &str, [a, b, c]: [u64; 3]) -> String {
    format!(
        "mov.b64 A, {a}; mov.b64 B, {b}; mov.b64 C, {c}; cvt.u32.u64 a, A; cvt.u32.u64 b, B; cvt.u32.u64 c, C;
        cvt.u16.u64 h, A; cvt.u16.u64 i, B; mov.b64 D, 0; mov.b32 d, 0; {code} cvt.u64.u32 A, d; or.b64 D, D, A;"
    )
}

/// The dry run's result, which it shows as an offset into each of two buffers.
fn ours(code: &str, inputs: [u64; 3]) -> Option<u64> {
    let show = |name| {
        format!("ld.param.u64 A, [{name}]; cvt.u32.u64 d, D; mad.wide.u32 A, d, 1, A; st.global.u8 [A], 0;")
    };
    let code =
        format!("{REGISTERS} {} {} shr.u64 D, D, 32; {}", around(code, inputs), show("low"), show("high"));
    let module =
        Module::parse(format!(".version 8.0 .entry k(.param .u64 low, .param .u64 high) {{ {code} }}"));
    let report = Kernel::new(&module.unwrap(), "k").unwrap().report(&Launch::new(
        [1; 3],
        [1; 3],
        &[Arg::buffer(0); 2],
    ));
    let half = |at: usize| Some(report.reaches.get(at)?.bytes.as_ref()?.start as u64);
    Some(half(1)? << 32 | half(0)?)
}

#[test]
#[ignore = "needs ptxas"]
fn ptxas_works_out_the_same_results() {
    let (mut random, mut ptx, mut cases) = (Rng::with_seed(1), String::new(), Vec::new());
    for code in include_str!("data/instructions.txt").lines() {
        let first_case = cases.len();
        for _ in 0..24 {
            let inputs = [(); 3].map(|()| match code.split(' ').next().unwrap().rsplit('.').next() {
                Some("f32") => (random.choice(FLOATS).unwrap() as f32).to_bits().into(),
                Some("f64") => random.choice(FLOATS).unwrap().to_bits(),
                _ if random.u8(..4) == 0 => random.u64(..),
                _ => random.choice(INTEGERS).unwrap() as u64,
            });
            let Some(result) = ours(code, inputs) else { continue };
            // The first barrier is left if the results differ, and the second if ptxas has not worked its own out.
            let test = format!(
                "setp.eq.u64 p, D, {result}; @!p bar.sync 0; setp.eq.u64 p, D, {}; @p bar.sync 1;",
                result ^ 1 << 20
            );
            ptx += &format!(".entry k{}() {{ {REGISTERS} {} {test} }}\n", cases.len(), around(code, inputs));
            cases.push(format!("{code} of {inputs:x?} is {result:x}"));
        }
        assert!(cases.len() >= first_case + 4, "too few results of `{code}` are known");
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, format!(".version 8.0\n.target sm_86\n.address_size 64\n{ptx}")).unwrap();
    let output = Command::new("ptxas")
        .args(["-v", "-arch=sm_86", "-o", "/dev/null"])
        .arg(file.path())
        .output()
        .unwrap();
    let log = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{log}");
    let mut by_barriers = [(); 3].map(|()| Vec::new());
    for entry in log.split("Compiling entry function 'k").skip(1) {
        let barriers = entry.split_once(" barriers").unwrap().0.rsplit(' ').next().unwrap();
        by_barriers[barriers.parse::<usize>().unwrap()]
            .push(&cases[entry.split_once('\'').unwrap().0.parse::<usize>().unwrap()]);
    }
    let [same, different, untold] = by_barriers;
    println!("{} results are those of ptxas, and it has not worked out {}", same.len(), untold.len());
    assert!(different.is_empty(), "{different:#?}");
    assert!(same.len() > 2 * untold.len(), "{untold:#?}");
}
