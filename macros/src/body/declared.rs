//! The types that a function's own text gives its variables. With these an argument is judged as the user types,
//! and costs the compiler nothing.

use crate::parse::shape::{self, spelled};
use crate::parse::step::{peeled, peeled_type};
use crate::parse::tokens;
use launch_config_arch::check::types::Given;
use std::collections::HashMap;
use syn::visit::{self, Visit};
use syn::{Block, Expr, GenericArgument, Ident, Lit, Pat, PathArguments, Signature, Type, UnOp};

const BUFFERS: [&str; 6] =
    ["CudaSlice", "CudaView", "CudaViewMut", "UnifiedSlice", "UnifiedView", "UnifiedViewMut"];

/// For each name: how often it may be bound, and a type that it is given. Scopes are not followed, so only a name
/// that is bound once is trusted.
#[derive(Default)]
pub struct Declared(HashMap<String, (usize, Option<Type>)>);

impl Declared {
    pub fn new(sig: Option<&Signature>, block: &Block) -> Declared {
        let mut declared = Declared::default();
        sig.iter().flat_map(|sig| &sig.inputs).for_each(|input| declared.visit_fn_arg(input));
        declared.visit_block(block);
        declared
    }

    pub fn is_bound_once(&self, name: &Ident) -> bool {
        matches!(self.0.get(&name.to_string()), Some((1, _)))
    }

    /// What `.arg(expr)` passes, and its type for a message.
    pub fn passed_by(&self, expr: &Expr) -> Option<(Given, String)> {
        let ty = match peeled(expr) {
            Expr::Reference(borrow) => self.type_of(&borrow.expr)?,
            expr => referent(&self.type_of(expr)?)?,
        };
        if let Some(shape) = shape::of(&ty) {
            return Some((Given::Value(shape), spelled(&ty)));
        }
        let Type::Path(path) = peeled_type(&ty) else { return None };
        let buffer =
            path.path.segments.last().filter(|last| BUFFERS.iter().any(|name| last.ident == name))?;
        let PathArguments::AngleBracketed(generics) = &buffer.arguments else { return None };
        let GenericArgument::Type(element) = generics.args.last()? else { return None };
        Some((Given::Buffer(shape::of(element)?), format!("&[{}]", spelled(element))))
    }

    fn type_of(&self, expr: &Expr) -> Option<Type> {
        match peeled(expr) {
            Expr::Path(path) => path
                .path
                .get_ident()
                .filter(|name| self.is_bound_once(name))
                .and_then(|name| self.0[&name.to_string()].1.clone()),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => referent(&self.type_of(&unary.expr)?),
            expr => own_type(expr),
        }
    }

    fn give(&mut self, pat: &Pat, ty: Option<Type>) {
        if let Pat::Ident(syn::PatIdent { ident, by_ref: None, .. }) = pat {
            self.0.entry(ident.to_string()).or_default().1 = ty;
        }
    }
}

/// That of a cast, or of a literal with a suffix.
fn own_type(expr: &Expr) -> Option<Type> {
    match peeled(expr) {
        Expr::Cast(cast) => Some((*cast.ty).clone()),
        Expr::Lit(syn::ExprLit { lit: literal @ (Lit::Int(_) | Lit::Float(_)), .. }) => {
            syn::parse_str(literal.suffix()).ok()
        }
        _ => None,
    }
}

fn referent(ty: &Type) -> Option<Type> {
    if let Type::Reference(reference) = peeled_type(ty) { Some((*reference.elem).clone()) } else { None }
}

impl Visit<'_> for Declared {
    fn visit_pat_ident(&mut self, name: &syn::PatIdent) {
        self.0.entry(name.ident.to_string()).or_default().0 += 1;
        visit::visit_pat_ident(self, name);
    }

    fn visit_pat_type(&mut self, typed: &syn::PatType) {
        self.give(&typed.pat, Some((*typed.ty).clone()));
        self.visit_pat(&typed.pat);
    }

    fn visit_local(&mut self, local: &syn::Local) {
        self.give(&local.pat, local.init.as_ref().and_then(|init| own_type(&init.expr)));
        visit::visit_local(self, local);
    }

    /// A macro can bind any name that it is given.
    fn visit_stmt_macro(&mut self, call: &syn::StmtMacro) {
        for name in tokens::variables(call.mac.tokens.clone()) {
            self.0.entry(name).or_default().0 += 2;
        }
    }
}
