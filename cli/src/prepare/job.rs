//! One run of a compiler.

use super::unit::Unit;
use super::{find, flags};
use launch_config_arch::Cc;
use launch_config_kernel_info::internal::cc_name;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Debug information leaves out a `__grid_constant__` parameter that the kernel does not use. The qualifier is no
/// part of the type, so the build for types drops it.
pub const PRELUDE_FOR_TYPES: &str = "#undef __grid_constant__\n#define __grid_constant__\n";

#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    Cubin(Cc),
    /// For this target, or else for the compiler's default.
    Ptx(Option<Cc>),
    /// A cubin with debug information, whose figures are not the real ones.
    Types(Cc),
}

impl Goal {
    pub fn target(self) -> Option<Cc> {
        match self {
            Goal::Cubin(cc) | Goal::Types(cc) => Some(cc),
            Goal::Ptx(cc) => cc,
        }
    }
}

pub struct Job<'a> {
    pub unit: &'a Unit,
    pub goal: Goal,
    /// Where the job can make a folder for its files.
    pub scratch: &'a Path,
}

impl Job<'_> {
    pub fn is_for_types(&self) -> bool {
        matches!(self.goal, Goal::Types(_))
    }

    /// The target, and the source's flags. Optimising a debug build loses its types, and a driver takes no options
    /// for ptxas.
    pub fn flags(&self, version: &str) -> Vec<String> {
        let (prefix, dropped): (_, &[_]) = match self.goal {
            Goal::Cubin(_) => ("sm", &[]),
            Goal::Ptx(_) => ("compute", &["-Xptxas", "--ptxas-options"]),
            Goal::Types(_) => ("sm", &["-Xptxas", "--ptxas-options", "-dopt", "--dopt"]),
        };
        let arch = self.goal.target().map(|cc| arch(prefix, cc, version));
        arch.into_iter().chain(flags::without(&self.unit.options.flags, dropped, &[])).collect()
    }

    /// Runs ptxas as a driver would: with a target, and no other option.
    pub fn assemble(&self, ptxas: &Program, ptx: &[u8], cc: Cc) -> Result<Vec<u8>, Failure> {
        let folder = tempfile::tempdir_in(self.scratch)?;
        std::fs::write(folder.path().join("shipped.ptx"), ptx.strip_suffix(b"\0").unwrap_or(ptx))?;
        let args = [&arch("sm", cc, &ptxas.version), "shipped.ptx", "-o", "shipped.cubin"];
        run(Command::new(&ptxas.path).current_dir(&folder).args(args), folder.path())?;
        Ok(std::fs::read(folder.path().join("shipped.cubin"))?)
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

pub struct Failure {
    pub printed: String,
    /// Whether the compiler has found a mistake in the code. A flag that it does not know is none.
    pub is_in_the_code: bool,
}

impl<E: std::fmt::Display> From<E> for Failure {
    fn from(error: E) -> Failure {
        Failure { printed: error.to_string(), is_in_the_code: false }
    }
}

/// Runs nvcc or ptxas, with its own temporary files in `scratch`.
pub fn run(command: &mut Command, scratch: &Path) -> Result<(), Failure> {
    let output = command.envs(["TMPDIR", "TMP", "TEMP"].map(|name| (name, scratch))).output();
    let output =
        output.map_err(|error| format!("cannot run `{}`: {error}", command.get_program().display()))?;
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let setup = ["nvcc fatal", "Unsupported .version", "is not defined for option", "higher than default SM"];
    let blames_the_code = printed.contains("error") && !setup.iter().any(|words| printed.contains(words));
    match output.status.code() {
        Some(0) => Ok(()),
        code => Err(Failure { printed, is_in_the_code: code.is_some() && blames_the_code }),
    }
}

/// nvcc, ptxas or NVRTC.
pub struct Program {
    pub path: PathBuf,
    /// Such as "13.5.37".
    pub version: String,
    /// The folders of the toolkit's own headers.
    pub includes: Vec<PathBuf>,
}

impl Program {
    pub fn at(path: PathBuf) -> Result<Program, String> {
        let (output, shown) = (Command::new(&path).arg("--version").output(), path.display());
        let printed = output.map_err(|error| format!("cannot run `{shown}`: {error}"))?.stdout;
        let printed = String::from_utf8_lossy(&printed);
        let version = printed.split(", V").nth(1).and_then(|rest| rest.split_whitespace().next());
        let version =
            version.ok_or(format!("`{shown}` does not tell its version as NVIDIA's compilers do"))?;
        let includes = ["include", "targets"].iter().filter_map(|dir| Some(find::root_of(&path)?.join(dir)));
        Ok(Program { version: version.into(), includes: includes.collect(), path })
    }
}
