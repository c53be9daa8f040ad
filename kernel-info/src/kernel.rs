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
    /// All that the rules go by, but for what follows from `assumptions`.
    pub(crate) figures: Compiled,
    /// Whether the file would tell of a spill.
    pub(crate) tells_spills: bool,
    pub(crate) spill_bytes: Option<(u32, u32)>,
    pub(crate) param_sizes: Option<Vec<u32>>,
    /// Only a lock has these two.
    pub(crate) assumptions: Assumptions,
    pub(crate) params: Option<Arc<[Param]>>,
    /// Whether `static_smem` may still hold the reserved bytes, since the file does not name its target.
    pub(crate) may_hold_reserve: bool,
}

impl Kernel {
    #[doc(hidden)]
    pub fn new(name: impl Into<String>, figures: Compiled) -> Kernel {
        Kernel { name: name.into(), figures, ..Kernel::default() }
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
        self.figures.regs
    }

    /// The bytes of `__shared__` variables, without those that the system reserves.
    pub fn static_smem(&self) -> u32 {
        self.figures.static_smem
    }

    /// The barriers that a block uses. PTX and the logs of early CUDA 12 do not say.
    pub fn barriers(&self) -> Option<u32> {
        self.figures.barriers
    }

    /// The threads of `__launch_bounds__`. Logs do not say.
    pub fn max_threads(&self) -> Option<u32> {
        self.figures.max_threads
    }

    /// The only block that the kernel takes. Logs do not say.
    pub fn required_block(&self) -> Option<[u32; 3]> {
        self.figures.required_block
    }

    /// The cluster of `__cluster_dims__`. Logs do not say.
    pub fn required_cluster(&self) -> Option<[u32; 3]> {
        self.figures.required_cluster
    }

    /// The most blocks that a cluster can have, from `__launch_bounds__`. Logs do not say.
    pub fn max_cluster(&self) -> Option<u32> {
        self.figures.max_cluster
    }

    /// Whether the figures are those of the code that runs. In relocatable code they are not: the device link
    /// adds the registers, shared memory and stack of what the kernel calls. A log of ptxas alone cannot tell.
    pub fn is_final(&self) -> bool {
        !self.figures.is_unlinked
    }

    /// The bytes of each thread's stack, with those of the functions that it calls. PTX does not say.
    pub fn stack_bytes(&self) -> Option<u32> {
        self.figures.stack_bytes
    }

    /// Whether registers are spilled. PTX does not say, and a cubin of CUDA 12 may not.
    pub fn spills(&self) -> Option<bool> {
        (self.tells_spills || self.figures.spills).then_some(self.figures.spills)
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
        let mut figures = self.figures;
        if self.may_hold_reserve {
            figures.static_smem = less_reserve(figures.static_smem, cc);
        }
        self.assumptions.add_to(figures)
    }
}

/// From sm_90 on, the shared size of linked code includes the 1024 bytes that the system reserves.
pub(crate) fn less_reserve(bytes: u32, cc: Cc) -> u32 {
    if cc.major() >= 9 { bytes.saturating_sub(1024) } else { bytes }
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
