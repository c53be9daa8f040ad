//! `inspect`: every kernel and target of a file, with the block that the attribute would choose.

use crate::Answer;
use crate::style::{cell, table};
use launch_config_arch::Occupancy;
use launch_config_arch::check::{Dims, Planned, Spec, Target};
use launch_config_kernel_info::{Image, Kernel, KernelFile};
use serde_json::{Value, json};
use std::path::Path;

pub fn open(path: &Path) -> Result<KernelFile, String> {
    let file = if path == Path::new("-") {
        KernelFile::from_reader(std::io::stdin())
    } else {
        KernelFile::open(path)
    };
    file.map_err(|error| unreadable(path, error))
}

fn unreadable(path: &Path, error: impl std::fmt::Display) -> String {
    format!("cannot read `{}`: {error}", path.display())
}

struct Row<'a> {
    image: &'a Image,
    kernel: &'a Kernel,
    name: String,
    /// `None` without a final register count, and for a capability that is not in the table.
    best: Option<([u32; 3], Occupancy)>,
}

pub fn run(path: &Path) -> Result<Answer, String> {
    let (file, mut rows) = (open(path)?, Vec::new());
    file.unpack_all();
    for image in file.images() {
        let target = Target::parse(&image.cc().to_string()).ok();
        for kernel in image.kernels().map_err(|error| unreadable(path, error))? {
            let targets = target
                .filter(|_| kernel.regs().is_some() && kernel.is_final())
                .map(|target| [target.with(kernel.compiled(target.cc))]);
            let plan = targets.as_ref().map(|targets| Planned::new(targets, Spec::EMPTY));
            let name = kernel.demangled().unwrap_or_else(|| kernel.name().into());
            rows.push(Row { image, kernel, name, best: plan.map(|plan| (plan.block(), plan.occupancy())) });
        }
    }
    rows.sort_by(|a, b| (&a.name, a.image.cc()).cmp(&(&b.name, b.image.cc())));
    let headings = [
        "target",
        "regs",
        "smem",
        "barriers",
        "stack",
        "spills",
        "bounds",
        "cluster",
        "block",
        "occupancy",
        "kernel",
    ];
    let json = json!({ "kernels": Vec::from_iter(rows.iter().map(Row::json)) });
    Ok(Answer { text: table(headings, rows.iter().map(Row::cells)), json, would_compile: true })
}

impl Row<'_> {
    fn cells(&self) -> [String; 11] {
        let kernel = self.kernel;
        [
            self.image.to_string(),
            cell(
                kernel.regs().map(|regs| {
                    if kernel.is_final() { regs.to_string() } else { format!("{regs} (unlinked)") }
                }),
            ),
            kernel.static_smem().to_string(),
            cell(kernel.barriers()),
            cell(kernel.stack_bytes()),
            cell(kernel.spills().map(|spills| if spills { "yes" } else { "no" })),
            cell(kernel.max_threads()),
            cell(kernel.required_cluster().map(Dims)),
            match kernel.required_block() {
                Some(block) => format!("{} (required)", Dims(block)),
                None => cell(self.best.map(|(block, _)| Dims(block))),
            },
            cell(self.best.map(|(_, occupancy)| format!("{}%", occupancy.printed()))),
            // A name from a file must not steer the terminal.
            self.name.replace(char::is_control, "\u{fffd}"),
        ]
    }

    fn json(&self) -> Value {
        let kernel = self.kernel;
        json!({
            "name": self.name,
            "symbol": kernel.name(),
            "target": self.image.to_string(),
            "cc": Some(self.image.cc()).filter(|cc| cc.major() > 0).map(|cc| cc.to_string()),
            "regs": kernel.regs(),
            "final": kernel.is_final(),
            "static_smem": kernel.static_smem(),
            "barriers": kernel.barriers(),
            "max_threads": kernel.max_threads(),
            "required_block": kernel.required_block(),
            "required_cluster": kernel.required_cluster(),
            "max_cluster": kernel.max_cluster(),
            "stack_bytes": kernel.stack_bytes(),
            "spills": kernel.spills(),
            "param_sizes": kernel.param_sizes(),
            "block": self.best.map(|(block, _)| block),
            "occupancy": self.best.map(|(_, occupancy)| occupancy.percent()),
        })
    }
}
