//! Reads the types in any bytes that pass for a cubin with debug information.

#![no_main]

use launch_config_kernel_info::internal::DebugInfo;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for param in DebugInfo::read(bytes).kernels.values().flatten() {
        assert_eq!(param.ty.to_string().parse().as_ref(), Ok(&param.ty), "a lock must be able to hold it");
    }
});
