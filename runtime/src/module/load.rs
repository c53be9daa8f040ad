//! Loads a module or one of its kernels, and says why the driver has refused.

use crate::Error;
use crate::driver::device;
use crate::driver::optional;
use crate::model::error::Words;
use crate::model::setting::{SETTING, Setting};
use crate::module::known::{self, Known};
use crate::module::symbols;
use cudarc::driver::sys::{self, CUjit_option, CUresult};
use cudarc::driver::{CudaContext, CudaFunction, CudaModule, DriverError, result};
use cudarc::nvrtc::Ptx;
use launch_config_arch::Cc;
use std::borrow::Cow;
use std::ffi::CStr;
use std::io::Write;
use std::sync::Arc;

/// The driver cuts a longer log short.
const LOG_BYTES: usize = 8192;

/// Loads a module as [`CudaContext::load_module`] does, keeps its PTX for the dry run, and explains a refusal.
///
/// The PTX is not parsed here. It is freed by the first load after the module is dropped.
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
    load(context, "load the module", text(&ptx).map(Cow::from), ptx)
}

/// `text` is that of `ptx`, unless that is compiled code.
pub(crate) fn load(
    context: &Arc<CudaContext>,
    action: &'static str,
    text: Option<Cow<'static, str>>,
    ptx: Ptx,
) -> Result<Arc<CudaModule>, Error> {
    let refused =
        |source| Error::Driver { action, source, cause: cause(source, text.as_deref().unwrap_or("")) };
    let module = context.load_module(ptx).map_err(refused)?;
    known::keep(&module, text.filter(|_| *SETTING != Setting::Off));
    Ok(module)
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
    let function = function.inspect(|function| _ = Known::of(function).name.set(Some(name.into())));
    function.map_err(|source| {
        let cause = match source {
            NOT_FOUND => Some(symbols::missing(name, optional::function_names(module).as_deref()).into()),
            // With lazy loading, the driver looks at a module's code only now.
            _ => cause(source, ""),
        };
        Error::Load { kernel: name.into(), source, cause }
    })
}

/// The PTX of a module, or `None` for compiled code. `Ptx` tells its kind only in its `Debug` output, and `to_src`
/// panics for some kinds.
fn text(ptx: &Ptx) -> Option<String> {
    // Formatting ends when this is full, so a large module costs no more than a small one.
    let mut head = [0; 20];
    _ = write!(&mut head[..], "{ptx:?}");
    let inside = || Some(format!("{ptx:?}").strip_suffix("))")?.splitn(3, '(').nth(2)?.to_owned());
    let bytes = match ptx.as_bytes() {
        Some(compiled) => compiled.into(),
        None if head.starts_with(b"Ptx(Src(") => return Some(ptx.to_src()),
        None if head.starts_with(b"Ptx(File(") => {
            std::fs::read(unescaped(inside()?.trim_matches('"'))?).ok()?
        }
        // A cubin and a fatbin start with these bytes.
        None if head.starts_with(b"Ptx(Binary([127, ") || head.starts_with(b"Ptx(Binary([80, 237") => {
            return None;
        }
        None => {
            let list = inside()?;
            list.trim_matches(['[', ']']).split(", ").map(|byte| byte.parse().ok()).collect::<Option<_>>()?
        }
    };
    as_text(&bytes).map(Into::into)
}

/// Undoes `Debug` for a path. That escapes a backslash, a quote, and an accent that is a character of its own.
fn unescaped(text: &str) -> Option<String> {
    let Some((before, rest)) = text.split_once('\\') else { return Some(text.into()) };
    let (character, after) = match rest.strip_prefix("u{").and_then(|rest| rest.split_once('}')) {
        Some((digits, after)) => (char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, after),
        None => (rest.chars().next()?, rest.get(1..)?),
    };
    Some(format!("{before}{character}{}", unescaped(after)?))
}

/// The text up to the first NUL, where the driver stops too; or `None` for compiled code.
pub(crate) fn as_text(image: &[u8]) -> Option<Cow<'_, str>> {
    let is_compiled = image.starts_with(b"\x7fELF") || image.starts_with(b"\x50\xed\x55\xba");
    let text = CStr::from_bytes_until_nul(image).map_or(image, CStr::to_bytes);
    (!is_compiled).then(|| String::from_utf8_lossy(text))
}

/// Loads the module once more, for the errors of the driver's compiler: cudarc's own call asks for no log.
fn log(ptx: &str) -> Option<String> {
    let ptx = [Some(ptx).filter(|ptx| !ptx.is_empty())?, "\0"].concat();
    let (mut log, mut module) = (vec![0_u8; LOG_BYTES], std::ptr::null_mut());
    let mut options =
        [CUjit_option::CU_JIT_ERROR_LOG_BUFFER, CUjit_option::CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
    let mut values = [log.as_mut_ptr().cast(), std::ptr::without_provenance_mut(LOG_BYTES - 1)];
    // SAFETY: both arrays have two elements, and `log` has the bytes that the second names. Nothing else has `module`.
    unsafe {
        let (options, values) = (options.as_mut_ptr(), values.as_mut_ptr());
        let status = sys::cuModuleLoadDataEx(&mut module, ptx.as_ptr().cast(), 2, options, values);
        _ = status.result().and_then(|()| result::module::unload(module));
    }
    let log = CStr::from_bytes_until_nul(&log).ok()?.to_string_lossy();
    let notes = String::from_iter(log.trim().lines().map(|line| format!("\n  = note: {line}")));
    (!notes.is_empty()).then(|| format!("the PTX does not compile{notes}"))
}

/// Why the driver has refused a module. `text` is empty where no PTX is at hand.
#[cold]
fn cause(error: DriverError, text: &str) -> Words {
    const NO_BINARY_FOR_GPU: u32 = 209;
    const INVALID_PTX: u32 = 218;
    const UNSUPPORTED_PTX_VERSION: u32 = 222;
    let directive = |name| {
        let rest = text.lines().find_map(|line| line.trim().strip_prefix(name))?;
        rest.split([' ', '\t', ',']).find(|word| !word.is_empty())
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
                _ => return log(text).map(Into::into),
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
    let ptx = ptx.map_or("newer".into(), |ptx| format!("version {}", text(ptx)));
    let (newest, cuda) = (text(newest_ptx(cuda)), text(cuda));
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
