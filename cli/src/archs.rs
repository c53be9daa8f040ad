//! `archs`: the two tables.

use crate::answer::Answer;
use crate::style::{cell, table};
use launch_config_arch::{Arch, Gpu};
use serde_json::json;

pub fn run() -> Answer {
    let limits = table(
        [
            "cc",
            "threads/SM",
            "blocks/SM",
            "regs/SM",
            "regs/block",
            "smem/SM",
            "smem/block",
            "reserved",
            "barriers/SM",
            "carveouts (KiB)",
        ],
        Arch::all().iter().map(|arch| {
            let carveouts = Vec::from_iter(arch.carveouts_kib().iter().map(u32::to_string)).join(" ");
            [
                arch.cc().to_string(),
                arch.threads_per_sm().to_string(),
                arch.blocks_per_sm().to_string(),
                arch.regs_per_sm().to_string(),
                arch.regs_per_block().to_string(),
                arch.smem_per_sm().to_string(),
                arch.smem_per_block_optin().to_string(),
                arch.smem_reserved_per_block().to_string(),
                cell(arch.barriers_per_sm()),
                cell(Some(carveouts).filter(|sizes| !sizes.is_empty())),
            ]
        }),
    );
    let gpus = table(
        ["cc", "SMs", "GPU"],
        Gpu::all().iter().map(|gpu| [gpu.arch().cc().to_string(), gpu.sms().to_string(), gpu.name().into()]),
    );
    let arch_json = |arch: &Arch| {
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
    let gpu_json =
        |gpu: &Gpu| json!({ "name": gpu.name(), "cc": gpu.arch().cc().to_string(), "sms": gpu.sms() });
    let json = json!({ "archs": Vec::from_iter(Arch::all().iter().map(arch_json)), "gpus": Vec::from_iter(Gpu::all().iter().map(gpu_json)) });
    Answer { text: format!("{limits}\n{gpus}"), json, passes: true }
}
