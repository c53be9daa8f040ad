//! A function with a body: finds its launch sites, checks each, and puts `PLAN` in scope.

mod branches;
mod configs;
mod insert;
mod macro_args;
mod patterns;
mod scope;
mod site;
mod value;
mod walk;

use crate::check::Check;
use crate::hover;
use crate::item::Context;
use crate::output::Output;
use crate::setup::{Entry, Folder, Setup, Subject};
use insert::Insert;
use launch_config_arch::check::{Key, Level};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use scope::Scopes;
use site::Origin;
use std::collections::HashMap;
use syn::visit_mut::VisitMut;
use syn::{Attribute, Block, FnArg, Ident, Signature};
use value::Value;
use walk::{Found, Walk};

pub use macro_args::written_sites;

pub const CONFIG: &str = "LaunchConfig";
const PLAN: &str = "PLAN";
const OPT_IN: &str = "CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES";

pub struct Body<'a> {
    pub attrs: &'a mut Vec<Attribute>,
    pub ident: &'a Ident,
    /// `None` for the value of a constant.
    pub sig: Option<&'a Signature>,
    pub block: &'a mut Block,
}

pub fn nothing_to_check(what: &str) -> String {
    format!(
        "{what} has no launch to check: no `LaunchConfig {{ .. }}`, no `for_num_elems` and no use of `PLAN`"
    )
}

/// Returns whether there was something to check.
pub fn check(mut body: Body<'_>, mut context: Context, out: &mut Output) -> bool {
    context.attr.refuse_signature_keys(out);
    if let Some(sig) = body.sig {
        context.around = context.around.with(&sig.generics);
    }
    let pending = out.take_items();
    let found = read(&mut body, &context, out);
    let has_sites = found
        .sites
        .iter()
        .any(|site| !matches!(site.origin, Origin::Computed | Origin::Followed) || site.changed_at.is_some());
    let has_launch = has_sites || found.plan_uses > 0;
    out.item(pending);
    if !has_launch && !context.is_direct {
        return found.nested;
    } else if !has_launch && !found.nested && !context.attr.is_broken {
        out.error(body.ident.span(), nothing_to_check(&format!("`{}`", body.ident)));
    }

    let mut top = Scopes::default();
    top.enter_block(body.block);
    let params = Vec::from_iter(body.sig.iter().flat_map(|sig| &sig.inputs).flat_map(parameter_names));
    let folder = Folder { around: &context.around, params: &params, declared: &|name| top.declared(name) };
    let mut setup =
        Setup::new(&context.attr, &Subject { ident: body.ident, is_signature: false }, &folder, out);
    if found.opts_in && has_sites {
        setup.entries.push(Entry::known(Key::OptsIn, body.ident.span().into(), 1));
    }

    // The plan's own block is worth a lint only if it is launched.
    let computes = found.plan_uses > found.plan_checks;
    let has_block = setup.entry(Key::Block).or(setup.entry(Key::BlockRange)).is_some();
    let mut check =
        Check { cap: if computes || has_block { setup.cap } else { Level::Allow }, ..Check::of(&setup) };
    if !found.opts_in && found.sites.iter().any(|site| site.origin == Origin::Computed && !site.is_launched) {
        check.entries.push(Entry::known(Key::Configures, body.ident.span().into(), 1));
    }
    check.run(out);
    let mut first = out.take_outermost();
    first.extend(out.take_under(&[]));

    let mut insert = Insert { checks: HashMap::new(), plan: None };
    let mut launches = Vec::new();
    for site in &found.sites {
        let outer = out.conditions.len();
        out.conditions.extend(site.position.attrs.iter().cloned());
        launches.push(site.check(&setup, out));
        out.conditions.truncate(outer);
        insert.checks.entry(site.position.block).or_default().extend(out.take_under(&site.position.attrs));
    }

    let (private, plan) = (&setup.private, setup.plan(""));
    if top.declared(PLAN).is_some() {
        // The user's own takes its place.
    } else if setup.needs_late() {
        insert.plan = Some(quote!((const #plan)));
    } else if context.is_direct || found.plan_uses > 0 {
        let docs = hover::docs("The plan of this function:", &hover::report(&setup, &setup.entries));
        first.extend(quote!(#docs const PLAN: #private::Plan = #plan;));
    }
    let own = insert.checks.entry(insert::address(body.block)).or_default();
    *own = TokenStream::from_iter([first, own.clone()]);
    insert.visit_block_mut(body.block);
    body.attrs.push(hover::docs("Its launches are checked:", &hover::launches(&setup, &launches, computes)));
    true
}

fn read(body: &mut Body<'_>, context: &Context, out: &mut Output) -> Found {
    let mut walk = Walk::new(context, out);
    if let Some(sig) = body.sig {
        walk.in_unsafe = matches!(sig.safety, syn::Safety::Unsafe(_));
        for input in &sig.inputs {
            if let FnArg::Typed(input) = input {
                walk.bind(&mut syn::Pat::Type(input.clone()), Value::RunTime);
            }
        }
    }
    walk.block(body.block);
    walk.found
}

fn parameter_names(input: &FnArg) -> Vec<String> {
    match input {
        FnArg::Receiver(_) => vec!["self".into()],
        FnArg::Typed(input) => crate::names::roots(input.pat.to_token_stream()),
    }
}
