//! Turns a named constant into code that compiles, whatever the name turns out to be.
//!
//! A macro cannot resolve names, and an attribute on a method cannot see its `impl`. So `TILE` may be a
//! generic parameter, which a `const` item must not mention; yet only a `const` item is evaluated by
//! `cargo check`. Such a name is *probed*: the item declares an unknown stand-in of that name, and shadows
//! it with a glob import of the module. An inline `const` then checks the real thing.

use crate::num::Named;
use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{ExprPath, GenericParam, Generics, Member, Type};

/// What the macro knows about the names around an item.
#[derive(Clone, Default)]
pub struct Around {
    pub generics: Vec<String>,
    /// What `Self` stands for, where that has no generics.
    pub self_type: Option<Type>,
    /// The item may be in an `impl` that the macro does not see.
    pub may_be_method: bool,
}

#[derive(Clone, PartialEq)]
enum Reach {
    Early,
    Probed { owner: Option<String>, name: String },
    Late,
}

/// A constant expression that the macro cannot evaluate.
#[derive(Clone)]
pub struct Leaf {
    tokens: TokenStream,
    reach: Reach,
    /// Fields to read from it.
    members: Vec<Member>,
    /// The modules that were entered since it was written.
    depth: usize,
    root: (String, usize),
    may_be_static: bool,
}

/// The number to make of a leaf.
#[derive(Clone, Copy)]
pub enum Conversion {
    Integer,
    /// The leaf is under a cast, so it may be an enum, a float or a `bool`.
    Cast,
    Percent,
    /// An array of one to three numbers.
    Axes,
}

impl Around {
    pub fn with(&self, generics: &Generics) -> Around {
        let mut around = self.clone();
        around.generics.extend(generics.params.iter().filter_map(|param| match param {
            GenericParam::Type(param) => Some(param.ident.to_string()),
            GenericParam::Const(param) => Some(param.ident.to_string()),
            GenericParam::Lifetime(_) => None,
        }));
        around
    }

    pub fn is_generic(&self, node: &impl ToTokens) -> bool {
        let is_generic =
            |name: &String| self.generics.contains(name) || (name == "Self" && self.self_type.is_none());
        roots(node.to_token_stream()).iter().any(is_generic)
    }

