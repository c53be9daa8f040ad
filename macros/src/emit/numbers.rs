//! Numbers as code, which compiles whatever a name in them turns out to be.

use crate::parse::rebased;
use crate::resolve::{Conversion, Entry, Leaf, Num, Reach, Source};
use launch_config_arch::check::number::{INVALID, Number, UNKNOWN};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use std::fmt::Debug;
use syn::Member;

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
