//! Names a block or an expression of a body, so that `body` can say where `emit` is to put a check.

use syn::{Expr, Item};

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
        Item::Const(syn::ItemConst { expr, .. }) | Item::Static(syn::ItemStatic { expr, .. }) => Some(expr),
        _ => None,
    }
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
