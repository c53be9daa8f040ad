//! Checks for the compiler to run. `cargo check` evaluates `const` items, but those cannot see generic
//! parameters. So where a name may be one, an inline `const` follows, which `cargo build` evaluates.

use super::numbers::{self, Stage, variant};
use super::plan;
use super::types::call_at;
use crate::check::launch::{Check, Deferred, Denial};
use crate::check::notes;
use crate::parse::diagnostics::At;
use crate::resolve::entry::Entry;
use crate::resolve::names::Reach;
use launch_config_arch::check::{Lint, Token};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};
use std::collections::HashMap;
use syn::Attribute;

/// Code that checks something.
#[derive(Default)]
pub struct Checks {
    pub items: TokenStream,
    /// These must stand in a function's body or in an associated constant.
    pub statements: TokenStream,
}

impl Checks {
    /// All of it, as statements that each have `attrs`.
    pub fn under(self, attrs: &[Attribute]) -> TokenStream {
        let Checks { items, statements } = self;
        let items = (!items.is_empty()).then(|| quote!(#(#attrs)* const _: () = { #items };));
        let statements = (!statements.is_empty()).then(|| quote!(#(#attrs)* { #statements };));
        quote!(#items #statements)
    }

    /// Adds checks that stand in one place. `is_new` is false for a check that another item has emitted already.
    pub fn add(&mut self, deferred: &[Deferred<'_>], is_new: &mut dyn FnMut(&[At], &str) -> bool) {
        let Some(first) = deferred.first() else { return };
        let (mut constants, mut blocks, mut has_late) = (Constants::default(), TokenStream::new(), false);
        for each in deferred {
            let (check, leaves) = (&each.check, each.check.leaves());
            let attribute = attribute(check, Stage::Early);
            let denials = each.denials.iter().flatten().map(|denial| denial.at);
            let places = Vec::from_iter(denials.chain(each.warnings.iter().map(|&(_, span)| span.into())));
            let nums = Vec::from_iter(
                check.site_nums().map(|num| (num.is_named(), numbers::num(num, Stage::Early))),
            );
            let (written, place) =
                (nums.iter().map(|(_, code)| code), check.site.as_ref().map(|(_, place)| place));
            let is_new = is_new(&places, &format!("{place:?}{}", quote!(#attribute #(#written)*)));
            let needs_late = leaves.iter().any(|leaf| !leaf.is_early());
            if !is_new && !needs_late {
                continue;
            }
            let attribute = constants.name(quote!(__lc::Attribute<'static>), attribute);
            let nums = nums.into_iter().map(|(is_named, code)| match is_named && deferred.len() > 1 {
                true => constants.name(quote!(i128), code),
                false => code,
            });
            let outcome = outcome(each, &attribute, nums.collect());
            let reports =
                (is_new && leaves.iter().any(|leaf| leaf.reach != Reach::Late)).then(|| reports(each));
            let late = needs_late.then(|| late(each, &attribute));
            blocks.extend(quote!({ const __OUTCOME: __lc::Outcome<'static> = #outcome; #reports #late }));
            has_late |= needs_late;
        }
        let (lc, constants) = (plan::private(first.check.setup), constants.items);
        let code = quote!({ use #lc::{self as __lc, deny as __deny}; #constants #blocks });
        if has_late {
            self.statements.extend(code);
        } else if !blocks.is_empty() {
            self.items.extend(quote!(const _: () = #code;));
        }
    }
}

/// The constants that several checks share, so that the compiler works each out once.
#[derive(Default)]
struct Constants {
    names: HashMap<String, Ident>,
    items: TokenStream,
}

impl Constants {
    fn name(&mut self, ty: TokenStream, value: TokenStream) -> TokenStream {
        let index = self.names.len();
        let name = self.names.entry(value.to_string()).or_insert_with(|| {
            let name = format_ident!("__SHARED_{index}");
            self.items.extend(quote!(const #name: #ty = #value;));
            name
        });
        quote!(#name)
    }
}

fn outcome(deferred: &Deferred<'_>, attribute: &TokenStream, nums: Vec<TokenStream>) -> TokenStream {
    let Some((_, place)) = deferred.check.site else { return quote!(#attribute.judge()) };
    let (place, passing) = (variant(place), deferred.passing);
    let [warps, least, most] = [passing.warps, passing.smem.0, passing.smem.1].map(Literal::u32_unsuffixed);
    quote!(#attribute.judge_site([#(#nums),*], __lc::Place::#place, #warps, (#least, #most)))
}

fn attribute(check: &Check<'_>, stage: Stage) -> TokenStream {
    let (targets, entries) =
        (plan::targets(&check.setup.targets), numbers::entries(check.entries.iter(), stage));
    let written = |&lint: &Lint| Some((variant(lint), variant(check.setup.levels.written(lint)?)));
    let (lints, levels): (Vec<_>, Vec<_>) = Lint::ALL.iter().filter_map(written).unzip();
    // The `Debug` text of a struct of `bool`s is the expression that builds it.
    let (cap, usage) =
        (variant(check.setup.levels.cap), format!("{:?}", check.usage).parse::<TokenStream>().ok());
    let notes = notes::about_the_kernel(check.setup);
    quote!(__lc::Attribute {
        notes: [#(#notes),*],
        targets: &#targets,
        entries: &#entries,
        levels: __lc::Levels::new(&[#((__lc::Lint::#lints, __lc::Level::#levels)),*], __lc::Level::#cap),
        usage: __lc::#usage,
    })
}

/// The items that turn `__OUTCOME` into errors and warnings.
fn reports(deferred: &Deferred<'_>) -> TokenStream {
    let warnings = deferred.warnings.iter().map(|&(lint, span)| {
        let (function, lint) = (Ident::new(lint.name(), span), variant(lint));
        quote!(__lc::Warn::<{ __OUTCOME.warns(__lc::Lint::#lint) }>::#function();)
    });
    let mut groups = Vec::from_iter(deferred.denials.iter().map(|group| calls(group, quote!(&__OUTCOME))));
    match groups.last_mut() {
        Some(last) => last.extend(warnings),
        None => groups.push(warnings.collect()),
    }
    quote!(#(const _: () = { #groups };)*)
}

/// Inline `const`s for what the `const` items could not see.
fn late(deferred: &Deferred<'_>, early_attribute: &TokenStream) -> TokenStream {
    let check = &deferred.check;
    let is_early = check.entries.iter().flat_map(Entry::leaves).all(|leaf| leaf.is_early());
    let (definition, attribute) = match is_early {
        true => (None, early_attribute.clone()),
        false => {
            let attribute = attribute(check, Stage::Late);
            (Some(quote!(let __attribute = #attribute;)), quote!(__attribute))
        }
    };
    let nums = check.site_nums().map(|num| numbers::num(num, Stage::Late));
    let outcome = quote!(__OUTCOME.again(&#attribute, &[#(#nums),*]));
    let groups = deferred.denials.iter().map(|group| calls(group, quote!(__outcome)));
    quote!(#(const { #definition let __outcome = &#outcome; #groups };)*)
}

/// A call for each place that can be blamed. Its span is that of the user's code, and so the error's is too.
fn calls(denials: &[Denial], outcome: TokenStream) -> TokenStream {
    let call = |&Denial { token, parts, at }: &Denial| {
        let token = Token::number(token);
        call_at("__deny", at, quote!(#outcome, #token, #parts))
    };
    denials.iter().map(call).collect()
}
