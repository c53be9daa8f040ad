//! Sends each kind of item to its expansion, and hands an attribute down to the members of an `impl`, a trait
//! or a module, and to the items inside a function.

use super::function::{self, Function};
use super::shared::{Job, Shared};
use super::{constant, record, signature};
use crate::body::{declares_plan, written_sites};
use crate::parse::{At, Diagnostics, conditions, mentions, node, only_expressions, valueless};
use crate::resolve::{Around, Context, NAME, is_conditional, is_ours, setup};
use launch_config_arch::check::Unchecked;
use proc_macro2::{Span, TokenStream};
use quote::quote;
use std::mem;
use syn::visit_mut::VisitMut;
use syn::{Attribute, Block, Expr, ForeignItemFn, Ident, ImplItem, Item, ItemConst, Stmt, TraitItem};

const PLACES: &str = "`#[launch_config]` goes on a kernel's signature, a function, an `impl` block, a module or `const NAME: Plan;`";

/// Returns whether there was something to check, as do the functions below.
pub fn expand(item: &mut Item, context: Context, shared: &mut Shared) -> bool {
    match item {
        Item::Fn(item) => body(Function::new(&mut item.attrs, &item.sig, &mut item.block), context, shared),
        Item::Mod(item) => container(enter(&mut item.attrs, context, shared), |context, shared| {
            item.content.as_mut().is_some_and(|(_, items)| module(items, context, shared))
        }),
        Item::Impl(item) => container(enter(&mut item.attrs, context, shared), |mut context, shared| {
            context.around.add(&item.generics);
            // In a trait's `impl`, `Self::N` may be the trait's, which need not be in scope.
            if item.generics.params.is_empty() && item.trait_.is_none() {
                context.around.self_type = Some((*item.self_ty).clone());
            }
            item.items.iter_mut().fold(false, |any, item| impl_member(item, context.clone(), shared) | any)
        }),
        Item::Trait(item) => container(enter(&mut item.attrs, context, shared), |mut context, shared| {
            context.around.add(&item.generics);
            item.items.iter_mut().fold(false, |any, item| trait_member(item, context.clone(), shared) | any)
        }),
        Item::Verbatim(tokens) => bodiless(tokens, context, shared),
        Item::Struct(item) if context.is_direct || item.attrs.iter().any(is_ours) => {
            structure(item, context, shared)
        }
        Item::Const(ItemConst { ident, expr, .. }) if context.is_direct => {
            let message =
                format!("the attribute gives this constant its value; write `const {ident}: Plan;`");
            misplaced(At::of(expr), &message, shared)
        }
        _ if context.is_direct => misplaced(At::default(), PLACES, shared),
        Item::Const(ItemConst { attrs, ident, expr, .. })
        | Item::Static(syn::ItemStatic { attrs, ident, expr, .. }) => {
            initializer(attrs, ident, expr, context, shared)
        }
        Item::Macro(item) => unexpanded(&item.attrs, &item.mac, &context, shared),
        _ => false,
    }
}

fn impl_member(item: &mut ImplItem, context: Context, shared: &mut Shared) -> bool {
    match item {
        ImplItem::Fn(item) => {
            body(Function::new(&mut item.attrs, &item.sig, &mut item.block), context, shared)
        }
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
        _ => false,
    }
}

fn trait_member(item: &mut TraitItem, context: Context, shared: &mut Shared) -> bool {
    match item {
        TraitItem::Fn(syn::TraitItemFn { attrs, sig, default: Some(block), .. }) => {
            body(Function::new(attrs, sig, block), context, shared)
        }
        TraitItem::Const(syn::TraitItemConst { attrs, ident, default: Some((_, value)), .. }) => {
            initializer(attrs, ident, value, context, shared)
        }
        TraitItem::Macro(item) => unexpanded(&item.attrs, &item.mac, &context, shared),
        _ => false,
    }
}

fn misplaced(at: At, message: &str, shared: &mut Shared) -> bool {
    let mut found = Diagnostics::default();
    found.error(at, message);
    shared.report_outermost(found);
    true
}

