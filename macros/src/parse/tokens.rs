//! Finds and replaces names in tokens, and picks out attributes.

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Attribute, ExprPath};

/// The same paths, for use `depth` modules further in.
pub fn rebased(tokens: TokenStream, depth: usize) -> TokenStream {
    if depth == 0 {
        return tokens;
    }
    replace_roots(tokens, &|ident, is_prefix| {
        let steps = depth + usize::from(ident == "super");
        let parents = std::iter::repeat_n(Ident::new("super", ident.span()), steps);
        (is_prefix && (ident == "self" || ident == "super")).then(|| quote!(#(#parents)::*))
    })
}

/// The names that are looked up in the scope: those that follow neither `::` nor `.`.
pub fn roots(tokens: TokenStream) -> Vec<String> {
    let (mut roots, mut before) = (Vec::new(), Before::default());
    for token in tokens {
        match &token {
            TokenTree::Group(group) => roots.extend(self::roots(group.stream())),
            TokenTree::Ident(ident) if before.allows_root() => roots.push(ident.to_string()),
            _ => {}
        }
        before.push(&token);
    }
    roots
}

/// The roots that are not the start of a longer path.
pub fn variables(tokens: TokenStream) -> Vec<String> {
    roots(replace_roots(tokens, &|_, is_prefix| is_prefix.then(TokenStream::new)))
}

/// `replacement` is given each root, and whether a `::` follows it.
pub fn replace_roots(
    tokens: TokenStream,
    replacement: &dyn Fn(&Ident, bool) -> Option<TokenStream>,
) -> TokenStream {
    let (mut result, mut before) = (TokenStream::new(), Before::default());
    let mut tokens = tokens.into_iter().peekable();
    while let Some(token) = tokens.next() {
        let is_prefix = matches!(tokens.peek(), Some(TokenTree::Punct(next)) if next.as_char() == ':' && next.spacing() == proc_macro2::Spacing::Joint);
        result.extend(match &token {
            TokenTree::Group(group) => regrouped(group, replace_roots(group.stream(), replacement)),
            TokenTree::Ident(ident) if before.allows_root() => {
                replacement(ident, is_prefix).unwrap_or_else(|| ident.to_token_stream())
            }
            _ => token.to_token_stream(),
        });
        before.push(&token);
    }
    result
}

/// Other tokens between the same delimiters.
pub fn regrouped(group: &Group, tokens: TokenStream) -> TokenStream {
    let mut new = Group::new(group.delimiter(), tokens);
    new.set_span(group.span());
    new.into_token_stream()
}

/// The two tokens before this one, where they are punctuation.
#[derive(Default)]
struct Before([Option<char>; 2]);

impl Before {
    fn push(&mut self, token: &TokenTree) {
        self.0 = [self.0[1], if let TokenTree::Punct(punct) = token { Some(punct.as_char()) } else { None }];
    }

    fn allows_root(&self) -> bool {
        match self.0 {
            [Some('.'), Some('.')] => true,
            [Some(':'), Some(':')] | [_, Some('.')] => false,
            _ => true,
        }
    }
}

/// Whether `name` is among the tokens, at any depth.
pub fn mentions(tokens: TokenStream, name: &str) -> bool {
    idents(tokens).iter().any(|ident| ident == name)
}

/// Every name among the tokens, at any depth.
pub fn idents(tokens: TokenStream) -> Vec<Ident> {
    let of = |token| match token {
        TokenTree::Ident(ident) => vec![ident],
        TokenTree::Group(group) => idents(group.stream()),
        _ => Vec::new(),
    };
    tokens.into_iter().flat_map(of).collect()
}

/// The last name of a path: `min` for `std::cmp::min`.
pub fn last_name(path: &syn::Path) -> String {
    path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default()
}

/// A name without its case and its underscores, in which Rust and C++ differ.
pub fn letters(name: &str) -> String {
    name.replace('_', "").to_lowercase()
}

/// Whether a path is written as constants are.
pub fn is_in_capitals(path: &ExprPath) -> bool {
    let name = last_name(&path.path);
    name.contains(char::is_uppercase) && !name.contains(char::is_lowercase)
}

/// Those of an item's attributes that the code generated for it must have too: its `cfg`s and `allow`s.
pub fn conditions(attrs: &[Attribute]) -> Vec<Attribute> {
    let outer = attrs.iter().filter(|attr| matches!(attr.style, syn::AttrStyle::Outer));
    outer.filter(|attr| is_cfg(attr) || attr.path().is_ident("allow")).cloned().collect()
}

pub fn is_cfg(attr: &Attribute) -> bool {
    attr.path().is_ident("cfg")
}
