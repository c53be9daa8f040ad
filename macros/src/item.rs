//! Sends each kind of item to its expansion, and hands an attribute down to the members of an `impl`,
//! a trait or a module.

use crate::attr::Attr;
use crate::constant::Constant;
use crate::function::{self, Body};
use crate::launcher;
use crate::names::{Around, mentions};
use crate::nested::{NAME, has_attribute, within};
use crate::output::{At, Output, conditions};
use crate::setup::lint_cap;
use launch_config_arch::check::{Case, Cause, Key};
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Attribute, Block, Expr, ForeignItemFn, Ident, ImplItem, Item, Signature, Stmt, TraitItem};

#[derive(Clone)]
pub struct Context {
    pub attr: Attr,
    pub around: Around,
    /// Whether the item has an attribute of its own, and so must have something to check.
    pub is_direct: bool,
}

/// Returns whether there was something to check.
pub fn expand(item: &mut Item, context: Context, out: &mut Output) -> bool {
    match item {
        Item::Fn(item) => function(&mut item.attrs, &item.sig, &mut item.block, context, out),
        Item::Mod(item) => container(&mut item.attrs, context, out, |context, out| {
            let context = Context { attr: context.attr.inside_module(), ..context };
            any(item.content.iter_mut().flat_map(|(_, items)| items), |item| {
                member(item, context.clone(), out)
            })
        }),
        Item::Impl(item) => container(&mut item.attrs, context, out, |mut context, out| {
            context.around = context.around.with(&item.generics);
            // In a trait's `impl`, `Self::N` may be the trait's, which need not be in scope.
            if item.generics.params.is_empty() && item.trait_.is_none() {
                context.around.self_type = Some((*item.self_ty).clone());
            }
            any(&mut item.items, |item| impl_member(item, context.clone(), out))
        }),
        Item::Trait(item) => container(&mut item.attrs, context, out, |mut context, out| {
            context.around = context.around.with(&item.generics);
            any(&mut item.items, |item| match item {
                TraitItem::Fn(syn::TraitItemFn { attrs, sig, default: Some(block), .. }) => {
                    function(attrs, sig, block, context.clone(), out)
                }
                TraitItem::Const(syn::TraitItemConst { attrs, ident, default: Some((_, value)), .. }) => {
                    initializer(attrs, ident, value, context.clone(), out)
                }
                TraitItem::Macro(item) => unexpanded(&item.attrs, &item.mac, &context, out),
                _ => false,
            })
        }),
        Item::Macro(item) if !context.is_direct => unexpanded(&item.attrs, &item.mac, &context, out),
        Item::Verbatim(tokens) => bodiless(tokens, context, out),
        Item::Const(item) if !context.is_direct => {
            initializer(&mut item.attrs, &item.ident, &mut item.expr, context, out)
        }
        Item::Static(item) if !context.is_direct => {
            initializer(&mut item.attrs, &item.ident, &mut item.expr, context, out)
        }
        Item::Const(item) => {
            let message =
                format!("the attribute gives this constant its value; write `const {}: Plan;`", item.ident);
            misplaced(At::of(&item.expr), &message, out)
        }
        _ => context.is_direct && misplaced(Span::call_site().into(), PLACES, out),
    }
}

