//! What the spelling of a type tells about it.

use super::syntax::{last_segment, literal, peeled_type};
use launch_config_arch::check::types::Kind::{self, *};
use launch_config_arch::check::types::Shape;
use quote::ToTokens;
use syn::{Lit, Type};

/// Each name with its kind and its size in bytes. CUDA has only 64-bit hosts.
#[rustfmt::skip]
const PRIMITIVES: [(&str, Kind, usize); 21] = [
    ("u8", Unsigned, 1), ("i8", Signed, 1), ("i16", Signed, 2), ("i32", Signed, 4), ("i64", Signed, 8),
    ("i128", Signed, 16), ("f32", Float, 4), ("f64", Float, 8), ("bool", Bool, 1),
    ("u16", Unsigned, 2), ("u32", Unsigned, 4), ("u64", Unsigned, 8), ("u128", Unsigned, 16),
    ("isize", Signed, 8), ("usize", Unsigned, 8), ("c_int", Signed, 4), ("c_uint", Unsigned, 4),
    ("f16", F16, 2), ("bf16", Bf16, 2), ("F8E4M3", F8E4M3, 1), ("F8E5M2", F8E5M2, 1),
];

pub fn named(name: &str) -> Option<Shape> {
    PRIMITIVES.iter().find(|row| row.0 == name).map(|&(_, kind, bytes)| Shape::number(kind, bytes))
}

/// The types that stand for all of Rust's numbers where the sign does not count, in the order of the runtime's
/// `Entry`. `u8` is apart from `i8`, since a buffer of bytes fits any pointer.
pub fn columns() -> impl Iterator<Item = Shape> {
    PRIMITIVES[..9].iter().map(|&(_, kind, bytes)| Shape::number(kind, bytes))
}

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
