//! `try`: runs a few threads of one launch on the host, through the kernel's PTX.

mod arguments;
mod params;

use crate::answer::Answer;
use crate::number_flags::{dims, size};
use crate::package::Manifest;
use crate::prepare;
use crate::style::{ERROR, bar, paint};
use crate::summary::{printable, unreadable};
use arguments::Arguments;
use launch_config_arch::check::{Dims, MAX_BLOCK, MAX_GRID, MAX_THREADS, volume};
use launch_config_kernel_info::internal::{Param, Struct, parse_ptx};
use launch_config_kernel_info::{Error, KernelFile};
use launch_config_ptx::dry_run::{FaultKind, Kernel, Launch, Report};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Query {
    /// A source that is in the lock, or a `.ptx` file
    source: PathBuf,
    /// The kernel's name
    kernel: String,
    /// In order, or as NAME=VALUE. A buffer is its length: in elements for a source, and in bytes for a `.ptx` file
    arguments: Vec<String>,
    /// The blocks, such as 3907 or 32x75
    #[arg(long, value_name = "AXES", value_parser = dims)]
    grid: [u32; 3],
    /// The threads of a block
    #[arg(long, value_name = "AXES", value_parser = dims)]
    block: [u32; 3],
    /// The dynamic shared memory of a block
    #[arg(long, value_name = "BYTES", default_value = "0", value_parser = size)]
    smem: u32,
    /// The grid is meant to leave work out
    #[arg(long)]
    partial_grid: bool,
    /// Run every thread, and not only those at the edges
    #[arg(long)]
    all_threads: bool,
    #[command(flatten)]
    manifest: Manifest,
}

pub fn run(query: &Query) -> Result<Answer, String> {
    if volume(query.block) > MAX_THREADS.into() {
        return Err(format!("a block of {} threads is over the limit of {MAX_THREADS}", volume(query.block)));
    }
    for (what, sizes, limits) in [("grid", query.grid, MAX_GRID), ("block", query.block, MAX_BLOCK)] {
        if (0..3).any(|axis| sizes[axis] > limits[axis]) {
            return Err(format!("a {what} of {} is over the limit of {}", Dims(sizes), Dims(limits)));
        }
    }
    let unreadable = |error: Error| unreadable(&query.source, error);
    let (ptx, locked) = if query.source.extension().is_some_and(|kind| kind.eq_ignore_ascii_case("ptx")) {
        (std::fs::read(&query.source).map_err(|error| unreadable(error.into()))?, None)
    } else {
        query.compiled()?
    };
    let module = parse_ptx(&ptx).map_err(unreadable)?;
    let file = KernelFile::from_bytes(ptx).map_err(unreadable)?;
    let name = file.find(&query.kernel, file.images()[0].cc()).map_err(|error| error.to_string())?.name();
    let kernel = Kernel::new(&module, name).map_err(|error| format!("cannot run `{name}`: {error}"))?;
    let (params, structs) = locked.unwrap_or_else(|| (params::in_ptx(&module, name), Vec::new()));
    let args = &Arguments::new(&query.arguments, &params, &structs)?;
    let launch = Launch::new(query.grid, query.block, args);
    let launch = Launch { shared_bytes: query.smem, is_partial: query.partial_grid, ..launch };
    let mut report = if query.all_threads {
        let bar = bar("running", volume(query.grid));
        kernel.report_all_threads(&launch, |blocks| bar.set_position(blocks))
    } else {
        kernel.report(&launch)
    };
    report.name_arguments(&Vec::from_iter(params.iter().map(|param| param.name.as_str())));
    // nvcc records an absolute path.
    if let Some((file, _)) = report.fault.as_mut().and_then(|fault| fault.source.as_mut())
        && let Ok(relative) = Path::new(file).strip_prefix(std::env::current_dir().unwrap_or_default())
    {
        *file = relative.display().to_string();
    }
    Ok(Answer { text: text(&report), json: json(&report), passes: report.fault.is_none() })
}

/// A kernel's parameters, and the structs that they may hold.
type Types = (Vec<Param>, Vec<Struct>);

impl Query {
    /// The PTX of the source that has the kernel, for its newest target, and the types if the lock has them.
    fn compiled(&self) -> Result<(Vec<u8>, Option<Types>), String> {
        let (package, files) = crate::locked::find(&self.manifest, &self.source)?;
        let path = |file: &KernelFile| file.images()[0].source().unwrap_or_default().to_owned();
        let mut having = files.iter().filter(|file| file.targets(&self.kernel).is_ok());
        let file = having.next().unwrap_or(&files[0]);
        if let Some(other) = having.next().map(path) {
            return Err(format!("both `{}` and `{other}` have that kernel; name one of them", path(file)));
        }
        let cc = file
            .targets(&self.kernel)
            .map_err(|error| error.to_string())?
            .pop()
            .unwrap_or(file.images()[0].cc());
        let params = file.find(&self.kernel, cc).map_err(|error| error.to_string())?.params();
        let types = params.map(|params| (params.into(), file.images()[0].structs().into()));
        Ok((prepare::ptx_of(&package, &path(file), cc)?, types))
    }
}

fn text(report: &Report) -> String {
    let lines = |text: String| String::from_iter(text.lines().map(|line| printable(line) + "\n"));
    let verdict = match &report.fault {
        Some(fault) => {
            let help = "  = help: if that is meant, pass `--partial-grid`\n";
            let help = if fault.kind == FaultKind::WorkLeftOut { help } else { "" };
            format!("{}: {}{help}", paint(ERROR, "error"), lines(fault.to_string()))
        }
        None => format!("no fault was found in the {} threads that were run\n", report.threads),
    };
    lines(report.to_string()) + &verdict
}

fn json(report: &Report) -> Value {
    let words = |doubts: &[_]| Vec::from_iter(doubts.iter().map(ToString::to_string));
    let reaches = report.reaches.iter().map(|reach| {
        let bytes = reach.bytes.as_ref().map(|bytes| [bytes.start, bytes.end]);
        json!({ "memory": reach.memory.to_string(), "bytes": bytes, "unchecked": words(&reach.doubts) })
    });
    let fault = report.fault.as_ref().map(|fault| {
        json!({ "kind": format!("{:?}", fault.kind), "thread": fault.thread, "block": fault.block, "message": fault.to_string() })
    });
    json!({ "passes": fault.is_none(), "fault": fault, "threads": report.threads, "reaches": Vec::from_iter(reaches), "unchecked": words(&report.doubts) })
}
