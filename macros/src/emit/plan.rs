//! Plans, targets and numbers as constant expressions, which compile whatever a name in them turns out to be.

use crate::parse::rebased;
use crate::resolve::{Conversion, Entry, Leaf, Num, Reach, Setup, Source, spec};
use launch_config_arch::check::number::{INVALID, Number, UNKNOWN};
use launch_config_arch::check::{Compiled, Key, Planned, Target};
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, quote};
use std::fmt::Debug;
use syn::Member;

/// `default_name` is the kernel's symbol where the attribute gives none.
pub fn plan(setup: &Setup, default_name: &str, opts_in: bool) -> TokenStream {
    let name = match (setup.facts.as_ref().map(|facts| facts.symbols.as_slice()), &setup.name.leaf) {
        _ if !setup.name.list.is_empty() => quote!(""),
        (Some([symbol]), _) => symbol.to_token_stream(),
        (_, Some(name)) => leaf(name),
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
    let is_inline = whole.needs_late() || !whole.arms.is_empty();
    let targets = if is_inline { quote!(const { &#targets }) } else { quote!(&#targets) };
    let entries = entries(setup.entries.iter().filter(|entry| entry.key != Key::Work), Stage::Late);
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

/// When the compiler evaluates code.
#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    /// In a `const` item, which `cargo check` evaluates but which sees no generic parameter.
    Early,
    /// In an inline `const` or an associated one.
    Late,
}

/// An expression of type `i128`, or an array of them for `Conversion::Axes`.
pub fn num(num: &Num, stage: Stage) -> TokenStream {
    match &num.source {
        Source::Known(value) => number(*value),
        Source::RunTime => number(UNKNOWN),
        Source::Leaf(leaf, conversion) => converted(leaf, *conversion, stage),
        Source::Formula(op, sides) => {
            let (op, [left, right]) = (variant(op), sides.each_ref().map(|side| self::num(side, stage)));
            quote!(__lc::apply(__lc::Op::#op, #left, #right))
        }
    }
}

fn number(number: Number) -> TokenStream {
    match number {
        UNKNOWN => quote!(__lc::UNKNOWN),
        INVALID => quote!(__lc::INVALID),
        _ => as_code(number),
    }
}

/// An array of `Entry`.
pub fn entries<'a>(entries: impl Iterator<Item = &'a Entry>, stage: Stage) -> TokenStream {
    let entries = entries.map(|entry| {
        let (key, nums) = (variant(entry.key), entry.nums.iter().map(|each| num(each, stage)));
        let nums = if entry.is_whole() { quote!(#(#nums)*) } else { quote!([#(#nums),*]) };
        quote!((__lc::Key::#key, &#nums))
    });
    quote!([#(#entries),*])
}

/// For plain data, whose `Debug` text is the expression that builds it.
pub fn as_code(value: impl Debug) -> TokenStream {
    format!("{value:?}").parse().unwrap_or_default()
}

/// The name of a variant without fields.
pub fn variant(value: impl Debug) -> Ident {
    Ident::new(&format!("{value:?}"), Span::call_site())
}

/// The constant itself.
pub fn leaf(leaf: &Leaf) -> TokenStream {
    in_its_module(leaf, rebased(leaf.tokens.clone(), leaf.depth))
}

/// It is unknown where this stage cannot see the constant.
fn converted(leaf: &Leaf, conversion: Conversion, stage: Stage) -> TokenStream {
    let (tokens, members) = (rebased(leaf.tokens.clone(), leaf.depth), &leaf.members);
    let value = quote!(#tokens #(.#members)*);
    let code = match conversion {
        Conversion::Integer => quote!(__lc::integer(#value, (#value) as i128)),
        Conversion::Operand => quote!(__lc::operand(&#value, |probe| probe.kind())),
        Conversion::Cast => quote!((#value) as i128),
        Conversion::Percent => quote!(__lc::percent((#value) as f64)),
        Conversion::Axes => quote!(__lc::Axes(#value).numbers()),
    };
    let code = in_its_module(leaf, code);
    match (stage, &leaf.reach) {
        (Stage::Early, Reach::Probed { owner, name }) | (_, Reach::OnlyProbed { owner, name }) => {
            let stand_in = stand_in(leaf, owner.as_deref(), name);
            quote!({ #stand_in { use self::*; #code } })
        }
        (Stage::Late, _) | (_, Reach::Early) => code,
        _ if matches!(conversion, Conversion::Axes) => quote!([__lc::UNKNOWN]),
        _ => number(UNKNOWN),
    }
}

/// Declares an unknown value under the leaf's name, for when the module has nothing of that name.
fn stand_in(leaf: &Leaf, owner: Option<&str>, name: &str) -> TokenStream {
    let ident = |name: &str| Ident::new(name.trim_start_matches("r#"), Span::call_site());
    let name = ident(name);
    // Where no later check follows, the stand-in must lead to a warning.
    let value = if leaf.is_early() { quote!(__lc::OPAQUE) } else { quote!(__lc::UNKNOWN) };
    let axes = quote!((#value, #value, #value));
    let config = quote!(__lc::Config { grid_dim: #axes, block_dim: #axes, shared_mem_bytes: #value });
    let constant = match leaf.members.first() {
        None => quote!(const #name: i128 = #value;),
        Some(Member::Unnamed(_)) => quote!(const #name: __lc::Triple = #axes;),
        Some(Member::Named(_)) => quote!(const #name: __lc::Config = #config;),
    };
    match owner.map(ident) {
        Some(owner) => quote!(enum #owner {} impl #owner { #constant }),
        None => constant,
    }
}

/// A value from a module's attribute names things as they are seen outside that module.
fn in_its_module(leaf: &Leaf, code: TokenStream) -> TokenStream {
    let parents = std::iter::repeat_n(quote!(super::), leaf.depth);
    if leaf.depth == 0 { code } else { quote!({ use #(#parents)* *; #code }) }
}
