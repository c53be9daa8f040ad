//! What cudarc keeps private about a function and a module, read with the help of their `Debug` output.
//!
//! Each answer is `None` for a cudarc whose output is not the expected one.

use cudarc::driver::sys::{CUfunction, CUmodule};
use cudarc::driver::{CudaFunction, CudaModule};
use std::sync::{Arc, OnceLock};

/// The driver's handle of a function.
#[inline(always)]
pub(crate) fn of_function(function: &CudaFunction) -> CUfunction {
    // From 0.19.10 cudarc has a method of this name, and the compiler prefers that one.
    #[allow(dead_code)]
    trait OlderCudarc {
        fn cu_function(&self) -> CUfunction;
    }

    impl OlderCudarc for CudaFunction {
        #[inline(always)]
        fn cu_function(&self) -> CUfunction {
            fields(self).map_or(std::ptr::null_mut(), |(handle, _)| handle)
        }
    }

    function.cu_function()
}

/// The driver's handle of a module.
pub(crate) fn of_module(module: &CudaModule) -> Option<CUmodule> {
    let text = format!("{module:?}");
    let (digits, _) = text.strip_prefix("CudaModule { cu_module: 0x")?.split_once(',')?;
    Some(std::ptr::with_exposed_provenance_mut(usize::from_str_radix(digits, 16).ok()?))
}

/// The two fields of a `CudaFunction`: its handle and its module.
#[inline(always)]
pub(crate) fn fields(function: &CudaFunction) -> Option<(CUfunction, &Arc<CudaModule>)> {
    // The compiler chooses the order of the fields.
    static IS_HANDLE_FIRST: OnceLock<Option<bool>> = OnceLock::new();
    if size_of::<CudaFunction>() != size_of::<[CUfunction; 2]>() {
        return None;
    }
    // SAFETY: the struct is two pointers, so it has no padding.
    let [first, second] = unsafe { &*std::ptr::from_ref(function).cast::<[CUfunction; 2]>() };
    let is_handle_first = (*IS_HANDLE_FIRST.get_or_init(|| {
        let text = format!("{function:?}");
        let is_handle =
            |word| text.starts_with(&format!("CudaFunction {{ cu_function: {word:?}, module: CudaModule {{"));
        (is_handle(*first) != is_handle(*second)).then(|| is_handle(*first))
    }))?;
    let (handle, module) = if is_handle_first { (first, second) } else { (second, first) };
    // SAFETY: the output has shown that one word is the handle, and that the other is the module.
    Some((*handle, unsafe { &*std::ptr::from_ref(module).cast::<Arc<CudaModule>>() }))
}
