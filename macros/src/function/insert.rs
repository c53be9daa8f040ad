//! Puts the checks into the blocks that their sites are in, and `PLAN` where it is used.

use super::PLAN;
use super::macro_args::captures_plan;
use crate::names::replace_roots;
use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use std::collections::HashMap;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Item, Macro, Stmt};

/// Identifies a block between reading the body and changing it.
pub fn address(block: &Block) -> usize {
    std::ptr::from_ref(block).addr()
}

pub struct Insert {
    pub checks: HashMap<usize, TokenStream>,
    /// What to write for each `PLAN`, where it cannot be a `const` item.
    pub plan: Option<TokenStream>,
}

impl VisitMut for Insert {
    /// Inserting moves the statements, so the blocks inside them come first.
    fn visit_block_mut(&mut self, block: &mut Block) {
        visit_mut::visit_block_mut(self, block);
        if let Some(checks) = self.checks.remove(&address(block)) {
            block.stmts.insert(0, Stmt::Item(Item::Verbatim(checks)));
        }
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match (&self.plan, &*expr) {
            (Some(plan), Expr::Path(path)) if path.path.is_ident(PLAN) => {
                let attrs = &path.attrs;
                *expr = Expr::Verbatim(quote!(#(#attrs)* #plan));
            }
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        if let Some(plan) = &self.plan {
            call.tokens = in_tokens(call.tokens.clone(), plan);
        }
    }

    /// Any other item has been expanded on its own.
    fn visit_item_mut(&mut self, item: &mut Item) {
        if let Item::Const(_) | Item::Static(_) | Item::Macro(_) = item {
            visit_mut::visit_item_mut(self, item);
        }
    }
}

fn in_tokens(tokens: TokenStream, plan: &TokenStream) -> TokenStream {
    with_named_argument(
        replace_roots(tokens, &|name, is_prefix| (name == PLAN && !is_prefix).then(|| plan.clone())),
        plan,
    )
}

/// A format string that captures `PLAN` is given it as an argument.
fn with_named_argument(tokens: TokenStream, plan: &TokenStream) -> TokenStream {
    let (captures, mut result, mut has_comma) = (captures_plan(&tokens), TokenStream::new(), false);
    for token in tokens {
        has_comma = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == ',');
        match token {
            TokenTree::Group(group) => {
                let mut inner =
                    proc_macro2::Group::new(group.delimiter(), with_named_argument(group.stream(), plan));
                inner.set_span(group.span());
                inner.to_tokens(&mut result);
            }
            token => token.to_tokens(&mut result),
        }
    }
    let comma = (!has_comma).then(|| quote!(,));
    if captures { quote!(#result #comma PLAN = #plan) } else { result }
}
