//! The kernels of a source on the targets that share one run of the compiler.

use super::compilers::Tools;
use super::job::{Failure, Goal, Job, Output};
use launch_config_arch::Cc;
use launch_config_arch::check::Compiled;
use launch_config_kernel_info::internal::{kernels_of, parse_ptx};
use launch_config_kernel_info::{Kernel, KernelFile};
use launch_config_ptx::assumptions::{Reader, Reading};
use launch_config_ptx::dry_run::{self, SharedLimits};
use std::collections::HashMap;
use std::path::PathBuf;

pub struct Build {
    /// The target of the PTX that it was assembled from.
    pub ptx_cc: Cc,
    pub kernels: Vec<Built>,
    pub headers: Vec<PathBuf>,
}

/// A kernel on one target.
pub struct Built {
    pub cc: Cc,
    pub kernel: Kernel,
    pub sizes: Vec<u32>,
    pub reading: Option<Reading>,
    pub shared: SharedLimits,
}

/// The machine code has the figures, and the PTX that it was made from tells what else a launch needs.
pub fn build(tools: &Tools, job: &Job<'_>, ccs: &[Cc]) -> Result<Build, Failure> {
    let Output { cubin, ptx, headers } = tools.compile(job)?;
    let cubins = match tools.ptxas {
        Some(ptxas) => ccs.iter().map(|&cc| job.assemble(ptxas, &ptx, cc)).collect::<Result<_, _>>()?,
        None => vec![cubin],
    };
    let module = parse_ptx(&ptx)?;
    let ((ptx_cc, in_ptx), mut reader) = (kernels_of(&module)?, Reader::new(&module));
    let read = |kernel: &Kernel| {
        let (name, figures) = (kernel.name(), kernel.compiled(ptx_cc));
        let has_shared = figures.static_smem > 0 || figures.has_extern_smem;
        let runnable = has_shared.then(|| dry_run::Kernel::new(&module, name).ok()).flatten();
        let shared = runnable.map(|kernel| kernel.shared_limits()).unwrap_or_default();
        (name.to_owned(), (figures, reader.kernel(name), shared))
    };
    let in_ptx = HashMap::<_, _>::from_iter(in_ptx.iter().map(read));
    let built = |kernel: &Kernel, cc| {
        let (Compiled { has_extern_smem, syncs_grid, .. }, reading, shared) =
            in_ptx.get(kernel.name()).cloned().unwrap_or_default();
        // Code from before cc 9.0 cannot wait.
        let waits = reading.as_ref().filter(|_| ptx_cc.major() >= 9).map(|reading| reading.waits);
        let figures = Compiled { has_extern_smem, syncs_grid, waits, ..kernel.compiled(ptx_cc) };
        let sizes = kernel.param_sizes().unwrap_or_default().into();
        Built { cc, kernel: Kernel::new(portable(kernel.name()), figures), sizes, reading, shared }
    };
    let mut kernels = Vec::new();
    for (cubin, &cc) in cubins.into_iter().zip(ccs) {
        let file = KernelFile::from_bytes(cubin)?;
        let (asked, got) = match job.goal {
            Goal::Ptx(Some(asked)) if !job.unit.is_ptx() => (asked, ptx_cc),
            _ => (cc, file.images()[0].cc()),
        };
        if asked.sm() != got.sm() {
            return Err(format!("its `flags` choose cc {got}; leave the target out of them").into());
        }
        kernels.extend(file.images()[0].kernels()?.iter().map(|kernel| built(kernel, cc)));
    }
    Ok(Build { ptx_cc, kernels, headers })
}

/// nvcc names an anonymous namespace, and with `-rdc` a `static` kernel, after hashes of the source's absolute path.
/// They are zeroed, so that a lock is the same in every folder.
pub fn portable(symbol: &str) -> String {
    let marks = ["__nv_static_", "_GLOBAL__N__", "_INTERNAL_"];
    let Some((before, after)) = marks.iter().find_map(|mark| symbol.split_once(mark)) else {
        return symbol.into();
    };
    let zeroed = |part: &str| match part.split_at_checked(8) {
        Some((hash, rest)) if hash.bytes().all(|byte| byte.is_ascii_hexdigit()) => format!("00000000{rest}"),
        _ => part.into(),
    };
    let mark = &symbol[before.len()..symbol.len() - after.len()];
    format!("{before}{mark}{}", Vec::from_iter(after.split('_').map(zeroed)).join("_"))
}
