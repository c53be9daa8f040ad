//! Strings that the macro must know: a literal, `env!`, or `concat!` of those.

use crate::output::{At, Output};
use crate::step::peeled;
use quote::quote;
use syn::punctuated::Punctuated;
use syn::{Expr, Lit, Token};

/// The string, or `None` after an error. `expected` is the error for any other expression.
pub fn read(expr: &Expr, expected: &str, out: &mut Output) -> Option<String> {
    let (name, args) = match peeled(expr) {
        Expr::Lit(syn::ExprLit { lit: Lit::Str(string), .. }) => return Some(string.value()),
        Expr::Macro(call) => (
            call.mac.path.segments.last().map(|last| last.ident.to_string()),
            call.mac.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated).ok(),
        ),
        _ => (None, None),
    };
    match (name.as_deref(), args) {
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
fn piece(expr: &Expr, expected: &str, out: &mut Output) -> Option<String> {
    match peeled(expr) {
        Expr::Lit(syn::ExprLit { lit: Lit::Int(int), .. }) => Some(int.base10_digits().into()),
        Expr::Lit(syn::ExprLit { lit: Lit::Float(float), .. }) => Some(float.base10_digits().into()),
        _ => read(expr, expected, out),
    }
}

fn variable(name: &str, at: At, out: &mut Output) -> Option<String> {
    // This tells Cargo to rebuild when the variable changes.
    out.item(quote!(
        const _: ::core::option::Option<&str> = ::core::option_env!(#name);
    ));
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
