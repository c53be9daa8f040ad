//! Checks for the compiler to run. `cargo check` evaluates `const` items, but those cannot see generic
//! parameters. So where a name may be one, an inline `const` follows, which `cargo build` evaluates.

use super::plan::{self, Stage, as_code, variant};
use super::types::call_at;
use crate::check::launch::Check;
use crate::check::notes;
use crate::parse::At;
use crate::resolve::Reach;
use launch_config_arch::check::{Key, Lint};
use proc_macro2::{Ident, TokenStream};
use quote::quote;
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

    /// Adds the statements of a constant's block. Only an inline `const` can name a generic parameter.
    pub fn evaluate(&mut self, code: TokenStream, is_generic: bool) {
        match is_generic {
            true => self.statements.extend(quote!(const { #code };)),
            false => self.items.extend(quote!(const _: () = { #code };)),
        }
    }

    /// `is_new` is false for a check that another item has emitted already.
    pub fn add(&mut self, check: &Check<'_>, is_new: &mut dyn FnMut(&[At], &str) -> bool) {
        let (lc, leaves, outcome) = (&check.setup.lc, check.leaves(), outcome(check, Stage::Early));
        let denials = check.keys.iter().flat_map(|&key| check.places(key)).map(|(_, at)| at);
        let is_new = is_new(&Vec::from_iter(denials), &outcome.to_string());
        let reports = (is_new && leaves.iter().any(|leaf| leaf.reach != Reach::Late)).then(|| reports(check));
        let late = leaves.iter().any(|leaf| !leaf.is_early()).then(|| late(check));
        let code = quote!({
            use #lc::{self as __lc, deny as __deny};
            const __OUTCOME: __lc::Outcome<'static> = #outcome;
            #reports #late
        });
        match (reports, late) {
            (_, Some(_)) => self.statements.extend(code),
            (Some(_), None) => self.items.extend(quote!(const _: () = #code;)),
            (None, None) => {}
        }
    }
}

fn outcome(check: &Check<'_>, stage: Stage) -> TokenStream {
    let (targets, entries) =
        (plan::targets(&check.setup.targets), plan::entries(check.entries.iter(), stage));
    let written = |&lint: &Lint| Some((variant(lint), variant(check.setup.levels.written(lint)?)));
    let (lints, levels): (Vec<_>, Vec<_>) = Lint::ALL.iter().filter_map(written).unzip();
    let (cap, usage, place) = (variant(check.setup.levels.cap), as_code(check.usage), variant(check.place));
    let notes = notes::about_the_kernel(check.setup);
    let attribute = quote!(__lc::Attribute {
        notes: [#(#notes),*],
        targets: &#targets,
        entries: &#entries,
        place: __lc::Place::#place,
        levels: __lc::Levels::new(&[#((__lc::Lint::#lints, __lc::Level::#levels)),*], __lc::Level::#cap),
        usage: __lc::#usage,
    });
    quote!(const { &#attribute }.judge())
}

/// The items that turn `__OUTCOME` into errors and warnings.
fn reports(check: &Check<'_>) -> TokenStream {
    let warnings = check.warnings.iter().map(|&(lint, span)| {
        let (function, lint) = (Ident::new(lint.name(), span), variant(lint));
        quote!(__lc::Warn::<{ __OUTCOME.warns(__lc::Lint::#lint) }>::#function();)
    });
    // An evaluation ends at its first error, so each key has its own.
    let denials = check.keys.iter().map(|&key| calls(check, key, quote!(&__OUTCOME)));
    quote!(#(const _: () = { #denials };)* const _: () = { #(#warnings)* };)
}

/// An inline `const` for what the `const` items could not see.
fn late(check: &Check<'_>) -> TokenStream {
    let outcome = outcome(check, Stage::Late);
    let denials = check.keys.iter().map(|&key| calls(check, key, quote!(&__outcome)));
    quote!(const { let __outcome = __OUTCOME.or(#outcome); #(#denials)* };)
}

/// A call for each place that can be blamed. Its span is that of the user's code, and so the error's is too.
fn calls(check: &Check<'_>, key: Key, outcome: TokenStream) -> TokenStream {
    let call = |(axis, at): (Option<usize>, At)| {
        let (key, axis) = (key as u8, axis.map_or(quote!(None), |axis| quote!(Some(#axis))));
        call_at("__deny", at, quote!(#outcome, #key, __lc::#axis))
    };
    check.places(key).into_iter().map(call).collect()
}
