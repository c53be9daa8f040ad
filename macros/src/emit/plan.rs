//! The `Plan` of an attribute, as a constant expression.

use super::numbers::{self, Stage, as_code, variant};
use crate::resolve::{Setup, spec};
use launch_config_arch::check::{Compiled, Key, Planned, Target};
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};

/// `default_name` is the kernel's symbol where the attribute gives none.
pub fn plan(setup: &Setup, default_name: &str, opts_in: bool) -> TokenStream {
    let name = match (setup.facts.as_ref().map(|facts| facts.symbols.as_slice()), &setup.name.leaf) {
        _ if !setup.name.list.is_empty() => quote!(""),
        (Some([symbol]), _) => symbol.to_token_stream(),
        (_, Some(name)) => numbers::leaf(name),
        (_, None) => default_name.to_token_stream(),
    };
    let lc = &setup.lc;
    let oldest = of_case(setup.targeted_cases()[0], setup, &name, opts_in);
    if setup.arms.is_empty() {
        return quote!({ use #lc as __lc; #oldest });
    }
    let arms = setup.arms.iter().map(|(sms, arm)| {
        let (first, last, plan) = (sms.start(), sms.end(), of_case(arm, setup, &quote!(""), opts_in));
        quote!((#first, #last, #plan))
    });
    quote!({ use #lc as __lc; __lc::with_arms(#oldest, const { &[#(#arms),*] }) })
}

/// `whole` is the attribute that `setup` is an arm of, or `setup` itself.
fn of_case(setup: &Setup, whole: &Setup, name: &TokenStream, opts_in: bool) -> TokenStream {
    // An arm for no target has only the real device to go by. Until then any target will do.
    let own = if setup.targets.is_empty() { &whole.targets } else { &setup.targets };
    let targets = targets(own);
    // A `const` item keeps the result of a call alive by itself, but an inline `const` does not.
    let targets = if whole.needs_late() || !whole.arms.is_empty() {
        quote!(const { &#targets })
    } else {
        quote!(&#targets)
    };
    let entries = numbers::entries(setup.entries.iter().filter(|entry| entry.key != Key::Work), Stage::Late);
    let block = as_code(known_block(setup, own).unwrap_or_default());
    quote!(__lc::plan(#name, #targets, __lc::Spec::new(&#entries), #block, #opts_in))
}

/// The block on `own` targets, if the macro knows all that it depends on.
fn known_block(setup: &Setup, own: &[Target]) -> Option<[u32; 3]> {
    // An edit to the source must not change the block before `prepare` has run again.
    let stale = setup.facts.iter().filter(|facts| facts.is_stale).flat_map(|facts| &facts.targets);
    let stale = Vec::from_iter(stale.filter(|old| own.iter().any(|target| target.cc == old.cc)).copied());
    let planned = Planned::new(if stale.is_empty() { own } else { &stale }, spec(&setup.entries));
    (planned.spec().knows_kernel() && !own.is_empty()).then_some(planned.block())
}

/// An array of `Target`.
pub fn targets(targets: &[Target]) -> TokenStream {
    let targets = targets.iter().map(|target| {
        let (row, suffix) = (Literal::usize_unsuffixed(target.row()), variant(target.cc.suffix()));
        let compiled = target.compiled.iter().map(compiled);
        quote!(__lc::Target::of_row(#row, __lc::Suffix::#suffix) #(.with(#compiled))*)
    });
    quote!([#(#targets),*])
}

fn compiled(compiled: &Compiled) -> TokenStream {
    let (value, block_use) = (as_code(compiled), variant(compiled.block_use));
    quote!({ use __lc::{BlockUse::#block_use, Compiled, None, Overrun, SmemNeed, Some}; #value })
}
