//! Seeded function bodies, made of the ways in which people build, guard, change and launch a config.
//!
//! Each is run without the attribute, on the driver double, for every device and input. The double says which
//! launches are refused. With the attribute, a body whose launches all ran must compile, and one with a refused
//! launch must get an error or a warning.

#![cfg(target_os = "linux")]

use fastrand::Rng;
use launch_config_tests::{UserCrate, double_path, root};

const BODIES: usize = 800;

const PRELUDE: &str = r#"#![allow(unused)]
use cudarc::driver::{LaunchConfig as Config, *};
const BASE: LaunchConfig = LaunchConfig { grid_dim: (1, 1, 1), block_dim: (256, 1, 1), shared_mem_bytes: 0 };
const TWO: std::num::NonZeroU32 = std::num::NonZeroU32::new(2).unwrap();
macro_rules! ensure { ($c:expr) => { if !$c { return None; } } }
macro_rules! dispatch { ($value:expr, $name:ident, $body:block) => {{ const $name: u32 = $value; $body }} }
fn helper(config: LaunchConfig) -> LaunchConfig { config }
macro_rules! write_to { ($config:ident, $value:expr) => { $config = $value } }
fn submit(s: &CudaStream, k: &CudaFunction, config: LaunchConfig, push: impl FnOnce(&mut LaunchArgs)) -> bool { let mut b = s.launch_builder(k); push(&mut b); unsafe { b.launch(config) }.is_ok() }
trait Set { fn set(&mut self, config: LaunchConfig); }
impl Set for LaunchConfig { fn set(&mut self, config: LaunchConfig) { *self = config } }
"#;

/// A field with a `@` for its number, the part of the field that the number is, and a test that it fits.
const FIELDS: [(&str, &str, &str, [u32; 4]); 3] = [
    ("block_dim: (@, 1, 1)", "block_dim.0", "@ <= 1024", [128, 1024, 1026, 2048]),
    ("shared_mem_bytes: @", "shared_mem_bytes", "(major >= 9 && @ < 230_000)", [0, 4096, 200_000, 300_000]),
    ("grid_dim: (1, @, 1)", "grid_dim.1", "@ <= 65535", [2, 65534, 65536, 100_000]),
];

/// Statements that may declare `V` or `v`, and an expression for the number `#`. `N` is a constant with it.
const VALUES: [(&str, &str); 13] = [
    ("", "#"),
    ("", "N"),
    ("let v = #;", "v"),
    ("const V: u32 = #;", "V"),
    ("", "(N * 2) / TWO"),
    ("let v = n.min(#);", "v"),
    ("let v = # + n - n;", "v"),
    ("let v = # + n - n; if v > # { return None; }", "v"),
    ("let v = # + n - n; ensure!(v <= N);", "v"),
    ("let v = # + n - n; if n < 9 && v > 64 { return None; }", "v"),
    ("let v = n.min(8) - n.min(8) + 2; assert!(v < 64); let v = # + v - v;", "v"),
    ("", "((u32::MAX << 31 >> 31) * #)"),
    ("", "((((n | N) & N) as i32).min(#) as u32)"),
];

/// Statements that leave `c` with the field `FIELD`, whose `PART` is `@`.
const BUILDS: [&str; 14] = [
    "let c = LaunchConfig { FIELD, ..BASE };",
    "let mut c = EMPTY; c = LaunchConfig { FIELD, ..BASE };",
    "let mut c = EMPTY; if n > 9 { c = LaunchConfig { FIELD, ..BASE } } else { c = LaunchConfig { ..BASE } }",
    "let b = LaunchConfig { FIELD, ..BASE }; let c = LaunchConfig { ..b };",
    "let b = LaunchConfig { ..BASE }; let c = Config { FIELD, ..b };",
    "let mut c = LaunchConfig { ..BASE }; c.PART = @;",
    "let mut c = LaunchConfig { ..BASE }; let r = &mut c; r.PART = @;",
    "let mut c = LaunchConfig { ..BASE }; c.set(Config { FIELD, ..BASE });",
    "let b = LaunchConfig { FIELD, ..BASE }; let mut c = b; c.grid_dim.0 = n;",
    "let b = LaunchConfig { FIELD, ..BASE }; let c = if n > 9 { b } else { LaunchConfig { ..BASE } };",
    "let (b, d) = (LaunchConfig { FIELD, ..BASE }, LaunchConfig { ..BASE }); let c = if TEST { b } else { d };",
    "let mut c = LaunchConfig { ..BASE }; let b = helper(LaunchConfig { FIELD, ..BASE }); write_to!(c, b);",
    "let c = helper(LaunchConfig { FIELD, ..BASE });",
    "let c = dispatch!(#, D, { let mut c = LaunchConfig { ..BASE }; c.PART = D; c });",
];

/// `REST` runs only if `TEST` holds, or whatever it says.
const GUARDS: [&str; 9] = [
    "REST",
    "REST",
    "if !(TEST) { return None; } REST",
    "let fits = TEST; if fits { REST }",
    "ensure!(TEST); REST",
    "let true = TEST else { return None }; REST",
    "match TEST { true => { REST } false => {} }",
    "ensure!(n > 0); REST",
    "if major < 7 { return None; } REST",
];

