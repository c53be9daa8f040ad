//! What the spelling of a type tells about it.

use super::step::{IntType, peeled_type};
use launch_config_arch::check::types::{Kind, Shape};
use quote::ToTokens;
use syn::{Expr, Lit, Type};

/// `None` where only the compiler can tell.
pub fn of(ty: &Type) -> Option<Shape> {
    match peeled_type(ty) {
        Type::Array(array) => match &array.len {
            Expr::Lit(syn::ExprLit { lit: Lit::Int(len), .. }) => {
                Some(of(&array.elem)?.times(len.base10_parse().ok()?))
            }
            _ => None,
        },
        Type::Path(path) if path.qself.is_none() => named(&path.path.segments.last()?.ident.to_string()),
        _ => None,
    }
}

pub fn named(name: &str) -> Option<Shape> {
    let (kind, bytes) = match (name, IntType::named(name)) {
        (_, Some(ty)) => (if ty.is_signed { Kind::Signed } else { Kind::Unsigned }, ty.bits as usize / 8),
        ("f32", _) => (Kind::Float, 4),
        ("f64", _) => (Kind::Float, 8),
        ("bool", _) => (Kind::Bool, 1),
        ("f16", _) => (Kind::F16, 2),
        ("bf16", _) => (Kind::Bf16, 2),
        ("F8E4M3", _) => (Kind::F8E4M3, 1),
        ("F8E5M2", _) => (Kind::F8E5M2, 1),
        _ => return None,
    };
    Some(Shape::number(kind, bytes))
}

/// A type as people write it, for a message.
pub fn spelled(ty: &impl ToTokens) -> String {
    let joins = [
        ("& ", "&"),
        ("* ", "*"),
        (" :: ", "::"),
        (" < ", "<"),
        (" <", "<"),
        (" >", ">"),
        (" ;", ";"),
        (" ,", ","),
    ];
    joins
        .into_iter()
        .fold(ty.to_token_stream().to_string(), |text, (loose, tight)| text.replace(loose, tight))
}
