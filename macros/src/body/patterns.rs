//! Binds the names in a pattern to the parts of a value.

use super::bounds::Bounds;
use super::value::Value;
use super::walk::{Walk, unwrapped};
use crate::parse::diagnostics::At;
use crate::parse::pattern::binds_mutably;
use crate::parse::step::IntType;
use crate::parse::tokens;
use quote::ToTokens;
use std::rc::Rc;
use syn::visit::{self, Visit};
use syn::{Pat, PatIdent};

impl Walk<'_> {
    pub(super) fn bind(&mut self, pat: &Pat, value: Value) {
        match pat {
            Pat::Ident(name)
                if name.mutability.is_none() && name.by_ref.is_none() && name.subpat.is_none() =>
            {
                self.scopes.bind(name.ident.to_string(), value);
            }
            Pat::Type(typed) if tokens::mentions(typed.ty.to_token_stream(), "Plan") => {
                self.bind(&typed.pat, Value::Plan)
            }
            Pat::Type(typed) if tokens::mentions(typed.ty.to_token_stream(), "CheckedBuilder") => {
                self.bind(&typed.pat, Value::Builder { is_checked: true })
            }
            Pat::Type(typed) => match (value, IntType::of(&typed.ty), At::of(&typed.pat)) {
                (Value::RunTime, Some(ty), at) => {
                    self.bind(&typed.pat, Value::Bounded(Rc::new(Bounds::of_type(ty, at)), at))
                }
                (value, ..) => self.bind(&typed.pat, value),
            },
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
                self.bind(&variant.elems[0], unwrapped(value));
            }
            _ => {
                // A `mut` plan is still a plan; any other value may change.
                let value = match value {
                    Value::Plan | Value::Builder { .. } => value,
                    _ if binds_mutably(pat, false) => Value::Mutable(value.sites()),
                    _ => Value::Holding(value.sites()),
                };
                Names(self, value).visit_pat(pat);
            }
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
