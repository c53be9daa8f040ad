//! Items without a body: a kernel's signature, `const NAME: Plan;` and a struct.

use super::shared::Job;
use crate::check::{coverage, launch, params, record};
use crate::emit::launcher::Launcher;
use crate::emit::{hover, plan, types};
use crate::parse::{At, Kernel, Param, name_list, peeled_type, shape};
use crate::resolve::{Around, Folder, Setup, Work, from, setup};
use launch_config_arch::check::{Key, Lint, Usage};
use proc_macro2::TokenStream;
use quote::quote;
use syn::{ForeignItemFn, ItemConst, ItemStruct, Type};

/// A kernel's signature becomes a struct that launches it.
pub fn signature(item: &ForeignItemFn, Job { context, mut found, shared }: Job<'_>) -> TokenStream {
    let Some(kernel) = Kernel::parse(&item.sig, &mut found) else {
        shared.report_outermost(found);
        return quote!(#item);
    };
    let (attr, mut around) = (&context.attr, Around::default());
    around.add(&kernel.generics);
    let names = Vec::from_iter(kernel.params.iter().map(|param| param.name.to_string()));
    let folder = Folder { around: &around, params: &names, declared: &|_| None };
    if !names.iter().any(|name| name == "cc") {
        crate::parse::arms::refuse_at_run_time(attr, &mut found);
    }
    let mut setup = Setup::new(attr, &kernel.ident, &folder, &mut found);
    setup.lint_signature(attr, &mut found);
    let work = attr.value("work").map(|work| Work::new(work, &kernel.params, &folder, &mut found));
    work.iter().filter_map(|work| work.entry.clone()).for_each(|entry| setup.add(entry));
    if let (Some(flag), None) = (setup.entry(Key::CoversWork), attr.get("work")) {
        found.error(flag.at, "`covers_work` needs a written `work`");
    }

    let computed = ["block", "smem"].map(|key| attr.get(key)?.computed.as_ref());
    let is_even = computed[0].is_some_and(|block| crate::body::value_of(block, &around).is_power_of_two());
    let may_be_uneven = setup.entry(Key::BlockRange).is_some() && !is_even;
    let usage = Usage { is_launcher: true, may_be_uneven, ..Usage::default() };
    let deferred = launch::attribute(&setup, usage, &mut found);
    // Where one expression may be a whole tuple, its axes are not known.
    if work.as_ref().is_none_or(|work| work.entry.as_ref().is_some_and(|entry| !entry.is_whole())) {
        coverage::keys(&setup, work.as_ref(), usage, &mut found);
    }
    let listed = params::listed_types(&kernel, &setup, &mut found);
    let comparisons = params::check(&kernel, &setup, &listed, &around, &mut found);
    let needs_total = params::total(&kernel, &setup, &mut found);
    let mut checks = shared.checks(&context.conditions, found, &deferred);
    for check in &comparisons {
        let is_generic = around.is_generic(&check.ty);
        checks.evaluate(types::comparison(check, &setup.levels, is_generic, &setup.lc), is_generic);
    }
    if needs_total {
        let is_generic = kernel.params.iter().filter_map(Param::value_type).any(|ty| around.is_generic(ty));
        checks.evaluate(types::total(&kernel, &setup), is_generic);
    }

    let has_load = match &setup.facts {
        Some(facts) => !facts.is_family || facts.is_stale || !listed.is_empty(),
        None if attr.value("name").and_then(name_list).is_some() => false,
        None => around.generics.is_empty() || attr.get("name").is_some(),
    };
    let module = setup.facts.as_ref().and_then(|facts| facts.module.as_ref()).filter(|_| has_load);
    let launcher = Launcher {
        kernel: &kernel,
        around: &around,
        setup: &setup,
        has_load,
        listed: &listed,
        computed,
        embedded: module.map(|path| shared.embed(path)),
        work: work.as_ref().map(|work| work.axes.as_slice()),
        requires: attr.value("requires"),
    };
    launcher.emit(&item.attrs, &item.vis, checks)
}

/// A constant becomes a plan for many kernels. The checks go into the value, since no item can stand beside an
/// associated constant.
pub fn constant(constant: &ItemConst, Job { mut context, mut found, shared }: Job<'_>) -> TokenStream {
    let ItemConst { attrs, vis, ident, ty, .. } = constant;
    context.attr.refuse_signature_keys(&mut found);
    let folder = Folder { around: &context.around, params: &[], declared: &|_| None };
    let setup = Setup::new(&context.attr, ident, &folder, &mut found);
    // A constant's `config` asks for the attribute's shared memory. The macro cannot see whether the code that uses
    // it opts in.
    let usage = Usage { configures: true, opts_in: true, ..Usage::default() };
    let deferred = launch::attribute(&setup, usage, &mut found);

    let could_be_plan = matches!(peeled_type(ty), Type::Path(_) | Type::Macro(_)) && shape::of(ty).is_none();
    if !could_be_plan {
        found.error(At::of(ty), "the type of this constant must be `Plan`");
    }
    let lc = &setup.lc;
    let ty = if could_be_plan { quote!(#ty) } else { quote!(#lc::Plan) };
    let docs = hover::docs("A launch plan:", &hover::report(&setup));
    let checks = shared.checks(&context.conditions, found, &deferred).under(&[]);
    let (outermost, plan) = (shared.take_outermost(), plan::plan(&setup, "", false));
    quote!(#(#attrs)* #docs #vis const #ident: #ty = { #outermost #checks #plan };)
}

/// A `#[repr(C)]` struct stays as it is, and is compared with the kernel's.
pub fn structure(item: &ItemStruct, from: At, Job { context, mut found, shared }: Job<'_>) {
    let attr = &context.attr;
    for own in attr.settings.iter().filter(|own| own.depth == 0 && own.key.number.is_some()) {
        let name = own.key.name;
        found.error(own.span, format_args!("`{name}` is about a launch, and means nothing on a struct"));
    }
    let (lc, levels) = (attr.runtime(&mut found), setup::levels(attr, &mut found));
    let layout = from::layout(attr, &item.ident, &mut found);
    let stale = |(weight, why)| found.weighed(&levels, Lint::StaleLock, weight, from, why);
    let layout = layout.and_then(|layout| layout.map_err(stale).ok());
    let comparison = layout.as_ref().and_then(|layout| {
        let pairs = record::pairs(item, layout, &mut found)?;
        Some(types::record(&item.ident, pairs, layout.size as usize, &levels, &lc))
    });
    let mut checks = shared.checks(&context.conditions, found, &[]);
    checks.items.extend(comparison);
    shared.after.extend(checks.under(&context.conditions));
}
