//! Sends each kind of item to its expansion, and hands an attribute down to the members of an `impl`, a trait
//! or a module, and to the items inside a function.

use super::declaration;
use super::function::{self, Function};
use super::shared::Job;
use crate::body::{declares_plan, written_sites};
use crate::parse::{At, conditions, mentions, only_expressions, valueless};
use crate::resolve::{Around, NAME, is_conditional, is_ours, setup};
use launch_config_arch::check::Unchecked;
use proc_macro2::{Span, TokenStream};
use quote::quote;
use std::mem;
use syn::visit_mut::VisitMut;
use syn::{Attribute, Block, Expr, ForeignItemFn, Ident, ImplItem, Item, ItemConst, Stmt, TraitItem};

const PLACES: &str = "`#[launch_config]` goes on a kernel's signature, a function, an `impl` block, a module or `const NAME: Plan;`";

/// Returns whether there was something to check, as do the functions below.
pub fn expand(item: &mut Item, job: Job<'_>) -> bool {
    let is_direct = job.context.is_direct;
    match item {
        Item::Fn(item) => body(Function::new(&mut item.attrs, &item.sig, &mut item.block), job),
        Item::Mod(item) => container(&mut item.attrs, job, |job| {
            item.content.as_mut().is_some_and(|(_, items)| module(items, job))
        }),
        Item::Impl(item) => container(&mut item.attrs, job, |mut job| {
            job.context.around.add(&item.generics);
            // In a trait's `impl`, `Self::N` may be the trait's, which need not be in scope.
            if item.generics.params.is_empty() && item.trait_.is_none() {
                job.context.around.self_type = Some((*item.self_ty).clone());
            }
            item.items.iter_mut().fold(false, |any, item| impl_member(item, job.fork()) | any)
        }),
        Item::Trait(item) => container(&mut item.attrs, job, |mut job| {
            job.context.around.add(&item.generics);
            item.items.iter_mut().fold(false, |any, item| trait_member(item, job.fork()) | any)
        }),
        Item::Verbatim(tokens) => bodiless(tokens, job),
        Item::Struct(item) if is_direct || item.attrs.iter().any(is_ours) => structure(item, job),
        Item::Const(ItemConst { ident, expr, .. }) if is_direct => {
            let help = format!("write `const {ident}: Plan;`");
            misplaced(At::of(expr), &format!("the attribute gives this constant its value; {help}"), job)
        }
        _ if is_direct => misplaced(At::default(), PLACES, job),
        Item::Const(item) => initializer(&mut item.attrs, &item.ident, &mut item.expr, job),
        Item::Static(item) => initializer(&mut item.attrs, &item.ident, &mut item.expr, job),
        Item::Macro(item) => unexpanded(&item.attrs, &item.mac, job),
        _ => false,
    }
}

fn impl_member(item: &mut ImplItem, job: Job<'_>) -> bool {
    match item {
        ImplItem::Fn(item) => body(Function::new(&mut item.attrs, &item.sig, &mut item.block), job),
        ImplItem::Const(item) => initializer(&mut item.attrs, &item.ident, &mut item.expr, job),
        ImplItem::Macro(item) => unexpanded(&item.attrs, &item.mac, job),
        ImplItem::Verbatim(tokens) => {
            let Ok(kernel) = syn::parse2::<ForeignItemFn>(tokens.clone()) else { return plan(tokens, job) };
            *tokens = TokenStream::new();
            let message = "a kernel's signature becomes a struct, so it cannot be in an `impl`; move it out";
            misplaced(kernel.sig.ident.span().into(), message, job)
        }
        _ => false,
    }
}

fn trait_member(item: &mut TraitItem, job: Job<'_>) -> bool {
    match item {
        TraitItem::Fn(syn::TraitItemFn { attrs, sig, default: Some(block), .. }) => {
            body(Function::new(attrs, sig, block), job)
        }
        TraitItem::Const(syn::TraitItemConst { attrs, ident, default: Some((_, value)), .. }) => {
            initializer(attrs, ident, value, job)
        }
        TraitItem::Macro(item) => unexpanded(&item.attrs, &item.mac, job),
        _ => false,
    }
}

