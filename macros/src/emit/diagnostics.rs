//! Errors and warnings as items, and the items that tell Cargo what the macro has read.

use crate::body::Site;
use crate::parse::{At, Diagnostic, Input};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use std::collections::BTreeSet;
use syn::Path;

pub fn diagnostic(diagnostic: &Diagnostic) -> TokenStream {
    match diagnostic {
        Diagnostic::Error(at, message) => {
            let (name, text) =
                (quote_spanned!(at.start=> ::core::compile_error!), quote_spanned!(at.end=> { #message }));
            quote!(#name #text)
        }
        Diagnostic::Warning(at, lint, message) => warning(*at, lint.name(), message),
    }
}

/// The use of a deprecated item is the only warning that a macro can raise.
fn warning(at: At, lint: &str, message: &str) -> TokenStream {
    // A path of two segments, so that it can underline from the first token to the last.
    let (module, usage) = (Ident::new("__lint", at.start), Ident::new(lint, at.end));
    let (name, call) = (Ident::new(lint, Span::call_site()), quote_spanned!(at.end=> #module::#usage! {}));
    quote! {
        const _: () = {
            mod __lint {
                #[deprecated(note = #message)]
                macro_rules! #name { () => {} }
                #[allow(deprecated)]
                pub(super) use #name;
            }
            #call
        };
    }
}

/// A statement that warns if the constant that has checked or computed the site is no plan.
pub fn unless_a_plan(site: &Site, lc: &Path) -> Option<TokenStream> {
    let (leaf, at) = site.maybe_plan.as_ref()?;
    let (constant, method, attrs) =
        (&leaf.tokens, Ident::new("unchecked_site", at.end), &site.position.attrs);
    let is_nameable = site.position.visible.sees(leaf) && !leaf.may_be_static && leaf.members.is_empty();
    is_nameable.then(|| quote!(#(#attrs)* let _ = || #lc::probe(&#constant).#method();))
}

/// An item that makes Cargo check the crate again when an input changes. It adds nothing to the binary.
pub fn inputs(inputs: BTreeSet<Input>) -> Option<TokenStream> {
    let reads = inputs.iter().map(|input| match input {
        Input::Variable(name) => quote!(::core::option_env!(#name)),
        Input::File(path) => bytes(path),
    });
    // As the value of a constant, a file's bytes would cost the compiler several times as much.
    (!inputs.is_empty()).then(|| quote!(const _: () = if false { #(let _ = #reads;)* };))
}

pub fn bytes(file: &std::path::Path) -> TokenStream {
    let path = file.to_string_lossy();
    quote!(::core::include_bytes!(#path))
}
