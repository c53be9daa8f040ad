//! Reads the assumptions of any text as PTX, and spells its work as a lock would.

#![no_main]

use launch_config_ptx::{assumptions::Reader, syntax::Module};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(module) = Module::parse(String::from_utf8_lossy(bytes)) else { return };
    let mut reader = Reader::new(&module);
    for reading in module.functions.iter().filter_map(|function| reader.kernel(&function.name)) {
        reading.work.iter().flatten().for_each(|work| _ = work.spelled(&|index, _, _| Some(format!("p{index}"))));
    }
});