fn misplaced(at: At, message: &str, mut job: Job<'_>) -> bool {
    job.found.error(at, message);
    job.shared.report_outermost(job.found);
    true
}

/// Refines the context with the item's own attributes. `None` leaves the item for later.
fn enter<'a>(attrs: &mut Vec<Attribute>, mut job: Job<'a>) -> Option<Job<'a>> {
    let Job { context, found, shared } = &mut job;
    if !context.is_direct && attrs.iter().any(is_conditional) {
        // Only the compiler knows whether a `cfg_attr` applies. So the member gets a copy of the outer attribute, and
        // is expanded again after the compiler has resolved the `cfg_attr`.
        let (lc, outer) = (context.attr.runtime(found), &context.attr);
        attrs.insert(0, syn::parse_quote!(#[#lc::launch_config(#outer)]));
        return None;
    }
    // The compiler never sees a member's attributes, and would call the user's import of them unused.
    for path in context.enter(attrs, found).iter().filter(|_| shared.nesting > 0) {
        shared.after.extend(quote!(const _: () = { #[allow(unused_imports)] use #path as _; };));
    }
    Some(job)
}

/// The same for a signature or a struct. An inherited `name` names a function's kernel: it would make all signatures
/// of a module one kernel, and it names no struct.
fn enter_unnamed<'a>(attrs: &mut Vec<Attribute>, mut job: Job<'a>) -> Option<Job<'a>> {
    if !job.context.is_direct {
        job.context.attr.remove("name");
    }
    enter(attrs, job)
}

/// Expands a member that other items can stand beside, and returns what must follow it.
fn with_followers(item: &mut Item, job: &mut Job<'_>) -> (bool, TokenStream) {
    let outer = mem::take(&mut job.shared.after);
    (expand(item, job.fork()), mem::replace(&mut job.shared.after, outer))
}

/// Calls `members` with the job of the items inside this one.
fn inside(job: &mut Job<'_>, members: impl FnOnce(Job<'_>) -> bool) -> bool {
    job.shared.nesting += 1;
    let has_checks = members(Job::new(job.context.of_members(), job.shared));
    job.shared.nesting -= 1;
    has_checks
}

/// Expands an `impl`, a trait or a module.
fn container(attrs: &mut Vec<Attribute>, job: Job<'_>, members: impl FnOnce(Job<'_>) -> bool) -> bool {
    let Some(mut job) = enter(attrs, job) else { return true };
    job.context.attr.refuse_signature_keys(&mut job.found);
    let has_checks = inside(&mut job, members);
    if job.context.is_direct && !has_checks {
        unchecked(&mut job, Unchecked::NoLaunch, vec![Span::call_site()]);
    }
    job.shared.report_outermost(job.found);
    has_checks
}

fn module(items: &mut Vec<Item>, mut job: Job<'_>) -> bool {
    job.context.around = Around { has_plan: declares_plan(items), ..Around::default() };
    // The attribute's values are written one module further out.
    job.context.attr.settings.iter_mut().for_each(|setting| setting.depth += 1);
    let (outer, is_outermost) = (job.shared.modules, job.shared.nesting == 1);
    job.shared.modules = if is_outermost { Some(1) } else { outer.map(|modules| modules + 1) };
    let (has_checks, after): (Vec<_>, TokenStream) =
        items.iter_mut().map(|item| with_followers(item, &mut job)).unzip();
    job.shared.modules = outer;
    items.push(Item::Verbatim(after));
    if is_outermost {
        items.extend(job.shared.take_embedded());
    }
    has_checks.contains(&true)
}

