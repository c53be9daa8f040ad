//! The facts about one kernel on one target.

use crate::assumptions::Assumptions;
use crate::c_type::Param;
use launch_config_arch::Cc;
use launch_config_arch::check::{Compiled, pattern};
use std::sync::Arc;

/// What a file records about one kernel on one target. `None` means that the file does not say.
///
/// ```
/// # use launch_config_kernel_info::KernelFile;
/// let ptx = ".version 8.0 .target sm_75 .entry _Z4fillPi(.param .u64 out) .maxntid 128 { ret; }";
/// let file = KernelFile::from_bytes(ptx.into())?;
/// let kernel = &file.images()[0].kernels()?[0];
/// assert_eq!(kernel.demangled().as_deref(), Some("fill(int*)"));
/// assert_eq!((kernel.max_threads(), kernel.regs()), (Some(128), None));
/// assert_eq!(kernel.param_sizes(), Some(&[8][..]));
/// # Ok::<(), launch_config_kernel_info::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Kernel {
    pub(crate) name: String,
    /// The demangled name, where a lock has recorded it.
    pub(crate) cpp_name: Option<String>,
    pub(crate) regs: Option<u32>,
    pub(crate) static_smem: u32,
    pub(crate) barriers: Option<u32>,
    pub(crate) max_threads: Option<u32>,
    pub(crate) required_block: Option<[u32; 3]>,
    pub(crate) required_cluster: Option<[u32; 3]>,
    pub(crate) stack_bytes: Option<u32>,
    pub(crate) spills: Option<bool>,
    pub(crate) spill_bytes: Option<(u32, u32)>,
    pub(crate) param_sizes: Option<Vec<u32>>,
    /// Only a lock has these two.
    pub(crate) assumptions: Assumptions,
    pub(crate) params: Option<Arc<[Param]>>,
    pub(crate) is_unlinked: bool,
    pub(crate) max_cluster: Option<u32>,
    pub(crate) needs_cluster: bool,
    pub(crate) counts_clusters: bool,
    /// Only PTX tells these three.
    pub(crate) waits: Option<bool>,
    pub(crate) has_extern_smem: bool,
    pub(crate) syncs_grid: bool,
    /// Whether `static_smem` may still hold the reserved bytes, since the file does not name its target.
    pub(crate) may_hold_reserve: bool,
}

impl Kernel {
    pub(crate) fn named(name: impl Into<String>) -> Kernel {
        Kernel { name: name.into(), ..Kernel::default() }
    }

    /// The symbol, as the driver knows it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name and parameter types of a C++ kernel. `None` for an `extern "C"` one.
    pub fn demangled(&self) -> Option<String> {
        #[cfg(feature = "compiled")]
        if self.cpp_name.is_none() {
            let symbol = cpp_demangle::Symbol::new(mangled(&self.name)?.as_bytes()).ok()?;
            return symbol.demangle_with_options(&cpp_demangle::DemangleOptions::new().no_return_type()).ok();
        }
        self.cpp_name.clone()
    }

    /// Whether the real symbol has hashes that depend on the folder of the build. A lock has zeros in their place.
    #[doc(hidden)]
    pub fn has_unknown_symbol(&self) -> bool {
        self.name.starts_with('_') && self.name.contains("_00000000_")
    }

    /// Registers a thread. PTX does not say.
    pub fn regs(&self) -> Option<u32> {
        self.regs
    }

    /// The bytes of `__shared__` variables, without those that the system reserves.
    pub fn static_smem(&self) -> u32 {
        self.static_smem
    }

    /// The barriers that a block uses. PTX and the logs of early CUDA 12 do not say.
    pub fn barriers(&self) -> Option<u32> {
        self.barriers
    }

    /// The threads of `__launch_bounds__`. Logs do not say.
    pub fn max_threads(&self) -> Option<u32> {
        self.max_threads
    }

    /// The only block that the kernel takes. Logs do not say.
    pub fn required_block(&self) -> Option<[u32; 3]> {
        self.required_block
    }

    /// The cluster of `__cluster_dims__`. Logs do not say.
    pub fn required_cluster(&self) -> Option<[u32; 3]> {
        self.required_cluster
    }

    /// The most blocks that a cluster can have, from `__launch_bounds__`. Logs do not say.
    pub fn max_cluster(&self) -> Option<u32> {
        self.max_cluster
    }

    /// Whether the figures are those of the code that runs. In relocatable code they are not: the device link
    /// adds the registers, shared memory and stack of what the kernel calls. A log of ptxas alone cannot tell.
    pub fn is_final(&self) -> bool {
        !self.is_unlinked
    }

