//! Sends each kind of item to its expansion, and hands an attribute down to the members of an `impl`, a trait
//! or a module, and to the items inside a function.

use super::function::{self, Function};
use super::shared::Shared;
use super::{constant, record, signature};
use crate::body::macro_args::written_sites;
use crate::body::scope::declares_plan;
use crate::parse::constant::Constant;
use crate::parse::diagnostics::{At, Diagnostics};
use crate::parse::node::{self, only_expressions};
use crate::parse::tokens::{conditions, mentions};
use crate::resolve::inherit::{Context, NAME, is_conditional, is_ours};
use crate::resolve::names::Around;
use crate::resolve::setup;
use launch_config_arch::check::Unchecked;
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::visit_mut::VisitMut;
use syn::{
    Attribute, Block, Expr, ForeignItemFn, Ident, ImplItem, Item, Signature, Stmt, TraitItem, parse_quote,
};

const PLACES: &str = "`#[launch_config]` goes on a kernel's signature, a function, an `impl` block, a module or `const NAME: Plan;`";

#[derive(Default)]
pub struct Expanded {
    /// Whether there was something to check.
    has_checks: bool,
    /// Items that must follow it, or follow the `impl` that it is a member of.
    after: TokenStream,
}

impl From<bool> for Expanded {
    fn from(has_checks: bool) -> Expanded {
        Expanded { has_checks, after: TokenStream::new() }
    }
}

impl FromIterator<Expanded> for Expanded {
    fn from_iter<I: IntoIterator<Item = Expanded>>(members: I) -> Expanded {
        members.into_iter().fold(Expanded::default(), |mut all, member| {
            all.has_checks |= member.has_checks;
            all.after.extend(member.after);
            all
        })
    }
}

pub fn expand(item: &mut Item, context: Context, shared: &mut Shared) -> Expanded {
    match item {
        Item::Fn(item) => function(&mut item.attrs, &item.sig, &mut item.block, context, shared),
        Item::Mod(item) => {
            let mut no_items = Vec::new();
            let items = item.content.as_mut().map_or(&mut no_items, |(_, items)| items);
            container(&mut item.attrs, context, shared, |context, shared| module(items, context, shared))
        }
        Item::Impl(item) => container(&mut item.attrs, context, shared, |mut context, shared| {
            context.around = context.around.with(&item.generics);
            // In a trait's `impl`, `Self::N` may be the trait's, which need not be in scope.
            if item.generics.params.is_empty() && item.trait_.is_none() {
                context.around.self_type = Some((*item.self_ty).clone());
            }
            item.items.iter_mut().map(|item| impl_member(item, context.clone(), shared)).collect()
        }),
        Item::Trait(item) => container(&mut item.attrs, context, shared, |mut context, shared| {
            context.around = context.around.with(&item.generics);
            item.items.iter_mut().map(|item| trait_member(item, context.clone(), shared)).collect()
        }),
        Item::Verbatim(tokens) => bodiless(tokens, context, shared),
        Item::Struct(item) if context.is_direct || item.attrs.iter().any(is_ours) => {
            structure(item, context, shared)
        }
        Item::Const(item) if context.is_direct => {
            let message =
                format!("the attribute gives this constant its value; write `const {}: Plan;`", item.ident);
            misplaced(At::of(&item.expr), &message, shared)
        }
        _ if context.is_direct => misplaced(Span::call_site().into(), PLACES, shared),
        Item::Const(syn::ItemConst { attrs, ident, expr, .. })
        | Item::Static(syn::ItemStatic { attrs, ident, expr, .. }) => {
            initializer(attrs, ident, expr, context, shared)
        }
        Item::Macro(item) => unexpanded(&item.attrs, &item.mac, &context, shared),
        _ => false.into(),
    }
}

fn impl_member(item: &mut ImplItem, context: Context, shared: &mut Shared) -> Expanded {
    match item {
        ImplItem::Fn(item) => function(&mut item.attrs, &item.sig, &mut item.block, context, shared),
        ImplItem::Const(item) => initializer(&mut item.attrs, &item.ident, &mut item.expr, context, shared),
        ImplItem::Macro(item) => unexpanded(&item.attrs, &item.mac, &context, shared),
        ImplItem::Verbatim(tokens) => match syn::parse2::<ForeignItemFn>(tokens.clone()) {
            Ok(kernel) => {
                *tokens = TokenStream::new();
                let message =
                    "a kernel's signature becomes a struct, so it cannot be in an `impl`; move it out";
                misplaced(kernel.sig.ident.span().into(), message, shared)
            }
            Err(_) => plan_constant(tokens, context, shared),
        },
        _ => false.into(),
    }
}

