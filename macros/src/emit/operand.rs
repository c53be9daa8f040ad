//! Wraps an argument in a call that returns it, and that compiles only if its type fits. The runtime's
//! `generated/operand.rs` has the other half. No block goes around the argument, so its temporaries live on.

use super::types::{call_at, taken};
use crate::check::arguments::Open;
use crate::parse::shape::{columns, named};
use crate::parse::{how_to_allow, with_how_to_allow};
use launch_config_arch::check::types::{Fit, Given, Shape, Taken, best_fit};
use launch_config_arch::check::{Level, Lint};
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::quote;
use syn::Path;

/// What to write before an argument, and after it within the same parentheses.
pub struct Wrapper {
    function: TokenStream,
    rest: TokenStream,
}

impl Wrapper {
    pub fn around(&self, argument: &dyn quote::ToTokens) -> TokenStream {
        let Wrapper { function, rest } = self;
        quote!(#function(#argument, #rest))
    }

    /// A wrapper that checks nothing. It only gives `items` a place to stand.
    pub fn beside(items: TokenStream, lc: &Path) -> Wrapper {
        Wrapper { function: quote!(#lc::beside), rest: quote!({ #items }) }
    }

    /// The check that needs no items, where it will do: see the runtime's `Plain`.
    pub fn plain(open: &Open, lc: &Path) -> Option<Wrapper> {
        let (Level::Deny, &[taken @ (Taken::Value(shape) | Taken::Pointer(shape))]) =
            (open.level, &*open.taken)
        else {
            return None;
        };
        let name =
            ["i32", "u32", "i64", "u64", "f32", "f64"].into_iter().find(|name| named(name) == Some(shape))?;
        let (name, number) = (Ident::new(name, Span::call_site()), Literal::usize_unsuffixed(open.number));
        let takes = if taken == Taken::Value(shape) { quote!(#name) } else { quote!(&[#name]) };
        Some(Wrapper { function: quote!(#lc::Plain::<#takes, #number>::argument), rest: quote!(0, 0) })
    }

    /// `cargo build` judges a type that is no number by its size. Unless `with_generics`, it leaves out a type that
    /// depends on a type parameter.
    pub fn typed(open: &Open, with_generics: bool, lc: &Path) -> Wrapper {
        let wrong = if open.level == Level::Deny { "__Parameter" } else { "arg_type" };
        let row = |given: fn(Shape) -> Given| {
            let fits = |shape| best_fit(given(shape), &open.taken) <= Fit::OtherSign;
            Vec::from_iter(columns().map(|shape| if fits(shape) { "()" } else { wrong })).join(",")
        };
        // One call of the compiler's lexer costs less than building each token.
        let rows = format!("(({}), ({}))", row(Given::Value), row(Given::Buffer));
        let rows: TokenStream = rows.parse().unwrap_or_default();
        // `judges` are the types `S` and `Reach` of the runtime's `argument`.
        let marker = |judges| quote!(::core::marker::PhantomData::<(#rows, #judges, _)>);
        let reach = if with_generics { quote!(#lc::Any) } else { quote!(#lc::Concrete) };
        let (items, marker) = match (open.level, open.taken.len()) {
            (Level::Deny, 1) => {
                let (error, size_check) = (error(open, lc), size_check(open, lc));
                (quote!(#error #size_check), marker(quote!(__Parameter, #reach)))
            }
            (Level::Deny, _) => (error(open, lc), marker(quote!((), #reach))),
            _ => (warning(open, &marker(quote!((), #lc::Concrete)), lc), quote!(__marker)),
        };
        Wrapper { function: quote!(#lc::argument), rest: quote!(0, 0, { #items #marker }) }
    }
}

/// Warns through `#[must_use]`, which unlike a deprecation can depend on an inferred type.
fn warning(open: &Open, marker: &TokenStream, lc: &Path) -> TokenStream {
    let Open { number, instead, help, .. } = open;
    let message = format!("argument {number} has another type, but {instead}\n  = help: {help}");
    let message = with_how_to_allow(Lint::ArgType, message);
    let warn = call_at("__warning", open.at, quote!(__marker));
    quote! {
        use #lc::warning as __warning;
        #[must_use = #message]
        struct arg_type;
        impl<T> #lc::Tolerates<T> for arg_type {}
        let __marker = #marker;
        if false {
            #[warn(unused_must_use)]
            #warn
        }
    }
}

/// Declares `__Parameter`, whose error has the kernel's C declaration.
fn error(open: &Open, lc: &Path) -> TokenStream {
    let Open { number, instead, help, .. } = open;
    let [instead, help] = [instead, help].map(|text| text.replace('{', "{{").replace('}', "}}"));
    let (message, allow) =
        (format!("argument {number} is `{{Self}}`, but {instead}"), how_to_allow(Lint::ArgType));
    quote! {
        #[diagnostic::on_unimplemented(message = #message, label = "not what the kernel takes", note = #help, note = #allow)]
        trait __Fits {}
        struct __Parameter;
        // Without any impl, the compiler would advise adding one.
        #[diagnostic::do_not_recommend]
        impl __Fits for __Parameter {}
        impl<T: __Fits> #lc::Tolerates<T> for __Parameter {}
    }
}

/// The item that has `cargo build` check the size of a type that is no number.
fn size_check(open: &Open, lc: &Path) -> TokenStream {
    let (Open { number, instead, help, .. }, takes) = (open, taken(open.taken[0]));
    let message = format!("argument {number} is a type of another size, or a buffer of one, but {instead}");
    let help = with_how_to_allow(Lint::ArgType, format_args!("\n  = help: {help}"));
    let check = call_at("__require_size", open.at, quote!(A::GIVEN, #takes, #message, #help));
    quote! {
        impl<A: #lc::Opaque> #lc::BySize<A> for __Parameter {
            const CHECK: () = { use #lc::{self as __lc, require_size as __require_size}; #check };
        }
    }
}
