//! Reads a function's body once, and returns its launches: each config with its values, and each builder with its
//! arguments. It knows no lints or levels, and emits nothing.

mod bounds;
mod calls;
mod configs;
mod found;
mod guards;
mod macro_args;
mod patterns;
mod scope;
mod uses;
mod value;
mod walk;

// What later folders use.
pub use found::{Body, Builder, Checker, Origin, Position, Site};
pub use macro_args::{captures_plan, written_sites};
pub use scope::{PLAN, Scopes, declares_plan};
pub use value::Value;

use crate::resolve::Around;
use syn::{Block, FnArg, Signature};
use walk::Walk;

/// `sig` is `None` for the value of a constant.
pub fn read(sig: Option<&Signature>, block: &Block, around: &Around) -> Body {
    let mut walk = Walk { around: around.clone(), ..Walk::default() };
    walk.scopes.enter();
    walk.here.in_unsafe = sig.is_some_and(|sig| matches!(sig.safety, syn::Safety::Unsafe(_)));
    for input in sig.iter().flat_map(|sig| &sig.inputs) {
        if let FnArg::Typed(input) = input {
            walk.bind(&syn::Pat::Type(input.clone()), Value::RunTime, &Default::default());
        }
    }
    walk.found.parameters = walk.scopes.variables().chain(["self".into()]).collect();
    let result = walk.block(block);
    walk.escape(&result);
    walk.doubt_what_is_tested();
    walk.found
}

/// What is known about an expression whose variables are all run-time values.
pub fn value_of(expr: &syn::Expr, around: &Around) -> Value {
    Walk { around: around.clone(), ..Walk::default() }.eval(expr)
}
