//! Driver calls that an old driver, or cudarc built for an old CUDA, does not have.
//!
//! cudarc panics at a missing symbol, and this crate cannot see its version features. So these are
//! looked up in the library that cudarc has loaded. Signatures and layouts follow `cuda.h`.

use crate::driver::handles;
use cudarc::driver::sys::{CUfunction, CUmodule, CUresult, CUstream};
use cudarc::driver::{CudaFunction, CudaModule, DriverError, LaunchConfig};
use libloading::Library;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::LazyLock;

pub(crate) type LaunchEx =
    unsafe extern "C" fn(&ExtendedConfig, CUfunction, *mut *mut c_void, *mut *mut c_void) -> CUresult;
type Answer<T> = Result<T, DriverError>;
type ClusterQuery = unsafe extern "C" fn(&mut c_int, CUfunction, &ExtendedConfig) -> CUresult;

/// The calls for launches with attributes, such as a cluster. From CUDA 11.8.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extended {
    pub(crate) launch: LaunchEx,
    max_size: ClusterQuery,
    max_active: ClusterQuery,
    // cudarc has these two, but not the newer attributes.
    get_attribute: unsafe extern "C" fn(&mut c_int, c_int, CUfunction) -> CUresult,
    set_attribute: unsafe extern "C" fn(CUfunction, c_int, c_int) -> CUresult,
}

/// A call of the driver, if it has one of that name.
///
/// # Safety
/// `T` must be the signature that `cuda.h` declares for it.
unsafe fn symbol<T: Copy>(name: &str) -> Option<T> {
    // Only touched once there is a module, so the driver is loaded by then. It stays loaded.
    static DRIVER: LazyLock<Option<Library>> = LazyLock::new(loaded_driver);
    // SAFETY: the caller's promise.
    unsafe { DRIVER.as_ref()?.get(name) }.ok().map(|symbol| *symbol)
}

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

/// The count of a function's parameters, which a driver tells from CUDA 13.2.
pub(crate) fn param_count(function: &CudaFunction) -> Answer<Option<usize>> {
    type Count = unsafe extern "C" fn(CUfunction, &mut usize) -> CUresult;
    let (handle, mut count) = (handles::of_function(function), 0);
    // SAFETY: that is the call's signature, and `function` keeps its handle alive.
    match unsafe { symbol::<Count>("cuFuncGetParamCount").map(|ask| ask(handle, &mut count)) } {
        None | Some(CUresult::CUDA_ERROR_NOT_SUPPORTED) => Ok(None),
        Some(status) => status.result().map(|()| Some(count)),
    }
}

/// The sizes of a function's parameters, up to `most` of them, which a driver tells from CUDA 12.4.
pub(crate) fn param_sizes(function: &CudaFunction, most: usize) -> Answer<Option<Vec<usize>>> {
    type Info = unsafe extern "C" fn(CUfunction, usize, &mut usize, &mut usize) -> CUresult;
    // SAFETY: that is the call's signature.
    let Some(ask) = (unsafe { symbol::<Info>("cuFuncGetParamInfo") }) else { return Ok(None) };
    let (mut sizes, mut offset, mut size) = (Vec::new(), 0, 0);
    while sizes.len() < most {
        // SAFETY: `function` keeps its handle alive.
        match unsafe { ask(handles::of_function(function), sizes.len(), &mut offset, &mut size) } {
            CUresult::CUDA_SUCCESS => sizes.push(size),
            // The index is past the last parameter.
            CUresult::CUDA_ERROR_INVALID_VALUE => break,
            CUresult::CUDA_ERROR_NOT_SUPPORTED => return Ok(None),
            error => return Err(DriverError(error)),
        }
    }
    Ok(Some(sizes))
}

// Values of `CUsharedMemoryMode`. The last one is the first of two that allow oversized shared memory.
pub(crate) const DEFAULT_SMEM_MODE: u32 = 0;
pub(crate) const PORTABLE_SMEM: u32 = 1;
pub(crate) const OVERSIZED_SMEM: u32 = 3;

/// The function's shared-memory mode. The call fails on a driver without modes, so make it only to explain or
/// to overrule a refusal.
pub(crate) fn smem_mode(function: &CudaFunction) -> u32 {
    const SHARED_MEMORY_MODE: c_int = 17;
    let mode = Extended::get().and_then(|calls| calls.attribute(function, SHARED_MEMORY_MODE).ok());
    mode.unwrap_or(DEFAULT_SMEM_MODE)
}

/// The symbols of a module's kernels, which a driver tells from CUDA 12.4.
pub(crate) fn function_names(module: &CudaModule) -> Option<Vec<String>> {
    type Count = unsafe extern "C" fn(&mut u32, CUmodule) -> CUresult;
    type List = unsafe extern "C" fn(*mut CUfunction, u32, CUmodule) -> CUresult;
    let (handle, mut count) = (handles::of_module(module)?, 0);
    // SAFETY: that is the call's signature, and `module` keeps its handle alive.
    unsafe { symbol::<Count>("cuModuleGetFunctionCount")?(&mut count, handle) }.result().ok()?;
    let mut functions = vec![std::ptr::null_mut(); count as usize];
    if count > 0 {
        let list = functions.as_mut_ptr();
        // SAFETY: the same, and `functions` has room for `count` handles.
        let status = unsafe { symbol::<List>("cuModuleEnumerateFunctions")?(list, count, handle) };
        status.result().ok()?;
    }
    // SAFETY: a module keeps its functions alive.
    functions.into_iter().map(|function| unsafe { name_of(function) }).collect()
}

