//! From a module, or from the bytes of one, to a launcher's function.

use crate::Error;
use crate::module::load::{as_text, load, load_function};
use cudarc::driver::{CudaContext, CudaFunction, CudaModule};
use cudarc::nvrtc::Ptx;
use launch_config_arch::check::pattern;
use std::sync::{Arc, Mutex, PoisonError, Weak};

/// An embedded file that has been loaded. The module keeps its context alive, so while the module lives no
/// other context has that address.
struct Loaded {
    context: usize,
    file: &'static [u8],
    module: Weak<CudaModule>,
}

/// Loads a file once for each context, for as long as some launcher holds on to it.
#[doc(hidden)]
pub fn embedded_module(context: &Arc<CudaContext>, file: &'static [u8]) -> Result<Arc<CudaModule>, Error> {
    static LOADED: Mutex<Vec<Loaded>> = Mutex::new(Vec::new());
    let (mut loaded, address) =
        (LOADED.lock().unwrap_or_else(PoisonError::into_inner), Arc::as_ptr(context).addr());
    loaded.retain(|earlier| earlier.module.strong_count() > 0);
    // Two attributes that name one file may each have a copy of its bytes.
    let is_it = |earlier: &&Loaded| {
        earlier.context == address && (std::ptr::eq(earlier.file, file) || earlier.file == file)
    };
    if let Some(module) = loaded.iter().filter(is_it).find_map(|earlier| earlier.module.upgrade()) {
        return Ok(module);
    }
    // PTX must end in a NUL, and one after a cubin or fatbin does no harm.
    let ptx = Ptx::from_binary([file, &[0]].concat());
    let module = load(context, "load the embedded module", as_text(file), ptx)?;
    loaded.push(Loaded { context: address, file, module: Arc::downgrade(&module) });
    Ok(module)
}

/// `symbols` are the members of the family whose symbols the pattern does not match: the C++ kernels.
#[doc(hidden)]
pub fn family_member(
    module: &Arc<CudaModule>,
    name: &str,
    pattern: &'static str,
    symbols: &[&str],
) -> Result<CudaFunction, Error> {
    if !pattern::matches(pattern, name) && !symbols.contains(&name) {
        return Err(Error::NotInFamily { name: name.into(), pattern });
    }
    load_function(module, name)
}

/// A launcher whose type is among those that its attribute lists, as in `name = [f32 => "add_f32"]`.
///
/// Only the attribute implements it. Generic code needs it as a bound:
///
/// ```
/// # use cudarc::driver::{CudaModule, DeviceRepr};
/// # use std::sync::Arc;
/// use launch_config::{Error, Listed, launch_config};
///
/// #[launch_config(cc = "8.6", name = [f32 => "negate_f32", f64 => "negate_f64"])]
/// pub unsafe fn negate<T: DeviceRepr>(x: &mut [T]);
///
/// fn load<T: DeviceRepr>(module: &Arc<CudaModule>) -> Result<Negate<T>, Error>
/// where
///     Negate<T>: Listed,
/// {
///     Negate::load(module)
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`name` lists no kernel for `{Self}`",
    label = "this type is not in the list"
)]
pub trait Listed {
    /// The symbol of its kernel.
    const NAME: &'static str;
}
