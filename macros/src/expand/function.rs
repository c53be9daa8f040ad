//! A function with a body: checks each of its launch sites, and puts `PLAN` in scope.

use super::shared::Shared;
use crate::body;
use crate::body::scope::{PLAN, Scopes};
use crate::body::site::Origin;
use crate::check::launch::Check;
use crate::check::site;
use crate::emit::insert::Insert;
use crate::emit::{hover, plan};
use crate::parse::anchors::Anchor;
use crate::parse::diagnostics::Diagnostics;
use crate::parse::tokens::roots;
use crate::resolve::inherit::Context;
use crate::resolve::setup::Setup;
use crate::resolve::values::Folder;
use launch_config_arch::check::{Key, Level, Usage};
use quote::{ToTokens, quote};
use std::collections::BTreeMap;
use syn::visit_mut::VisitMut;
use syn::{Attribute, Block, FnArg, Ident, Signature};

pub struct Body<'a> {
    pub attrs: &'a mut Vec<Attribute>,
    pub ident: &'a Ident,
    /// `None` for the value of a constant.
    pub sig: Option<&'a Signature>,
    /// With its anchors in place.
    pub block: &'a mut Block,
    /// Whether an item inside it had something to check.
    pub has_checked_items: bool,
}

pub fn nothing_to_check(what: &str) -> String {
    format!(
        "{what} has no launch to check: no `LaunchConfig {{ .. }}`, no `for_num_elems` and no use of `PLAN`"
    )
}

/// Returns whether there was something to check.
pub fn expand(body: Body<'_>, context: &Context, mut found: Diagnostics, shared: &mut Shared) -> bool {
    let read = body::read(body.sig, body.block, &context.around);
    let has_sites = read
        .sites
        .iter()
        .any(|site| !matches!(site.origin, Origin::Computed | Origin::Followed) || site.changed_at.is_some());
    let has_launch = has_sites || read.plan_uses > 0;
    if !has_launch && !context.is_direct {
        Insert::default().visit_block_mut(body.block);
        return body.has_checked_items;
    } else if !has_launch && !body.has_checked_items && !context.attr.is_broken {
        found.error(body.ident.span(), nothing_to_check(&format!("`{}`", body.ident)));
    }

    let mut top = Scopes::default();
    top.enter_block(body.block);
    let params = Vec::from_iter(body.sig.iter().flat_map(|sig| &sig.inputs).flat_map(parameter_names));
    let folder = Folder { around: &context.around, params: &params, declared: &|name| top.declared(name) };
    let setup = Setup::new(&context.attr, body.ident, &folder, &mut found);
    shared.track(&setup.inputs);

    // The plan's own block is worth a lint only if it is launched.
    let computes = read.plan_uses > read.plan_checks;
    let has_block = setup.entry(Key::Block).or(setup.entry(Key::BlockRange)).is_some();
    let usage = Usage {
        opts_in: read.opts_in,
        configures: read.sites.iter().any(|site| site.origin == Origin::Computed && !site.is_launched),
    };
    let cap = if computes || has_block { setup.cap } else { Level::Allow };
    let deferred = Check { cap, usage, ..Check::of(&setup) }.run(&mut found);
    let mut first = shared.take_outermost();
    first.extend(shared.checks(&context.conditions, found, deferred.as_slice()).under(&[]));

    let mut insert = Insert::default();
    let (lc, plan) = (plan::private(&setup), plan::plan(&setup, "", read.opts_in && has_sites));
    if top.declared(PLAN).is_some() {
        // The user's own takes its place.
    } else if setup.needs_late() {
        insert.plan = Some(quote!((const #plan)));
    } else if context.is_direct || read.plan_uses > 0 {
        let docs = hover::docs("The plan of this function:", &hover::report(&setup, &setup.entries));
        first.extend(quote!(#docs const PLAN: #lc::Plan = #plan;));
    }
    insert.checks.insert(Anchor::TOP, first);

    // The sites of one block share their checks' constants, unless a `cfg` sets some of them apart.
    let mut groups = BTreeMap::<_, (&[Attribute], Diagnostics, Vec<_>)>::new();
    for site in &read.sites {
        let attrs = &site.position.attrs;
        let key = (site.position.block, quote!(#(#attrs)*).to_string());
        let (_, found, deferred) = groups.entry(key).or_insert((attrs, Diagnostics::default(), Vec::new()));
        deferred.extend(site::check(site, &setup, read.opts_in, found));
    }
    for ((block, _), (attrs, found, deferred)) in groups {
        let checks = shared.checks(&[context.conditions.as_slice(), attrs].concat(), found, &deferred);
        insert.checks.entry(block).or_default().extend(checks.under(attrs));
    }
    insert.visit_block_mut(body.block);
    let launches = Vec::from_iter(
        read.sites.iter().filter(|site| site.origin == Origin::Written).map(|site| site.unbranched()),
    );
    body.attrs.push(hover::docs("Its launches are checked:", &hover::launches(&setup, &launches, computes)));
    true
}

fn parameter_names(input: &FnArg) -> Vec<String> {
    match input {
        FnArg::Receiver(_) => vec!["self".into()],
        FnArg::Typed(input) => roots(input.pat.to_token_stream()),
    }
}
