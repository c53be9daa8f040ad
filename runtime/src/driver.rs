//! Driver calls that an old driver, or cudarc built for an old CUDA, does not have.
//!
//! cudarc panics at a missing symbol, and this crate cannot see its version features. So these are
//! looked up in the library that cudarc has loaded. Signatures and layouts follow `cuda.h`.

use cudarc::driver::sys::{CUfunction, CUresult, CUstream};
use cudarc::driver::{CudaFunction, DriverError, LaunchConfig};
use libloading::Library;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::marker::PhantomData;
use std::sync::LazyLock;

pub(crate) type LaunchEx =
    unsafe extern "C" fn(&ClusterConfig, CUfunction, *mut *mut c_void, *mut *mut c_void) -> CUresult;
type ClusterQuery = unsafe extern "C" fn(&mut c_int, CUfunction, &ClusterConfig) -> CUresult;

/// The calls for clusters, from CUDA 11.8.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Clusters {
    pub(crate) launch: LaunchEx,
    max_size: ClusterQuery,
    max_active: ClusterQuery,
    // cudarc has these two, but not the attribute numbers for clusters.
    get_attribute: unsafe extern "C" fn(&mut c_int, c_int, CUfunction) -> CUresult,
    set_attribute: unsafe extern "C" fn(CUfunction, c_int, c_int) -> CUresult,
}

#[derive(Default)]
struct Optional {
    clusters: Option<Clusters>,
    /// From CUDA 12.4.
    param_info: Option<unsafe extern "C" fn(CUfunction, usize, &mut usize, &mut usize) -> CUresult>,
    /// From CUDA 13.2.
    param_count: Option<unsafe extern "C" fn(CUfunction, &mut usize) -> CUresult>,
    /// From CUDA 12.3.
    name: Option<unsafe extern "C" fn(&mut *const c_char, CUfunction) -> CUresult>,
    /// Keeps the pointers above valid.
    _library: Option<Library>,
}

/// Only touched once there is a `CudaFunction`, so the driver is loaded by then.
static OPTIONAL: LazyLock<Optional> = LazyLock::new(|| {
    let Some(library) = loaded_driver() else { return Optional::default() };
    macro_rules! symbol {
        ($name:literal) => {
            // SAFETY: the field that this is assigned to has the signature that `cuda.h` declares.
            unsafe { library.get($name) }.ok().map(|symbol| *symbol)
        };
    }
    let clusters = || {
        Some(Clusters {
            launch: symbol!("cuLaunchKernelEx")?,
            max_size: symbol!("cuOccupancyMaxPotentialClusterSize")?,
            max_active: symbol!("cuOccupancyMaxActiveClusters")?,
            get_attribute: symbol!("cuFuncGetAttribute")?,
            set_attribute: symbol!("cuFuncSetAttribute")?,
        })
    };
    Optional {
        clusters: clusters(),
        param_info: symbol!("cuFuncGetParamInfo"),
        param_count: symbol!("cuFuncGetParamCount"),
        name: symbol!("cuFuncGetName"),
        _library: Some(library),
    }
});

/// Never loads a library: a second driver would not know cudarc's handles.
#[cfg(unix)]
fn loaded_driver() -> Option<Library> {
    use libloading::os::unix;
    // Its value on Linux, the only Unix with a CUDA driver.
    const RTLD_NOLOAD: c_int = 4;
    // SAFETY: with `RTLD_NOLOAD` no library is loaded, so no initialiser runs.
    let open = |name| unsafe { unix::Library::open(Some(name), unix::RTLD_LAZY | RTLD_NOLOAD) }.ok();
    ["libcuda.so", "libcuda.so.1"].into_iter().find_map(open).map(Library::from)
}

#[cfg(windows)]
fn loaded_driver() -> Option<Library> {
    libloading::os::windows::Library::open_already_loaded("nvcuda.dll").ok().map(Library::from)
}

pub(crate) const LISTING: &str = "list the kernel's parameters";

/// The sizes of a function's parameters, where the driver can tell.
pub(crate) fn param_sizes(function: &CudaFunction) -> Result<Option<Vec<usize>>, DriverError> {
    let Some(param_info) = OPTIONAL.param_info else { return Ok(None) };
    // Without a count, only a call that fails tells the end, and compute-sanitizer reports every such call.
    let (mut sizes, mut count) = (Vec::new(), usize::MAX);
    // SAFETY: `function` keeps its handle alive.
    match OPTIONAL.param_count.map(|param_count| unsafe { param_count(function.cu_function(), &mut count) }) {
        None | Some(CUresult::CUDA_SUCCESS) => {}
        Some(CUresult::CUDA_ERROR_NOT_SUPPORTED) => return Ok(None),
        Some(error) => return Err(DriverError(error)),
    }
    while sizes.len() < count {
        let (mut offset, mut size) = (0, 0);
        // SAFETY: `function` keeps its handle alive.
        match unsafe { param_info(function.cu_function(), sizes.len(), &mut offset, &mut size) } {
            CUresult::CUDA_SUCCESS => sizes.push(size),
            // The index is past the last parameter.
            CUresult::CUDA_ERROR_INVALID_VALUE if count == usize::MAX => break,
            CUresult::CUDA_ERROR_NOT_SUPPORTED => return Ok(None),
            error => return Err(DriverError(error)),
        }
    }
    Ok(Some(sizes))
}

