//! What the spelling of a type tells about it.

use super::primitive::named;
use super::step::peeled_type;
use launch_config_arch::check::types::Shape;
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

/// A type as people write it, for a message.
pub fn spelled(ty: &impl ToTokens) -> String {
    let text = ty.to_token_stream().to_string();
    let spaced = ["& ", "* ", " :: ", " < ", " <", " >", " ;", " ,"];
    spaced.into_iter().fold(text, |text, mark| text.replace(mark, mark.trim()))
}