/// The value of a constant or a static is checked as a body is.
fn initializer(attrs: &mut Vec<Attribute>, ident: &Ident, value: &mut Expr, job: Job<'_>) -> bool {
    // Our attribute on a constant with a value is an error, which it reports when the compiler expands it.
    if attrs.iter().any(is_ours) {
        return false;
    }
    let mut block = Block { brace_token: Default::default(), stmts: vec![Stmt::Expr(value.clone(), None)] };
    let has_checks = body(Function { attrs, ident, sig: None, block: &mut block }, job);
    if has_checks {
        *value = Expr::Verbatim(quote!(#block));
    }
    has_checks
}

/// Expands the items inside a body, and then the body itself.
fn body(body: Function<'_>, job: Job<'_>) -> bool {
    let Some(mut job) = enter(body.attrs, job) else { return true };
    body.sig.iter().for_each(|sig| job.context.around.add(&sig.generics));
    // An attribute of its own gives a function a `PLAN` of its own.
    job.context.around.has_plan &= !job.context.is_direct;
    job.context.attr.refuse_signature_keys(&mut job.found);
    let has_checked_items = inside(&mut job, |job| {
        let mut inner = InnerItems { job, has_checks: false };
        inner.visit_block_mut(body.block);
        inner.has_checks
    });
    function::expand(body, has_checked_items, job)
}

struct InnerItems<'a> {
    job: Job<'a>,
    has_checks: bool,
}

impl VisitMut for InnerItems<'_> {
    fn visit_item_mut(&mut self, item: &mut Item) {
        if let Some(value) = crate::parse::initializer(item) {
            self.visit_expr_mut(value);
        } else if !matches!(item, Item::Macro(_)) {
            let (has_checks, after) = with_followers(item, &mut self.job);
            self.has_checks |= has_checks;
            if !after.is_empty() {
                *item = Item::Verbatim(quote!(#item #after));
            }
        }
    }

    only_expressions!();
}

/// Warns for an item that has no setup of its own.
fn unchecked(job: &mut Job<'_>, why: Unchecked, places: Vec<Span>) {
    let levels = setup::levels(&job.context.attr, &mut job.found);
    places.into_iter().for_each(|at| job.found.lint(&levels, why.lint(), at, why.message(false)));
}

/// A macro among the members is expanded after this attribute, so the attribute never sees the code that it makes.
fn unexpanded(attrs: &[Attribute], call: &syn::Macro, mut job: Job<'_>) -> bool {
    let sites = written_sites(&call.tokens);
    if sites.is_empty() || mentions(call.tokens.clone(), NAME) {
        return false;
    }
    unchecked(&mut job, Unchecked::Unexpanded, sites);
    let checks = job.shared.checks(&job.context.conditions, job.found, &[]);
    job.shared.after.extend(checks.under(&conditions(attrs)));
    true
}

fn structure(item: &mut syn::ItemStruct, job: Job<'_>) -> bool {
    let Some(job) = enter_unnamed(&mut item.attrs, job) else { return true };
    let Some(from) = job.context.attr.value("from").map(At::of) else {
        return misplaced(At::default(), &format!("{PLACES}\n  = note: on a struct it needs `from`"), job);
    };
    declaration::structure(item, from, job);
    true
}

/// A signature or a constant that ends in `;`.
fn bodiless(tokens: &mut TokenStream, job: Job<'_>) -> bool {
    let Ok(mut kernel) = syn::parse2::<ForeignItemFn>(tokens.clone()) else { return plan(tokens, job) };
    let job = enter_unnamed(&mut kernel.attrs, job);
    *tokens = job.map_or_else(|| quote!(#kernel), |job| declaration::signature(&kernel, job));
    true
}

fn plan(tokens: &mut TokenStream, job: Job<'_>) -> bool {
    let Some(mut item) = valueless(tokens) else {
        return job.context.is_direct && misplaced(At::default(), PLACES, job);
    };
    let (job, ItemConst { attrs, vis, ident, ty, .. }) = (enter(&mut item.attrs, job), &item);
    *tokens = job.map_or(quote!(#(#attrs)* #vis const #ident: #ty;), |job| declaration::constant(&item, job));
    true
}
