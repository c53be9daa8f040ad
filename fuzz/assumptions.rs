//! Reads the assumptions of any text as PTX, and spells them as a lock would.

#![no_main]

use launch_config_arch::check::types::Kind;
use launch_config_kernel_info::internal::{CType, Param, read_assumptions};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let param = |index| Param {
        name: format!("p{index}"),
        spelled: String::new(),
        ty: CType::number(Kind::Signed, 8),
    };
    let params = Vec::from_iter((0..8).map(param));
    for reading in read_assumptions(&String::from_utf8_lossy(bytes)).values() {
        _ = reading.named(&params, &[]).entries();
    }
});
