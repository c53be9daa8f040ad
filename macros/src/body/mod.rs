//! Reads a function's body once, and returns its launches: each config with its values, and each builder with its
//! arguments. It knows no lints or levels, and emits nothing.

mod bounds;
mod builder;
mod calls;
mod configs;
pub mod found;
mod guards;
pub mod macro_args;
mod patterns;
pub mod scope;
pub mod site;
mod uses;
pub mod value;
mod walk;

use crate::parse::tokens::roots;
use crate::resolve::names::Around;
use found::Body;
use quote::ToTokens;
use syn::{Block, FnArg, Signature};
use value::Value;
use walk::Walk;

/// `sig` is `None` for the value of a constant.
pub fn read(sig: Option<&Signature>, block: &Block, around: &Around) -> Body {
    let mut walk = Walk::new(around);
    walk.scopes.enter();
    if let Some(sig) = sig {
        walk.here.in_unsafe = matches!(sig.safety, syn::Safety::Unsafe(_));
        walk.found.parameters = sig.inputs.iter().flat_map(parameter_names).collect();
        for input in &sig.inputs {
            if let FnArg::Typed(input) = input {
                walk.bind(&syn::Pat::Type(input.clone()), Value::RunTime, &Default::default());
            }
        }
    }
    let result = walk.block(block);
    walk.escape(&result);
    walk.doubt_what_is_tested();
    walk.found
}

/// What is known about an expression whose variables are all run-time values.
pub fn value_of(expr: &syn::Expr, around: &Around) -> Value {
    Walk::new(around).eval(expr)
}

fn parameter_names(input: &FnArg) -> Vec<String> {
    match input {
        FnArg::Receiver(_) => vec!["self".into()],
        FnArg::Typed(input) => roots(input.pat.to_token_stream()),
    }
}
