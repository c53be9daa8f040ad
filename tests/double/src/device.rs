//! One device: what it is, what it holds, and what has been asked of it.

use crate::{Limits, Status, require, status};
use std::collections::BTreeMap;
use std::ffi::CString;
use std::sync::atomic::{AtomicUsize, Ordering};

/// One GPU, with its primary context.
#[derive(Debug)]
pub struct Device {
    /// Its capability and limits.
    pub limits: Limits,
    /// Its SMs.
    pub sms: u32,
    /// Whether it launches cooperatively.
    pub is_cooperative: bool,
    /// The blocks of a cluster that it allows after the opt-in.
    pub max_cluster: u32,
    /// The CUDA version of its driver, as `cuDriverGetVersion` gives it, and the newest PTX that it reads.
    pub driver: (u32, (u32, u32)),
    /// Kernels that every module has, in place of its own.
    pub functions: Vec<Function>,
    /// Every call so far, those that failed too.
    pub calls: Vec<Call>,
    /// Makes the call with this index in `calls` fail.
    pub fail_at: Option<(usize, Status)>,
    /// The error of a kernel that has failed, which every later call in the context returns.
    pub sticky: Option<Status>,
    /// Handles to give out, from the last, before new ones. A real driver reuses those that it has freed.
    pub next_handles: Vec<usize>,
    /// The bytes of each module that was loaded.
    pub images: Vec<Vec<u8>>,
    pub(crate) objects: BTreeMap<usize, Object>,
    pub(crate) references: usize,
    pub(crate) capturing: Option<usize>,
}

#[derive(Debug)]
pub(crate) enum Object {
    Stream,
    Event,
    Graph,
    Memory(Vec<u8>),
    UnifiedMemory,
    /// By its index in `images`.
    Module(usize),
    /// With its module.
    Function(usize, Function),
}

/// A kernel as the driver sees it.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs)]
pub struct Function {
    pub name: CString,
    pub regs: u32,
    pub static_smem: u32,
    pub launch_bounds: Option<u32>,
    pub required_block: Option<[u32; 3]>,
    pub required_cluster: Option<[u32; 3]>,
    pub needs_cluster: bool,
    /// Whether it has `__block_size__`. Its grid then counts clusters, and a block of 1 stands for its own.
    pub counts_clusters: bool,
    pub param_sizes: Vec<usize>,
    pub opted_in_smem: Option<u32>,
    pub carveout: Option<i32>,
    pub allows_large_clusters: bool,
    /// A `CUsharedMemoryMode`.
    pub smem_mode: u32,
    /// As in `compute_75`. `None` stands for the device's own.
    pub virtual_arch: Option<u32>,
    pub effect: Effect,
}

/// What a launch of a kernel does. A number is added to the `u64` that its first parameter points to.
#[derive(Clone, Copy, Debug, Default)]
#[allow(missing_docs)]
pub enum Effect {
    #[default]
    Nothing,
    AddsThreads,
    /// The last 8 bytes of its last parameter, or all if there are fewer.
    AddsLastWord,
    Traps,
}

/// One call to the driver.
#[derive(Clone, Debug, Default, PartialEq)]
#[allow(missing_docs)]
pub struct Call {
    pub name: &'static str,
    pub status: Status,
    pub stream: usize,
    pub event: usize,
    /// For a launch that the driver accepted.
    pub launch: Option<Launch>,
}

/// What a kernel would have been run with.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Launch {
    pub kernel: String,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub smem: u32,
    pub cluster: Option<[u32; 3]>,
    pub is_cooperative: bool,
    pub is_dependent: bool,
    pub args: Vec<Vec<u8>>,
}

impl Function {
    /// A kernel with 32 registers and parameters of these sizes.
    pub fn new(name: &str, param_sizes: &[usize]) -> Function {
        Function {
            name: CString::new(name).expect("no NUL"),
            regs: 32,
            param_sizes: param_sizes.into(),
            ..Function::default()
        }
    }

    /// Its `CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES`.
    pub(crate) fn opt_in(&self) -> u32 {
        self.opted_in_smem.unwrap_or((48 * 1024_u32).saturating_sub(self.static_smem))
    }

    pub(crate) fn dynamic_smem_limit(&self, limits: &Limits) -> u32 {
        match self.smem_mode {
            0 => self.opt_in(),
            1 => (48 * 1024_u32).saturating_sub(self.static_smem),
            _ => limits.smem_per_block_optin - self.static_smem,
        }
    }
}

/// What `cuda.h` forbids while a stream is captured in the global mode.
const NOT_WHILE_CAPTURING: [&str; 4] = ["cuCtxSynchronize", "cuStreamSynchronize", "cuMemAlloc", "cuMemFree"];

impl Device {
    /// A device with nothing on it.
    pub fn new(limits: Limits, sms: u32) -> Device {
        Device {
            limits,
            sms,
            is_cooperative: limits.major >= 6,
            max_cluster: 16,
            driver: (13050, (9, 5)),
            functions: Vec::new(),
            calls: Vec::new(),
            fail_at: None,
            sticky: None,
            next_handles: Vec::new(),
            images: Vec::new(),
            objects: BTreeMap::new(),
            references: 0,
            capturing: None,
        }
    }

    /// The references to its context, and the streams, events, buffers and modules, that are still alive.
    pub fn alive(&self) -> usize {
        self.references + self.objects.len()
    }

    /// The function with this handle, with what has been set on it.
    pub fn function(&mut self, handle: usize) -> Result<&mut Function, Status> {
        match self.objects.get_mut(&handle) {
            Some(Object::Function(_, function)) => Ok(function),
            _ => Err(status::INVALID_HANDLE),
        }
    }

    pub(crate) fn enter(&mut self, name: &'static str) -> Result<(), Status> {
        self.calls.push(Call { name, ..Call::default() });
        if let Some((_, failure)) = self.fail_at.take_if(|(index, _)| *index == self.calls.len() - 1) {
            return Err(failure);
        }
        // A program can still find its context, and let go of it.
        let is_spared = name.starts_with("cuDevice") || name.ends_with("Current");
        self.sticky.filter(|_| !is_spared).map_or(Ok(()), Err)?;
        require(
            self.capturing.is_none() || !NOT_WHILE_CAPTURING.contains(&name),
            status::STREAM_CAPTURE_UNSUPPORTED,
        )
    }

    pub(crate) fn this_call(&mut self) -> &mut Call {
        self.calls.last_mut().expect("`enter` has added one")
    }

    /// Handles are unique in the process, and far enough apart to be addresses.
    pub(crate) fn create(&mut self, object: Object) -> usize {
        static NEXT: AtomicUsize = AtomicUsize::new(1);
        let handle = self.next_handles.pop().unwrap_or_else(|| NEXT.fetch_add(1, Ordering::Relaxed) << 32);
        self.objects.insert(handle, object);
        handle
    }

    pub(crate) fn destroy(&mut self, handle: usize) -> Result<(), Status> {
        self.objects.remove(&handle).map(drop).ok_or(status::INVALID_HANDLE)
    }

    /// Notes the stream of this call. 0 to 2 are the default streams.
    pub(crate) fn on_stream(&mut self, stream: usize) -> Result<(), Status> {
        self.this_call().stream = stream;
        require(
            stream <= 2 || matches!(self.objects.get(&stream), Some(Object::Stream)),
            status::INVALID_HANDLE,
        )
    }
}
