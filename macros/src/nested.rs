//! An inner `#[launch_config]` refines the one around it.

use crate::attr::Attr;
use crate::item::Context;
use crate::output::{At, Output, conditions};
use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use syn::{Attribute, Meta, parse_quote};

pub const NAME: &str = "launch_config";

/// Takes the attributes of this macro out of `attrs`, and runs `expand` with what they make of `context`.
pub fn within(
    attrs: &mut Vec<Attribute>,
    mut context: Context,
    out: &mut Output,
    expand: impl FnOnce(&mut Vec<Attribute>, Context, &mut Output) -> bool,
) -> bool {
    if !context.is_direct && attrs.iter().any(is_conditional) {
        // Only the compiler knows if it applies. It expands `cfg_attr` first, and then this macro sees both.
        let (krate, outer) = (context.attr.crate_path(out), &context.attr);
        attrs.insert(0, parse_quote!(#[#krate::launch_config(#outer)]));
        return true;
    }
    let mut imports = TokenStream::new();
    for attr in attrs.extract_if(.., |attr| is_ours(attr)) {
        let path = attr.path();
        // The compiler never sees this attribute, and would call the user's import of it unused.
        imports.extend(quote!(const _: () = { #[allow(unused_imports)] use #path as _; };));
        let args = match attr.meta {
            Meta::Path(_) => TokenStream::new(),
            Meta::List(list) => list.tokens,
            Meta::NameValue(pair) => {
                out.error(At::of(&pair), "expected keys in parentheses, as in `#[launch_config(regs = 64)]`");
                TokenStream::new()
            }
        };
        context =
            Context { attr: context.attr.refined_by(Attr::parse(args, out)), is_direct: true, ..context };
    }
    let outer_conditions = out.conditions.len();
    out.conditions.extend(conditions(attrs));
    let pending = out.take_items();
    let found = expand(attrs, context, out);
    out.conditions.truncate(outer_conditions);
    out.item(pending);
    // The outermost item may be a method, which has no room beside it, and has used the import itself.
    if out.nesting > 0 {
        out.item(imports);
    } else {
        out.hoist();
    }
    found
}

pub fn has_attribute(attrs: &[Attribute]) -> bool {
    attrs.iter().any(is_ours)
}

fn is_ours(attr: &Attribute) -> bool {
    attr.path().segments.last().is_some_and(|last| last.ident == NAME)
}

fn is_conditional(attr: &Attribute) -> bool {
    let is_name = |token| matches!(token, TokenTree::Ident(ident) if ident == NAME);
    matches!(&attr.meta, Meta::List(list) if list.path.is_ident("cfg_attr") && list.tokens.clone().into_iter().any(is_name))
}
