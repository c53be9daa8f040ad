//! Loads a module, and says why the driver has refused one.

use crate::error::Words;
use crate::{Error, device};
use cudarc::driver::{CudaContext, CudaModule, DriverError, sys};
use cudarc::nvrtc::Ptx;
use launch_config_arch::Cc;
use std::io::{Read, Write};
use std::sync::Arc;

/// PTX names its version and its target before anything else but comments.
const HEAD_BYTES: usize = 4096;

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
/// module without code for the device, it has the target to compile for.
pub fn load_module(context: &Arc<CudaContext>, ptx: Ptx) -> Result<Arc<CudaModule>, Error> {
    let head = head(&ptx);
    context.load_module(ptx).map_err(|source| Error::Driver {
        action: "load the module",
        source,
        cause: cause(source, &head),
    })
}

/// The first bytes of a module. `Ptx` tells its kind only in its `Debug` output, and `to_src` panics for some.
fn head(ptx: &Ptx) -> Vec<u8> {
    let mut shown = [0; 5 * HEAD_BYTES];
    // It stops when the buffer is full.
    _ = write!(&mut shown[..], "{ptx:?}");
    let shown = String::from_utf8_lossy(&shown);
    match shown.strip_prefix("Ptx(").and_then(|rest| rest.split_once('(')) {
        Some(("Src", text)) => {
            text.trim_start_matches('"').replace("\\n", "\n").replace("\\r", "\r").replace("\\t", "\t").into()
        }
        Some(("File", path)) => {
            let path = path.trim_end_matches(['\0', ')']).trim_matches('"').replace("\\\\", "\\");
            let mut head = Vec::new();
            _ = std::fs::File::open(path)
                .and_then(|file| file.take(HEAD_BYTES as u64).read_to_end(&mut head));
            head
        }
        Some((_, bytes)) => {
            bytes.trim_start_matches('[').split(", ").map_while(|byte| byte.parse().ok()).collect()
        }
        None => Vec::new(),
    }
}

/// Why the driver has refused code that starts with `head`, which is empty where the code is not at hand.
#[cold]
pub(crate) fn cause(error: DriverError, head: &[u8]) -> Words {
    const NO_BINARY_FOR_GPU: u32 = 209;
    const INVALID_PTX: u32 = 218;
    const UNSUPPORTED_PTX_VERSION: u32 = 222;
    let text = String::from_utf8_lossy(&head[..head.len().min(HEAD_BYTES)]);
    let directive = |name| {
        text.lines().find_map(|line| {
            line.trim().strip_prefix(name)?.split([' ', '\t', ',']).find(|word| !word.is_empty())
        })
    };
    let version = directive(".version").and_then(|version| version.split_once('.'));
    let version = version.and_then(|(major, minor)| major.parse().ok().zip(minor.parse().ok()));
    let words = match error.0 as u32 {
        UNSUPPORTED_PTX_VERSION => too_new(version, driver_version()?),
        // Drivers before CUDA 11.1 have no code of their own for PTX that is too new.
        INVALID_PTX if driver_version().is_some_and(|cuda| version > Some(newest_ptx(cuda))) => {
            too_new(version, driver_version()?)
        }
        code @ (INVALID_PTX | NO_BINARY_FOR_GPU) => {
            let ((handle, cc), built) = (device::current().ok()?, directive(".target").and_then(Cc::parse));
            let what = match built {
                Some(built) if !built.ptx_loads_on(cc) => {
                    format!("the PTX is for cc {built}, which does not run")
                }
                _ if code == NO_BINARY_FOR_GPU => "there is no code that runs".into(),
                _ => return None,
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
        (10, minor) => (6, minor + 3),
        (12, minor @ 6..) => (8, minor - 1),
        (major, minor) => (major.saturating_sub(4), minor),
    }
}
