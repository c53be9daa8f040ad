//! The kernels of a source on one target.

use launch_config_arch::Cc;
use launch_config_arch::check::Compiled;
use launch_config_kernel_info::internal::{kernels_of, parse_ptx};
use launch_config_kernel_info::{Error, Kernel, KernelFile};
use launch_config_ptx::assumptions::{Reader, Reading};
use launch_config_ptx::dry_run::{self, SharedLimits};
use std::collections::HashMap;

pub struct Build {
    pub cc: Cc,
    /// The target of the PTX that it was assembled from.
    pub ptx_cc: Cc,
    pub kernels: Vec<Built>,
}

pub struct Built {
    pub kernel: Kernel,
    pub sizes: Vec<u32>,
    pub reading: Option<Reading>,
    pub shared: SharedLimits,
}

/// A build for each cubin. The machine code has the figures, and the PTX that it was made from tells what else a launch
/// needs.
pub fn each(cubins: Vec<Vec<u8>>, ptx: &[u8]) -> Result<Vec<Build>, Error> {
    let module = parse_ptx(ptx)?;
    let ((ptx_cc, in_ptx), mut reader) = (kernels_of(&module)?, Reader::new(&module));
    let read = |kernel: &Kernel| {
        let (name, figures) = (kernel.name(), kernel.compiled(ptx_cc));
        let has_shared = figures.static_smem > 0 || figures.has_extern_smem;
        let runnable = has_shared.then(|| dry_run::Kernel::new(&module, name).ok()).flatten();
        let shared = runnable.map(|kernel| kernel.shared_limits()).unwrap_or_default();
        (name.to_owned(), (figures, reader.kernel(name), shared))
    };
    let in_ptx = HashMap::<_, _>::from_iter(in_ptx.iter().map(read));
    let built = |kernel: &Kernel| {
        let (Compiled { has_extern_smem, syncs_grid, .. }, reading, shared) =
            in_ptx.get(kernel.name()).cloned().unwrap_or_default();
        // Code from before cc 9.0 cannot wait.
        let waits = reading.as_ref().filter(|_| ptx_cc.major() >= 9).map(|reading| reading.waits);
        let figures = Compiled { has_extern_smem, syncs_grid, waits, ..kernel.compiled(ptx_cc) };
        let sizes = kernel.param_sizes().unwrap_or_default().into();
        Built { kernel: Kernel::new(portable(kernel.name()), figures), sizes, reading, shared }
    };
    let build = |cubin| {
        let file = KernelFile::from_bytes(cubin)?;
        let image = &file.images()[0];
        Ok(Build { cc: image.cc(), ptx_cc, kernels: image.kernels()?.iter().map(built).collect() })
    };
    cubins.into_iter().map(build).collect()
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