/// Expands an item in a module or a block. What it leaves pending goes beside it.
pub fn member(item: &mut Item, context: Context, out: &mut Output) -> bool {
    let found = expand(item, context, out);
    let pending = out.take_items();
    if !pending.is_empty() {
        *item = Item::Verbatim(quote!(#item #pending));
    }
    found
}

const PLACES: &str = "`#[launch_config]` goes on a kernel's signature, a function, an `impl` block, a module or `const NAME: Plan;`";

fn misplaced(at: At, message: &str, out: &mut Output) -> bool {
    out.error(at, message);
    out.hoist();
    true
}

/// `Iterator::any`, but it visits them all.
fn any<T>(items: impl IntoIterator<Item = T>, mut visit: impl FnMut(T) -> bool) -> bool {
    items.into_iter().filter_map(|item| visit(item).then_some(())).count() > 0
}

fn container(
    attrs: &mut Vec<Attribute>,
    context: Context,
    out: &mut Output,
    members: impl FnOnce(Context, &mut Output) -> bool,
) -> bool {
    within(attrs, context, out, |_, Context { mut attr, is_direct, .. }, out| {
        attr.refuse_signature_keys(out);
        out.hoist();
        out.nesting += 1;
        let found = members(Context { attr, around: Around::default(), is_direct: false }, out);
        out.nesting -= 1;
        found
            || (is_direct
                && misplaced(Span::call_site().into(), &function::nothing_to_check("this item"), out))
    })
}

fn impl_member(item: &mut ImplItem, context: Context, out: &mut Output) -> bool {
    match item {
        ImplItem::Fn(item) => function(&mut item.attrs, &item.sig, &mut item.block, context, out),
        ImplItem::Const(item) => initializer(&mut item.attrs, &item.ident, &mut item.expr, context, out),
        ImplItem::Macro(item) => unexpanded(&item.attrs, &item.mac, &context, out),
        ImplItem::Verbatim(tokens) => match syn::parse2::<ForeignItemFn>(tokens.clone()) {
            Ok(kernel) => {
                *tokens = TokenStream::new();
                let message =
                    "a kernel's signature becomes a struct, so it cannot be in an `impl`; move it out";
                misplaced(kernel.sig.ident.span().into(), message, out)
            }
            Err(_) => plan_constant(tokens, context, out),
        },
        _ => false,
    }
}

fn function(
    attrs: &mut Vec<Attribute>,
    sig: &Signature,
    block: &mut Block,
    context: Context,
    out: &mut Output,
) -> bool {
    within(attrs, context, out, |attrs, context, out| {
        function::check(Body { attrs, ident: &sig.ident, sig: Some(sig), block }, context, out)
    })
}

/// The value of a constant or a static is checked as a body is.
fn initializer(
    attrs: &mut Vec<Attribute>,
    ident: &Ident,
    value: &mut Expr,
    context: Context,
    out: &mut Output,
) -> bool {
    // An attribute of its own is misplaced, and says so when the compiler expands it.
    !has_attribute(attrs)
        && within(attrs, context, out, |attrs, context, out| {
            let mut block =
                Block { brace_token: Default::default(), stmts: vec![Stmt::Expr(value.clone(), None)] };
            let found = function::check(Body { attrs, ident, sig: None, block: &mut block }, context, out);
            if found {
                *value = Expr::Verbatim(quote!(#block));
            }
            found
        })
}

/// A macro among the members is expanded after this attribute, which so never sees the code that it makes.
fn unexpanded(attrs: &[Attribute], call: &syn::Macro, context: &Context, out: &mut Output) -> bool {
    let sites = function::written_sites(&call.tokens, &|name| name == function::CONFIG);
    if sites.is_empty() || mentions(call.tokens.clone(), NAME) {
        return false;
    }
    let pending = out.take_items();
    let case = Case::new(&[], &[]).cap(lint_cap(out)).levels(&context.attr.levels);
    if let Some(finding) = case.unchecked(Cause::Unexpanded, Key::SiteBlock) {
        let message = case.message(&finding);
        sites.into_iter().for_each(|site| out.finding(site.into(), &finding, message.as_str()));
    }
    let warnings = out.take_under(&conditions(attrs));
    out.item(quote!(#pending #warnings));
    true
}

/// A signature or a constant that ends in `;`.
fn bodiless(tokens: &mut TokenStream, mut context: Context, out: &mut Output) -> bool {
    let Ok(mut kernel) = syn::parse2::<ForeignItemFn>(tokens.clone()) else {
        return plan_constant(tokens, context, out);
    };
    if !context.is_direct {
        // Two signatures are never one kernel.
        context.attr.remove("name");
    }
    let mut expansion = None;
    within(&mut kernel.attrs, context, out, |attrs, context, out| {
        expansion = launcher::expand(attrs, &kernel.vis, &kernel.sig, &context.attr, out);
        true
    });
    *tokens = expansion.unwrap_or_else(|| quote!(#kernel));
    true
}

fn plan_constant(tokens: &mut TokenStream, context: Context, out: &mut Output) -> bool {
    let Ok(mut constant) = syn::parse2::<Constant>(tokens.clone()) else {
        return context.is_direct && misplaced(Span::call_site().into(), PLACES, out);
    };
    let (mut attrs, mut expansion) = (std::mem::take(&mut constant.attrs), None);
    within(&mut attrs, context, out, |attrs, mut context, out| {
        context.attr.refuse_signature_keys(out);
        expansion = Some(constant.expand(attrs, &context.attr, &context.around, out));
        true
    });
    *tokens = expansion.unwrap_or_else(|| quote!(#(#attrs)* #constant));
    true
}
