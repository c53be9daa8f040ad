//! Numbers the blocks of a body. `body` says by these numbers where each check belongs, and `emit` puts it there.
//!
//! The number is a block's first statement until `emit` takes it out again. A block in the arguments of a macro
//! has none, since those tokens must stay as they were written.

use quote::ToTokens;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Item, Stmt};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Anchor(usize);

impl Anchor {
    /// The function's own block.
    pub const TOP: Anchor = Anchor(0);

    pub fn of(block: &Block) -> Option<Anchor> {
        let Some(Stmt::Item(Item::Verbatim(number))) = block.stmts.first() else { return None };
        number.to_string().parse().ok().map(Anchor)
    }

    /// Removes a block's anchor.
    pub fn take(block: &mut Block) -> Option<Anchor> {
        Anchor::of(block).inspect(|_| drop(block.stmts.remove(0)))
    }
}

/// Whether an item among a function's statements is read as part of that function. Any other is expanded on
/// its own.
pub fn is_part_of_body(item: &Item) -> bool {
    matches!(item, Item::Const(_) | Item::Static(_) | Item::Macro(_))
}

/// Gives each block an anchor. Each item that is not part of the body goes to `expand`, which returns the items
/// to put after it.
pub fn place(body: &mut Block, expand: &mut dyn FnMut(&mut Item) -> proc_macro2::TokenStream) {
    Placer { next: 0, expand }.visit_block_mut(body);
}

struct Placer<'a> {
    next: usize,
    expand: &'a mut dyn FnMut(&mut Item) -> proc_macro2::TokenStream,
}

impl VisitMut for Placer<'_> {
    fn visit_block_mut(&mut self, block: &mut Block) {
        let number = proc_macro2::Literal::usize_unsuffixed(self.next);
        self.next += 1;
        let mut stmts = vec![Stmt::Item(Item::Verbatim(number.into_token_stream()))];
        for mut stmt in std::mem::take(&mut block.stmts) {
            let after = match &mut stmt {
                Stmt::Item(item) if !is_part_of_body(item) => Some((self.expand)(item)),
                stmt => {
                    visit_mut::visit_stmt_mut(self, stmt);
                    None
                }
            };
            stmts.push(stmt);
            stmts.extend(after.map(|items| Stmt::Item(Item::Verbatim(items))));
        }
        block.stmts = stmts;
    }
}
