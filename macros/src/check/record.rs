//! Pairs the fields of a Rust struct with those of the kernel's. Only the compiler knows their offsets.

use crate::parse::shape::spelled;
use crate::parse::{At, Diagnostics, is_cfg, letters, mentions};
use crate::resolve::{Layout, Typed};
use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{Field, ItemStruct, Member};

pub struct Pairs<'a> {
    /// Each field of the Rust struct, with the offset and the type that it must have.
    pub fields: Vec<(Member, &'a Field, &'a (u64, Typed))>,
    /// The error for a field that one side lacks. It is raised only if all pairs before it agree.
    pub unpaired: Option<(At, String)>,
}

/// `None` after an error.
pub fn pairs<'a>(item: &'a ItemStruct, layout: &'a Layout, out: &mut Diagnostics) -> Option<Pairs<'a>> {
    let (name, mut reprs) = (&item.ident, item.attrs.iter().filter(|attr| attr.path().is_ident("repr")));
    let is_fixed = |tokens: TokenStream| mentions(tokens.clone(), "C") || mentions(tokens, "transparent");
    let fault = if !reprs.any(|attr| is_fixed(attr.to_token_stream())) {
        let message = format!("`{name}` needs `#[repr(C)]`, or Rust may put its fields in another order");
        Some((name.span().into(), message))
    } else if !item.generics.params.is_empty() {
        Some((At::of(&item.generics), "a generic struct has no one layout to check".into()))
    } else {
        let cfg = item.fields.iter().flat_map(|field| &field.attrs).find(|attr| is_cfg(attr));
        cfg.map(|cfg| (At::of(cfg), "a field under a `cfg` cannot be checked; write two structs".into()))
    };
    if let Some((at, message)) = fault {
        out.error(at, message);
        return None;
    }

    let name_of =
        |field: &Field| field.ident.as_ref().map(|name| name.unraw().to_string()).unwrap_or_default();
    let namesake = |field: &Field| {
        let wanted = letters(&name_of(field));
        let mut alike =
            (0..layout.fields.len()).filter(|&index| letters(&layout.fields[index].1.name) == wanted);
        alike.next().filter(|_| alike.next().is_none())
    };
    // A field goes with the kernel's field of the same name. The others pair up in order, apart from padding and
    // from markers that take no room.
    let named = Vec::from_iter(item.fields.iter().filter_map(namesake));
    let (mut rest, mut pairs) = ((0..layout.fields.len()).filter(|index| !named.contains(index)), Vec::new());
    let is_a_marker = |field: &Field| {
        spelled(&field.ty).split('<').next().is_some_and(|path| path.contains("Phantom") || path == "()")
    };
    let fields = item.fields.members().zip(&item.fields);
    for (member, field) in fields.filter(|(_, field)| !layout.fields.is_empty() && !is_a_marker(field)) {
        let is_padding = name_of(field).starts_with('_') || name_of(field).starts_with("pad");
        let index = namesake(field).or_else(|| if is_padding { None } else { rest.next() });
        match index.map(|index| &layout.fields[index]) {
            Some(theirs) => pairs.push((member, field, theirs)),
            None if is_padding => {}
            None => {
                let message = format!("the kernel's struct has no field for `{}`", member.to_token_stream());
                return Some(Pairs { fields: pairs, unpaired: Some((At::of(field), message)) });
            }
        }
    }
    let unpaired = rest.next().map(|index| &layout.fields[index]).map(|(offset, Typed { declared, .. })| {
        let message = format!("`{name}` has no field for the kernel's `{declared}`, at offset {offset}");
        (name.span().into(), message)
    });
    Some(Pairs { fields: pairs, unpaired })
}
