//! Parses any text as PTX, down to each function's control flow.

#![no_main]

use launch_config_ptx::syntax::{Module, Variable};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(module) = Module::parse(text) else { return };
    for body in module.functions.iter().filter_map(|function| module.body(function).ok()) {
        body.variables.iter().for_each(|variable| _ = Variable::source_name(&variable.name));
        _ = body.flow().map(|flow| flow.meeting_points());
    }
});
