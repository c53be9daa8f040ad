//! Seeded lists of arguments, pushed in each way that people push them. Which lists are wrong is known from how they
//! are made. A right one must never get an error, and a wrong one must get an error or a warning.

use fastrand::Rng;
use launch_config_tests::{UserCrate, fixture};

const PRELUDE: &str = r#"#![allow(unused)]
use cudarc::driver::*;
use launch_config::{CheckedLaunch, args};
pub struct Values { x: CudaSlice<f32>, wide: CudaSlice<f64>, k: f32, n: i32, len: usize }
const BASE: LaunchConfig = LaunchConfig { grid_dim: (1, 1, 1), block_dim: (256, 1, 1), shared_mem_bytes: 0 };
fn submit<'a>(s: &'a CudaStream, c: LaunchConfig, push: impl FnOnce(&mut LaunchArgs<'a>)) {}
fn push<'a, T>(b: &mut LaunchArgs<'a>, arg: T) where LaunchArgs<'a>: PushKernelArg<T> { b.arg(arg); }
macro_rules! push { ($b:ident, $arg:expr) => { $b.arg($arg) } }
struct Job;
impl Job { fn arg<T>(self, _: T) -> Job { self } fn go(self, _: LaunchConfig) {} }
"#;

/// For each parameter of `gain(const float*, float*, float, int)`: what fits, and what does not.
const POINTER: [&[&str]; 2] = [&["x", "&v.x", "&0_u64"], &["wide", "&v.wide", "&v.k", "&n"]];
const PARAMETERS: [[&[&str]; 2]; 4] = [
    POINTER,
    POINTER,
    [&["&k", "&v.k", "&2.0_f32"], &["&2.0", "&v.n", "x", "&1_u32"]],
    [&["&n", "&v.n", "&7", "&7_u32"], &["&v.len", "&k", "&v.x", "&1_i64"]],
];

/// `CHAIN` pushes all arguments and `LIST` names them. `FIRST` pushes all but `LAST`. The flag tells whether the
/// shape can be checked whole, so that a right list is silent and a wrong one is an error.
const SHAPES: [(&str, bool); 16] = [
    ("unsafe { s.launch_builder(f)CHAIN.launch(c) };", true),
    (
        "let mut b = s.checked_builder(f); bFIRST; if n < 0 { return; } b.arg(LAST); unsafe { b.launch(c) };",
        true,
    ),
    ("let run = || { unsafe { s.launch_builder(f)CHAIN.launch(c) }; };", true),
    ("unsafe { args!(s.launch_builder(f), gain(LIST)).launch(c) };", true),
    ("submit(s, c, |b| { args!(b, gain(LIST)); });", true),
    ("args!(Job, \"ga*\"(LIST)).go(c);", true),
    ("submit(s, c, |b| { bCHAIN; });", false),
    ("JobCHAIN.go(c);", false),
    ("unsafe { s.launch_builder(f)CHAIN.launch(c); s.launch_builder(f)CHAIN.launch(c); }", false),
    ("let mut b = s.launch_builder(f); bFIRST; push(&mut b, LAST); unsafe { b.launch(c) };", false),
    ("let mut b = s.launch_builder(f); bFIRST; push!(b, LAST); unsafe { b.launch(c) };", false),
    ("let mut b = s.checked_builder(f); bFIRST; if n > 0 { b.arg(LAST); } unsafe { b.launch(c) };", false),
    ("let mut b = s.launch_builder(f); bFIRST; for _ in 0..1 { unsafe { b.arg(LAST).launch(c) }; }", false),
    (
        "let mut b = s.launch_builder(f); bFIRST; let other = &mut b; other.arg(LAST); unsafe { b.launch(c) };",
        false,
    ),
    ("let mut b = s.launch_builder(f); b = s.launch_builder(f); bCHAIN; unsafe { b.launch(c) };", false),
    ("assert!(unsafe { s.launch_builder(f)CHAIN.launch(c) }.is_ok());", false),
];

/// One line, whether its arguments are right, and whether its shape can be checked whole.
fn function(index: usize, random: &mut Rng) -> (String, bool, bool) {
    let (shape, is_whole) = SHAPES[index % SHAPES.len()];
    let mistake = random.usize(..12);
    let pick = |(place, choices): (usize, [&[&'static str]; 2])| {
        *random.choice(choices[usize::from(place == mistake)]).unwrap()
    };
    let mut args = Vec::from_iter(PARAMETERS.into_iter().enumerate().map(pick));
    match mistake {
        4 => drop(args.remove(random.usize(..4))),
        5 => args.push("&n"),
        _ => {}
    }
    let chain = |args: &[&str]| String::from_iter(args.iter().map(|arg| format!(".arg({arg})")));
    let body = shape
        .replace("CHAIN", &chain(&args))
        .replace("LIST", &args.join(", "))
        .replace("FIRST", &chain(&args[..args.len() - 1]))
        .replace("LAST", args[args.len() - 1]);
    let from = fixture("launches/launches.cu");
    let line = format!(
        "#[launch_config::launch_config(from = {from:?}, name = \"gain\")] pub fn f{index}(s: &CudaStream, f: &CudaFunction, v: &Values, x: &CudaSlice<f32>, wide: &CudaSlice<f64>, k: f32, n: i32) {{ let c = LaunchConfig {{ ..BASE }}; {body} }}\n"
    );
    // In a plain chain, an argument of an unknown type may push the missing one too, so that only warns.
    let may_be_enough = mistake == 4
        && !shape.contains("LIST")
        && args.iter().any(|arg| arg.contains("v.") || ["&7", "&2.0"].contains(arg));
    (line, mistake > 5, is_whole && !may_be_enough)
}

#[test]
fn no_right_list_is_refused_and_no_wrong_one_passes_in_silence() {
    let mut random = Rng::with_seed(16);
    let functions = Vec::from_iter((0..320).map(|index| function(index, &mut random)));
    let source = PRELUDE.to_owned() + &String::from_iter(functions.iter().map(|(line, ..)| line.as_str()));
    let (found, mut wrong) = (UserCrate::new("argument_lists", &source).cargo("check"), String::new());
    for (line, (text, is_right, is_whole)) in (PRELUDE.lines().count() + 1..).zip(&functions) {
        let own = Vec::from_iter(found.iter().filter(|diagnostic| diagnostic.line == line));
        let has_error = own.iter().any(|diagnostic| diagnostic.level == "error");
        let is_about_arguments = own.iter().any(|diagnostic| diagnostic.message.contains("argument"));
        let holds = match (is_right, is_whole) {
            (true, true) => own.is_empty(),
            (false, true) => has_error && is_about_arguments,
            (_, false) => !has_error && is_about_arguments,
        };
        if !holds {
            wrong +=
                &format!("{text}{:?}\n", Vec::from_iter(own.iter().map(|diagnostic| diagnostic.headline())));
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}
