//! The flags and the JSON fields of the released command. Add to this file at each release, and never change
//! a line of it.

use serde_json::Value;
use std::collections::BTreeSet;
use std::process::Command;

/// Adds each field's path, such as `targets.headroom.regs`.
fn paths(value: &Value, prefix: &str, found: &mut BTreeSet<String>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| paths(item, prefix, found)),
        Value::Object(fields) => fields.iter().for_each(|(name, value)| {
            found.insert(format!("{prefix}{name}"));
            paths(value, &format!("{prefix}{name}."), found)
        }),
        _ => {}
    }
}

/// Each line of `fields` is a prefix, a colon, and the fields under that prefix.
fn prints(args: &str, fields: &str) {
    let output = Command::new(env!("CARGO_BIN_EXE_launch-config"))
        .args(args.split_whitespace().chain(["--json"]))
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/fixtures"))
        .output()
        .unwrap();
    assert!(output.status.success(), "{args}: {}", String::from_utf8_lossy(&output.stderr));
    let mut found = BTreeSet::new();
    paths(&serde_json::from_slice(&output.stdout).unwrap(), "", &mut found);
    for (prefix, names) in fields.lines().map(|line| line.trim().split_once(':').unwrap()) {
        for name in names.split_whitespace() {
            assert!(found.contains(&format!("{prefix}{name}")), "`{args}` lacks `{prefix}{name}`");
        }
    }
}

#[test]
fn explain_keeps_its_fields() {
    prints(
        "explain --cc 8.6 --regs 64 --block 250",
        ": compiles attribute block dynamic_smem grid occupancy
        best_blocks.: threads occupancy
        diagnostics.: level lint key message notes help
        targets.: cc occupancy blocks warps max_warps limited_by
        targets.limits.: registers warps block_slots shared_memory barriers
        targets.headroom.: occupancy regs dynamic_smem
        targets.next_step.: occupancy regs dynamic_smem",
    );
}

#[test]
fn explain_keeps_its_flags() {
    let joined = "--smem-per-thread 4 --static-smem 16 --max-threads 512 --min-occupancy 25% --per-thread 4
        --grid-stride --non-portable-cluster";
    let others = "--cc 9.0 --sms 132 --block 128 --regs 32 --smem 16 --barriers 2 --carveout 50 --work 1000000
        --index i32 --cooperative --cluster 2 --allow partial_warp,small-grid --warn low_occupancy --deny spills";
    for flags in [joined.into(), joined.replace('-', "_").replace("__", "--")] {
        prints(&format!("explain {flags} {others}"), ": compiles");
    }
    prints("explain --gpu L4 --block 32..=1024 --smem ..=4096 --per-block 1", ": compiles");
    prints("explain --from zstd.fatbin --name reverse --block (16,8) --per_block 1x1", ": compiles");
}

#[test]
fn inspect_keeps_its_fields() {
    prints(
        "inspect zstd.fatbin",
        "kernels.: name symbol target cc regs static_smem barriers max_threads required_block required_cluster
        kernels.: stack_bytes spills param_sizes block occupancy",
    );
}

#[test]
fn archs_keeps_its_fields() {
    prints(
        "archs",
        "archs.: cc threads_per_sm blocks_per_sm regs_per_sm regs_per_block sub_partitions smem_per_sm smem_unit
        archs.: smem_per_block_optin smem_reserved_per_block barriers_per_sm carveouts_kib
        gpus.: name cc sms",
    );
}

#[test]
fn inspect_keeps_its_flags_and_the_fields_of_a_lock() {
    prints(
        "inspect ../data/version-1.lock --name saxpy --cc 8.6 --min-occupancy 50% --signatures",
        "kernels.: source signature final max_cluster",
    );
}

#[test]
fn diff_keeps_its_fields_and_its_flag() {
    prints(
        "diff kernels.sm_86.cubin linked.cubin",
        ": passes changes
        changes.: kernel target status figures regressions",
    );
    let help =
        Command::new(env!("CARGO_BIN_EXE_launch-config")).args(["diff", "--markdown", "--help"]).output();
    assert!(help.unwrap().status.success());
}

#[test]
fn declare_keeps_its_field_and_its_flag() {
    prints("declare types.cu --manifest-path locked/Cargo.toml", ": code");
}

#[test]
#[cfg(unix)]
fn prepare_keeps_its_fields_and_its_flags() {
    use std::os::unix::fs::PermissionsExt;

    // An nvcc that compiles nothing is enough for a report.
    let dir = tempfile::tempdir().unwrap();
    let nvcc = dir.path().join("nvcc");
    std::fs::write(&nvcc, "#!/bin/sh\n[ \"$1\" = --version ] && echo 'release 1.0, V1.0.0'").unwrap();
    std::fs::set_permissions(&nvcc, std::fs::Permissions::from_mode(0o755)).unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_launch-config"))
        .args(["prepare", "--check", "--json", "--manifest-path"])
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/fixtures/locked/Cargo.toml"))
        .env("NVCC", nvcc)
        .output()
        .unwrap();
    let report = &serde_json::from_slice::<Value>(&output.stdout).unwrap()["packages"][0];
    assert_eq!((output.status.code(), report["status"].as_str()), (Some(1), Some("failed")));
    assert!(report["lock"].is_string() && report["compiled"].is_array() && report["message"].is_string());
}
