//! What the spelling of a type tells about it.

use super::peel::{last_segment, literal, peeled_type};
use super::primitive::named;
use launch_config_arch::check::types::Shape;
use quote::ToTokens;
use syn::{Lit, Type};

/// `None` where only the compiler can tell.
pub fn of(ty: &Type) -> Option<Shape> {
    let Type::Array(array) = peeled_type(ty) else { return named(&last_segment(ty)?.ident.to_string()) };
    let Lit::Int(len) = literal(&array.len)? else { return None };
    Some(of(&array.elem)?.times(len.base10_parse().ok()?))
}

/// A type as people write it, for a message.
pub fn spelled(ty: &impl ToTokens) -> String {
    let text = ty.to_token_stream().to_string();
    let spaced = ["& ", "* ", " :: ", " < ", " <", " >", " ;", " ,"];
    spaced.into_iter().fold(text, |text, mark| text.replace(mark, mark.trim()))
}
