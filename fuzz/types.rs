//! Reads the types in any bytes that pass for a cubin with debug information.

#![no_main]

use launch_config_kernel_info::internal::{CType, DebugInfo, MAX_DEPTH};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for param in DebugInfo::read(bytes).kernels.values().flatten() {
        let read_back = CType::parse(&param.ty.to_string(), 4 * MAX_DEPTH);
        assert_eq!(read_back.as_ref(), Some(&param.ty), "a lock must be able to hold it");
    }
});
