//! A function with a body: checks each of its launches, and puts `PLAN` in scope.

use super::shared::Shared;
use crate::body::found::Builder;
use crate::body::scope::{PLAN, Scopes};
use crate::body::site::{Origin, Position};
use crate::check::arguments::Pending;
use crate::check::kernels::Kernels;
use crate::check::launch::{self, Deferred};
use crate::check::site;
use crate::check::verdict::{self, Verdict};
use crate::emit::edits::Edits;
use crate::emit::operand::{BySize, Wrapper, counter};
use crate::emit::{diagnostics, hover, plan};
use crate::parse::diagnostics::Diagnostics;
use crate::parse::node::Node;
use crate::parse::tokens::idents;
use crate::resolve::inherit::Context;
use crate::resolve::setup::{self, Setup};
use crate::resolve::string;
use crate::resolve::values::Folder;
use launch_config_arch::check::{Level, Lint, Place, Unchecked, Usage, Weight};
use quote::{ToTokens, quote};
use syn::visit_mut::VisitMut;
use syn::{Attribute, Block, Ident, Signature};

pub struct Function<'a> {
    pub attrs: &'a mut Vec<Attribute>,
    pub ident: &'a Ident,
    pub is_private: bool,
    /// `None` for the value of a constant.
    pub sig: Option<&'a Signature>,
    pub block: &'a mut Block,
    /// Whether an item inside it had something to check.
    pub has_checked_items: bool,
}

/// The findings for each block. The checks of one block share their constants, unless they are under different
/// `cfg`s.
#[derive(Default)]
struct Findings<'a>(Vec<(&'a Position, Diagnostics, Vec<Deferred<'a>>)>);

impl<'a> Findings<'a> {
    fn at(&mut self, position: &'a Position) -> (&mut Diagnostics, &mut Vec<Deferred<'a>>) {
        let text =
            |attrs: &[Attribute]| Vec::from_iter(attrs.iter().map(|attr| attr.to_token_stream().to_string()));
        let is_there =
            |other: &Position| other.block == position.block && text(&other.attrs) == text(&position.attrs);
        let index = self.0.iter().rposition(|(other, ..)| is_there(other)).unwrap_or_else(|| {
            self.0.push((position, Diagnostics::default(), Vec::new()));
            self.0.len() - 1
        });
        let (_, found, deferred) = &mut self.0[index];
        (found, deferred)
    }
}

