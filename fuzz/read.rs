//! Reads any bytes to the end. A file's content picks its reader, so each reader is fuzzed from seeds of its kind.

#![no_main]

use launch_config_kernel_info::KernelFile;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(file) = KernelFile::from_bytes(bytes.into()) else { return };
    for image in file.images() {
        for kernel in image.kernels().unwrap_or_default().iter().take(4) {
            _ = (kernel.demangled(), kernel.compiled(image.cc()));
            _ = file.find(kernel.name(), image.cc()).map_err(|error| error.to_string());
        }
        _ = file.find("fill<float>", image.cc()).map_err(|error| error.to_string());
    }
});
