//! Questions about a pattern.

use syn::Pat;

/// The patterns that bind a name, at any depth: each `Pat::Ident`, and each macro, since a macro may expand to one.
pub fn binders(pat: &Pat) -> Vec<&Pat> {
    let (mut found, mut rest) = (Vec::new(), vec![pat]);
    while let Some(pat) = rest.pop() {
        match pat {
            Pat::Ident(name) => {
                found.push(pat);
                rest.extend(name.subpat.as_ref().map(|(_, inner)| &**inner));
            }
            Pat::Macro(_) => found.push(pat),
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

/// Whether a pattern has a `ref mut` name in it.
pub fn borrows_mutably(pat: &Pat) -> bool {
    binders(pat)
        .iter()
        .any(|pat| matches!(pat, Pat::Ident(name) if name.mutability.is_some() && name.by_ref.is_some()))
}