/// Refines the context with the item's own attributes. `None` leaves the item for later.
fn enter<'a>(attrs: &mut Vec<Attribute>, mut context: Context, shared: &'a mut Shared) -> Option<Job<'a>> {
    let mut found = Diagnostics::default();
    if !context.is_direct && attrs.iter().any(is_conditional) {
        // Only the compiler knows whether a `cfg_attr` applies. So the member gets a copy of the outer attribute, and
        // is expanded again after the compiler has resolved the `cfg_attr`.
        let (lc, outer) = (context.attr.runtime(&mut found), &context.attr);
        attrs.insert(0, syn::parse_quote!(#[#lc::launch_config(#outer)]));
        return None;
    }
    // The compiler never sees a member's attributes, and would call the user's import of them unused.
    for path in context.enter(attrs, &mut found).iter().filter(|_| shared.nesting > 0) {
        shared.after.extend(quote!(const _: () = { #[allow(unused_imports)] use #path as _; };));
    }
    Some(Job { context, found, shared })
}

/// Expands an item that other items can stand beside, and returns what must follow it.
fn with_followers(item: &mut Item, context: Context, shared: &mut Shared) -> (bool, TokenStream) {
    let outer = mem::take(&mut shared.after);
    (expand(item, context, shared), mem::replace(&mut shared.after, outer))
}

/// Expands an `impl`, a trait or a module. `members` is given their context.
fn container(job: Option<Job<'_>>, members: impl FnOnce(Context, &mut Shared) -> bool) -> bool {
    let Some(Job { mut context, mut found, shared }) = job else { return true };
    context.attr.refuse_signature_keys(&mut found);
    shared.report_outermost(found);
    shared.nesting += 1;
    let has_checks = members(context.of_members(), shared);
    shared.nesting -= 1;
    if context.is_direct && !has_checks {
        shared.report_outermost(unchecked(&context, Unchecked::NoLaunch, vec![Span::call_site()]));
    }
    has_checks
}

fn module(items: &mut Vec<Item>, context: Context, shared: &mut Shared) -> bool {
    let around = Around { has_plan: declares_plan(items), ..Around::default() };
    let context = Context { attr: context.attr.inside_module(), around, ..context };
    let (outer, is_outermost) = (shared.modules, shared.nesting == 1);
    shared.modules = if is_outermost { Some(1) } else { outer.map(|modules| modules + 1) };
    let (has_checks, after): (Vec<_>, TokenStream) =
        items.iter_mut().map(|item| with_followers(item, context.clone(), shared)).unzip();
    shared.modules = outer;
    items.push(Item::Verbatim(after));
    if is_outermost {
        items.extend(shared.take_embedded());
    }
    has_checks.contains(&true)
}

/// The value of a constant or a static is checked as a body is.
fn initializer(
    attrs: &mut Vec<Attribute>,
    ident: &Ident,
    value: &mut Expr,
    context: Context,
    shared: &mut Shared,
) -> bool {
    // Our attribute on a constant with a value is an error, which it reports when the compiler expands it.
    if attrs.iter().any(is_ours) {
        return false;
    }
    let mut block = Block { brace_token: Default::default(), stmts: vec![Stmt::Expr(value.clone(), None)] };
    let has_checks = body(Function { attrs, ident, sig: None, block: &mut block }, context, shared);
    if has_checks {
        *value = Expr::Verbatim(quote!(#block));
    }
    has_checks
}

/// Expands the items inside a body, and then the body itself.
fn body(body: Function<'_>, mut context: Context, shared: &mut Shared) -> bool {
    if let Some(sig) = body.sig {
        context.around.add(&sig.generics);
    }
    let Some(Job { mut context, mut found, shared }) = enter(body.attrs, context, shared) else {
        return true;
    };
    // An attribute of its own gives a function a `PLAN` of its own.
    context.around.has_plan &= !context.is_direct;
    context.attr.refuse_signature_keys(&mut found);
    shared.nesting += 1;
    let mut inner = InnerItems { context: context.of_members(), shared, has_checks: false };
    inner.visit_block_mut(body.block);
    inner.shared.nesting -= 1;
    function::expand(body, inner.has_checks, Job { context, found, shared })
}

struct InnerItems<'a> {
    context: Context,
    shared: &'a mut Shared,
    has_checks: bool,
}

impl VisitMut for InnerItems<'_> {
    fn visit_item_mut(&mut self, item: &mut Item) {
        if let Some(value) = node::initializer(item) {
            self.visit_expr_mut(value);
        } else if !matches!(item, Item::Macro(_)) {
            let (has_checks, after) = with_followers(item, self.context.clone(), self.shared);
            self.has_checks |= has_checks;
            if !after.is_empty() {
                *item = Item::Verbatim(quote!(#item #after));
            }
        }
    }

    only_expressions!();
}

/// The warnings for an item that has no setup of its own.
fn unchecked(context: &Context, why: Unchecked, places: Vec<Span>) -> Diagnostics {
    let mut found = Diagnostics::default();
    let levels = setup::levels(&context.attr, &mut found);
    places.into_iter().for_each(|at| found.lint(&levels, why.lint(), at, why.message(false)));
    found
}

/// A macro among the members is expanded after this attribute, so the attribute never sees the code that it makes.
fn unexpanded(attrs: &[Attribute], call: &syn::Macro, context: &Context, shared: &mut Shared) -> bool {
    let sites = written_sites(&call.tokens);
    if sites.is_empty() || mentions(call.tokens.clone(), NAME) {
        return false;
    }
    let checks = shared.checks(&context.conditions, unchecked(context, Unchecked::Unexpanded, sites), &[]);
    shared.after.extend(checks.under(&conditions(attrs)));
    true
}

/// An inherited `name` names a function's kernel. It would make all signatures of a module one kernel, and it names
/// no struct.
fn without_inherited_name(mut context: Context) -> Context {
    if !context.is_direct {
        context.attr.remove("name");
    }
    context
}

fn structure(item: &mut syn::ItemStruct, context: Context, shared: &mut Shared) -> bool {
    let Some(job) = enter(&mut item.attrs, without_inherited_name(context), shared) else { return true };
    let Some(from) = job.context.attr.value("from").map(At::of) else {
        return misplaced(At::default(), &format!("{PLACES}\n  = note: on a struct it needs `from`"), shared);
    };
    let checks = record::expand(item, from, job);
    shared.after.extend(checks);
    true
}

/// A signature or a constant that ends in `;`.
fn bodiless(tokens: &mut TokenStream, context: Context, shared: &mut Shared) -> bool {
    let Ok(mut kernel) = syn::parse2::<ForeignItemFn>(tokens.clone()) else {
        return plan_constant(tokens, context, shared);
    };
    let job = enter(&mut kernel.attrs, without_inherited_name(context), shared);
    *tokens = job.map_or_else(|| quote!(#kernel), |job| signature::expand(&kernel, job));
    true
}

fn plan_constant(tokens: &mut TokenStream, context: Context, shared: &mut Shared) -> bool {
    let Some(mut item) = valueless(tokens) else {
        return context.is_direct && misplaced(At::default(), PLACES, shared);
    };
    let job = enter(&mut item.attrs, context, shared);
    let ItemConst { attrs, vis, ident, ty, .. } = &item;
    *tokens =
        job.map_or_else(|| quote!(#(#attrs)* #vis const #ident: #ty;), |job| constant::expand(&item, job));
    true
}
