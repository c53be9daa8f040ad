//! What an expansion emits beside its item: errors, warnings, and checks for the compiler to run.

use launch_config_arch::check::Finding;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use std::collections::HashSet;
use std::fmt::Display;
use std::mem;
use syn::Attribute;

/// The first and last token of something to underline. Stable Rust cannot join spans.
#[derive(Clone, Copy, Debug)]
pub struct At {
    pub start: Span,
    pub end: Span,
}

impl At {
    pub fn of(node: &impl ToTokens) -> At {
        let mut spans = node.to_token_stream().into_iter().map(|token| token.span());
        let start = spans.next().unwrap_or_else(Span::call_site);
        At { start, end: spans.last().unwrap_or(start) }
    }
}

impl From<Span> for At {
    fn from(span: Span) -> At {
        At { start: span, end: span }
    }
}

#[derive(Default)]
pub struct Output {
    /// Items, which `cargo check` evaluates.
    items: TokenStream,
    /// Inline `const` blocks, which see generic parameters but are evaluated only by `cargo build`.
    statements: TokenStream,
    /// Items that must not fall under a `cfg` of the item that asked for them.
    pub outermost: TokenStream,
    /// The items between the attribute and the code at hand.
    pub nesting: usize,
    /// Whether the compiler may drop the whole expansion, as it does with a `#[test]`.
    pub may_vanish: bool,
    /// The `cfg`s and `allow`s around the code at hand.
    pub conditions: Vec<Attribute>,
    /// The members of an `impl` or module share an attribute, and sites share a `let`.
    said: HashSet<String>,
    pub errors: usize,
}

impl Output {
    pub fn error(&mut self, at: impl Into<At>, message: impl Display) {
        let (at, message) = (at.into(), message.to_string());
        self.errors += 1;
        if self.is_new(format_args!("{at:?}{message}")) {
            self.items.extend(quote_spanned!(at.start=> ::core::compile_error!));
            self.items.extend(quote_spanned!(at.end=> { #message }));
        }
    }

    pub fn syn_error(&mut self, error: syn::Error) {
        self.errors += 1;
        self.items.extend(error.into_compile_error());
    }

    pub fn finding(&mut self, at: At, finding: &Finding, message: &str) {
        match finding.lint {
            Some(lint) if !finding.is_error() => self.warning(at, lint.name(), message),
            _ => self.error(at, message),
        }
    }

    /// The use of a deprecated item is the only warning that a macro can raise.
    fn warning(&mut self, at: At, lint: &str, message: &str) {
        if self.is_new(format_args!("{at:?}{message}")) {
            // A path of two segments, so that it can underline from the first token to the last.
            let (name, module, usage) = (
                Ident::new(lint, Span::call_site()),
                Ident::new("__lint", at.start),
                Ident::new(lint, at.end),
            );
            let call = quote_spanned!(at.end=> #module::#usage! {});
            self.items.extend(quote! {
                const _: () = {
                    mod __lint {
                        #[deprecated(note = #message)]
                        macro_rules! #name { () => {} }
                        #[allow(deprecated)]
                        pub(super) use #name;
                    }
                    #call
                };
            });
        }
    }

    pub fn item(&mut self, item: TokenStream) {
        self.items.extend(item);
    }

    pub fn statement(&mut self, statement: TokenStream) {
        self.statements.extend(statement);
    }

    /// Whether this has not been said yet, under the same conditions.
    pub fn is_new(&mut self, what: impl Display) -> bool {
        let conditions = &self.conditions;
        self.said.insert(format!("{}{what}", quote!(#(#conditions)*)))
    }

    pub fn take_items(&mut self) -> TokenStream {
        mem::take(&mut self.items)
    }

    pub fn take_statements(&mut self) -> TokenStream {
        mem::take(&mut self.statements)
    }

    /// Moves the pending items out of the reach of `cfg`s.
    pub fn hoist(&mut self) {
        self.outermost.extend(mem::take(&mut self.items));
    }

    /// Empty for all but the item that has the attribute.
    pub fn take_outermost(&mut self) -> TokenStream {
        if self.nesting == 0 { mem::take(&mut self.outermost) } else { TokenStream::new() }
    }

    /// All that is pending, as statements that each have `attrs`.
    pub fn take_under(&mut self, attrs: &[Attribute]) -> TokenStream {
        let (items, statements) = (self.take_items(), self.take_statements());
        let items = (!items.is_empty()).then(|| quote!(#(#attrs)* const _: () = { #items };));
        let statements = (!statements.is_empty()).then(|| quote!(#(#attrs)* { #statements };));
        quote!(#items #statements)
    }
}

/// Those of its attributes that the generated code for something must have too.
pub fn conditions(attrs: &[Attribute]) -> Vec<Attribute> {
    let outer = attrs.iter().filter(|attr| matches!(attr.style, syn::AttrStyle::Outer));
    outer.filter(|attr| is_cfg(attr) || attr.path().is_ident("allow")).cloned().collect()
}

pub fn is_cfg(attr: &Attribute) -> bool {
    attr.path().is_ident("cfg")
}
