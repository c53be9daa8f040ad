//! What the dry run does to a whole process: the variable that sets it, and the memory that it keeps.

// The double runs no kernel.
#![allow(clippy::undocumented_unsafe_blocks)]
#![cfg(target_os = "linux")]

use cudarc::driver::LaunchConfig;
use launch_config::{CheckedLaunch, launch_config};
use launch_config_tests::{CountingAllocator, Rig, allocations, live_bytes};
use std::process::Command;

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

const PTX: &str = include_str!("../fixtures/dry_run.ptx");
const CONFIG: LaunchConfig =
    LaunchConfig { grid_dim: (4, 1, 1), block_dim: (256, 1, 1), shared_mem_bytes: 0 };

#[launch_config(cc = "8.6", work = n)]
unsafe fn fill(y: &mut [f32], n: i32);

#[test]
#[ignore = "the tests below run it, each with its own variable"]
fn program() {
    let rig = Rig::new("8.6", []);
    let load = |ptx: &str| launch_config::load_module(&rig.context, ptx.into()).unwrap();
    let (module, mut y) = (load(PTX), rig.stream.alloc_zeros::<f32>(1024).unwrap());
    let fill = Fill::load(&module).unwrap();
    for n in [1000, 1025] {
        println!("{n} launches: {}", unsafe { fill.launch(&rig.stream, &mut y, n) }.is_ok());
    }
    let (places, gather) =
        (rig.stream.alloc_zeros::<i32>(1024).unwrap(), module.load_function("gather").unwrap());
    unsafe { rig.stream.checked_builder(&gather).arg(&mut y).arg(&places).launch(CONFIG) }.unwrap();
    for (module, name, is_unchecked) in [
        (rig.context.load_module(PTX.into()).unwrap(), "fill4", false),
        (load(&PTX.replace("address_size 64", "address_size 32")), "positive", false),
        (module, "swap_pairs", true),
    ] {
        let function = module.load_function(name).unwrap();
        let mut builder = rig.stream.checked_builder(&function);
        is_unchecked.then(|| builder.unchecked());
        unsafe { builder.arg(&mut y).arg(&1).launch(CONFIG) }.unwrap();
    }
}

/// Whether the wrong launch of `program` starts, and what is printed to stderr.
fn run(setting: &str) -> (bool, String) {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["program", "--exact", "--ignored", "--nocapture"]).env("LAUNCH_CONFIG_DRY_RUN", setting);
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success() && stdout.contains("1000 launches: true"), "{stdout}{stderr}");
    (stdout.contains("1025 launches: true"), stderr)
}

#[test]
fn only_0_turns_it_off() {
    assert_eq!(run("0"), (true, String::new()));
    assert_eq!(run(""), (false, String::new()));
    assert_eq!(run("1"), (false, String::new()));
    let warning = "launch-config: `LAUNCH_CONFIG_DRY_RUN` is \"off\", but it can only be 0, 1 or report; the dry run stays on\n";
    assert_eq!(run("off"), (false, warning.into()));
}

#[test]
fn the_report_says_once_for_each_kernel_what_was_not_checked_and_why() {
    let (is_launched, printed) = run("report");
    let reports = Vec::from_iter(printed.split("launch-config: ").skip(1));
    let expected = [
        ("the dry run of `fill`:", "(`y`)"),
        ("the dry run of `gather`:", "memory"),
        ("`fill4` gets no dry run: ", "cudarc loaded its module"),
        ("`positive` gets no dry run: ", "its PTX could not be read"),
        ("`swap_pairs` gets no dry run: ", "`unchecked()`"),
    ];
    assert!(!is_launched && reports.len() == expected.len(), "{printed}");
    for (report, (start, words)) in reports.into_iter().zip(expected) {
        assert!(report.starts_with(start) && report.contains(words), "{printed}");
    }
}

#[test]
fn a_repeated_launch_allocates_nothing_and_the_next_load_frees_a_dropped_module() {
    const COMMENT_BYTES: isize = 1 << 20;
    let rig = Rig::new("8.6", []);
    let (mut y, before) = (rig.stream.alloc_zeros::<f32>(1000).unwrap(), live_bytes());
    let ptx = format!("{PTX}// {}\n", "x".repeat(COMMENT_BYTES as usize));
    let fill = Fill::load(&launch_config::load_module(&rig.context, ptx.into()).unwrap()).unwrap();
    let mut launch = || unsafe { fill.launch(&rig.stream, &mut y, 1000) }.unwrap();
    launch();
    assert_eq!(allocations(launch), 0);
    assert!(
        (COMMENT_BYTES..2 * COMMENT_BYTES).contains(&(live_bytes() - before)),
        "one copy of the PTX is kept"
    );

    drop(fill);
    let _next = launch_config::load_module(&rig.context, ".version 7.0".into()).unwrap();
    assert!(live_bytes() - before < 4096, "{} bytes are left", live_bytes() - before);
}
