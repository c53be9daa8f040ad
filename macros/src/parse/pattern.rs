//! Questions about a pattern.

use super::tokens::roots;
use syn::Pat;

/// A name that a pattern binds.
pub struct Binder {
    pub name: String,
    pub is_mutable: bool,
    pub is_borrowed: bool,
}

pub fn binders(pat: &Pat) -> Vec<Binder> {
    let (mut found, mut rest) = (Vec::new(), vec![pat]);
    while let Some(pat) = rest.pop() {
        match pat {
            Pat::Ident(pat) => {
                let (is_mutable, is_borrowed) = (pat.mutability.is_some(), pat.by_ref.is_some());
                found.push(Binder { name: pat.ident.to_string(), is_mutable, is_borrowed });
                rest.extend(pat.subpat.as_ref().map(|(_, inner)| &**inner));
            }
            // A macro may bind any name that it is given.
            Pat::Macro(call) => {
                let binder = |name| Binder { name, is_mutable: false, is_borrowed: false };
                found.extend(roots(call.mac.tokens.clone()).into_iter().map(binder));
            }
            Pat::Guard(syn::PatGuard { pat, .. })
            | Pat::Paren(syn::PatParen { pat, .. })
            | Pat::Reference(syn::PatReference { pat, .. })
            | Pat::Type(syn::PatType { pat, .. }) => rest.push(pat),
            Pat::Slice(syn::PatSlice { elems, .. })
            | Pat::Tuple(syn::PatTuple { elems, .. })
            | Pat::TupleStruct(syn::PatTupleStruct { elems, .. }) => rest.extend(elems),
            Pat::Or(choices) => rest.extend(&choices.cases),
            Pat::Struct(fields) => rest.extend(fields.fields.iter().map(|field| &*field.pat)),
            _ => {}
        }
    }
    found
}