/// `RUN(c)` launches `c`, and notes in `out` whether the driver has taken it.
const LAUNCHES: [&str; 14] = [
    "out.push(submit(s, k, c, |_| {}));",
    "let Ok(_) = launch_config::check(k, c) else { return None }; RUN(c)",
    "if launch_config::check(k, c).is_ok() { RUN(c) }",
    "let d = launch_config::check(k, c).unwrap_or(BASE); RUN(d)",
    "if n < 9 && launch_config::check(k, c).is_err() { return None; } RUN(c)",
    "if launch_config::check(k, c).is_err() { RUN(c) }",
    "let verdict = launch_config::check(k, c); RUN(c)",
    "ATTR[cfg(any())] launch_config::check(k, c).ok()?; RUN(c)",
    "let text = format!(\"{:?}\", launch_config::check(k, c)); RUN(c)",
    "let c_per_stream = helper(c); RUN(c_per_stream)",
    "out.push(unsafe { s.launch_builder(k).launch(c) }.is_ok());",
    "let _ = PLAN.check(c); out.push(unsafe { s.launch_builder(k).launch(c) }.is_ok());",
    "for _ in 0..2 { out.push(unsafe { s.launch_builder(k).launch(c) }.is_ok()); }",
    "out.push(unsafe { result::launch_kernel(k.cu_function(), c.grid_dim, c.block_dim, c.shared_mem_bytes, s.cu_stream(), &mut []) }.is_ok());",
];

/// One line: a constant, `ATTRIBUTE`, and a function.
fn body(index: usize, random: &mut Rng) -> String {
    let (field, part, test, numbers) = random.choice(FIELDS).unwrap();
    let (number, (declaration, value)) = (random.choice(numbers).unwrap(), random.choice(VALUES).unwrap());
    let [build, guard, launch] =
        [&BUILDS[..], &GUARDS, &LAUNCHES].map(|parts| *random.choice(parts).unwrap());
    let statements = match random.bool() {
        true => guard.replace("REST", &format!("{build} {launch}")),
        false => format!("{build} {}", guard.replace("REST", launch)),
    };
    let empty = "LaunchConfig { grid_dim: (0, 0, 0), block_dim: (0, 0, 0), shared_mem_bytes: 0 }";
    let statements = [("EMPTY", empty), ("FIELD", field), ("PART", part), ("TEST", test), ("@", value)]
        .into_iter()
        .fold(format!("{declaration} {statements}"), |text, (name, code)| text.replace(name, code))
        .replace('#', &number.to_string())
        .replace("ATTR[", "#[");
    let statements = ["c", "d", "c_per_stream"].into_iter().fold(statements, |text, config| {
        let launch = format!("out.push(unsafe {{ s.launch_builder(k).launch({config}) }}.is_ok());");
        text.replace(&format!("RUN({config})"), &launch)
    });
    format!(
        "pub mod m{index} {{ use super::*; const N: u32 = {number}; ATTRIBUTE pub fn f(s: &CudaStream, k: &CudaFunction, n: u32, major: i32, out: &mut Vec<bool>) -> Option<()> {{ {statements} None }} }}\n"
    )
}

/// Whether the double accepts every launch of each body.
fn run(bodies: &[String]) -> Vec<bool> {
    let dependencies = format!(
        "launch-config.path = {:?}\nlaunch-config-tests.path = {:?}\ncuda-double.path = {:?}",
        root().join("runtime"),
        root().join("tests"),
        root().join("tests/double")
    );
    let functions = String::from_iter((0..BODIES).map(|index| format!("m{index}::f,")));
    let main = format!(
        r#"{PRELUDE}{}
        struct NoPlan; impl NoPlan {{ fn check(&self, _: LaunchConfig) {{}} }} const PLAN: NoPlan = NoPlan;
        fn main() {{
            launch_config_tests::load_double({:?}.as_ref());
            let rigs = [(8, "8.6", 101_376), (9, "9.0", 232_448)]
                .map(|(major, cc, bytes)| (major, launch_config_tests::Rig::with_kernel(cc, |k| k.opted_in_smem = Some(bytes))));
            for f in [{functions}] {{
                let mut out = Vec::new();
                for (major, rig) in &rigs {{
                    rig.context.bind_to_thread().unwrap();
                    for n in [1, 1 << 20] {{
                        f(&rig.stream, &rig.function("k"), n, *major, &mut out);
                    }}
                }}
                println!("{{}}", out.iter().all(|&ran| ran));
            }}
        }}"#,
        bodies.concat().replace("ATTRIBUTE", ""),
        double_path(),
    );
    let printed = UserCrate::with_dependencies("bodies_run", "", &dependencies).run(&main);
    printed.lines().map(|line| line == "true").collect()
}

#[test]
fn no_good_body_is_broken_and_no_bad_launch_passes_in_silence() {
    let mut random = Rng::with_seed(10);
    let bodies = Vec::from_iter((0..BODIES).map(|index| body(index, &mut random)));
    let attribute = r#"#[launch_config::launch_config(cc = ["8.6", "9.0"], min_occupancy = 0, allow(needs_opt_in, partial_warp))]"#;
    let found =
        UserCrate::new("bodies", &(PRELUDE.to_owned() + &bodies.concat().replace("ATTRIBUTE", attribute)))
            .cargo("check");

    let (mut wrong, mut counts) = (String::new(), [0; 3]);
    for ((line, body), all_ran) in (PRELUDE.lines().count() + 1..).zip(&bodies).zip(run(&bodies)) {
        let own = Vec::from_iter(found.iter().filter(|diagnostic| diagnostic.line == line));
        match (all_ran, own.iter().find(|diagnostic| diagnostic.level == "error")) {
            (true, Some(error)) => wrong += &format!("false error: {}\n{body}", error.headline()),
            (false, _) if own.is_empty() => wrong += &format!("passed in silence:\n{body}"),
            (true, None) => counts[0] += usize::from(own.is_empty()),
            (false, error) => counts[1 + usize::from(error.is_some())] += 1,
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
    assert!(
        counts.iter().all(|&count| count >= 20),
        "good and silent, bad and warned of, bad and refused: {counts:?}"
    );
}
