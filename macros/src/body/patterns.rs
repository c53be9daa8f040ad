//! Binds the names in a pattern to the parts of a value.

use super::bounds::Bounds;
use super::scope::{Binding, Names};
use super::value::Value;
use super::walk::Walk;
use crate::parse::{At, IntType, binders, tokens};
use quote::ToTokens;
use std::rc::Rc;
use syn::{Pat, PatIdent, Type};

impl Walk {
    /// `names` are the constants that the value depends on.
    pub(super) fn bind(&mut self, pat: &Pat, value: Value, names: &Names) {
        match pat {
            Pat::Ident(PatIdent { ident, mutability, by_ref: None, subpat: None, .. }) => {
                let value = if mutability.is_some() { self.mutable(&value, At::of(ident)) } else { value };
                self.declare(ident.to_string(), value, names, mutability.is_some());
            }
            Pat::Type(typed) => {
                let is = |name| tokens::mentions(typed.ty.to_token_stream(), name);
                let value = match (value, IntType::of(&typed.ty)) {
                    (Value::RunTime, Some(ty)) if ty.is_signed => Value::Bounded(Bounds::signed().into()),
                    (value @ Value::Builder(_), _) => value,
                    _ if is("Plan") || is("Kernel") => Value::Plan,
                    _ if is("CheckedBuilder") => {
                        Value::Builder(self.add_builder(At::of(&typed.pat), false, true))
                    }
                    (value, _) => value,
                };
                self.bind(&typed.pat, value, names);
                self.give_type(&typed.pat, Some((*typed.ty).clone()));
            }
            Pat::Paren(inner) => self.bind(&inner.pat, value, names),
            Pat::Guard(guarded) => self.bind(&guarded.pat, value, names),
            Pat::Tuple(tuple) if !tuple.elems.iter().any(|pat| matches!(pat, Pat::Rest(_))) => {
                for (index, element) in tuple.elems.iter().enumerate() {
                    self.bind(element, value.member(&index.into()), names);
                }
            }
            Pat::Struct(fields) if !value.sites().is_empty() => {
                for field in &fields.fields {
                    let (value, names) = self.reading(|walk| walk.member_of(&value, &field.member));
                    self.bind(&field.pat, value, &names);
                }
            }
            Pat::TupleStruct(variant) if variant.path.is_ident("Ok") && variant.elems.len() == 1 => {
                self.bind(&variant.elems[0], value.unwrapped(), names);
            }
            _ => {
                for binder in binders(pat) {
                    self.declare(binder.name, value.opaque(), names, binder.is_mutable);
                }
            }
        }
    }

    pub(super) fn declare(&mut self, name: String, value: Value, names: &Names, is_mutable: bool) {
        let mut names = names.clone();
        names.extend(value.has_constant().then(|| name.clone()));
        self.scopes.add(Binding { name, value, names, is_mutable, ty: None, here: self.here });
    }

    /// Notes the type of a variable that has just been bound.
    pub(super) fn give_type(&mut self, pat: &Pat, ty: Option<Type>) {
        if let Pat::Ident(PatIdent { ident, by_ref: None, .. }) = pat
            && let Some(binding) = self.scopes.find(&ident.to_string())
        {
            binding.ty = ty.map(Rc::new);
        }
    }
}
