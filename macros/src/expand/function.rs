//! A function with a body: checks each of its launches, and puts `PLAN` in scope.

use super::args;
use super::shared::Job;
use crate::body::{Builder, Origin, PLAN, Position, Scopes};
use crate::check::kernels::Finder;
use crate::check::launch::{self, Check};
use crate::check::{site, verdict};
use crate::emit::edits::Edits;
use crate::emit::operand::Wrapper;
use crate::emit::{diagnostics, hover, plan};
use crate::parse::{Diagnostics, Node, idents};
use crate::resolve::{Context, Folder, Setup};
use launch_config_arch::check::{Field, Level, Lint, Place, Unchecked, Usage, Weight};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::visit_mut::VisitMut;
use syn::{Attribute, Block, Ident, Signature};

pub struct Function<'a> {
    pub attrs: &'a mut Vec<Attribute>,
    pub ident: &'a Ident,
    /// `None` for the value of a constant.
    pub sig: Option<&'a Signature>,
    pub block: &'a mut Block,
}

impl<'a> Function<'a> {
    pub fn new(attrs: &'a mut Vec<Attribute>, sig: &'a Signature, block: &'a mut Block) -> Self {
        Function { attrs, ident: &sig.ident, sig: Some(sig), block }
    }
}

/// Returns whether there was something to check, here or in the items inside it.
pub fn expand(function: Function<'_>, has_checked_items: bool, job: Job<'_>) -> bool {
    let Job { context, mut found, shared } = job;
    let (attr, ident) = (&context.attr, function.ident);
    let body = crate::body::read(function.sig, function.block, &context.around);
    let is_meant = body.has_own_launch() || context.is_direct;
    let has_geometry = body.has_own_launch() || body.may_launch();
    let has_arguments = attr.get("from").is_some() && body.builders.iter().any(Builder::launches_plain_args);
    if !is_meant && !has_geometry && !has_arguments {
        return has_checked_items;
    }

    let mut top = Scopes::default();
    top.enter_block(function.block);
    let folder =
        Folder { around: &context.around, params: &body.parameters, declared: &|name| top.declared(name) };
    let finder = Finder { attr, item: ident, folder: &folder };
    let calls = Vec::from_iter(body.calls.iter().map(|(call, _)| finder.of_call(call, &mut found)));
    let builders = Vec::from_iter(body.builders.iter().filter(|builder| builder.is_used()));
    // A macro or a helper that is given the builder may hold the `args!` that names the kernel.
    let may_be_unnamed =
        !is_meant || builders.iter().any(|builder| builder.is_own && builder.lost_at.is_some());
    let setup = match calls.is_empty() {
        true => finder.own(may_be_unnamed, &mut found),
        false => finder.together(&calls, body.asks_the_plan(), &mut found),
    };

    let usage = Usage { ignores_block: !body.asks_the_plan() && attr.get("block").is_none(), ..body.usage() };
    let deferred = if is_meant { launch::attribute(&setup, usage, &mut found) } else { Vec::new() };
    let lacks_a_kernel = attr.get("from").is_some() && setup.facts.is_none() && !setup.targets.is_empty();
    if !has_geometry && !has_checked_items && is_meant {
        verdict::warn(Unchecked::NoLaunch, ident.span().into(), &setup, &mut found);
    } else if lacks_a_kernel && (has_arguments || is_meant) {
        verdict::warn(Unchecked::NoKernel, ident.span().into(), &setup, &mut found);
    }
    let checks = shared.checks(&context.conditions, found, &deferred).under(&[]);
    let mut first = TokenStream::from_iter([shared.take_outermost(), checks]);

    let (mut edits, lc) = (Edits::default(), &setup.lc);
    let plan = plan::plan(&setup, "", body.opt_ins > 0 && body.has_own_sites());
    if top.declared(PLAN).is_some() || context.around.has_plan {
        // The user has declared a `PLAN`, so none is generated.
    } else if setup.needs_late() {
        edits.plan = Some(quote!((const #plan)));
    } else if context.is_direct || body.plan_uses > 0 {
        let docs = hover::docs("The plan of this function:", &hover::report(&setup));
        first.extend(quote!(#docs const PLAN: #lc::Plan = #plan;));
    }
    edits.blocks.insert(Node::of(&*function.block), first);

    let mut put = |position: &Position, found, deferred: &[Check<'_>], more: Option<TokenStream>| {
        let conditions = [context.conditions.as_slice(), &position.attrs].concat();
        let checks = shared.checks(&conditions, found, deferred).under(&position.attrs);
        edits.blocks.entry(position.block).or_default().extend(quote!(#checks #more));
    };
    let symbols = |setup: &Setup| setup.facts.as_ref().map(|facts| facts.symbols.clone());
    let has_several_kernels = calls.iter().any(|(_, own)| symbols(own) != symbols(&calls[0].1));
    for (index, site) in body.sites.iter().enumerate().filter(|_| has_geometry) {
        // Each config is judged against the kernels of its own launches.
        let own = builders.iter().filter(|builder| builder.sites.contains(&index));
        let own = Vec::from_iter(own.flat_map(|builder| &builder.calls).map(|&call| &calls[call].1));
        // With several kernels, a branch may pick each config for one kernel only, so a fault under a branch only
        // warns.
        let (setups, doubt) =
            if own.is_empty() { (vec![&setup], Place::Straight) } else { (own, Place::Branch) };
        let (doubt, mut found) = (has_several_kernels.then_some(doubt), Diagnostics::default());
        let check = |setup| site::check(site, setup, usage.opts_in, doubt, &mut found);
        let deferred = Vec::from_iter(setups.into_iter().flat_map(check));
        let warns = setup.levels.of(Lint::UncheckedSite, Weight::Usual) != Level::Allow;
        let needs_a_plan = verdict::geometry(site, &setup, &mut found) && warns;
        put(&site.position, found, &deferred, diagnostics::unless_a_plan(site, lc).filter(|_| needs_a_plan));
    }
    for builder in &builders {
        let (mut found, is_named) = (Diagnostics::default(), is_meant && setup.name.leaf.is_some());
        if has_geometry && builder.sites.is_empty() && builder.launch_at.is_none() && !body.lets_a_config_go()
        {
            verdict::warn(Unchecked::NoConfig, builder.at, &setup, &mut found);
        }
        // The compiler judges the arguments whose types are not written.
        for open in verdict::arguments(builder, &body, &setup, is_named, &mut found) {
            let with_generics = each_instance_launches(&setup, function.block, &context);
            edits.arguments.insert(builder.args[open.index].node, Wrapper::typed(&open, with_generics, lc));
        }
        put(&builder.position, found, &[], None);
    }
    if let Some((at, position)) = body.handed_on.as_ref().filter(|_| builders.is_empty()) {
        let mut found = Diagnostics::default();
        verdict::unchecked_args(Unchecked::HandedOn, *at, None, &setup, &mut found);
        put(position, found, &[], None);
    }
    for (symbol, position) in &body.loads {
        put(position, verdict::loaded(symbol, &setup), &[], None);
    }
    for ((_, node), (call, setup)) in body.calls.iter().zip(calls) {
        edits.macros.extend(node.map(|node| (node, args::ahead_of_time(call, setup.facts))));
    }
    edits.visit_block_mut(function.block);

    if is_meant {
        let written =
            body.sites.iter().filter(|site| site.origin == Origin::Written && site.is_live(Field::Block));
        let launches = Vec::from_iter(written.map(|site| site.unbranched(false)));
        let text = hover::launches(&setup, &launches, body.asks_the_plan());
        let docs = hover::docs("Its launches are checked:", &text);
        function.attrs.push(syn::parse_quote!(#docs));
    }
    true
}

/// Some instances of a generic function may never launch: one whose type has no kernel in the family fails to load
/// one, and the body may test the type.
fn each_instance_launches(setup: &Setup, block: &Block, context: &Context) -> bool {
    let names = idents(block.to_token_stream());
    let is_a_test =
        |name: &String| ["if", "match", "ensure"].contains(&name.as_str()) || name.starts_with("assert");
    let tests_types = names.iter().any(|name| context.around.generics.contains(name) || name == "Self")
        && names.iter().any(is_a_test);
    !tests_types && setup.facts.as_ref().is_none_or(|facts| !facts.is_family)
}
