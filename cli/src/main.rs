//! The `launch-config` command. Every verdict and figure comes from `launch-config-arch`, so it says what
//! the attribute would. It needs neither a GPU nor cudarc.

#![forbid(unsafe_code)]

mod advice;
mod archs;
mod attribute;
mod curves;
mod explain;
mod inspect;
mod keys;
mod number_flags;
mod style;
mod svg;

use clap::{Parser, Subcommand};
use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;

/// Works out CUDA occupancy, shows how, and says what to change.
#[derive(Parser)]
#[command(
    name = "launch-config",
    version,
    after_help = "Exits with 1 where the attribute would fail to compile, and with 2 on bad usage."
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
    /// Judge a launch as `#[launch_config]` would, with the arithmetic and three plots
    #[command(after_help = "Example: launch-config explain --cc 8.6 --regs 64 --smem 2048 --work 1000000")]
    Explain {
        #[command(flatten)]
        keys: Box<keys::Keys>,
        /// Draw the plots into this file, and not in the terminal
        #[arg(long, value_name = "FILE")]
        svg: Option<PathBuf>,
    },
    /// List the kernels in a cubin, fatbin, library, PTX file or build log
    Inspect {
        /// The file, or `-` for standard input
        file: PathBuf,
    },
    /// List the limits of each compute capability, and the known GPUs
    Archs,
}

/// What a command has to say, in both forms.
struct Answer {
    text: String,
    json: serde_json::Value,
    would_compile: bool,
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let answer = match &cli.command {
        Command::Explain { keys, svg } => explain::run(keys, svg.as_deref()),
        Command::Inspect { file } => inspect::run(file),
        Command::Archs => Ok(archs::run()),
    };
    match answer.and_then(|answer| print(&answer, cli.json).map(|()| answer.would_compile)) {
        Ok(would_compile) => ExitCode::from(u8::from(!would_compile)),
        Err(message) => {
            _ = writeln!(anstream::stderr(), "{}: {message}", style::paint(style::ERROR, "error"));
            ExitCode::from(2)
        }
    }
}

fn print(answer: &Answer, as_json: bool) -> Result<(), String> {
    let text = if as_json { format!("{:#}\n", answer.json) } else { answer.text.clone() };
    // This stream drops the colours where they are not wanted.
    match anstream::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(format!("cannot print: {error}")),
        _ => Ok(()),
    }
}
