//! Strings that the macro must know: a literal, `env!`, `stringify!`, or `concat!` of those.

use crate::parse::{At, Diagnostics, Input, last_name, literal, peeled};
use syn::punctuated::Punctuated;
use syn::{Expr, Lit, Token};

/// The string, or `None` after an error. `expected` is the error for any other expression.
pub fn read(expr: &Expr, expected: &str, out: &mut Diagnostics) -> Option<String> {
    let call = match peeled(expr) {
        Expr::Lit(syn::ExprLit { lit: Lit::Str(string), .. }) => return Some(string.value()),
        Expr::Macro(call) => Some(&call.mac),
        _ => None,
    };
    let args =
        call.and_then(|call| call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated).ok());
    match (call.map(|call| last_name(&call.path)).as_deref(), args) {
        (Some("stringify"), _) => call.map(|call| call.tokens.to_string()),
        (Some("concat"), Some(parts)) => parts.iter().map(|part| piece(part, expected, out)).collect(),
        (Some("env"), Some(args)) if !args.is_empty() => {
            variable(&read(&args[0], expected, out)?, At::of(expr), out)
        }
        _ => {
            out.error(At::of(expr), expected);
            None
        }
    }
}

/// `concat!` takes numbers too.
fn piece(expr: &Expr, expected: &str, out: &mut Diagnostics) -> Option<String> {
    match literal(expr) {
        Some(Lit::Int(int)) => Some(int.base10_digits().into()),
        Some(Lit::Float(float)) => Some(float.base10_digits().into()),
        _ => read(expr, expected, out),
    }
}

fn variable(name: &str, at: At, out: &mut Diagnostics) -> Option<String> {
    out.inputs.push(Input::Variable(name.into()));
    let message = match std::env::var(name) {
        Ok(value) => return Some(value),
        Err(std::env::VarError::NotUnicode(_)) => &format!("the variable `{name}` is not Unicode"),
        Err(_) if name == "OUT_DIR" => {
            "`OUT_DIR` is not set; Cargo sets it only for a crate with a build script"
        }
        Err(_) => &format!("the variable `{name}` is not set"),
    };
    out.error(at, message);
    None
}
