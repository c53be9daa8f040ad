//! Comparisons of types for the compiler to run: of a signature's parameters, and of a struct's fields.

use super::plan::{self, variant};
use crate::check::record::Pairs;
use crate::check::types::{TypeCheck, lint_of};
use crate::parse::shape::spelled;
use crate::parse::{At, Kernel, shape, with_how_to_allow};
use crate::resolve::Setup;
use launch_config_arch::check::types::{Fit, Shape, Taken};
use launch_config_arch::check::{Level, Levels, Weight};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::Path;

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

/// A call whose error underlines `at`.
pub fn call_at(function: &str, at: At, args: TokenStream) -> TokenStream {
    let function = Ident::new(function, at.start);
    let call = quote_spanned!(at.end=> #function(#args));
    quote!(#call;)
}

/// The statements of a constant's block. A type that depends on a generic parameter can give no warning.
pub fn comparison(check: &TypeCheck, levels: &Levels, is_generic: bool, lc: &Path) -> TokenStream {
    let TypeCheck { ty, message, help, .. } = check;
    let own = shape::of(ty).map_or_else(|| quote!(<__lc::Probe<#ty>>::SHAPE), shape);
    let (given, takes) = (if check.is_buffer { quote!(Buffer) } else { quote!(Value) }, taken(check.taken));
    let both = quote!(__lc::Given::#given(#own), #takes);
    let report = |&misfit: &Fit| {
        let (lint, misfit) = (lint_of(misfit), variant(misfit));
        let help = lint.map_or(help.clone(), |lint| with_how_to_allow(lint, help));
        let level = lint.map_or(Level::Deny, |lint| levels.of(lint, Weight::Usual));
        if level == Level::Deny {
            let args = quote!(#both, &[__lc::Fit::#misfit], #message, #help);
            return Some(call_at("__refuse_fit", check.at, args));
        }
        let (lint, message) =
            (lint.filter(|_| level == Level::Warn && !is_generic)?, format!("{message}{help}"));
        let [name, usage] = [Span::call_site(), check.at.start].map(|at| Ident::new(lint.name(), at));
        Some(quote!({
            struct __Warn<const FIRES: bool>;
            impl __Warn<true> { #[deprecated = #message] const fn #name() {} }
            impl __Warn<false> { const fn #name() {} }
            __Warn::<{ __lc::fit(#both) as u8 == __lc::Fit::#misfit as u8 }>::#usage();
        }))
    };
    let reports = check.misfits.iter().filter_map(report);
    quote!(use #lc::{self as __lc, AnyShape as _, refuse_fit as __refuse_fit}; #(#reports)*)
}

/// The same for the size of all of a signature's parameters together.
pub fn total(kernel: &Kernel, Setup { targets, lc, .. }: &Setup) -> TokenStream {
    let (targets, layouts) = (plan::targets(targets), kernel.params.iter().map(|param| param.layout(lc)));
    let fault = quote!(__lc::total_fault(&#targets, &[#(#layouts),*]));
    let call = call_at("__refuse", kernel.ident.span().into(), fault);
    quote!(use #lc::{self as __lc, refuse as __refuse}; #call)
}

/// An item that stops the build at the first field that differs.
pub fn record(name: &Ident, pairs: Pairs<'_>, size: usize, levels: &Levels, lc: &Path) -> TokenStream {
    let mut code = quote!(use #lc::require_bytes as __require_bytes;);
    for (member, field, (offset, typed)) in &pairs.fields {
        let (own, declared, offset) = (member.to_token_stream(), &typed.declared, *offset as usize);
        let before = format!("field `{own}` is at offset ");
        let after = format!(", but the kernel has `{declared}` at offset {offset}");
        let args = quote!(::core::mem::offset_of!(#name, #member), #offset, #before, #after);
        code.extend(call_at("__require_bytes", At::of(member), args));
        let message = format!("field `{own}` is `{}`, but the kernel has `{declared}`", spelled(&field.ty));
        let (ty, at, taken) = (field.ty.clone(), At::of(&field.ty), typed.taken);
        let (misfits, help) =
            (&[Fit::OtherSize, Fit::OtherKind], format!("\n  = help: write {}", typed.advice("")));
        let check = TypeCheck { ty, is_buffer: false, taken, misfits, at, message, help };
        let check = comparison(&check, levels, false, lc);
        code.extend(quote!({ #check }));
    }
    if let Some((at, message)) = pairs.unpaired {
        let refuse = call_at("__refuse", at, quote!(#message));
        code.extend(quote!(use #lc::refuse_with as __refuse; #refuse));
    }
    let (before, after) = (format!("`{name}` is "), format!(" bytes, but the kernel's struct is {size}"));
    let args = quote!(::core::mem::size_of::<#name>(), #size, #before, #after);
    code.extend(call_at("__require_bytes", name.span().into(), args));
    quote!(const _: () = { #code };)
}