/// A function's symbol, which a driver tells from CUDA 12.3.
///
/// # Safety
/// The function's module must be loaded.
pub(crate) unsafe fn name_of(function: CUfunction) -> Option<String> {
    type Name = unsafe extern "C" fn(&mut *const c_char, CUfunction) -> CUresult;
    let mut name = std::ptr::null();
    // SAFETY: that is the call's signature, and the rest is the caller's promise.
    unsafe { symbol::<Name>("cuFuncGetName")?(&mut name, function) }.result().ok()?;
    // SAFETY: the driver's string ends in a NUL and lives as long as the module.
    (!name.is_null()).then(|| unsafe { CStr::from_ptr(name) }.to_string_lossy().into_owned())
}

impl Extended {
    pub(crate) fn get() -> Option<Extended> {
        // SAFETY: each field has the signature of its call.
        static CALLS: LazyLock<Option<Extended>> = LazyLock::new(|| unsafe {
            Some(Extended {
                launch: symbol("cuLaunchKernelEx")?,
                max_size: symbol("cuOccupancyMaxPotentialClusterSize")?,
                max_active: symbol("cuOccupancyMaxActiveClusters")?,
                get_attribute: symbol("cuFuncGetAttribute")?,
                set_attribute: symbol("cuFuncSetAttribute")?,
            })
        });
        *CALLS
    }

    fn attribute(&self, function: &CudaFunction, attribute: c_int) -> Answer<u32> {
        let mut answer = 0;
        // SAFETY: `function` keeps its handle alive.
        unsafe { (self.get_attribute)(&mut answer, attribute, handles::of_function(function)) }.result()?;
        Ok(answer.max(0).unsigned_abs())
    }

    /// The cluster of `__cluster_dims__`.
    pub(crate) fn required_cluster(&self, function: &CudaFunction) -> Answer<Option<[u32; 3]>> {
        const REQUIRED_CLUSTER_DIMS: [c_int; 3] = [11, 12, 13];
        let [x, y, z] = REQUIRED_CLUSTER_DIMS.map(|attribute| self.attribute(function, attribute));
        Ok(Some([x?, y?, z?]).filter(|dims| !dims.contains(&0)))
    }

    /// Whether the kernel cannot be launched without a cluster.
    pub(crate) fn needs_cluster(&self, function: &CudaFunction) -> Answer<bool> {
        const CLUSTER_SIZE_MUST_BE_SET: c_int = 10;
        Ok(self.attribute(function, CLUSTER_SIZE_MUST_BE_SET)? != 0)
    }

    pub(crate) fn allow_non_portable(&self, function: &CudaFunction) -> Answer<()> {
        const NON_PORTABLE_CLUSTER_SIZE_ALLOWED: c_int = 14;
        // SAFETY: `function` keeps its handle alive.
        unsafe { (self.set_attribute)(handles::of_function(function), NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1) }
            .result()
    }

    /// The most blocks that a cluster can have.
    pub(crate) fn max_cluster(&self, function: &CudaFunction, config: LaunchConfig) -> Answer<u32> {
        ask(self.max_size, function, config, &[])
    }

    /// The clusters that the device holds at once. The grid of `config` is one cluster.
    pub(crate) fn max_active_clusters(&self, function: &CudaFunction, config: LaunchConfig) -> Answer<u32> {
        ask(self.max_active, function, config, &[Attribute::cluster(config.grid_dim.into())])
    }
}

fn ask(
    query: ClusterQuery,
    function: &CudaFunction,
    config: LaunchConfig,
    with: &[Attribute],
) -> Answer<u32> {
    let (config, mut answer) = (ExtendedConfig::new(config, std::ptr::null_mut(), with), 0);
    // SAFETY: `function` keeps its handle alive, and a null stream stands for the current context.
    unsafe { query(&mut answer, handles::of_function(function), &config) }.result()?;
    Ok(answer.max(0).unsigned_abs())
}

/// `CUlaunchConfig`.
#[repr(C)]
pub(crate) struct ExtendedConfig {
    grid: [u32; 3],
    block: [u32; 3],
    smem_bytes: u32,
    stream: CUstream,
    /// Points to the first of a slice.
    attributes: *const Attribute,
    attribute_count: u32,
}

impl ExtendedConfig {
    /// The attributes must outlive the call that gets the result.
    pub(crate) fn new(config: LaunchConfig, stream: CUstream, attributes: &[Attribute]) -> Self {
        ExtendedConfig {
            grid: config.grid_dim.into(),
            block: config.block_dim.into(),
            smem_bytes: config.shared_mem_bytes,
            stream,
            attributes: if attributes.is_empty() { std::ptr::null() } else { attributes.as_ptr() },
            attribute_count: attributes.len() as u32,
        }
    }
}

/// `CUlaunchAttribute`: an id, padding, and a union of 64 bytes.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(8))]
pub(crate) struct Attribute {
    id: u32,
    padding: u32,
    value: [u32; 16],
}

impl Attribute {
    pub(crate) const COOPERATIVE: Attribute = Attribute::new(2, [1, 0, 0]);
    /// `CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION`.
    pub(crate) const DEPENDENT: Attribute = Attribute::new(6, [1, 0, 0]);

    pub(crate) const fn cluster(dims: [u32; 3]) -> Attribute {
        Attribute::new(4, dims)
    }

    const fn new(id: u32, [x, y, z]: [u32; 3]) -> Attribute {
        Attribute { id, padding: 0, value: [x, y, z, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0] }
    }
}
