//! The table and the model against NVIDIA's figures. `data/README.md` has the sources.

use launch_config_arch::{Arch, Gpu, Resource, Resources};
use std::collections::HashMap;

struct Row(HashMap<String, String>);

impl Row {
    fn optional(&self, column: &str) -> Option<u32> {
        Some(&self.0[column]).filter(|cell| !cell.is_empty()).map(|cell| cell.parse().unwrap())
    }

    fn get(&self, column: &str) -> u32 {
        self.optional(column).unwrap()
    }

    fn arch(&self) -> &'static Arch {
        Arch::find(&self.0["cc"]).unwrap()
    }

    fn kernel(&self) -> Resources {
        Resources::new()
            .regs(self.get("regs"))
            .static_smem(self.get("static_smem"))
            .dynamic_smem(self.get("dynamic_smem"))
    }

    fn full_kernel(&self) -> Resources {
        let kernel = self.kernel().barriers(self.get("barriers"));
        self.optional("carveout").map_or(kernel, |percent| kernel.carveout(percent))
    }
}

fn rows(table: &str) -> Vec<Row> {
    csv::Reader::from_reader(table.as_bytes()).deserialize().map(|row| Row(row.unwrap())).collect()
}

#[test]
fn the_table_has_nvidias_limits() {
    let rows = rows(include_str!("data/limits.csv"));
    assert_eq!((rows.len(), Arch::all().len()), (23, 23));
    for (row, arch) in rows.iter().zip(Arch::all()) {
        assert_eq!(arch.cc().to_string(), row.0["cc"]);
        for (column, ours) in [
            ("threads_per_sm", Some(arch.threads_per_sm())),
            ("blocks_per_sm", Some(arch.blocks_per_sm())),
            ("regs_per_sm", Some(arch.regs_per_sm())),
            ("regs_per_block", Some(arch.regs_per_block())),
            ("sub_partitions", Some(arch.sub_partitions())),
            ("smem_per_sm", Some(arch.smem_per_sm())),
            ("smem_per_block_optin", Some(arch.smem_per_block_optin())),
            ("smem_reserved_per_block", Some(arch.smem_reserved_per_block())),
            ("smem_unit", Some(arch.smem_unit())),
            ("barriers_per_sm", arch.barriers_per_sm()),
        ] {
            assert_eq!(ours, row.optional(column), "{column} of {}", arch.cc());
        }
        let carveouts: Vec<_> = arch.carveouts_kib().iter().map(u32::to_string).collect();
        assert_eq!(carveouts.join(" "), row.0["carveouts_kib"]);
    }
}

#[test]
fn the_model_agrees_with_nvidias_calculator_in_every_column() {
    let rows = rows(include_str!("data/cases.csv"));
    assert_eq!(rows.len(), 4600);
    for row in rows {
        let (arch, kernel) = (row.arch(), row.full_kernel());
        let occupancy = arch.occupancy(kernel, row.get("threads"));
        let best_warps = arch.best_block(kernel).map_or(0, |threads| arch.occupancy(kernel, threads).warps());
        for (column, ours) in [
            ("blocks", Some(occupancy.blocks())),
            ("warps", Some(occupancy.warps())),
            ("limit_warps", occupancy.limit(Resource::Warps)),
            ("limit_regs", occupancy.limit(Resource::Registers)),
            ("limit_smem", occupancy.limit(Resource::SharedMemory)),
            ("limit_blocks", occupancy.limit(Resource::Blocks)),
            ("limit_barriers", occupancy.limit(Resource::Barriers)),
            ("best_warps", Some(best_warps)),
        ] {
            assert_eq!(ours, row.optional(column), "{column} of {:?}", row.0);
        }
    }
}

#[test]
fn the_model_agrees_with_nsight_compute() {
    let rows = rows(include_str!("data/nsight.csv"));
    assert_eq!(rows.len(), 11);
    for row in rows {
        let occupancy = row.arch().occupancy(row.kernel(), row.get("threads"));
        let limits = [Resource::Warps, Resource::Registers, Resource::Blocks]
            .map(|resource| occupancy.limit(resource));
        assert_eq!(occupancy.warps(), row.get("warps"), "{:?}", row.0);
        assert_eq!(limits, ["limit_warps", "limit_regs", "limit_blocks"].map(|column| row.optional(column)));
    }
}

#[test]
fn a_budget_reaches_the_occupancy_and_one_more_does_not() {
    for row in rows(include_str!("data/cases.csv")).iter().filter(|row| row.get("warps") > 0) {
        let (arch, kernel, threads, warps) =
            (row.arch(), row.full_kernel(), row.get("threads"), row.get("warps"));
        let reaches = |kernel| arch.occupancy(kernel, threads).warps() >= warps;
        let regs = arch.regs_budget(kernel, threads, warps).unwrap();
        assert!(regs >= row.get("regs") && reaches(kernel.regs(regs)) && !reaches(kernel.regs(regs + 1)));
        let bytes = arch.smem_budget(kernel, threads, warps).unwrap();
        assert!(bytes >= row.get("dynamic_smem"), "{:?}", row.0);
        assert!(reaches(kernel.dynamic_smem(bytes)) && !reaches(kernel.dynamic_smem(bytes + 1)));
    }
}

