//! Names a block or an expression of a body, so that `body` can say where `emit` is to put a check.

use proc_macro2::TokenStream;
use syn::{Expr, Item, ItemConst};

/// The node's address in memory. It is valid from the reading of a body until the node is edited, since nothing moves
/// in between. Nodes inside a macro's arguments have none, because those are parsed anew each time.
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
