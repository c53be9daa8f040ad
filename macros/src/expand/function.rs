//! A function with a body: checks each of its launch sites, and puts `PLAN` in scope.

use super::shared::Shared;
use crate::body;
use crate::body::chain::Chain;
use crate::body::scope::{PLAN, Scopes};
use crate::body::site::Origin;
use crate::check::launch::{self, Check};
use crate::check::{chain, site};
use crate::emit::insert::Insert;
use crate::emit::{self, diagnostics, hover, plan};
use crate::parse::anchors::Anchor;
use crate::parse::diagnostics::Diagnostics;
use crate::resolve::inherit::Context;
use crate::resolve::setup::{Setup, lint_cap};
use crate::resolve::values::Folder;
use launch_config_arch::check::{Key, Level, Lint, Place, Usage};
use quote::quote;
use std::collections::BTreeMap;
use syn::visit_mut::VisitMut;
use syn::{Attribute, Block, Ident, Signature};

pub struct Body<'a> {
    pub attrs: &'a mut Vec<Attribute>,
    pub ident: &'a Ident,
    pub is_private: bool,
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
    let has_sites = read.sites.iter().any(|site| match site.origin {
        Origin::Written => !site.is_mild || site.changed_at.is_some() || site.overwritten != 0,
        Origin::Unreadable => true,
        _ => false,
    });
    let has_launch = has_sites || read.plan_uses > 0;
    // The callers of a private member are under the same attribute, which judges what they hand to it.
    let is_left_to_callers = body.is_private && !context.is_direct && !has_launch;
    let may_launch = read.launches.iter().sum::<usize>()
        > if is_left_to_callers { read.launched_parameters } else { 0 }
        || read.sites.iter().any(|site| {
            matches!(site.origin, Origin::Written | Origin::Guessed) || site.changed_at.is_some()
        });
    if !has_launch && !may_launch && !context.is_direct {
        Insert::default().visit_block_mut(body.block);
        return body.has_checked_items;
    } else if !has_launch && !may_launch && !body.has_checked_items && !context.attr.is_broken {
        found.error(body.ident.span(), nothing_to_check(&format!("`{}`", body.ident)));
    }

    let mut top = Scopes::default();
    top.enter_block(body.block);
    let folder =
        Folder { around: &context.around, params: &read.parameters, declared: &|name| top.declared(name) };
    // A member that only passes a config on need not be one that the attribute around it fits: its name may be
    // no kernel's, for one. What is unchecked in it is still worth a warning.
    let (is_meant, mut ignored) = (has_launch || context.is_direct, Diagnostics::default());
    let mut setup =
        Setup::new(&context.attr, body.ident, &folder, if is_meant { &mut found } else { &mut ignored });
    if ignored.errors() > 0 {
        setup.cap = lint_cap(&mut ignored);
    }
    shared.track(&setup.inputs);

    // The plan's own block is worth a lint only if it is launched.
    let computes = read.plan_uses > read.plan_checks;
    let has_block = setup.entry(Key::Block).or(setup.entry(Key::BlockRange)).is_some();
    let usage = Usage {
        opts_in: read.opts_in,
        configures: read.sites.iter().any(|site| site.origin == Origin::Computed && !site.is_launched),
        launches_plainly: read.launches[0] > 0 && read.launches[1] == 0,
        ..Usage::NONE
    };
    let adjust = |check: &mut Check<'_>| {
        check.usage = usage;
        let is_about_the_kernel = |lint| matches!(lint, Lint::UncheckedRegs | Lint::NeedsCooperative);
        let silenced =
            Lint::ALL.iter().filter(|&&lint| !computes && !has_block && !is_about_the_kernel(lint));
        check.levels.extend(silenced.map(|&lint| (lint, Level::Allow)));
    };
    let deferred = if is_meant { launch::attribute(&setup, adjust, &mut found) } else { Vec::new() };
    let builder =
        (is_meant && chain::applies(&setup)).then(|| body::chain::read(body.sig, body.block)).flatten();
    let mut open_chain = builder.as_ref().map(|builder| chain::check(builder, &setup, &mut found));
    if let Some(open) = open_chain.as_mut().filter(|open| !open.args.is_empty()) {
        // An instance for a type that has no kernel in the family fails to load one, and so never launches.
        open.checks_sizes = setup.facts.as_ref().is_some_and(|facts| !facts.is_family)
            && !body::chain::may_branch_on(&context.around.generics, body.block);
    }
    let mut first = shared.take_outermost();
    first.extend(shared.checks(&context.conditions, found, &deferred).under(&[]));

    let mut insert = Insert::default();
    let (lc, plan) = (plan::private(&setup), plan::plan(&setup, "", read.opts_in && has_sites));
    if top.declared(PLAN).is_some() || context.around.module.has_plan {
        // The user's own takes its place.
    } else if read.plan_may_be_the_users && !setup.needs_late() {
        // The glob finds the module's own `PLAN`, if there is one.
        insert.plan = Some(quote!(({ const PLAN: #lc::Plan = #plan; { use self::*; PLAN } })));
    } else if setup.needs_late() {
        insert.plan = Some(quote!((const #plan)));
    } else if context.is_direct || read.plan_uses > 0 {
        let docs = hover::docs("The plan of this function:", &hover::report(&setup));
        first.extend(quote!(#docs const PLAN: #lc::Plan = #plan;));
    }
    insert.checks.insert(Anchor::TOP, first);

    // The sites of one block share their checks' constants, unless a `cfg` sets some of them apart.
    let mut groups = BTreeMap::<_, (&[Attribute], Diagnostics, Vec<_>)>::new();
    let levels = setup.lint_levels();
    for site in &read.sites {
        let attrs = &site.position.attrs;
        let key = (site.position.block, quote!(#(#attrs)*).to_string());
        let (_, found, deferred) = groups.entry(key).or_insert((attrs, Diagnostics::default(), Vec::new()));
        deferred.extend(site::check(site, &setup, read.opts_in, found));
        site::report_unchecked(site, &levels, found);
        if levels.of(Lint::UncheckedSite, Place::Straight) != Level::Allow && !site::unproved(site).is_empty()
        {
            insert
                .checks
                .entry(site.position.block)
                .or_default()
                .extend(diagnostics::unless_a_plan(site, &lc));
        }
    }
    for ((block, _), (attrs, found, deferred)) in groups {
        let checks = shared.checks(&[context.conditions.as_slice(), attrs].concat(), found, &deferred);
        insert.checks.entry(block).or_default().extend(checks.under(attrs));
    }
    insert.visit_block_mut(body.block);
    if let (Some(Chain::Followed(builder)), Some(open)) = (&builder, &open_chain) {
        emit::chain::wrap(body.block, builder, open, levels.of(Lint::ArgType, Place::Straight), &lc);
    }
    let launches = Vec::from_iter(
        read.sites
            .iter()
            .filter(|site| site.origin == Origin::Written && !site.is_unused())
            .map(|site| site.unbranched(None)),
    );
    if is_meant {
        body.attrs
            .push(hover::docs("Its launches are checked:", &hover::launches(&setup, &launches, computes)));
    }
    true
}
