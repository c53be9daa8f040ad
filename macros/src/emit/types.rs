//! Comparisons of types for the compiler to run: of a signature's parameters, and of a struct's fields.

use super::numbers::variant;
use crate::check::record::{Pair, Unpaired};
use crate::check::types::TypeCheck;
use crate::parse::shape::spelled;
use crate::parse::{At, shape, with_how_to_allow};
use launch_config_arch::check::types::{Shape, Taken};
use launch_config_arch::check::{Level, Levels, Lint, Weight};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Path, Type};

fn shape(Shape { kind, lane, size }: Shape) -> TokenStream {
    let kind = variant(kind);
    quote!(__lc::Shape { kind: __lc::Kind::#kind, lane: #lane, size: #size })
}

pub fn taken(taken: Taken) -> TokenStream {
    let (variant, shape) = match taken {
        Taken::Value(value) => (quote!(Value), shape(value)),
        Taken::Pointer(pointee) => (quote!(Pointer), shape(pointee)),
    };
    quote!(__lc::Taken::#variant(#shape))
}

/// The arguments for `fit`: what a type gives, and what the kernel takes.
fn both(ty: &Type, is_buffer: bool, takes: Taken) -> TokenStream {
    let (own, takes) =
        (shape::of(ty).map_or_else(|| quote!(<__lc::Written<#ty>>::SHAPE), shape), taken(takes));
    let given = if is_buffer { quote!(Buffer) } else { quote!(Value) };
    quote!(__lc::Given::#given(#own), #takes)
}

/// A call whose error underlines `at`.
pub fn call_at(function: &str, at: At, args: TokenStream) -> TokenStream {
    let function = Ident::new(function, at.start);
    let call = quote_spanned!(at.end=> #function(#args));
    quote!(#call;)
}

fn imports(lc: &Path) -> TokenStream {
    quote!(use #lc::{self as __lc, AnyShape as _, refuse_fit as __refuse_fit, require_bytes as __require_bytes};)
}

/// The statements of a constant's block. A type that depends on a generic parameter can give no warning.
pub fn parameter(check: &TypeCheck, levels: &Levels, is_generic: bool, lc: &Path) -> TokenStream {
    let (TypeCheck { message, help, .. }, both) = (check, both(&check.ty, check.is_buffer, check.taken));
    let mut code = imports(lc);
    let outcomes = [
        (quote!(__lc::Fit::OtherSize), None),
        (quote!(__lc::Fit::OtherKind), Some(Lint::ArgType)),
        (quote!(__lc::Fit::OtherSign), Some(Lint::ArgSign)),
    ];
    // A buffer is always one pointer, and the sign of its elements does not count.
    for (outcome, lint) in
        outcomes.into_iter().filter(|(_, lint)| !check.is_buffer || *lint == Some(Lint::ArgType))
    {
        let help = lint.map_or(help.clone(), |lint| with_how_to_allow(lint, help));
        match (lint.map_or(Level::Deny, |lint| levels.of(lint, Weight::Usual)), lint) {
            (Level::Deny, _) => {
                code.extend(call_at("__refuse_fit", check.at, quote!(#both, &[#outcome], #message, #help)));
            }
            (Level::Warn, Some(lint)) if !is_generic => {
                let message = format!("{message}{help}");
                let [name, usage] = [Span::call_site(), check.at.start].map(|at| Ident::new(lint.name(), at));
                code.extend(quote!({
                    struct __Warn<const FIRES: bool>;
                    impl __Warn<true> { #[deprecated = #message] const fn #name() {} }
                    impl __Warn<false> { const fn #name() {} }
                    __Warn::<{ __lc::fit(#both) as u8 == #outcome as u8 }>::#usage();
                }));
            }
            _ => {}
        }
    }
    code
}

/// An item that stops the build at the first field that differs.
pub fn record(
    name: &Ident,
    pairs: &[Pair<'_>],
    unpaired: Unpaired,
    size: u64,
    levels: &Levels,
    lc: &Path,
) -> TokenStream {
    let mut code = imports(lc);
    for Pair { member, field, offset, typed } in pairs {
        let (own, declared, offset) = (member.to_token_stream(), &typed.declared, *offset as usize);
        let before = format!("field `{own}` is at offset ");
        let after = format!(", but the kernel has `{declared}` at offset {offset}");
        let args = quote!(::core::mem::offset_of!(#name, #member), #offset, #before, #after);
        code.extend(call_at("__require_bytes", At::of(member), args));
        let message = format!("field `{own}` is `{}`, but the kernel has `{declared}`", spelled(&field.ty));
        let (both, help) =
            (both(&field.ty, false, typed.taken), format!("\n  = help: write {}", typed.advice("")));
        let by_kind =
            (levels.of(Lint::ArgType, Weight::Usual) == Level::Deny).then(|| quote!(__lc::Fit::OtherKind));
        let args = quote!(#both, &[__lc::Fit::OtherSize, #by_kind], #message, #help);
        code.extend(call_at("__refuse_fit", At::of(&field.ty), args));
    }
    if let Some((at, message)) = unpaired {
        let refuse = call_at("__refuse", at, quote!(#message));
        code.extend(quote!(use __lc::refuse_with as __refuse; #refuse));
    }
    let (before, after) = (format!("`{name}` is "), format!(" bytes, but the kernel's struct is {size}"));
    let size = size as usize;
    let args = quote!(::core::mem::size_of::<#name>(), #size, #before, #after);
    code.extend(call_at("__require_bytes", name.span().into(), args));
    quote!(const _: () = { #code };)
}
