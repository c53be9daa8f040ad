//! Loads a module or one of its kernels, and says why the driver has refused.

use crate::Error;
use crate::driver::device;
use crate::driver::optional;
use crate::model::error::Words;
use crate::module::symbols;
use cudarc::driver::sys::{self, CUjit_option, CUresult};
use cudarc::driver::{CudaContext, CudaFunction, CudaModule, DriverError, result};
use cudarc::nvrtc::Ptx;
use launch_config_arch::Cc;
use std::ffi::CStr;
use std::sync::Arc;

/// PTX names its version and its target before anything else but comments.
const HEAD_BYTES: usize = 4096;
/// The driver cuts a longer log short.
const LOG_BYTES: usize = 8192;

/// Loads a module as [`CudaContext::load_module`] does, and explains a refusal.
///
/// ```no_run
/// # use cudarc::{driver::CudaContext, nvrtc::Ptx};
/// let context = CudaContext::new(0)?;
/// let module = launch_config::load_module(&context, Ptx::from_file("kernels.ptx"))?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// [`Error::Driver`]. For PTX that is newer than the driver, its message has both versions and what to do. For a
/// module without code for the device, it has the target to compile for. For PTX with a mistake in it, it has
/// the driver's log.
pub fn load_module(context: &Arc<CudaContext>, ptx: Ptx) -> Result<Arc<CudaModule>, Error> {
    context.load_module(ptx.clone()).map_err(|source| Error::Driver {
        action: "load the module",
        source,
        cause: cause(source, &image(&ptx).unwrap_or_default()),
    })
}

/// Finds a kernel as [`CudaModule::load_function`] does, and explains a failure.
///
/// ```no_run
/// # fn run(module: std::sync::Arc<cudarc::driver::CudaModule>) -> Result<(), launch_config::Error> {
/// let function = launch_config::load_function(&module, "saxpy")?;
/// # Ok(()) }
/// ```
///
/// # Errors
/// [`Error::Load`], with the name. For a missing kernel, a driver of CUDA 12.4 or later adds the nearest names in
/// the module, and the C++ symbol that is likely meant.
pub fn load_function(module: &Arc<CudaModule>, name: &str) -> Result<CudaFunction, Error> {
    const NOT_FOUND: DriverError = DriverError(CUresult::CUDA_ERROR_NOT_FOUND);
    // cudarc panics at a NUL in the name, and no kernel has one.
    let function = if name.contains('\0') { Err(NOT_FOUND) } else { module.load_function(name) };
    function.map_err(|source| {
        let cause = match source {
            NOT_FOUND => Some(symbols::missing(name, optional::function_names(module).as_deref()).into()),
            // With lazy loading, the driver looks at a module's code only now.
            _ => cause(source, &[]),
        };
        Error::Load { kernel: name.into(), source, cause }
    })
}

/// The bytes of a module. `Ptx` tells its kind only in its `Debug` output, and `to_src` panics for some kinds.
fn image(ptx: &Ptx) -> Option<Vec<u8>> {
    if let Some(compiled) = ptx.as_bytes() {
        return Some(compiled.into());
    }
    match format!("{ptx:?}").strip_prefix("Ptx(")?.strip_suffix("))")?.split_once('(')? {
        ("Src", _) => Some(ptx.to_src().into()),
        ("File", path) => std::fs::read(path.trim_matches('"').replace("\\\\", "\\")).ok(),
        (_, bytes) => bytes.trim_matches(['[', ']']).split(", ").map(|byte| byte.parse().ok()).collect(),
    }
}

/// Loads the module once more, for the errors of the driver's compiler: cudarc's own call asks for no log.
fn log(image: &[u8]) -> Option<String> {
    // Only PTX is sure to be whole, since a NUL ends it.
    let ptx = [str::from_utf8(image).ok().filter(|ptx| !ptx.is_empty())?, "\0"].concat();
    let (mut log, mut module) = (vec![0_u8; LOG_BYTES], std::ptr::null_mut());
    let mut options =
        [CUjit_option::CU_JIT_ERROR_LOG_BUFFER, CUjit_option::CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
    let mut values = [log.as_mut_ptr().cast(), std::ptr::without_provenance_mut(LOG_BYTES - 1)];
    // SAFETY: both arrays have two elements, and `log` has the bytes that the second names. Nothing else has `module`.
    unsafe {
        let status = sys::cuModuleLoadDataEx(
            &mut module,
            ptx.as_ptr().cast(),
            2,
            options.as_mut_ptr(),
            values.as_mut_ptr(),
        );
        _ = status.result().and_then(|()| result::module::unload(module));
    }
    let log = CStr::from_bytes_until_nul(&log).ok()?.to_string_lossy();
    let notes = String::from_iter(log.trim().lines().map(|line| format!("\n  = note: {line}")));
    (!notes.is_empty()).then(|| format!("the PTX does not compile{notes}"))
}

/// Why the driver has refused a module. `image` is empty where the code is not at hand.
#[cold]
pub(crate) fn cause(error: DriverError, image: &[u8]) -> Words {
    const NO_BINARY_FOR_GPU: u32 = 209;
    const INVALID_PTX: u32 = 218;
    const UNSUPPORTED_PTX_VERSION: u32 = 222;
    let text = String::from_utf8_lossy(&image[..image.len().min(HEAD_BYTES)]);
    let directive = |name| {
        text.lines().find_map(|line| {
            line.trim().strip_prefix(name)?.split([' ', '\t', ',']).find(|word| !word.is_empty())
        })
    };
    let version = directive(".version").and_then(|version| version.split_once('.'));
    let version = version.and_then(|(major, minor)| major.parse().ok().zip(minor.parse().ok()));
    let words = match error.0 as u32 {
        UNSUPPORTED_PTX_VERSION => too_new(version, driver_version()?),
        code @ (INVALID_PTX | NO_BINARY_FOR_GPU) => {
            let ((handle, cc), built) = (device::current().ok()?, directive(".target").and_then(Cc::parse));
            let what = match built {
                Some(built) if !built.ptx_loads_on(cc) => {
                    format!("the PTX is for cc {built}, which does not run")
                }
                _ if code == NO_BINARY_FOR_GPU => "there is no code that runs".into(),
                _ => return log(image).map(Into::into),
            };
            format!("{what} on {}; compile it with `-arch=sm_{}`", device::describe(handle, cc), cc.sm())
        }
        _ => return None,
    };
    Some(words.into())
}

type Version = (u32, u32);

fn too_new(ptx: Option<Version>, cuda: Version) -> String {
    let text = |(major, minor): Version| format!("{major}.{minor}");
    let (ptx, newest, cuda) = (
        ptx.map_or("newer".into(), |ptx| format!("version {}", text(ptx))),
        text(newest_ptx(cuda)),
        text(cuda),
    );
    format!(
        "the PTX is {ptx}, but the driver is that of CUDA {cuda} and reads versions up to {newest}; update the driver, or compile with a toolkit or NVRTC of CUDA {cuda} or older"
    )
}

fn driver_version() -> Option<Version> {
    let mut version = 0;
    // SAFETY: the pointer is to a live `c_int`.
    unsafe { sys::cuDriverGetVersion(&mut version) }.result().ok()?;
    Some((version.unsigned_abs() / 1000, version.unsigned_abs() % 1000 / 10))
}

/// Source: "Release Notes" in the PTX ISA manual.
fn newest_ptx(cuda: Version) -> Version {
    match cuda {
        (12, minor @ 6..) => (8, minor - 1),
        (major, minor) => (major.saturating_sub(4), minor),
    }
}
