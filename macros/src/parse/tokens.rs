//! Finds and replaces names in tokens, and picks out attributes.

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Attribute, ExprPath};

/// The same paths, for use `depth` modules further in.
pub fn rebased(tokens: TokenStream, depth: usize) -> TokenStream {
    if depth == 0 {
        return tokens;
    }
    replace_roots(tokens, &mut |ident, is_prefix| {
        let steps = depth + usize::from(ident == "super");
        let parents = std::iter::repeat_n(Ident::new("super", ident.span()), steps);
        (is_prefix && (ident == "self" || ident == "super")).then(|| quote!(#(#parents)::*))
    })
}

/// The names that are looked up in the scope: those that follow neither `::` nor `.`.
pub fn roots(tokens: TokenStream) -> Vec<String> {
    let mut roots = Vec::new();
    replace_roots(tokens, &mut |name, _| {
        roots.push(name.to_string());
        None
    });
    roots
}

/// The roots that are not the start of a longer path.
pub fn variables(tokens: TokenStream) -> Vec<String> {
    roots(replace_roots(tokens, &mut |_, is_prefix| is_prefix.then(TokenStream::new)))
}

/// `replacement` is given each root, and whether a `::` follows it.
pub fn replace_roots(
    tokens: TokenStream,
    replacement: &mut dyn FnMut(&Ident, bool) -> Option<TokenStream>,
) -> TokenStream {
    // `before` has the last two tokens, where they are punctuation.
    let (mut result, mut before, mut tokens) = (TokenStream::new(), [' '; 2], tokens.into_iter().peekable());
    while let Some(token) = tokens.next() {
        let is_prefix = matches!(tokens.peek(), Some(TokenTree::Punct(next)) if next.as_char() == ':' && next.spacing() == proc_macro2::Spacing::Joint);
        let is_root = before == ['.', '.'] || !matches!(before, [':', ':'] | [_, '.']);
        before = [before[1], if let TokenTree::Punct(mark) = &token { mark.as_char() } else { ' ' }];
        result.extend(match &token {
            TokenTree::Group(group) => regrouped(group, replace_roots(group.stream(), replacement)),
            TokenTree::Ident(name) if is_root => replacement(name, is_prefix).unwrap_or_else(|| token.into()),
            _ => token.into(),
        });
    }
    result
}

/// The tokens with each root that is among `pairs` replaced.
pub fn substituted(tokens: TokenStream, pairs: &[(String, impl ToTokens)]) -> TokenStream {
    replace_roots(tokens, &mut |name, _| Some(pairs.iter().find(|(own, _)| name == own)?.1.to_token_stream()))
}

/// Other tokens between the same delimiters.
pub fn regrouped(group: &Group, tokens: TokenStream) -> TokenStream {
    let mut new = Group::new(group.delimiter(), tokens);
    new.set_span(group.span());
    new.into_token_stream()
}

/// Whether `name` is among the tokens, at any depth.
pub fn mentions(tokens: TokenStream, name: &str) -> bool {
    idents(tokens).iter().any(|ident| ident == name)
}

/// Every name among the tokens, at any depth.
pub fn idents(tokens: TokenStream) -> Vec<String> {
    let of = |token| match token {
        TokenTree::Ident(ident) => vec![ident.to_string()],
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
