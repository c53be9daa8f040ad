//! The way in: reads the item, and emits it whatever goes wrong.

use crate::attr::Attr;
use crate::item::{self, Context};
use crate::names::Around;
use crate::output::Output;
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::quote;
use syn::{Item, ItemFn, Stmt};

pub fn expand(args: TokenStream, tokens: TokenStream) -> TokenStream {
    let mut out = Output::default();
    let attr = Attr::parse(args, &mut out);
    let mut context =
        Context { attr, around: Around { may_be_method: true, ..Around::default() }, is_direct: true };
    let item = match syn::parse2(tokens.clone()) {
        Ok(item) => Some(item),
        Err(error) => {
            out.syn_error(error);
            context.attr.is_broken = true;
            with_opaque_body(tokens.clone())
        }
    };
    let Some(mut item) = item else {
        let errors = out.take_items();
        return quote!(#tokens #errors);
    };
    if let Item::Fn(function) = &item {
        out.may_vanish = function
            .attrs
            .iter()
            .any(|attr| attr.path().segments.last().is_some_and(|last| last.ident == "test"));
    }
    out.hoist();
    item::expand(&mut item, context, &mut out);
    let rest = out.take_outermost();
    quote!(#item #rest)
}

/// A function whose body is half typed still gets its `PLAN` and its docs.
fn with_opaque_body(tokens: TokenStream) -> Option<Item> {
    let mut tokens = Vec::from_iter(tokens);
    let TokenTree::Group(body) = tokens.pop()? else { return None };
    let mut empty = Group::new(Delimiter::Brace, TokenStream::new());
    empty.set_span(body.span());
    let mut function: ItemFn = syn::parse2(quote!(#(#tokens)* #empty)).ok()?;
    function.block.stmts.push(Stmt::Expr(syn::Expr::Verbatim(body.stream()), None));
    (body.delimiter() == Delimiter::Brace).then_some(Item::Fn(function))
}
