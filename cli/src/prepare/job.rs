//! One run of a compiler.

use super::flags;
use super::unit::Unit;
use launch_config_arch::Cc;
use launch_config_kernel_info::internal::cc_name;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Debug information leaves out a `__grid_constant__` parameter that the kernel does not use. The qualifier is no
/// part of the type, so the build for types drops it.
pub const PRELUDE_FOR_TYPES: &str = "#undef __grid_constant__\n#define __grid_constant__\n";

#[derive(Clone, Copy)]
pub enum Goal {
    Cubin(Cc),
    /// For this target, or else for the compiler's default.
    Ptx(Option<Cc>),
    /// A cubin with debug information, whose figures are not the real ones.
    Types(Cc),
}

pub struct Job<'a> {
    pub unit: &'a Unit,
    pub goal: Goal,
    /// The targets of the lock that the result is for.
    pub ccs: &'a [Cc],
}

impl Job<'_> {
    pub fn is_for_types(&self) -> bool {
        matches!(self.goal, Goal::Types(_))
    }

    /// Makes the compiler's messages point at the lines that the user has written. `name` is what it calls a text.
    pub fn located(&self, failure: Failure, name: &str) -> Failure {
        match (failure, &self.unit.text) {
            (Failure::Code(printed), Some(text)) => Failure::Code(text.with_origins(&printed, name)),
            (failure, _) => failure,
        }
    }

    /// The target, and the source's flags. Optimising a debug build loses its types, and a driver takes no options
    /// for ptxas.
    pub fn flags(&self, version: &str) -> Vec<String> {
        let (arch, dropped): (_, &[_]) = match self.goal {
            Goal::Cubin(cc) => (Some(arch("sm", cc, version)), &[]),
            Goal::Ptx(cc) => (cc.map(|cc| arch("compute", cc, version)), &["-Xptxas", "--ptxas-options"]),
            Goal::Types(cc) => {
                (Some(arch("sm", cc, version)), &["-Xptxas", "--ptxas-options", "-dopt", "--dopt"])
            }
        };
        arch.into_iter().chain(flags::without(&self.unit.options.flags, dropped, &[])).collect()
    }
}

/// The flag for a target, for a compiler of this version. What CUDA 13 calls 11.0, CUDA 12 calls 10.1.
fn arch(prefix: &str, cc: Cc, version: &str) -> String {
    let name = cc_name(prefix, cc);
    format!("-arch={}", if version.starts_with("12.") { name.replace("_110", "_101") } else { name })
}

#[derive(Default)]
pub struct Output {
    /// Empty where the goal is PTX.
    pub cubin: Vec<u8>,
    pub ptx: Vec<u8>,
    /// What the source includes, at any depth. A relative path starts at the package's folder.
    pub headers: Vec<PathBuf>,
}

/// Each has what the compiler printed.
pub enum Failure {
    /// The compiler has found a mistake in the code.
    Code(String),
    /// Any other cause, such as a flag that the compiler does not know.
    Other(String),
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Failure {
        Failure::Other(error.to_string())
    }
}

impl From<String> for Failure {
    fn from(message: String) -> Failure {
        Failure::Other(message)
    }
}

/// Runs nvcc or ptxas, with its own temporary files in `scratch`.
pub fn run(command: &mut Command, scratch: &Path) -> Result<(), Failure> {
    let output = command.envs(["TMPDIR", "TMP", "TEMP"].map(|name| (name, scratch))).output();
    let output = output.map_err(|error| {
        Failure::Other(format!("cannot run `{}`: {error}", command.get_program().display()))
    })?;
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let blames_the_setup =
        ["nvcc fatal", "Unsupported .version", "is not defined for option", "higher than default SM"];
    match output.status.code() {
        Some(0) => Ok(()),
        Some(_)
            if printed.contains("error") && !blames_the_setup.iter().any(|words| printed.contains(words)) =>
        {
            Err(Failure::Code(printed))
        }
        _ => Err(Failure::Other(printed)),
    }
}

/// nvcc or ptxas.
pub struct Program {
    pub path: PathBuf,
    /// Such as "13.5.37".
    pub version: String,
}

impl Program {
    pub fn at(path: PathBuf) -> Result<Program, String> {
        let output = Command::new(&path).arg("--version").output();
        let printed = output.map_err(|error| format!("cannot run `{}`: {error}", path.display()))?.stdout;
        match String::from_utf8_lossy(&printed)
            .split(", V")
            .nth(1)
            .and_then(|rest| rest.split_whitespace().next())
        {
            Some(version) => Ok(Program { version: version.into(), path }),
            None => Err(format!("`{}` does not tell its version as NVIDIA's compilers do", path.display())),
        }
    }
}

/// Runs ptxas as a driver would: with a target, and no other option.
pub fn assemble(ptxas: &Program, ptx: &[u8], cc: Cc, scratch: &Path) -> Result<Vec<u8>, Failure> {
    std::fs::write(scratch.join("shipped.ptx"), ptx.strip_suffix(b"\0").unwrap_or(ptx))?;
    let args = [&arch("sm", cc, &ptxas.version), "shipped.ptx", "-o", "shipped.cubin"];
    run(Command::new(&ptxas.path).current_dir(scratch).args(args), scratch)?;
    Ok(std::fs::read(scratch.join("shipped.cubin"))?)
}
