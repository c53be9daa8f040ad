//! `archs`: the two tables.

use crate::answer::Answer;
use crate::style::table;
use launch_config_arch::{Arch, Gpu};
use serde_json::{Value, json};

/// The heading of each column, and its field in JSON.
const LIMITS: [(&str, &str); 10] = [
    ("cc", "cc"),
    ("threads/SM", "threads_per_sm"),
    ("blocks/SM", "blocks_per_sm"),
    ("regs/SM", "regs_per_sm"),
    ("regs/block", "regs_per_block"),
    ("smem/SM", "smem_per_sm"),
    ("smem/block", "smem_per_block_optin"),
    ("reserved", "smem_reserved_per_block"),
    ("barriers/SM", "barriers_per_sm"),
    ("carveouts (KiB)", "carveouts_kib"),
];
const GPUS: [(&str, &str); 3] = [("cc", "cc"), ("SMs", "sms"), ("GPU", "name")];

pub fn run() -> Answer {
    let arch = |arch: &Arch| {
        json!({
            "cc": arch.cc().to_string(),
            "threads_per_sm": arch.threads_per_sm(),
            "blocks_per_sm": arch.blocks_per_sm(),
            "regs_per_sm": arch.regs_per_sm(),
            "regs_per_block": arch.regs_per_block(),
            "sub_partitions": arch.sub_partitions(),
            "smem_per_sm": arch.smem_per_sm(),
            "smem_per_block_optin": arch.smem_per_block_optin(),
            "smem_reserved_per_block": arch.smem_reserved_per_block(),
            "smem_unit": arch.smem_unit(),
            "barriers_per_sm": arch.barriers_per_sm(),
            "carveouts_kib": arch.carveouts_kib(),
        })
    };
    let gpu = |gpu: &Gpu| json!({ "name": gpu.name(), "cc": gpu.arch().cc().to_string(), "sms": gpu.sms() });
    let (archs, gpus) =
        (Vec::from_iter(Arch::all().iter().map(arch)), Vec::from_iter(Gpu::all().iter().map(gpu)));
    let text = format!("{}\n{}", columns(LIMITS, &archs), columns(GPUS, &gpus));
    Answer { text, json: json!({ "archs": archs, "gpus": gpus }), passes: true }
}

fn columns<const N: usize>(columns: [(&str, &str); N], rows: &[Value]) -> String {
    let cell = |value: &Value| match value.to_string().replace(['"', '[', ']'], "").replace(',', " ") {
        text if value.is_null() || text.is_empty() => "-".into(),
        text => text,
    };
    let rows = rows.iter().map(|row| columns.map(|(_, field)| cell(&row[field])));
    table(columns.iter().map(|&(heading, _)| heading), rows)
}
