//! The sizes of a function's parameters, as the driver tells them.

use crate::Error;
use crate::driver::handles::{self, Answers};
use crate::driver::optional;
use cudarc::driver::CudaFunction;
use std::hash::RandomState;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

/// With the value `0`, no call is made that is meant to fail.
const COUNT_VARIABLE: &str = "LAUNCH_CONFIG_COUNT_PARAMS";

/// The bytes of each parameter.
type Sizes = Arc<[usize]>;

/// `None` where the driver cannot tell. The driver is asked once for each function.
///
/// Before CUDA 13.2, only a call that fails shows where the list ends, and compute-sanitizer reports every such
/// call. So where `expected` is proved to be the count, or the user has turned that call off, no more than
/// `expected` parameters are listed.
pub(crate) fn sizes(
    function: &CudaFunction,
    expected: usize,
    is_proved: bool,
) -> Result<Option<Sizes>, Error> {
    static LISTED: LazyLock<Mutex<Answers<[usize; 2], Sizes, RandomState>>> = LazyLock::new(Mutex::default);
    let mut listed = LISTED.lock().unwrap_or_else(PoisonError::into_inner);
    let owner = handles::fields(function)
        .map(|(handle, module)| (module, [handle.addr(), Arc::as_ptr(module).addr()]));
    if let Some((_, sizes)) = owner.and_then(|(_, key)| listed.get(&key)) {
        return Ok(Some(sizes.clone()));
    }

    let failed = Error::driver("list the kernel's parameters");
    let count = optional::param_count(function).map_err(failed)?;
    let stops_early =
        count.is_none() && (is_proved || std::env::var_os(COUNT_VARIABLE).is_some_and(|value| value == "0"));
    let most = count.unwrap_or(if stops_early { expected } else { usize::MAX });
    let sizes = optional::param_sizes(function, most).map_err(failed)?.map(Sizes::from);
    if let (Some((module, key)), Some(sizes), false) = (owner, &sizes, stops_early) {
        handles::remember(&mut listed, module, key, sizes.clone());
    }
    Ok(sizes)
}