    /// The bytes of each thread's stack, with those of the functions that it calls. PTX does not say.
    pub fn stack_bytes(&self) -> Option<u32> {
        self.stack_bytes
    }

    /// Whether registers are spilled. PTX does not say, and a cubin of CUDA 12 may not.
    pub fn spills(&self) -> Option<bool> {
        self.spills
    }

    /// The bytes of spill stores and of spill loads. Only logs say.
    pub fn spill_bytes(&self) -> Option<(u32, u32)> {
        self.spill_bytes
    }

    /// The bytes of each parameter. Logs do not say.
    pub fn param_sizes(&self) -> Option<&[u32]> {
        self.param_sizes.as_deref()
    }

    /// The kernel as C++ declares it, such as `scale(float* y, int n)`. Only a lock says.
    pub fn signature(&self) -> Option<String> {
        let params = Vec::from_iter(self.params.as_deref()?.iter().map(Param::to_string));
        Some(format!("{}({})", self.short_name(), params.join(", ")))
    }

    /// The symbol, or the C++ name without the parameter types.
    #[doc(hidden)]
    pub fn short_name(&self) -> String {
        let Some(mut name) = self.demangled() else { return self.name.clone() };
        // The parameters are in the last pair of parentheses.
        let mut depth = 0;
        let start = name.rfind(|sign| {
            depth += i32::from(sign == ')') - i32::from(sign == '(');
            depth == 0
        });
        name.truncate(start.filter(|_| name.ends_with(')')).unwrap_or(name.len()));
        name
    }

    /// Whether its symbol or its C++ name, with or without namespaces, matches a pattern with `*`s.
    #[doc(hidden)]
    pub fn matches(&self, pattern: &str) -> bool {
        let Some(full) = self.demangled() else { return pattern::matches(pattern, &self.name) };
        let short = self.short_name();
        let own_start = short.split('<').next().and_then(|path| path.rfind("::")).map_or(0, |at| at + 2);
        [&self.name, &full, &short, &short[own_start..]]
            .into_iter()
            .any(|name| pattern::matches(pattern, name))
    }

    #[doc(hidden)]
    pub fn params(&self) -> Option<&[Param]> {
        self.params.as_deref()
    }

    #[doc(hidden)]
    pub fn assumptions(&self) -> &Assumptions {
        &self.assumptions
    }

    #[doc(hidden)]
    pub fn compiled(&self, cc: Cc) -> Compiled {
        self.assumptions.add_to(Compiled {
            waits: self.waits,
            regs: self.regs,
            static_smem: if self.may_hold_reserve {
                less_reserve(self.static_smem, cc)
            } else {
                self.static_smem
            },
            barriers: self.barriers,
            max_threads: self.max_threads,
            required_block: self.required_block,
            required_cluster: self.required_cluster,
            spills: self.spills == Some(true),
            stack_bytes: self.stack_bytes,
            is_unlinked: self.is_unlinked,
            max_cluster: self.max_cluster,
            needs_cluster: self.needs_cluster,
            counts_clusters: self.counts_clusters,
            has_extern_smem: self.has_extern_smem,
            syncs_grid: self.syncs_grid,
            ..Compiled::EMPTY
        })
    }
}

/// From sm_90 on, the shared size of linked code includes the 1024 bytes that the system reserves.
pub(crate) fn less_reserve(bytes: u32, cc: Cc) -> u32 {
    if cc.major() >= 9 { bytes.saturating_sub(1024) } else { bytes }
}

/// The threads that launch bounds of these axes allow.
#[cfg(feature = "compiled")]
pub(crate) fn threads_of(dims: [u32; 3]) -> u32 {
    dims.into_iter().fold(1, u32::saturating_mul)
}

/// The last part of a C++ name. A symbol holds it in plain letters, which spares demangling most of them.
pub(crate) fn own_name(name: &str) -> String {
    let name = name.replace("(anonymous namespace)::", "");
    name.split(['<', '(']).next().and_then(|path| path.rsplit([':', ' ']).next()).unwrap_or("").into()
}

/// The part of a symbol that is a mangled C++ name. With `-rdc`, nvcc puts `__nv_static_`, a length and as many
/// letters before that of a `static` kernel.
pub(crate) fn mangled(symbol: &str) -> Option<&str> {
    let Some(rest) = symbol.strip_prefix("__nv_static_") else {
        return symbol.starts_with("_Z").then_some(symbol);
    };
    let (len, rest) = rest.split_once('_')?;
    rest.get(len.parse().ok()?..)?.strip_prefix('_').filter(|name| name.starts_with("_Z"))
}
