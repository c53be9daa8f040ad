//! Questions about expressions, types, patterns and items. They look past parentheses, and past the invisible groups
//! that `macro_rules!` adds.

use super::tokens::roots;
use proc_macro2::TokenStream;
use syn::{Expr, GenericArgument, Ident, Item, ItemConst, Lit, Pat, PathArguments, PathSegment, Type};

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

/// A name that a pattern binds.
pub struct Binder {
    pub name: String,
    pub is_mutable: bool,
    pub is_borrowed: bool,
}

pub fn binders(pat: &Pat) -> Vec<Binder> {
    let (mut found, mut rest) = (Vec::new(), vec![pat]);
    while let Some(pat) = rest.pop() {
        match pat {
            Pat::Ident(pat) => {
                let (is_mutable, is_borrowed) = (pat.mutability.is_some(), pat.by_ref.is_some());
                found.push(Binder { name: pat.ident.to_string(), is_mutable, is_borrowed });
                rest.extend(pat.subpat.as_ref().map(|(_, inner)| &**inner));
            }
            // A macro may bind any name that it is given.
            Pat::Macro(call) => {
                let binder = |name| Binder { name, is_mutable: false, is_borrowed: false };
                found.extend(roots(call.mac.tokens.clone()).into_iter().map(binder));
            }
            Pat::Guard(syn::PatGuard { pat, .. })
            | Pat::Paren(syn::PatParen { pat, .. })
            | Pat::Reference(syn::PatReference { pat, .. })
            | Pat::Type(syn::PatType { pat, .. }) => rest.push(pat),
            Pat::Slice(syn::PatSlice { elems, .. })
            | Pat::Tuple(syn::PatTuple { elems, .. })
            | Pat::TupleStruct(syn::PatTupleStruct { elems, .. }) => rest.extend(elems),
            Pat::Or(choices) => rest.extend(&choices.cases),
            Pat::Struct(fields) => rest.extend(fields.fields.iter().map(|field| &*field.pat)),
            _ => {}
        }
    }
    found
}

/// Names a block or an expression of a body, so that `body` can say where `emit` is to put a check.
///
/// It is the node's address in memory, which is valid from the reading of a body until the node is edited, since
/// nothing moves in between. Nodes inside a macro's arguments have none, because those are parsed anew each time.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Node(usize);

impl Node {
    pub fn of<T>(node: &T) -> Node {
        Node(std::ptr::from_ref(node).addr())
    }
}

/// The value of a `const` or a `static` among a function's statements. It is read as part of that function.
pub fn initializer(item: &mut Item) -> Option<&mut Expr> {
    match item {
        Item::Const(ItemConst { expr, .. }) | Item::Static(syn::ItemStatic { expr, .. }) => Some(expr),
        _ => None,
    }
}

/// `const NAME: Plan;`, which syn has no type for. It is given the value `()`.
pub fn valueless(tokens: &TokenStream) -> Option<ItemConst> {
    let tokens = Vec::from_iter(tokens.clone());
    let (end, head) = tokens.split_last()?;
    syn::parse2(quote::quote!(#(#head)* = () #end))
        .ok()
        .filter(|item: &ItemConst| item.generics.params.is_empty())
}

/// For a `VisitMut` that looks only at expressions. The rest of syn's visitor then need not be compiled.
macro_rules! only_expressions {
    () => {
        fn visit_attribute_mut(&mut self, _: &mut syn::Attribute) {}
        fn visit_generic_argument_mut(&mut self, _: &mut syn::GenericArgument) {}
        fn visit_bound_lifetimes_mut(&mut self, _: &mut syn::BoundLifetimes) {}
        fn visit_path_mut(&mut self, _: &mut syn::Path) {}
        fn visit_type_mut(&mut self, _: &mut syn::Type) {}
    };
}
pub(crate) use only_expressions;
