//! Edits a body in one pass: puts each check into its block or around its argument, and `PLAN` where it is used.

use super::operand::Wrapper;
use crate::body::{PLAN, captures_plan};
use crate::parse::{Node, initializer, only_expressions, regrouped, replace_roots};
use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use std::collections::HashMap;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Ident, Item, Macro, Stmt};

#[derive(Default)]
pub struct Edits {
    /// The statements to put first in each block.
    pub blocks: HashMap<Node, TokenStream>,
    pub arguments: HashMap<Node, Wrapper>,
    /// The new input of each `args!`.
    pub macros: HashMap<Node, TokenStream>,
    /// What to write for each `PLAN`, where it cannot be a `const` item.
    pub plan: Option<TokenStream>,
}

// A node is edited after those inside it, since an edit moves them.
impl VisitMut for Edits {
    fn visit_block_mut(&mut self, block: &mut Block) {
        visit_mut::visit_block_mut(self, block);
        if let Some(checks) = self.blocks.remove(&Node::of(block)) {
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
        if let Some(wrapper) = self.arguments.remove(&Node::of(expr)) {
            *expr = Expr::Verbatim(wrapper.around(expr));
        }
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        if let Some(tokens) = self.macros.remove(&Node::of(call)) {
            call.tokens = tokens;
        }
        if let Some(plan) = &self.plan {
            let mut replacement =
                |name: &Ident, is_prefix: bool| (name == PLAN && !is_prefix).then(|| plan.clone());
            call.tokens = with_named_argument(replace_roots(call.tokens.clone(), &mut replacement), plan);
        }
    }

    fn visit_item_mut(&mut self, item: &mut Item) {
        match item {
            Item::Macro(item) => self.visit_macro_mut(&mut item.mac),
            _ => initializer(item).into_iter().for_each(|value| self.visit_expr_mut(value)),
        }
    }

    only_expressions!();
}

/// A format string that captures `PLAN` is given it as an argument.
fn with_named_argument(tokens: TokenStream, plan: &TokenStream) -> TokenStream {
    let (captures, mut result, mut has_comma) = (captures_plan(&tokens), TokenStream::new(), false);
    for token in tokens {
        has_comma = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == ',');
        result.extend(match token {
            TokenTree::Group(group) => regrouped(&group, with_named_argument(group.stream(), plan)),
            token => token.into(),
        });
    }
    let comma = (!has_comma).then(|| quote!(,));
    if captures { quote!(#result #comma PLAN = #plan) } else { result }
}