    /// `declared` tells which scope of the function declares a name.
    pub fn leaf(
        &self,
        node: &impl ToTokens,
        path: Option<&ExprPath>,
        declared: &dyn Fn(&str) -> Option<usize>,
    ) -> Leaf {
        let tokens = node.to_token_stream();
        let roots = roots(tokens.clone());
        let may_be_generic = |name: &String| {
            self.may_be_method && name.starts_with(char::is_uppercase) && declared(name).is_none()
        };
        let reach = match (self.is_generic(&tokens), roots.iter().any(may_be_generic)) {
            (false, false) => Reach::Early,
            (false, true) if declared("*").is_none() => path.and_then(probe).unwrap_or(Reach::Late),
            _ => Reach::Late,
        };
        let tokens = match &self.self_type {
            Some(ty) => replace_roots(tokens, &|ident, is_prefix| {
                (ident == "Self").then(|| if is_prefix { quote!(<#ty>) } else { quote!(#ty) })
            }),
            None => tokens,
        };
        let scope = |name: &String| declared(name).max(declared("*")).unwrap_or(0);
        let root = roots.into_iter().map(|name| (scope(&name), name)).max().unwrap_or_default();
        Leaf { tokens, reach, members: Vec::new(), depth: 0, root: (root.1, root.0), may_be_static: false }
    }
}

fn probe(path: &ExprPath) -> Option<Reach> {
    let mut names = path
        .path
        .segments
        .iter()
        .map(|segment| segment.arguments.is_none().then(|| segment.ident.to_string()));
    match (&path.qself, names.next_back()??, names.next_back(), names.next()) {
        (None, name, None, _) => Some(Reach::Probed { owner: None, name }),
        (None, name, Some(owner), None) => Some(Reach::Probed { owner: Some(owner?), name }),
        _ => None,
    }
}

impl Leaf {
    pub fn written_outside(self, depth: usize) -> Leaf {
        Leaf { depth, ..self }
    }

    pub fn maybe_static(&self) -> Leaf {
        Leaf { may_be_static: true, ..self.clone() }
    }

    /// The same with a field read, if a stand-in can have that field.
    pub fn member(&self, member: Member) -> Option<Leaf> {
        let fits = match (self.members.as_slice(), &member) {
            ([] | [Member::Named(_)], Member::Unnamed(axis)) => axis.index < 3,
            ([], Member::Named(_)) => true,
            _ => false,
        };
        let mut leaf = self.clone();
        leaf.members.push(member);
        fits.then_some(leaf)
    }

    pub fn is_early(&self) -> bool {
        self.reach == Reach::Early
    }

    /// The expression itself.
    pub fn code(&self) -> TokenStream {
        self.in_its_module(rebased(self.tokens.clone(), self.depth))
    }

    pub fn to_named(&self, conversion: Conversion) -> Named {
        let (tokens, members) = (rebased(self.tokens.clone(), self.depth), &self.members);
        let value = quote!(#tokens #(.#members)*);
        let late = self.in_its_module(match conversion {
            Conversion::Integer => quote!(__lc::integer(#value, (#value) as i128)),
            Conversion::Cast => quote!((#value) as i128),
            Conversion::Percent => quote!(__lc::percent((#value) as f64)),
            Conversion::Axes => quote!(__lc::Axes(#value).numbers()),
        });
        let early = match &self.reach {
            Reach::Early => Some(late.clone()),
            Reach::Probed { owner, name } => {
                let stand_in = self.stand_in(owner.as_deref(), name);
                Some(quote!({ #stand_in { use self::*; #late } }))
            }
            Reach::Late => None,
        };
        Named {
            late,
            early,
            needs_late: !self.is_early(),
            roots: vec![self.root.clone()],
            may_be_static: self.may_be_static,
        }
    }

    fn stand_in(&self, owner: Option<&str>, name: &str) -> TokenStream {
        let ident = |name: &str| Ident::new(name.trim_start_matches("r#"), Span::call_site());
        let name = ident(name);
        let constant = match self.members.first() {
            None => quote!(const #name: i128 = __lc::UNKNOWN;),
            Some(Member::Unnamed(_)) => quote!(const #name: __lc::Triple = __lc::UNKNOWN_TRIPLE;),
            Some(Member::Named(_)) => quote!(const #name: __lc::Config = __lc::UNKNOWN_CONFIG;),
        };
        match owner.map(ident) {
            Some(owner) => quote!(enum #owner {} impl #owner { #constant }),
            None => constant,
        }
    }

    fn in_its_module(&self, code: TokenStream) -> TokenStream {
        let parents = std::iter::repeat_n(quote!(super::), self.depth);
        if self.depth == 0 { code } else { quote!({ use #(#parents)* *; #code }) }
    }
}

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
    let mut roots = Vec::new();
    let mut before = Before::default();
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
            TokenTree::Group(group) => {
                let mut replaced = Group::new(group.delimiter(), replace_roots(group.stream(), replacement));
                replaced.set_span(group.span());
                replaced.into_token_stream()
            }
            TokenTree::Ident(ident) if before.allows_root() => {
                replacement(ident, is_prefix).unwrap_or_else(|| ident.to_token_stream())
            }
            _ => token.to_token_stream(),
        });
        before.push(&token);
    }
    result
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
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(ident) => ident == name,
        TokenTree::Group(group) => mentions(group.stream(), name),
        _ => false,
    })
}

/// Whether a path is written as constants are.
pub fn is_in_capitals(path: &ExprPath) -> bool {
    let name = path.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
    name.contains(char::is_uppercase) && !name.contains(char::is_lowercase)
}
