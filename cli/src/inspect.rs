//! `inspect`: every kernel and target of a file, with the block that the attribute would choose.

use crate::answer::Answer;
use crate::style::{ERROR, cell, paint, table};
use crate::summary::{Summary, open, printable, unreadable};
use launch_config_arch::check::number::parse_percent;
use launch_config_arch::check::{Dims, Percent, Target};
use launch_config_kernel_info::{Error, KernelFile};
use serde_json::{Value, json};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Query {
    /// The file, or `-` for standard input
    file: PathBuf,
    /// Only the kernels of this name, in which `*` matches any run of characters
    #[arg(long, value_name = "PATTERN")]
    name: Option<String>,
    /// Only the code that would run on these compute capabilities
    #[arg(long)]
    cc: Vec<String>,
    /// Fail if the best occupancy of a kernel is under this
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    min_occupancy: Option<u32>,
    /// Show each kernel's parameters, where the file is a lock
    #[arg(long)]
    signatures: bool,
}

fn percent(text: &str) -> Result<u32, String> {
    match parse_percent(text.trim_end_matches('%')).map_err(|error| error.to_string())? {
        thousandths @ (0 | 1000..=100_000) => Ok(thousandths as u32),
        _ => Err("write a percentage from 1 to 100".into()),
    }
}

pub fn run(query: &Query) -> Result<Answer, String> {
    let file = open(&query.file)?;
    let mut rows = query.on_targets(&file)?;
    if let Some(name) = &query.name {
        rows.retain(|row| row.kernel.matches(name) || row.kernel.matches(&format!("{name}<*")));
        if rows.is_empty() {
            file.targets(name).map_err(|error| error.to_string())?;
            return Err(format!("those targets have no kernel `{name}`"));
        }
    }
    let headings = "target regs smem barriers stack spills bounds cluster block occupancy kernel".split(' ');
    let mut text = table(headings, rows.iter().map(|row| cells(row, query.signatures)));
    let failures = query.min_occupancy.map_or(Ok(Vec::new()), |minimum| under(minimum, &rows))?;
    text.extend(failures.iter().map(|failure| format!("{}: {failure}\n", paint(ERROR, "error"))));
    let json = json!({ "kernels": Vec::from_iter(rows.iter().map(json)) });
    Ok(Answer { text, json, passes: failures.is_empty() })
}

impl Query {
    fn on_targets<'a>(&self, file: &'a KernelFile) -> Result<Vec<Summary<'a>>, String> {
        let unreadable = |error: Error| unreadable(&self.file, error);
        if self.cc.is_empty() {
            return Summary::all(file).map_err(unreadable);
        }
        let mut rows = Vec::new();
        for target in self.cc.iter().flat_map(|list| Target::parse_list(list)) {
            let target = target.map_err(|unknown| unknown.to_string())?;
            for image in file.loaded_on(target.cc).map_err(|error| error.to_string())? {
                let kernels = image.kernels().map_err(unreadable)?;
                rows.extend(kernels.iter().map(|kernel| Summary::new(image, kernel, Some(target))));
            }
        }
        Ok(Summary::sorted(rows))
    }
}

/// A gate that could judge nothing must not pass.
fn under(minimum: u32, rows: &[Summary<'_>]) -> Result<Vec<String>, String> {
    let judged = Vec::from_iter(rows.iter().filter_map(|row| Some((row, row.best?.1))));
    if judged.is_empty() {
        return Err("--min-occupancy needs final register counts for a known GPU; the file has none".into());
    }
    let low = judged.into_iter().filter(|(_, occupancy)| !occupancy.reaches(minimum));
    let words = |(row, occupancy): (&Summary<'_>, launch_config_arch::Occupancy)| {
        let (name, place, reached) = (printable(&row.name), printable(&row.place), occupancy.printed());
        format!("`{name}`{place} reaches {reached}% on {}, under {}%", row.image, Percent(minimum))
    };
    Ok(low.map(words).collect())
}

fn cells(row: &Summary<'_>, with_signature: bool) -> [String; 11] {
    let kernel = row.kernel;
    let name = kernel.signature().filter(|_| with_signature).unwrap_or_else(|| row.name.clone());
    let assumed = String::from_iter(row.assumed().iter().map(|fact| format!("; {fact}")));
    [
        row.image.to_string(),
        cell(kernel.regs()) + if kernel.is_final() { "" } else { " (unlinked)" },
        kernel.static_smem().to_string(),
        cell(kernel.barriers()),
        cell(kernel.stack_bytes()),
        cell(kernel.spills().map(|spills| if spills { "yes" } else { "no" })),
        cell(kernel.max_threads()),
        cell(kernel.required_cluster().map(Dims)),
        match kernel.required_block() {
            Some(block) => format!("{} (required)", Dims(block)),
            None => cell(row.best.map(|(block, _)| Dims(block))),
        },
        cell(row.best.map(|(_, occupancy)| format!("{}%", occupancy.printed()))),
        printable(&format!("{name}{}{assumed}", row.place)),
    ]
}

fn json(row: &Summary<'_>) -> Value {
    let kernel = row.kernel;
    // The lock's strings, numbers and lists are JSON too.
    let assumptions = row.assumptions().into_iter().map(|(key, value)| (key, value.parse::<Value>().ok()));
    json!({
        "name": row.name,
        "symbol": kernel.name(),
        "source": row.image.source(),
        "signature": kernel.signature(),
        "target": row.image.to_string(),
        "cc": Some(row.image.cc()).filter(|cc| cc.major() > 0).map(|cc| cc.to_string()),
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
        "assumptions": Value::from_iter(assumptions),
        "block": row.best.map(|(block, _)| block),
        "occupancy": row.best.map(|(_, occupancy)| occupancy.percent()),
    })
}
