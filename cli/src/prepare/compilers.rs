//! The compilers that a source needs. Each is looked for once, and only when a source needs it.

use super::job::{Failure, Job, Output, Program};
use super::nvrtc::Nvrtc;
use super::unit::Unit;
use super::{find, nvcc};
use launch_config_kernel_info::internal::{Compiler, Ptx};
use std::sync::{LazyLock, OnceLock};

static NVCC: LazyLock<Result<Program, String>> = LazyLock::new(|| Program::at(find::nvcc()?));
static NVRTC: LazyLock<Result<Nvrtc, String>> = LazyLock::new(Nvrtc::find);
/// The one that goes with nvcc, and the one that goes with NVRTC.
static PTXAS: [OnceLock<Result<Program, String>>; 2] = [const { OnceLock::new() }; 2];

/// Those of one source.
pub struct Tools {
    pub compiler: &'static Program,
    /// `None` if the compiler is nvcc.
    pub nvrtc: Option<&'static Nvrtc>,
    /// Only for a source that ships as PTX.
    pub ptxas: Option<&'static Program>,
    /// As the lock has it: "nvcc 13.5.37".
    pub version: String,
}

impl Tools {
    pub fn of(unit: &Unit) -> Result<Tools, String> {
        // NVRTC reads no PTX.
        let kind = if unit.is_ptx() { Compiler::Nvcc } else { unit.options.compiler };
        let nvrtc = (kind == Compiler::Nvrtc).then(|| NVRTC.as_ref()).transpose()?;
        let compiler = nvrtc.map_or_else(|| NVCC.as_ref(), |nvrtc| Ok(&nvrtc.program))?;
        let ptxas =
            || PTXAS[kind as usize].get_or_init(|| Program::at(find::ptxas(&compiler.path)?)).as_ref();
        let ptxas = (!matches!(unit.options.ptx, Ptx::Unset | Ptx::No)).then(ptxas).transpose()?;
        let other = ptxas.filter(|ptxas| ptxas.version != compiler.version);
        let with = other.map_or(String::new(), |ptxas| format!(" with ptxas {}", ptxas.version));
        Ok(Tools { compiler, nvrtc, ptxas, version: format!("{} {}{with}", kind.name(), compiler.version) })
    }

    pub fn compile(&self, job: &Job<'_>) -> Result<Output, Failure> {
        match self.nvrtc {
            Some(nvrtc) => nvrtc.compile(job),
            None if job.unit.is_ptx() && self.ptxas.is_some() => {
                Ok(Output { ptx: std::fs::read(&job.unit.path)?, ..Output::default() })
            }
            None => nvcc::compile(self.compiler, job),
        }
    }
}
