//! Wraps an argument in a call that returns it, and that compiles only if its type fits. The runtime's
//! `generated/operand.rs` has the other half. No block goes around the argument, so its temporaries live on.

use super::types::{call_at, taken};
use crate::check::arguments::{Expected, Open};
use crate::parse::diagnostics::{At, how_to_allow, with_how_to_allow};
use crate::parse::primitive::{columns, named};
use launch_config_arch::check::types::{Fit, Given, Shape, Taken, best_fit};
use launch_config_arch::check::{Level, Lint};
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::quote;

/// What to write before an argument, and after it within the same parentheses.
pub struct Wrapper {
    function: TokenStream,
    rest: TokenStream,
}

/// Which of the types that are no numbers `cargo build` judges by their size.
#[derive(Clone, Copy)]
pub enum BySize {
    /// Those that depend on no type parameter.
    Concrete,
    Any,
}

impl Wrapper {
    pub fn around(&self, argument: &dyn quote::ToTokens) -> TokenStream {
        let Wrapper { function, rest } = self;
        quote!(#function(#argument, #rest))
    }

    /// A wrapper that checks nothing. It only gives `items` a place to stand.
    pub fn beside(items: TokenStream, lc: &TokenStream) -> Wrapper {
        Wrapper { function: quote!(#lc::beside), rest: quote!({ #items }) }
    }

    /// The check that needs no items, where it will do: see the runtime's `Plain`.
    pub fn plain(open: &Open, lc: &TokenStream) -> Option<Wrapper> {
        let (Level::Deny, &[taken @ (Taken::Value(shape) | Taken::Pointer(shape))]) =
            (open.level, &*open.taken)
        else {
            return None;
        };
        let name =
            ["i32", "u32", "i64", "u64", "f32", "f64"].into_iter().find(|name| named(name) == Some(shape))?;
        let (name, number) = (Ident::new(name, Span::call_site()), Literal::usize_unsuffixed(open.place + 1));
        let takes = if taken == Taken::Value(shape) { quote!(#name) } else { quote!(&[#name]) };
        Some(Wrapper { function: quote!(#lc::Plain::<#takes, #number>::argument), rest: quote!(0, 0) })
    }

    pub fn typed(open: &Open, by_size: BySize, lc: &TokenStream) -> Wrapper {
        let Expected { subject, instead, help } = &open.expected;
        let row =
            |given: fn(Shape) -> Given| row(&|shape| best_fit(given(shape), &open.taken) <= Fit::OtherSign);
        let takes = [row(Given::Value), row(Given::Buffer)];
        if open.level != Level::Deny {
            let message = format!("{subject} has another type, but {instead}\n  = help: {help}");
            return Wrapper::warning(open.at, Lint::ArgType, &message, takes, lc);
        }
        let message = format!("{subject} is `{{Self}}`, but {}", escaped(instead));
        let error =
            error(&message, "not what the kernel takes", &[escaped(help), how_to_allow(Lint::ArgType)], lc);
        let check = (open.taken.len() == 1).then(|| size_check(open, lc));
        let sizer = if check.is_some() { quote!(__Parameter) } else { quote!(()) };
        let reach = if let BySize::Any = by_size { quote!(Any) } else { quote!(Concrete) };
        Wrapper::new(quote!(#error #check), marker(takes, quote!(__Parameter, #sizer, #lc::#reach)), lc)
    }

    fn new(items: TokenStream, marker: TokenStream, lc: &TokenStream) -> Wrapper {
        Wrapper { function: quote!(#lc::argument), rest: quote!(0, 0, { #items #marker }) }
    }

    /// Warns through `#[must_use]`, which unlike a deprecation can depend on an inferred type.
    fn warning(at: At, lint: Lint, message: &str, takes: [TokenStream; 2], lc: &TokenStream) -> Wrapper {
        let (name, message) = (Ident::new(lint.name(), Span::call_site()), with_how_to_allow(lint, message));
        let (marker, variable) =
            (marker(takes, quote!(#name, (), #lc::Concrete)), Ident::new("__marker", Span::mixed_site()));
        let warn = call_at("__warning", at, quote!(#variable));
        let items = quote! {
            use #lc::warning as __warning;
            #[must_use = #message]
            struct #name;
            impl<T> #lc::Tolerates<T> for #name {}
            let #variable = #marker;
            if false {
                #[warn(unused_must_use)]
                #warn
            }
        };
        Wrapper::new(items, quote!(#variable), lc)
    }
}

/// `judges` are the types `P`, `S` and `Reach` of the runtime's `argument`.
fn marker([values, buffers]: [TokenStream; 2], judges: TokenStream) -> TokenStream {
    quote!(::core::marker::PhantomData::<((#values, #buffers), #judges, _)>)
}

/// A row for the runtime's `Entry`.
fn row(fits: &dyn Fn(Shape) -> bool) -> TokenStream {
    let entries = Vec::from_iter(columns().map(|(name, shape)| if fits(shape) { name } else { "()" }));
    // One call of the compiler's lexer costs less than building each token.
    format!("({})", entries.join(",")).parse().unwrap_or_default()
}

/// Declares `__Parameter`, whose error has these words.
fn error(message: &str, label: &str, notes: &[String], lc: &TokenStream) -> TokenStream {
    let notes = notes.iter().filter(|note| !note.is_empty());
    quote! {
        #[diagnostic::on_unimplemented(message = #message, label = #label, #(note = #notes),*)]
        trait __Fits {}
        struct __Parameter;
        // Without any impl, the compiler would advise adding one.
        #[diagnostic::do_not_recommend]
        impl __Fits for __Parameter {}
        impl<T: __Fits> #lc::Tolerates<T> for __Parameter {}
    }
}

fn escaped(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}

/// The item that has `cargo build` check the size of a type that is no number.
fn size_check(open: &Open, lc: &TokenStream) -> TokenStream {
    let (Expected { subject, instead, help }, takes) = (&open.expected, taken(open.taken[0]));
    let message = format!("{subject} is a type of another size, or a buffer of one, but {instead}");
    let help = with_how_to_allow(Lint::ArgType, format_args!("\n  = help: {help}"));
    let check = call_at("__require_size", open.at, quote!(A::GIVEN, #takes, #message, #help));
    quote! {
        impl<A: #lc::Opaque> #lc::BySize<A> for __Parameter {
            const CHECK: () = { use #lc::{self as __lc, require_size as __require_size}; #check };
        }
    }
}
