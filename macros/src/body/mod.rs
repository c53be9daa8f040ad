//! Finds the launch sites in a function's body, and follows their values. It returns data, and emits nothing.

mod branches;
mod configs;
pub mod macro_args;
mod patterns;
pub mod scope;
pub mod site;
pub mod value;
pub mod walk;

use crate::resolve::names::Around;
use syn::{Block, FnArg, Signature};
use value::Value;
use walk::{Found, Walk};

/// `sig` is `None` for the value of a constant.
pub fn read(sig: Option<&Signature>, block: &Block, around: &Around) -> Found {
    let mut walk = Walk::new(around);
    if let Some(sig) = sig {
        walk.in_unsafe = matches!(sig.safety, syn::Safety::Unsafe(_));
        for input in &sig.inputs {
            if let FnArg::Typed(input) = input {
                walk.bind(&syn::Pat::Type(input.clone()), Value::RunTime);
            }
        }
    }
    walk.block(block);
    walk.found
}
