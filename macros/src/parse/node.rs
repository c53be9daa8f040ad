//! Names a block or an expression of a body, so that `body` can say where `emit` is to put a check.

use syn::Item;

/// The node's address. It holds from the reading of a body until the node is edited, since nothing moves in
/// between. The arguments of a macro are parsed anew each time, so they have no such name.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Node(usize);

impl Node {
    pub fn of<T>(node: &T) -> Node {
        Node(std::ptr::from_ref(node).addr())
    }
}

/// Whether an item among a function's statements is read as part of that function. Any other is expanded on
/// its own.
pub fn is_part_of_body(item: &Item) -> bool {
    matches!(item, Item::Const(_) | Item::Static(_) | Item::Macro(_))
}
