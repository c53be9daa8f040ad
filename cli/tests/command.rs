//! The command, as a user runs it. The figures are those of NVIDIA's calculator and of ptxas.

use serde_json::{Value, json};
use std::fs::File;
use std::process::{Command, Output, Stdio};

fn command(args: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_launch-config"));
    command.args(args.split(' ')).current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/fixtures"));
    ["NO_COLOR", "CLICOLOR_FORCE", "LAUNCH_CONFIG_CC", "LAUNCH_CONFIG_LINTS"]
        .iter()
        .for_each(|name| _ = command.env_remove(name));
    command
}

fn run(args: &str) -> Output {
    command(args).output().unwrap()
}

fn json(args: &str) -> Value {
    serde_json::from_slice(&run(&format!("{args} --json")).stdout).unwrap()
}

#[test]
fn explain_gives_the_limits_the_headroom_and_the_next_step() {
    let answer = json("explain --cc 8.6 --regs 60 --smem 2048 --work 1_000_000");
    assert_eq!((&answer["block"], &answer["grid"]), (&json!([256, 1, 1]), &json!([3907, 1, 1])));
    assert_eq!(answer["attribute"], r#"#[launch_config(cc = "8.6", regs = 60, smem = 2048)]"#);
    let target = &answer["targets"][0];
    assert_eq!(
        target["limits"],
        json!({ "registers": 4, "warps": 6, "block_slots": 16, "shared_memory": 33, "barriers": null })
    );
    assert_eq!(target["limited_by"], json!(["registers"]));
    // 102400 bytes hold 4 blocks of 24576 and the 1024 reserved; 65536 registers hold 40 warps of 48.
    assert_eq!(
        (&target["headroom"]["regs"], &target["headroom"]["dynamic_smem"]),
        (&json!(64), &json!(24576))
    );
    assert_eq!(
        (&target["next_step"]["regs"], &target["next_step"]["dynamic_smem"]),
        (&json!(48), &json!(null))
    );
    assert_eq!(answer["best_blocks"]["threads"], json!([64, 128, 256, 512, 1024]));
}

#[test]
fn the_next_step_gives_up_each_resource_that_binds() {
    let step = &json("explain --cc 8.6 --regs 64 --smem 24000 --block 256")["targets"][0]["next_step"];
    assert_eq!((&step["regs"], &step["dynamic_smem"]), (&json!(48), &json!(19456)));
    assert_eq!(json("explain --cc 8.6 --regs 32")["targets"][0]["next_step"], json!(null));
}

#[test]
fn the_exit_code_is_the_attributes_verdict() {
    for (args, code) in [
        ("explain --cc 8.6 --regs 64 --block 1024", 0),
        ("explain --cc 8.6 --block 250", 0),
        ("explain --cc 8.0,sm_90a --block 16x16 --work 1920x1080 --smem ..=4096 --index i32", 0),
        ("explain --from zstd.fatbin --name reverse", 0),
        ("explain --cc 8.6 --block 32 --allow low_occupancy", 0),
        ("explain --cc 8.6 --regs 65 --block 1024", 1),
        ("explain --cc 8.6 --block 32", 1),
        ("explain --cc 8.6 --block 250 --deny partial_warp", 1),
        ("explain --cc 8.6 --block 0", 1),
        (
            "explain --cc 8.6 --block 4294967295x4294967295x4294967295 --smem-per-thread 4294967295 --work 5",
            1,
        ),
        ("explain --cc 8.6 --regs 256", 1),
        ("explain --cc 8.6 --work -1", 1),
        ("explain --from zstd.fatbin --name reverse --block 256", 1),
        ("explain --regs 64", 2),
        ("explain --cc 8.5", 2),
        ("explain --gpu h100", 0),
        ("explain --gpu H100 --grid-stride", 2),
        ("explain --from zstd.fatbin", 2),
        ("explain --cc 8.6 --regs many", 2),
        ("explain --cc 8.6 --work 1,000,000", 2),
        ("explain --cc 8.6 --svg no/such/folder.svg", 2),
        ("inspect missing.fatbin", 2),
        ("inspect kernels.cu", 2),
    ] {
        let output = run(args);
        assert_eq!((output.status.code(), output.stderr.is_empty()), (Some(code), code < 2), "{args}");
    }
}

#[test]
fn the_attribute_to_paste_has_the_fix_in_it() {
    let answer = json("explain --cc 8.6 --regs 65 --block 1024");
    assert_eq!(
        answer["diagnostics"][0]["message"],
        "1024 threads need 73728 registers, but a block on cc 8.6 can have 65536"
    );
    assert_eq!(answer["attribute"], r#"#[launch_config(cc = "8.6", regs = 65, block = 128)]"#);
    assert_eq!(json("explain --cc 8.6 --smem 200000")["attribute"], json!(null));
}

#[test]
fn each_plot_marks_the_current_point() {
    let text = String::from_utf8(run("explain --cc 8.6 --regs 64 --smem 2048").stdout).unwrap();
    let dir = tempfile::tempdir().unwrap();
    assert!(
        command("explain --cc 8.6 --regs 64 --smem 2048 --svg")
            .arg(dir.path().join("plots.svg"))
            .output()
            .unwrap()
            .status
            .success()
    );
    let svg = std::fs::read_to_string(dir.path().join("plots.svg")).unwrap();
    for value in [256, 64, 2048] {
        assert!(text.contains(&format!("▲ {value}\n")) && svg.contains(&format!("{value}: 66.7%")), "{text}");
    }
}

#[test]
fn inspect_reads_a_file_or_a_piped_log() {
    let log =
        File::open(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/fixtures/kernels.sm_86.log")).unwrap();
    let piped =
        serde_json::from_slice(&command("inspect - --json").stdin(log).output().unwrap().stdout).unwrap();
    for answer in [json("inspect zstd.fatbin"), piped] {
        let row = |name: &str| {
            answer["kernels"]
                .as_array()
                .unwrap()
                .iter()
                .find(|row| row["name"] == name && row["target"] == "sm_86")
                .unwrap()
                .clone()
        };
        assert_eq!((&row("hungry")["regs"], &row("hungry")["block"]), (&json!(72), &json!([128, 1, 1])));
        assert_eq!(
            (&row("cramped")["spills"], &row("ops::clear(int*)")["occupancy"]),
            (&json!(true), &json!(100.0))
        );
    }
}

#[test]
fn archs_lists_the_limits_and_the_gpus() {
    let answer = json("archs");
    assert_eq!(answer["archs"].as_array().unwrap().len(), 23);
    assert!(
        answer["gpus"].as_array().unwrap().contains(&json!({ "name": "RTX 4090", "cc": "8.9", "sms": 128 }))
    );
}

#[test]
fn colour_is_only_for_those_who_want_it() {
    let is_coloured = |variables: &[(&str, &str)]| {
        command("archs").envs(variables.iter().copied()).output().unwrap().stdout.contains(&0x1b)
    };
    assert!(is_coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(!is_coloured(&[]) && !is_coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = command("archs").stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn bytes_that_fit_no_block_do_not_shrink_the_chosen_one() {
    let answer = json("explain --cc 8.6 --smem 200000");
    assert_eq!((&answer["compiles"], &answer["block"]), (&json!(false), &json!([256, 1, 1])));
}

#[test]
fn sizes_can_be_in_kib() {
    for size in ["48K", "48k", "48KiB", "48KB", "..=48K"] {
        assert_eq!(json(&format!("explain --cc 8.6 --smem {size}"))["dynamic_smem"], 49152, "{size}");
    }
    assert_eq!(run("explain --cc 8.6 --regs 1K").status.code(), Some(2));
}

#[test]
fn a_file_with_one_kernel_needs_no_name() {
    assert_eq!(
        json("explain --from exact.sm_86.cubin")["attribute"],
        r#"#[launch_config(from = "exact.sm_86.cubin", name = "exact")]"#
    );
}

#[test]
fn inspect_shows_a_required_block_and_cluster_and_figures_that_are_not_final() {
    let line = |file: &str, kernel: &str| {
        let text = String::from_utf8(run(&format!("inspect {file}")).stdout).unwrap();
        Vec::from_iter(text.lines().find(|line| line.ends_with(kernel)).unwrap().split_whitespace()).join(" ")
    };
    assert!(line("clusters.ptx", "counts_clusters").contains(" 2 128 (required) "));
    assert!(line("exact.sm_86.cubin", "exact").contains(" - (16, 8) (required) "));
    assert!(line("unlinked.cubin", "outer").contains("24 (unlinked)"));
}

#[test]
fn a_block_of_one_warp_is_first_told_how_to_stay() {
    let help = &json("explain --cc 8.6 --regs 32 --block 32")["diagnostics"][0]["help"];
    assert_eq!(
        help[0],
        "if the kernel is written for one warp, set `min_occupancy = 33` or `allow(low_occupancy)`"
    );
    assert_eq!(help[1], "or `block = 128` reaches 100%, if the kernel allows that block");
}

#[test]
fn explain_offers_only_what_the_kernels_code_allows() {
    let explain = |keys: &str| format!("explain --from launches/launch-config.lock --cc 7.5 --name {keys}");
    for (keys, said, not_said) in [
        ("wipe --block 64", "best blocks: 128, 256, 512, 1024, at 100%\n", "if the kernel allows"),
        ("sweep --block 64", "best blocks: 64, 128, 256, 512, 1024, at 100%\n", "is slow"),
        ("staged --smem-per-thread 4", "1024, at 100%, if the kernel allows them\n", "warning"),
        ("stage --block 32", "so keep the block that it is written for", "` reaches"),
        ("total --block 384", "`block = 256` reaches", "error"),
        ("wipe --grid-stride --sms 40", "the kernel does not loop over its work on x", "error"),
        ("wipe --work 1_000_000_000_000", "grid x would be", "add `grid_stride`"),
        ("sweep --work 1_000_000_000_000", "add `grid_stride`", "warning"),
    ] {
        let text = String::from_utf8(run(&explain(keys)).stdout).unwrap();
        assert!(text.contains(said) && !text.contains(not_said), "{keys}: {text}");
    }
    // cc 8.6 is full with 96 threads and with 192 too.
    let halving = json("explain --from launches/launch-config.lock --cc 8.6 --name total");
    assert_eq!(halving["best_blocks"]["threads"], json!([128, 256, 512]));
}