#[test]
fn absurd_kernels_get_no_blocks_and_no_panic() {
    let (max, plain) = (u32::MAX, Resources::new());
    for arch in Arch::all() {
        for kernel in
            [plain.regs(256), plain.regs(max), plain.static_smem(max).dynamic_smem(max).carveout(max)]
        {
            assert_eq!((arch.occupancy(kernel, 32).blocks(), arch.best_block(kernel)), (0, None));
        }
        for threads in [0, 1025, max] {
            assert_eq!(arch.occupancy(plain.regs(max).barriers(max), threads).percent(), 0.0);
        }
    }
}

#[test]
fn capabilities_are_found_in_every_spelling() {
    let found = |spelling| Arch::find(spelling).map(|arch| arch.cc().to_string());
    for (cc, spellings) in [
        (
            "8.6",
            &[
                "8.6",
                "86",
                "sm_86",
                "SM_86",
                "sm86",
                "compute_86",
                "86-real",
                "86-virtual",
                "8.6+PTX",
                " 8.6 ",
            ][..],
        ),
        ("9.0", &["sm_90a", "9.0a", "90a-real"]),
        ("10.0", &["100", "10.0", "sm_100f"]),
        ("11.0", &["10.1", "sm_101a", "110"]),
    ] {
        for spelling in spellings {
            assert_eq!(found(spelling).as_deref(), Some(cc), "{spelling}");
        }
    }
    for wrong in
        ["", "8", "8.", ".6", "8.5", "8.60", "086", "sm_", "sm_86a", "sm_90f", "13.0", "2.0", "é", "-86"]
    {
        assert_eq!(found(wrong), None, "{wrong}");
    }
}

#[test]
fn gpus_are_found_as_people_and_nvidia_smi_name_them() {
    for (typed, cc, sms) in [
        ("RTX 4090", "8.9", 128),
        ("rtx4090", "8.9", 128),
        ("4090", "8.9", 128),
        ("NVIDIA GeForce RTX 4090 D", "8.9", 114),
        ("NVIDIA GeForce RTX 3090", "8.6", 82),
        ("RTX 3080", "8.6", 68),
        ("RTX 3080 10GB", "8.6", 68),
        ("RTX 3080 12 GB", "8.6", 70),
        ("2080ti", "7.5", 68),
        ("Tesla V100-SXM2-16GB", "7.0", 80),
        ("Tesla T4", "7.5", 40),
        ("NVIDIA A100-SXM4-80GB", "8.0", 108),
        ("NVIDIA A100 80GB PCIe", "8.0", 108),
        ("NVIDIA H100 80GB HBM3", "9.0", 132),
        ("NVIDIA H100 PCIe", "9.0", 114),
        ("H100 SXM5", "9.0", 132),
        ("NVIDIA H20", "9.0", 78),
        ("NVIDIA GH200 480GB", "9.0", 132),
        ("NVIDIA GB200", "10.0", 152),
        ("NVIDIA B300 SXM6", "10.3", 148),
        ("NVIDIA GB300", "10.3", 152),
        ("Jetson Thor", "11.0", 20),
        ("NVIDIA Thor", "11.0", 20),
        ("DGX Spark", "12.1", 48),
        ("NVIDIA H200 NVL", "9.0", 132),
        ("NVIDIA RTX 6000 Ada Generation", "8.9", 142),
        ("NVIDIA RTX PRO 6000 Blackwell Server Edition", "12.0", 188),
        ("NVIDIA GB10", "12.1", 48),
        ("Orin Nano 8GB", "8.7", 8),
    ] {
        let gpu = Gpu::find(typed).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!((gpu.arch().cc().to_string().as_str(), gpu.sms()), (cc, sms), "{typed}");
    }
    for gpu in Gpu::all() {
        assert_eq!(Gpu::find(gpu.name()), Ok(gpu));
    }
}

#[test]
fn a_name_that_is_not_one_gpu_says_what_it_could_be() {
    for (typed, hint) in [
        ("H100", "`H100 PCIe` (114 SMs), `H100 SXM` (132 SMs), `H100 NVL` (132 SMs)"),
        ("GTX 1060", "`GTX 1060 3GB` (9 SMs), `GTX 1060 6GB` (10 SMs)"),
        ("Orin (nvgpu)", "`Jetson Orin NX` (8 SMs)"),
        ("RTX 4009", "did you mean `RTX 4090`?"),
        ("GTX 4090", "did you mean `RTX 4090`?"),
        ("NVIDIA GeForce RTX 4090 Laptop GPU", "give its `cc` and `sms`"),
        ("", "give its `cc` and `sms`"),
    ] {
        let message = Gpu::find(typed).unwrap_err().to_string();
        assert!(message.contains(hint), "{message}");
    }
}
