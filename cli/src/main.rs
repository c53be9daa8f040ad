//! The `launch-config` command. Every verdict and figure comes from `launch-config-arch`, so it says what
//! the attribute would. It needs neither a GPU nor cudarc.

// Only the calls into NVRTC need it.
#![deny(unsafe_code)]

mod advice;
mod answer;
mod archs;
mod attribute;
mod curves;
mod declare;
mod diff;
mod dry_run;
mod explain;
mod inspect;
mod keys;
mod locked;
mod number_flags;
mod package;
mod prepare;
mod spelled;
mod style;
mod summary;
mod svg;

use clap::{Parser, Subcommand};
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

/// Records what the CUDA compiler says about your kernels, and works out their occupancy.
#[derive(Parser)]
#[command(
    name = "launch-config",
    version,
    after_help = "Exits with 1 where a check fails, and with 2 on bad usage."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Compile the package's kernels, and write what the compiler says to launch-config.lock
    Prepare(prepare::Query),
    /// Print a signature for each kernel of a prepared source, and its structs
    Declare {
        /// A `.cu` file that is in the lock
        source: PathBuf,
        #[command(flatten)]
        manifest: package::Manifest,
    },
    /// Run a few threads of one launch on the host, and fail if one goes wrong
    #[command(
        after_help = "Example: launch-config try kernels/saxpy.cu saxpy --grid 3907 --block 256 a=2 x=1000 y=1000 n=1000000"
    )]
    Try(dry_run::Query),
    /// Compare the kernels of two files, and fail if one has become worse
    Diff {
        /// Any file that `inspect` reads, or `-` for standard input
        old: PathBuf,
        /// The same, after the change
        new: PathBuf,
        /// Print a Markdown table
        #[arg(long, conflicts_with = "json")]
        markdown: bool,
    },
    /// Judge a launch as `#[launch_config]` would, with the arithmetic and three plots
    #[command(after_help = "Example: launch-config explain --cc 8.6 --regs 64 --smem 2048 --work 1000000")]
    Explain {
        #[command(flatten)]
        keys: Box<keys::Keys>,
        /// Draw the plots into this file, and not in the terminal
        #[arg(long, value_name = "FILE")]
        svg: Option<PathBuf>,
    },
    /// List the kernels in a cubin, fatbin, library, PTX file, build log or lock
    Inspect(inspect::Query),
    /// List the limits of each compute capability, and the known GPUs
    Archs,
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let answer = match &cli.command {
        Command::Explain { keys, svg } => explain::run(keys, svg.as_deref()),
        Command::Prepare(query) => prepare::run(query),
        Command::Declare { source, manifest } => declare::run(manifest, source),
        Command::Diff { old, new, markdown } => diff::run(old, new, *markdown),
        Command::Try(query) => dry_run::run(query),
        Command::Inspect(query) => inspect::run(query),
        Command::Archs => Ok(archs::run()),
    };
    match answer.and_then(|answer| answer.print(cli.json)) {
        Ok(passes) => ExitCode::from(u8::from(!passes)),
        Err(message) => {
            _ = writeln!(anstream::stderr(), "{}: {message}", style::paint(style::ERROR, "error"));
            ExitCode::from(2)
        }
    }
}
