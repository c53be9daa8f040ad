//! The `Plan` of an attribute, as a constant expression.

use super::numbers::{self, Stage, variant};
use crate::resolve::entry::{Entry, with_numbers};
use crate::resolve::setup::Setup;
use launch_config_arch::check::{Case, Compiled, Key};
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};

/// The path of the runtime's `__private` module.
pub fn private(setup: &Setup) -> TokenStream {
    let krate = &setup.krate;
    quote!(#krate::__private)
}

/// `default_name` is the kernel's symbol where the attribute gives none.
pub fn plan(setup: &Setup, default_name: &str, opts_in: bool) -> TokenStream {
    let name = match (&setup.facts, &setup.name) {
        (Some(facts), _) => facts.symbol.to_token_stream(),
        (None, Some(name)) => numbers::leaf(name),
        (None, None) => default_name.to_token_stream(),
    };
    let (lc, targets) = (private(setup), targets(setup));
    // A `const` item keeps the result of a call alive by itself, but an inline `const` does not.
    let targets = if setup.needs_late() { quote!(const { &#targets }) } else { quote!(&#targets) };
    let entries = || setup.entries.iter().filter(|entry| entry.key != Key::Work);
    let planned = with_numbers(&setup.entries, |entries| {
        let case = Case::new(&setup.targets, entries);
        let (spec, block) = (*case.planned().spec(), case.planned().block());
        (spec, (spec.knows_kernel() && !setup.targets.is_empty()).then_some(block))
    });
    let value = |entry: &Entry| {
        let (key, dims) = (variant(entry.key), dims(planned.0.dims(entry.key)?));
        Some(quote!((__lc::Key::#key, #dims)))
    };
    let spec = match entries().map(value).collect::<Option<Vec<_>>>() {
        Some(values) => quote!(__lc::Spec::checked(&[#(#values),*])),
        None => {
            let entries = numbers::entries(entries(), Stage::Late);
            quote!(__lc::Spec::new(&#entries))
        }
    };
    let block = dims(planned.1.unwrap_or_default());
    quote!({ use #lc as __lc; __lc::plan(#name, #targets, #spec, #block, #opts_in) })
}

fn dims(dims: [u32; 3]) -> TokenStream {
    let dims = dims.map(Literal::u32_unsuffixed);
    quote!([#(#dims),*])
}

/// An array of `Target`.
pub fn targets(setup: &Setup) -> TokenStream {
    let targets = setup.targets.iter().map(|target| {
        let (row, suffix) = (Literal::usize_unsuffixed(target.row()), variant(target.cc.suffix()));
        let compiled = target.compiled.iter().map(compiled);
        quote!(__lc::Target::of_row(#row, __lc::Suffix::#suffix) #(.with(#compiled))*)
    });
    quote!([#(#targets),*])
}

/// Names only the fields that differ from `Compiled::EMPTY`.
fn compiled(compiled: &Compiled) -> TokenStream {
    let mut fields = TokenStream::new();
    // The pattern lists every field, so a new one cannot be forgotten here.
    macro_rules! add {
        (numbers: $($number:ident)*; dims: $($dims:ident)*; plain: $($plain:ident)*) => {
            let Compiled { $($number,)* $($dims,)* $($plain,)* } = *compiled;
            $(fields.extend($number.map(Literal::u32_unsuffixed).map(|value| quote!($number: __lc::Some(#value),)));)*
            $(fields.extend($dims.map(dims).map(|value| quote!($dims: __lc::Some(#value),)));)*
            $(fields.extend(Some($plain).filter(|&value| value != Compiled::EMPTY.$plain).map(|value| quote!($plain: #value,)));)*
        };
    }
    add! {
        numbers: regs barriers max_threads stack_bytes max_cluster;
        dims: required_block required_cluster;
        plain: static_smem spills is_unlinked needs_cluster counts_clusters has_extern_smem syncs_grid
    }
    quote!(__lc::Compiled { #fields ..__lc::Compiled::EMPTY })
}
