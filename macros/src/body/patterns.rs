//! Binds the names in a pattern to the parts of a value.

use super::bounds::Bounds;
use super::value::Value;
use super::walk::Walk;
use crate::parse::diagnostics::At;
use crate::parse::pattern::{binders, binds_mutably};
use crate::parse::step::IntType;
use crate::parse::tokens;
use quote::ToTokens;
use std::rc::Rc;
use syn::{Pat, PatIdent, Type};

impl Walk<'_> {
    pub(super) fn bind(&mut self, pat: &Pat, value: Value) {
        match pat {
            Pat::Ident(name)
                if name.mutability.is_none() && name.by_ref.is_none() && name.subpat.is_none() =>
            {
                let name = name.ident.to_string();
                self.scopes.bind(name.clone(), value);
                self.scopes.find(&name).into_iter().for_each(|binding| binding.is_fixed = true);
            }
            Pat::Type(typed) => {
                let (at, is) =
                    (At::of(&typed.pat), |name| tokens::mentions(typed.ty.to_token_stream(), name));
                let value = match (value, IntType::of(&typed.ty)) {
                    (Value::RunTime, Some(ty)) => Value::Bounded(Rc::new(Bounds::of_type(ty, at)), at),
                    (value @ Value::Builder(_), _) | (value, Some(_)) => value,
                    _ if is("Plan") || is("Kernel") => Value::Plan,
                    _ if is("CheckedBuilder") => Value::Builder(self.add_builder(at, false, true)),
                    (value, _) => value,
                };
                self.bind(&typed.pat, value);
                self.give_type(&typed.pat, Some((*typed.ty).clone()));
            }
            Pat::Paren(inner) => self.bind(&inner.pat, value),
            Pat::Guard(guarded) => self.bind(&guarded.pat, value),
            Pat::Tuple(syn::PatTuple { elems, .. })
                if !elems.iter().any(|element| matches!(element, Pat::Rest(_))) =>
            {
                elems
                    .iter()
                    .enumerate()
                    .for_each(|(index, element)| self.bind(element, value.member(&index.into())));
            }
            Pat::Struct(fields) if !value.sites().is_empty() => {
                for field in &fields.fields {
                    let value = self.member_of(&value, &field.member);
                    self.bind(&field.pat, value);
                }
            }
            Pat::TupleStruct(variant) if variant.path.is_ident("Ok") && variant.elems.len() == 1 => {
                self.bind(&variant.elems[0], value.unwrapped());
            }
            _ => {
                // A `mut` plan is still a plan; any other value may change.
                let value = match value {
                    Value::Plan | Value::Builder(_) => value,
                    _ if binds_mutably(pat, false) => Value::Mutable(value.sites()),
                    _ => Value::Holding(value.sites()),
                };
                for binder in binders(pat) {
                    match binder {
                        Pat::Ident(name) => self.scopes.bind(name.ident.to_string(), value.clone()),
                        _ => tokens::roots(binder.to_token_stream())
                            .into_iter()
                            .for_each(|name| self.scopes.bind(name, Value::RunTime)),
                    }
                }
            }
        }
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
