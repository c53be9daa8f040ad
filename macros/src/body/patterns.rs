//! Binds the names in a pattern to the parts of a value.

use super::bounds::Bounds;
use super::value::Value;
use super::walk::Walk;
use crate::parse::diagnostics::At;
use crate::parse::pattern::binds_mutably;
use crate::parse::step::IntType;
use crate::parse::tokens;
use quote::ToTokens;
use std::rc::Rc;
use syn::visit::{self, Visit};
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
                Names(self, value).visit_pat(pat);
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

/// Binds every name in a pattern to one value.
struct Names<'a, 'b>(&'a mut Walk<'b>, Value);

impl Visit<'_> for Names<'_, '_> {
    fn visit_pat_ident(&mut self, name: &PatIdent) {
        self.0.scopes.bind(name.ident.to_string(), self.1.clone());
        visit::visit_pat_ident(self, name);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        tokens::roots(call.tokens.clone())
            .into_iter()
            .for_each(|name| self.0.scopes.bind(name, Value::RunTime));
    }
}
