//! Reads the assumptions of each kernel in some PTX.

use super::Assumptions;
use crate::c_type::{Param, Struct};
use std::collections::HashMap;

#[derive(Clone, Debug, Default)]
pub struct Reading {
    pub waits: Option<bool>,
}

pub fn read_assumptions(_ptx: &str) -> HashMap<String, Reading> {
    HashMap::new()
}

impl Reading {
    pub fn named(&self, _params: &[Param], _structs: &[Struct]) -> Assumptions {
        Assumptions::default()
    }
}