/// Returns whether there was something to check.
pub fn expand(
    function: Function<'_>,
    context: &Context,
    mut found: Diagnostics,
    shared: &mut Shared,
) -> bool {
    let (attr, ident) = (&context.attr, function.ident);
    let body = crate::body::read(function.sig, function.block, &context.around);
    // A function in an annotated module that only passes a config on may have no kernel of its own name, so errors in
    // finding one are ignored. What it leaves unchecked still gets a warning.
    let is_meant = body.has_own_launch() || context.is_direct;
    // The callers of a private member are under the same attribute, which judges the configs that they hand to it.
    let has_geometry = body.has_own_launch() || body.may_launch(function.is_private && !is_meant);
    let has_arguments = attr.get("from").is_some() && body.builders.iter().any(Builder::launches_plain_args);
    if !is_meant && !has_geometry && !has_arguments {
        return function.has_checked_items;
    }

    let mut top = Scopes::default();
    top.enter_block(function.block);
    let folder =
        Folder { around: &context.around, params: &body.parameters, declared: &|name| top.declared(name) };
    let (kernels, mut ignored) =
        (Kernels::new(&body, attr, ident, &folder, &mut found), Diagnostics::default());
    let mut setup = kernels.together(&body, attr, ident, &folder, &mut found).unwrap_or_else(|| {
        Setup::new(attr, ident, &folder, if is_meant { &mut found } else { &mut ignored })
    });
    if ignored.errors() > 0 {
        setup.levels = setup::levels(attr, &mut Vec::new(), &mut ignored);
    }
    kernels.setups().chain([&setup]).for_each(|setup| shared.track(&setup.inputs));

    let usage = Usage {
        opts_in: body.opt_ins > 0,
        configures: body.sites.iter().any(|site| site.origin == Origin::Computed && !site.is_launched),
        launches_plainly: body.launches[0] > 0 && body.launches[1] == 0,
        ignores_block: body.plan_uses == body.plan_checks && attr.get("block").is_none(),
        ..Usage::NONE
    };
    let deferred = if is_meant { launch::attribute(&setup, usage, &mut found) } else { Vec::new() };
    if !has_geometry && !function.has_checked_items && is_meant {
        verdict::warn(Unchecked::NoLaunch, ident.span().into(), &setup, &mut found);
    } else if has_arguments && setup.facts.is_none() && !is_meant {
        verdict::warn(Unchecked::NoKernel, ident.span().into(), &setup, &mut found);
    }
    let mut first = shared.take_outermost();
    first.extend(shared.checks(&context.conditions, found, &deferred).under(&[]));

    let (mut edits, mut findings, lc) = (Edits::default(), Findings::default(), plan::private(&setup));
    let plan = plan::plan(&setup, "", body.opt_ins > 0 && body.has_own_sites());
    if top.declared(PLAN).is_some() || context.around.module.has_plan {
        // The user has declared a `PLAN`, so none is generated.
    } else if body.plan_may_be_the_users && !setup.needs_late() {
        // The glob finds the module's own `PLAN`, if there is one.
        edits.plan = Some(quote!(({ const PLAN: #lc::Plan = #plan; { use self::*; PLAN } })));
    } else if setup.needs_late() {
        edits.plan = Some(quote!((const #plan)));
    } else if context.is_direct || body.plan_uses > 0 {
        let docs = hover::docs("The plan of this function:", &hover::report(&setup));
        first.extend(quote!(#docs const PLAN: #lc::Plan = #plan;));
    }
    edits.blocks.insert(Node::of(&*function.block), first);

    for (index, site) in body.sites.iter().enumerate().filter(|_| has_geometry) {
        let ((found, deferred), own) = (findings.at(&site.position), kernels.of_site(&body, index));
        // With several kernels, a branch may pick each config for one kernel only, so a fault under a branch only
        // warns.
        let doubt =
            kernels.are_several.then_some(if own.is_empty() { Place::Straight } else { Place::Branch });
        for setup in if own.is_empty() { vec![&setup] } else { own } {
            deferred.extend(site::check(site, setup, body.opt_ins > 0, doubt, found));
        }
        let warns = setup.levels.of(Lint::UncheckedSite, Weight::Usual) != Level::Allow;
        if verdict::geometry(site, &setup, found) == Verdict::AtRunTime && warns {
            edits
                .blocks
                .entry(site.position.block)
                .or_default()
                .extend(diagnostics::unless_a_plan(site, &lc));
        }
    }
    for builder in body.builders.iter().filter(|builder| builder.is_used()) {
        let (found, is_named) = (findings.at(&builder.position).0, is_meant && setup.name.leaf.is_some());
        if has_geometry && builder.sites.is_empty() && builder.launch_at.is_none() && !body.lets_a_config_go()
        {
            verdict::warn(Unchecked::NoConfig, builder.at, &setup, found);
        }
        if let Some(pending) = verdict::arguments(builder, &body, &setup, is_named, found) {
            wrap_arguments(builder, pending, &setup, &function, context, &mut edits);
        }
    }
    if let Some((at, position)) =
        body.handed_on.as_ref().filter(|_| !body.builders.iter().any(Builder::is_used))
    {
        verdict::unchecked_args(Unchecked::HandedOn, *at, None, &setup, findings.at(position).0);
    }
    let name = attr.value("name").and_then(|name| string::read(name, "", &mut Vec::new(), &mut ignored));
    for (symbol, position) in &body.loads {
        verdict::loaded(
            symbol,
            &setup,
            setup.name.pattern.as_deref().or(name.as_deref()),
            findings.at(position).0,
        );
    }
    for ((call, node), options) in body.calls.iter().zip(&kernels.options) {
        let head = &call.head;
        edits.macros.extend(node.map(|node| (node, quote!(#head, #options))));
    }
    for (Position { block, attrs, .. }, found, deferred) in findings.0 {
        let checks = shared.checks(&[context.conditions.as_slice(), attrs].concat(), found, &deferred);
        edits.blocks.entry(*block).or_default().extend(checks.under(attrs));
    }
    edits.visit_block_mut(function.block);

    if is_meant {
        let written = body.sites.iter().filter(|site| site.origin == Origin::Written && !site.is_unused());
        let launches = Vec::from_iter(written.map(|site| site.unbranched(None)));
        let text = hover::launches(&setup, &launches, body.plan_uses > body.plan_checks);
        function.attrs.push(hover::docs("Its launches are checked:", &text));
    }
    true
}

/// Leaves it to the compiler to judge the arguments of a chain whose types are not written.
fn wrap_arguments(
    builder: &Builder,
    pending: Pending,
    setup: &Setup,
    function: &Function<'_>,
    context: &Context,
    edits: &mut Edits,
) {
    let lc = plan::private(setup);
    match pending {
        Pending::Types(open) if open.is_empty() => {}
        Pending::Types(open) => {
            // Some instances of a generic function may never launch: one whose type has no kernel in the family
            // fails to load one, and the body may test the type.
            let names = Vec::from_iter(idents(function.block.to_token_stream()).iter().map(Ident::to_string));
            let tests_types =
                names.iter().any(|name| context.around.generics.contains(name) || name == "Self")
                    && names.iter().any(|name| {
                        ["if", "match", "ensure"].contains(&name.as_str()) || name.starts_with("assert")
                    });
            let is_family = setup.facts.as_ref().is_some_and(|facts| facts.is_family);
            let by_size = if is_family || tests_types { BySize::Concrete } else { BySize::Any };
            let wrap = |open| Wrapper::typed(open, by_size, &lc);
            edits.arguments.extend(open.iter().map(|open| (builder.nodes[open.index], wrap(open))));
        }
        Pending::Count(message) => {
            let level = setup.levels.of(Lint::UncheckedArgs, Weight::Usual);
            let (counter, mut verdict) =
                (counter(), builder.launch_at.map(|at| (at, message.as_str(), level)));
            edits.blocks.entry(Node::of(&*function.block)).or_default().extend(quote!(let #counter = &0;));
            let unknown = builder.nodes.iter().zip(&builder.args).filter(|(_, arg)| arg.known.is_none());
            edits.arguments.extend(unknown.map(|(&node, _)| (node, Wrapper::counted(verdict.take(), &lc))));
        }
    }
}
