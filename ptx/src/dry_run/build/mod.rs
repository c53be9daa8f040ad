//! Turns a kernel's PTX into a `Program`. This happens once, so that each launch has little left to do.
//!
//! `lower` translates the instructions, and `shorten` joins some. `traits` finds what each value is made from, and `slice`
//! which are needed. `layout` puts those in order, and `loops` finds the counters.

mod access;
mod arithmetic;
mod builder;
mod layout;
mod loops;
mod lower;
mod shorten;
mod slice;
mod traits;
mod used_bytes;

use super::program::Program;
use crate::syntax::{Error, Function, Module};

pub fn build(module: &Module, kernel: &Function) -> Result<Program, Error> {
    let mut builder = lower::lower(module, kernel)?;
    shorten::shorten(&mut builder)?;
    let mut program = builder.program;
    let traits = traits::find(&mut program)?;
    let is_needed = slice::slice(&mut program, &traits)?;
    layout::lay_out(&mut program, &is_needed)?;
    traits::assign_roles(&mut program, &traits);
    layout::hoist(&mut program);
    loops::find_counters(&mut program);
    Ok(program)
}
