//! Looks into an expression or a type, past parentheses and the invisible groups that `macro_rules!` adds.

use syn::{Expr, GenericArgument, Ident, Lit, PathArguments, PathSegment, Type};

pub fn peeled(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(inner) => peeled(&inner.expr),
        Expr::Group(inner) => peeled(&inner.expr),
        _ => expr,
    }
}

pub fn peeled_type(ty: &Type) -> &Type {
    match ty {
        Type::Paren(inner) => peeled_type(&inner.elem),
        Type::Group(inner) => peeled_type(&inner.elem),
        _ => ty,
    }
}

/// The elements of a tuple or an array.
pub fn elements(expr: &Expr) -> Option<Vec<&Expr>> {
    match peeled(expr) {
        Expr::Tuple(tuple) => Some(tuple.elems.iter().collect()),
        Expr::Array(array) => Some(array.elems.iter().collect()),
        _ => None,
    }
}

pub fn literal(expr: &Expr) -> Option<&Lit> {
    if let Expr::Lit(literal) = peeled(expr) { Some(&literal.lit) } else { None }
}

/// The expression, if it is a single name.
pub fn ident(expr: &Expr) -> Option<&Ident> {
    if let Expr::Path(path) = peeled(expr) { path.path.get_ident() } else { None }
}

/// `Vec<T>` for `std::vec::Vec<T>`.
pub fn last_segment(ty: &Type) -> Option<&PathSegment> {
    let Type::Path(path) = peeled_type(ty) else { return None };
    path.path.segments.last().filter(|_| path.qself.is_none())
}

/// The `T` of `Vec<T>` or `CudaView<'_, T>`.
pub fn type_argument(segment: &PathSegment) -> Option<&Type> {
    let PathArguments::AngleBracketed(generics) = &segment.arguments else { return None };
    if let GenericArgument::Type(ty) = generics.args.last()? { Some(ty) } else { None }
}