fn trait_member(item: &mut TraitItem, context: Context, shared: &mut Shared) -> Expanded {
    match item {
        TraitItem::Fn(syn::TraitItemFn { attrs, sig, default: Some(block), .. }) => {
            function(attrs, sig, block, context, shared)
        }
        TraitItem::Const(syn::TraitItemConst { attrs, ident, default: Some((_, value)), .. }) => {
            initializer(attrs, ident, value, context, shared)
        }
        TraitItem::Macro(item) => unexpanded(&item.attrs, &item.mac, &context, shared),
        _ => false.into(),
    }
}

fn misplaced(at: At, message: &str, shared: &mut Shared) -> Expanded {
    let mut found = Diagnostics::default();
    found.error(at, message);
    shared.report_outermost(found);
    true.into()
}

type Expand<'a> = dyn FnMut(&mut Vec<Attribute>, Context, Diagnostics, &mut Shared) -> Expanded + 'a;

/// Refines the context with the item's own attributes, and calls `expand` with it and with their errors.
fn within(
    attrs: &mut Vec<Attribute>,
    mut context: Context,
    shared: &mut Shared,
    expand: &mut Expand<'_>,
) -> Expanded {
    let mut found = Diagnostics::default();
    if !context.is_direct && attrs.iter().any(is_conditional) {
        // Only the compiler knows whether a `cfg_attr` applies. So the member gets a copy of the outer attribute, and
        // is expanded again after the compiler has resolved the `cfg_attr`.
        let (krate, outer) = (context.attr.crate_path(&mut found), &context.attr);
        attrs.insert(0, parse_quote!(#[#krate::launch_config(#outer)]));
        return true.into();
    }
    let paths = context.enter(attrs, &mut found);
    let mut expanded = expand(attrs, context, found, shared);
    if shared.nesting == 0 {
        shared.add_outermost(std::mem::take(&mut expanded.after));
    } else {
        // The compiler never sees a member's attributes, and would call the user's import of them unused.
        expanded.after.extend(quote!(#(const _: () = { #[allow(unused_imports)] use #paths as _; };)*));
    }
    expanded
}

fn container(
    attrs: &mut Vec<Attribute>,
    context: Context,
    shared: &mut Shared,
    mut members: impl FnMut(Context, &mut Shared) -> Expanded,
) -> Expanded {
    within(attrs, context, shared, &mut |_, mut context, mut found, shared| {
        context.attr.refuse_signature_keys(&mut found);
        shared.report_outermost(found);
        shared.nesting += 1;
        let expanded = members(context.of_members(), shared);
        shared.nesting -= 1;
        if context.is_direct && !expanded.has_checks {
            shared.report_outermost(unchecked(&context, Unchecked::NoLaunch, vec![Span::call_site()]));
        }
        expanded
    })
}

fn module(items: &mut Vec<Item>, context: Context, shared: &mut Shared) -> Expanded {
    let around = Around { has_plan: declares_plan(items), ..Around::default() };
    let context = Context { attr: context.attr.inside_module(), around, ..context };
    let (outer, is_outermost) = (shared.modules, shared.nesting == 1);
    shared.modules = if is_outermost { Some(1) } else { outer.map(|modules| modules + 1) };
    let members = Expanded::from_iter(items.iter_mut().map(|item| expand(item, context.clone(), shared)));
    shared.modules = outer;
    items.push(Item::Verbatim(members.after));
    if is_outermost {
        items.extend(shared.take_embedded());
    }
    members.has_checks.into()
}

fn function(
    attrs: &mut Vec<Attribute>,
    sig: &Signature,
    block: &mut Block,
    context: Context,
    shared: &mut Shared,
) -> Expanded {
    within(attrs, context, shared, &mut |attrs, mut context, found, shared| {
        context.around = context.around.with(&sig.generics);
        // An attribute of its own gives a function a `PLAN` of its own.
        context.around.has_plan &= !context.is_direct;
        body(
            Function { attrs, ident: &sig.ident, sig: Some(sig), block, has_checked_items: false },
            context,
            found,
            shared,
        )
    })
}

/// The value of a constant or a static is checked as a body is.
fn initializer(
    attrs: &mut Vec<Attribute>,
    ident: &Ident,
    value: &mut Expr,
    context: Context,
    shared: &mut Shared,
) -> Expanded {
    // Our attribute on a constant with a value is an error, which it reports when the compiler expands it.
    if attrs.iter().any(is_ours) {
        return false.into();
    }
    within(attrs, context, shared, &mut |attrs, context, found, shared| {
        let mut block =
            Block { brace_token: Default::default(), stmts: vec![Stmt::Expr(value.clone(), None)] };
        let expanded = body(
            Function { attrs, ident, sig: None, block: &mut block, has_checked_items: false },
            context,
            found,
            shared,
        );
        if expanded.has_checks {
            *value = Expr::Verbatim(quote!(#block));
        }
        expanded
    })
}

/// Expands the items inside a body, and then the body itself.
fn body(
    mut body: Function<'_>,
    mut context: Context,
    mut found: Diagnostics,
    shared: &mut Shared,
) -> Expanded {
    context.attr.refuse_signature_keys(&mut found);
    shared.nesting += 1;
    InnerItems(&mut |item| {
        let expanded = expand(item, context.of_members(), shared);
        body.has_checked_items |= expanded.has_checks;
        expanded.after
    })
    .visit_block_mut(body.block);
    shared.nesting -= 1;
    function::expand(body, &context, found, shared).into()
}

/// Calls a function for each item inside a body, and puts the tokens that it returns after that item.
struct InnerItems<'a>(&'a mut dyn FnMut(&mut Item) -> TokenStream);

impl VisitMut for InnerItems<'_> {
    fn visit_item_mut(&mut self, item: &mut Item) {
        if let Some(value) = node::initializer(item) {
            return self.visit_expr_mut(value);
        } else if let Item::Macro(_) = item {
            return;
        }
        let after = (self.0)(item);
        if !after.is_empty() {
            *item = Item::Verbatim(quote!(#item #after));
        }
    }

    only_expressions!();
}

/// The warnings for an item that has no setup of its own.
fn unchecked(context: &Context, why: Unchecked, places: Vec<Span>) -> Diagnostics {
    let mut found = Diagnostics::default();
    let levels = setup::levels(&context.attr, &mut Vec::new(), &mut found);
    places.into_iter().for_each(|at| found.lint(&levels, why.lint(), at, why.message(false)));
    found
}

/// A macro among the members is expanded after this attribute, so the attribute never sees the code that it makes.
fn unexpanded(attrs: &[Attribute], call: &syn::Macro, context: &Context, shared: &mut Shared) -> Expanded {
    let sites = written_sites(&call.tokens);
    if sites.is_empty() || mentions(call.tokens.clone(), NAME) {
        return false.into();
    }
    let checks = shared.checks(&context.conditions, unchecked(context, Unchecked::Unexpanded, sites), &[]);
    Expanded { has_checks: true, after: checks.under(&conditions(attrs)) }
}

fn structure(item: &mut syn::ItemStruct, mut context: Context, shared: &mut Shared) -> Expanded {
    if !context.is_direct {
        // An inherited `name` names a kernel, not this struct.
        context.attr.remove("name");
    }
    let mut attrs = std::mem::take(&mut item.attrs);
    let expanded = within(&mut attrs, context, shared, &mut |attrs, context, found, shared| match context
        .attr
        .value("from")
    {
        Some(from) => {
            let item = syn::ItemStruct { attrs: attrs.clone(), ..item.clone() };
            Expanded { has_checks: true, after: record::expand(&item, from, &context, found, shared) }
        }
        None => misplaced(
            Span::call_site().into(),
            &format!("{PLACES}\n  = note: on a struct it needs `from`"),
            shared,
        ),
    });
    item.attrs = attrs;
    expanded
}

/// A signature or a constant that ends in `;`.
fn bodiless(tokens: &mut TokenStream, mut context: Context, shared: &mut Shared) -> Expanded {
    let Ok(mut kernel) = syn::parse2::<ForeignItemFn>(tokens.clone()) else {
        return plan_constant(tokens, context, shared);
    };
    if !context.is_direct {
        // A `name` from a module would make all its signatures one kernel, so it is not inherited.
        context.attr.remove("name");
    }
    let (mut attrs, mut expansion) = (std::mem::take(&mut kernel.attrs), None);
    let expanded = within(&mut attrs, context, shared, &mut |attrs, context, found, shared| {
        kernel.attrs = std::mem::take(attrs);
        expansion = Some(signature::expand(&kernel, &context, found, shared));
        true.into()
    });
    *tokens = expansion.unwrap_or_else(|| quote!(#(#attrs)* #kernel));
    expanded
}

fn plan_constant(tokens: &mut TokenStream, context: Context, shared: &mut Shared) -> Expanded {
    let Ok(mut item) = syn::parse2::<Constant>(tokens.clone()) else {
        return if context.is_direct {
            misplaced(Span::call_site().into(), PLACES, shared)
        } else {
            false.into()
        };
    };
    let (mut attrs, mut expansion) = (std::mem::take(&mut item.attrs), None);
    let expanded = within(&mut attrs, context, shared, &mut |attrs, context, found, shared| {
        item.attrs = std::mem::take(attrs);
        expansion = Some(constant::expand(&item, context, found, shared));
        true.into()
    });
    *tokens = expansion.unwrap_or_else(|| quote!(#(#attrs)* #item));
    expanded
}
