//! The compilers that a source needs. Each is looked for once, and only when a source needs it.

use super::build::{self, Build};
use super::find;
use super::job::{self, Failure, Goal, Job, Output, Program};
use super::nvcc;
use super::nvrtc::Nvrtc;
use super::unit::Unit;
use launch_config_kernel_info::internal::Compiler;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

#[derive(Default)]
pub struct Compilers {
    nvcc: OnceLock<Result<Program, String>>,
    nvrtc: OnceLock<Result<Nvrtc, String>>,
    /// The one that goes with nvcc, and the one that goes with NVRTC.
    ptxas: [OnceLock<Result<Program, String>>; 2],
}

#[derive(Clone, Copy)]
enum FrontEnd<'a> {
    Nvcc(&'a Program),
    Nvrtc(&'a Nvrtc),
}

/// Those of one source.
pub struct Tools<'a> {
    front_end: FrontEnd<'a>,
    ptxas: Option<&'a Program>,
    /// As the lock has it: "nvcc 13.5.37".
    pub version: String,
    /// The programs and libraries themselves.
    pub files: Vec<&'a Path>,
}

impl Compilers {
    pub fn of(&self, unit: &Unit) -> Result<Tools<'_>, String> {
        // NVRTC reads no PTX.
        let compiler = if unit.is_ptx() { Compiler::Nvcc } else { unit.options.compiler };
        let (front_end, file, own_version) = match compiler {
            Compiler::Nvcc => {
                let nvcc = self.nvcc.get_or_init(|| Program::at(find::nvcc()?)).as_ref()?;
                (FrontEnd::Nvcc(nvcc), &nvcc.path, &nvcc.version)
            }
            Compiler::Nvrtc => {
                let nvrtc = self.nvrtc.get_or_init(Nvrtc::find).as_ref()?;
                (FrontEnd::Nvrtc(nvrtc), &nvrtc.path, &nvrtc.version)
            }
        };
        let find_ptxas =
            || self.ptxas[compiler as usize].get_or_init(|| Program::at(find::ptxas(file)?)).as_ref();
        let ptxas = unit.ships_as_ptx().then(find_ptxas).transpose()?;
        let other = ptxas.filter(|ptxas| ptxas.version != *own_version);
        let with = other.map_or(String::new(), |ptxas| format!(" with ptxas {}", ptxas.version));
        let version = format!("{} {own_version}{with}", compiler.name());
        let files = [file].into_iter().chain(ptxas.map(|ptxas| &ptxas.path)).map(PathBuf::as_path).collect();
        Ok(Tools { front_end, ptxas, version, files })
    }
}

impl Tools<'_> {
    /// The folders of the toolkit's own headers.
    pub fn toolkit(&self) -> Vec<PathBuf> {
        match self.front_end {
            FrontEnd::Nvcc(nvcc) => Vec::from_iter(
                ["include", "targets"].iter().filter_map(|dir| Some(find::root_of(&nvcc.path)?.join(dir))),
            ),
            FrontEnd::Nvrtc(nvrtc) => nvrtc.includes.clone(),
        }
    }

    pub fn lists_its_headers(&self) -> bool {
        matches!(self.front_end, FrontEnd::Nvcc(_))
    }

    pub fn compile(&self, job: &Job<'_>, scratch: &Path) -> Result<Output, Failure> {
        match self.front_end {
            _ if job.unit.is_ptx() && self.ptxas.is_some() => {
                Ok(Output { ptx: std::fs::read(&job.unit.path)?, ..Output::default() })
            }
            FrontEnd::Nvcc(nvcc) => nvcc::compile(nvcc, job, scratch),
            FrontEnd::Nvrtc(nvrtc) => nvrtc.compile(job),
        }
    }

    /// The kernels on each of the job's targets, and the headers that were read.
    pub fn build(&self, job: &Job<'_>, scratch: &Path) -> Result<(Vec<Build>, Vec<PathBuf>), Failure> {
        let Output { cubin, ptx, headers } = self.compile(job, scratch)?;
        let cubins = match self.ptxas {
            Some(ptxas) => {
                job.ccs.iter().map(|&cc| job::assemble(ptxas, &ptx, cc, scratch)).collect::<Result<_, _>>()?
            }
            None => vec![cubin],
        };
        let mut builds = build::each(cubins, &ptx).map_err(|error| Failure::Other(error.to_string()))?;
        for (build, &cc) in builds.iter_mut().zip(job.ccs) {
            let (asked, got) = match job.goal {
                Goal::Ptx(Some(asked)) if !job.unit.is_ptx() => (asked, build.ptx_cc),
                _ => (cc, build.cc),
            };
            if asked.sm() != got.sm() {
                return Err(format!("its `flags` choose cc {got}; leave the target out of them").into());
            }
            build.cc = cc;
        }
        Ok((builds, headers))
    }
}