/// For error messages.
pub(crate) fn function_name(function: &CudaFunction) -> String {
    known_name(function).unwrap_or_else(|| "a kernel of unknown name".into())
}

fn known_name(function: &CudaFunction) -> Option<String> {
    let (get_name, mut name) = (OPTIONAL.name?, std::ptr::null());
    // SAFETY: `function` keeps its handle alive.
    unsafe { get_name(&mut name, function.cu_function()) }.result().ok()?;
    // SAFETY: the driver's string ends in a NUL and lives as long as the module.
    (!name.is_null()).then(|| unsafe { CStr::from_ptr(name) }.to_string_lossy().into_owned())
}

impl Clusters {
    pub(crate) fn get() -> Option<Clusters> {
        OPTIONAL.clusters
    }

    /// The cluster of `__cluster_dims__`.
    pub(crate) fn required(&self, function: &CudaFunction) -> Result<Option<[u32; 3]>, DriverError> {
        const REQUIRED_CLUSTER_DIMS: [c_int; 3] = [11, 12, 13];
        let mut dims = [0; 3];
        for (size, attribute) in dims.iter_mut().zip(REQUIRED_CLUSTER_DIMS) {
            // SAFETY: `function` keeps its handle alive.
            unsafe { (self.get_attribute)(size, attribute, function.cu_function()) }.result()?;
        }
        Ok(dims.iter().all(|&size| size > 0).then(|| dims.map(c_int::unsigned_abs)))
    }

    /// Whether it cannot be launched without a cluster.
    pub(crate) fn are_needed(&self, function: &CudaFunction) -> Result<bool, DriverError> {
        const CLUSTER_SIZE_MUST_BE_SET: c_int = 10;
        let mut answer = 0;
        // SAFETY: `function` keeps its handle alive.
        unsafe { (self.get_attribute)(&mut answer, CLUSTER_SIZE_MUST_BE_SET, function.cu_function()) }
            .result()?;
        Ok(answer != 0)
    }

    pub(crate) fn allow_non_portable(&self, function: &CudaFunction) -> Result<(), DriverError> {
        const NON_PORTABLE_CLUSTER_SIZE_ALLOWED: c_int = 14;
        // SAFETY: `function` keeps its handle alive.
        unsafe { (self.set_attribute)(function.cu_function(), NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1) }.result()
    }

    pub(crate) fn max_size(&self, function: &CudaFunction, config: LaunchConfig) -> Result<u32, DriverError> {
        ask(self.max_size, function, &ClusterConfig::new(config, std::ptr::null_mut(), &[]))
    }

    /// The clusters that the device holds at once. The grid of `config` is one cluster.
    pub(crate) fn max_active(
        &self,
        function: &CudaFunction,
        config: LaunchConfig,
    ) -> Result<u32, DriverError> {
        let attributes = [Attribute::cluster(config.grid_dim.into())];
        ask(self.max_active, function, &ClusterConfig::new(config, std::ptr::null_mut(), &attributes))
    }
}

fn ask(query: ClusterQuery, function: &CudaFunction, config: &ClusterConfig) -> Result<u32, DriverError> {
    let mut answer = 0;
    // SAFETY: `function` keeps its handle alive, and a null stream stands for the current context.
    unsafe { query(&mut answer, function.cu_function(), config) }.result()?;
    Ok(answer.max(0).unsigned_abs())
}

/// `CUlaunchConfig`.
#[repr(C)]
pub(crate) struct ClusterConfig<'a> {
    grid: [u32; 3],
    block: [u32; 3],
    smem_bytes: u32,
    stream: CUstream,
    attributes: *const Attribute,
    attribute_count: u32,
    borrowed: PhantomData<&'a [Attribute]>,
}

impl<'a> ClusterConfig<'a> {
    pub(crate) fn new(config: LaunchConfig, stream: CUstream, attributes: &'a [Attribute]) -> Self {
        ClusterConfig {
            grid: config.grid_dim.into(),
            block: config.block_dim.into(),
            smem_bytes: config.shared_mem_bytes,
            stream,
            attributes: if attributes.is_empty() { std::ptr::null() } else { attributes.as_ptr() },
            borrowed: PhantomData,
            attribute_count: attributes.len() as u32,
        }
    }
}

/// `CUlaunchAttribute`: an id, padding, and a union of 64 bytes.
#[repr(C, align(8))]
pub(crate) struct Attribute {
    id: u32,
    padding: u32,
    value: [u32; 16],
}

impl Attribute {
    pub(crate) const COOPERATIVE: Attribute = Attribute::new(2, [1, 0, 0]);

    pub(crate) const fn cluster(dims: [u32; 3]) -> Attribute {
        Attribute::new(4, dims)
    }

    const fn new(id: u32, [x, y, z]: [u32; 3]) -> Attribute {
        Attribute { id, padding: 0, value: [x, y, z, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0] }
    }
}
