//! What the macro can tell about a named constant without resolving its name.
//!
//! An attribute on a method cannot see its `impl`. So `TILE` may be a generic parameter, which a `const` item must
//! not mention; yet only a `const` item is evaluated by `cargo check`. Such a name is *probed*: the item declares an
//! unknown stand-in of that name, and shadows it with a glob import of the module. An inline `const` then checks
//! the real thing.

use crate::parse::{replace_roots, roots};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Generics, Member, PathSegment, Type};

/// What the macro knows about the names around an item.
#[derive(Clone, Default)]
pub struct Around {
    pub generics: Vec<String>,
    /// What `Self` stands for, where that has no generics.
    pub self_type: Option<Type>,
    /// The item may be in an `impl` that the macro does not see.
    pub may_be_method: bool,
    /// Whether the module has a `PLAN` of its own. That shows only if the attribute is on the module.
    pub has_plan: bool,
}

/// Which kind of constant evaluation can see a name.
#[derive(Clone, PartialEq)]
pub enum Reach {
    /// A `const` item can.
    Early,
    /// A `const` item can if it is `name` or `owner::name` of the module. An inline `const` can in any case.
    Probed { owner: Option<String>, name: String },
    /// The same, but no inline `const` follows, since the value can only lead to a warning.
    OnlyProbed { owner: Option<String>, name: String },
    /// Only an inline `const` can.
    Late,
}

/// A constant expression that the macro cannot evaluate.
#[derive(Clone)]
pub struct Leaf {
    pub tokens: TokenStream,
    pub reach: Reach,
    /// Fields to read from it.
    pub members: Vec<Member>,
    /// The modules that were entered since it was written.
    pub depth: usize,
    /// The name that it starts from, with the scope in the function that declares it, or 0.
    pub root: (String, usize),
    /// Whether it may be a `static mut` or a `LazyLock`, which the compiler cannot evaluate.
    pub may_be_static: bool,
}

/// The number to make of a leaf.
#[derive(Clone, Copy)]
pub enum Conversion {
    Integer,
    /// The leaf is an operand in a function's body, so it may be of any type that has that operator.
    Operand,
    /// The leaf is under a cast, so it may be an enum, a float or a `bool`.
    Cast,
    Percent,
    /// An array of one to three numbers.
    Axes,
}

impl Around {
    pub fn add(&mut self, generics: &Generics) {
        self.generics.extend(generics.type_params().map(|param| param.ident.to_string()));
        self.generics.extend(generics.const_params().map(|param| param.ident.to_string()));
    }

    pub fn is_generic(&self, node: &impl ToTokens) -> bool {
        let is_generic =
            |name: &String| self.generics.contains(name) || (name == "Self" && self.self_type.is_none());
        roots(node.to_token_stream()).iter().any(is_generic)
    }

    /// `declared` tells which scope of the function declares a name.
    pub fn leaf(&self, node: &impl ToTokens, declared: &dyn Fn(&str) -> Option<usize>) -> Leaf {
        let tokens = node.to_token_stream();
        let roots = roots(tokens.clone());
        let may_be_generic = |name: &String| {
            self.may_be_method && name.starts_with(char::is_uppercase) && declared(name).is_none()
        };
        let reach = match (self.is_generic(&tokens), roots.iter().any(may_be_generic)) {
            (false, false) => Reach::Early,
            (false, true) if declared("*").is_none() => probe(&tokens).unwrap_or(Reach::Late),
            _ => Reach::Late,
        };
        let tokens = match &self.self_type {
            Some(ty) => replace_roots(tokens, &mut |ident, is_prefix| {
                (ident == "Self").then(|| if is_prefix { quote!(<#ty>) } else { quote!(#ty) })
            }),
            None => tokens,
        };
        let scope = |name: &String| declared(name).max(declared("*")).unwrap_or(0);
        let root = roots.into_iter().map(|name| (scope(&name), name)).max().unwrap_or_default();
        Leaf { tokens, reach, members: Vec::new(), depth: 0, root: (root.1, root.0), may_be_static: false }
    }
}

fn probe(tokens: &TokenStream) -> Option<Reach> {
    let path: syn::Path = syn::parse2(tokens.clone()).ok()?;
    let plain = |segment: &PathSegment| segment.arguments.is_none().then(|| segment.ident.to_string());
    let mut names = path.segments.iter().map(plain).collect::<Option<Vec<_>>>()?;
    Some(Reach::Probed { name: names.pop()?, owner: names.pop() }).filter(|_| names.is_empty())
}

impl Leaf {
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
        matches!(self.reach, Reach::Early | Reach::OnlyProbed { .. })
    }
}
