//! Takes an item through the stages. Whatever goes wrong, the item is still emitted.

pub mod args;
mod declaration;
mod function;
mod item;
mod shared;

use crate::parse::{Attr, Diagnostics, regrouped};
use crate::resolve::{Around, Context};
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::quote;
use shared::{Job, Shared};
use syn::{Item, ItemFn, Stmt};

pub fn expand(args: TokenStream, tokens: TokenStream) -> TokenStream {
    let (mut shared, mut errors) = (Shared::default(), Diagnostics::default());
    let mut attr = Attr::parse(args, &mut errors);
    let item = syn::parse2(tokens.clone()).map_err(|error| errors.syntax(error)).ok();
    attr.is_broken |= item.is_none();
    shared.report_outermost(errors);
    let (around, conditions) = (Around { may_be_method: true, ..Around::default() }, Vec::new());
    let tokens = item.or_else(|| with_opaque_body(tokens.clone())).map_or(tokens, |mut item| {
        item::expand(&mut item, Job::new(Context { attr, around, is_direct: true, conditions }, &mut shared));
        quote!(#item)
    });
    let (rest, after) = (shared.take_outermost(), shared.after);
    quote!(#tokens #after #rest)
}

/// A function whose body is half typed still gets its `PLAN` and its docs.
fn with_opaque_body(tokens: TokenStream) -> Option<Item> {
    let mut tokens = Vec::from_iter(tokens);
    let TokenTree::Group(body) = tokens.pop()? else { return None };
    let empty = regrouped(&body, TokenStream::new());
    let mut function: ItemFn = syn::parse2(quote!(#(#tokens)* #empty)).ok()?;
    function.block.stmts.push(Stmt::Expr(syn::Expr::Verbatim(body.stream()), None));
    (body.delimiter() == Delimiter::Brace).then_some(Item::Fn(function))
}
