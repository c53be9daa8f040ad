//! Strings that the macro must know: a literal, `env!`, `stringify!`, or `concat!` of those.

use crate::parse::diagnostics::{At, Diagnostics};
use crate::parse::step::peeled;
use std::path::PathBuf;
use syn::punctuated::Punctuated;
use syn::{Expr, Lit, Token};

/// Something outside the source that the macro has read. A change to it must check the crate again.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Input {
    Variable(String),
    File(PathBuf),
}

/// The string, or `None` after an error. `expected` is the error for any other expression.
pub fn read(expr: &Expr, expected: &str, inputs: &mut Vec<Input>, out: &mut Diagnostics) -> Option<String> {
    let (name, args) = match peeled(expr) {
        Expr::Lit(syn::ExprLit { lit: Lit::Str(string), .. }) => return Some(string.value()),
        Expr::Macro(call) if call.mac.path.segments.last().is_some_and(|last| last.ident == "stringify") => {
            return Some(call.mac.tokens.to_string());
        }
        Expr::Macro(call) => (
            call.mac.path.segments.last().map(|last| last.ident.to_string()),
            call.mac.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated).ok(),
        ),
        _ => (None, None),
    };
    match (name.as_deref(), args) {
        (Some("concat"), Some(parts)) => {
            parts.iter().map(|part| piece(part, expected, inputs, out)).collect()
        }
        (Some("env"), Some(args)) if !args.is_empty() => {
            variable(&read(&args[0], expected, inputs, out)?, At::of(expr), inputs, out)
        }
        _ => {
            out.error(At::of(expr), expected);
            None
        }
    }
}

/// `concat!` takes numbers too.
fn piece(expr: &Expr, expected: &str, inputs: &mut Vec<Input>, out: &mut Diagnostics) -> Option<String> {
    match peeled(expr) {
        Expr::Lit(syn::ExprLit { lit: Lit::Int(int), .. }) => Some(int.base10_digits().into()),
        Expr::Lit(syn::ExprLit { lit: Lit::Float(float), .. }) => Some(float.base10_digits().into()),
        _ => read(expr, expected, inputs, out),
    }
}

fn variable(name: &str, at: At, inputs: &mut Vec<Input>, out: &mut Diagnostics) -> Option<String> {
    inputs.push(Input::Variable(name.into()));
    let value = std::env::var(name);
    match &value {
        Ok(_) => {}
        Err(std::env::VarError::NotUnicode(_)) => {
            out.error(at, format_args!("the variable `{name}` is not Unicode"))
        }
        Err(_) if name == "OUT_DIR" => {
            out.error(at, "`OUT_DIR` is not set; Cargo sets it only for a crate with a build script")
        }
        Err(_) => out.error(at, format_args!("the variable `{name}` is not set")),
    }
    value.ok()
}
