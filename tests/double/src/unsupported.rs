//! Calls that cudarc refers to but that no test reaches. A program that links to the double needs the symbols.

use crate::{Status, status};

macro_rules! unsupported {
    ($($name:ident)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name() -> Status {
            status::NOT_SUPPORTED
        }
    )*};
}

unsupported!(cuCtxDestroy_v2 cuMemAllocAsync cuMemFreeAsync);
