//! What the text of one argument of a launch tells about it.

use super::diagnostics::At;
use super::shape::{self, spelled};
use super::syntax::{Node, last_segment, peeled, peeled_type, type_argument};
use launch_config_arch::check::types::Given;
use syn::{Expr, Ident, Lit, Member, Type, UnOp};

const BUFFERS: [&str; 6] =
    ["CudaSlice", "CudaView", "CudaViewMut", "UnifiedSlice", "UnifiedView", "UnifiedViewMut"];

/// Gives the type that is written for a variable.
pub type Variables<'a> = &'a dyn Fn(&Ident) -> Option<Type>;

pub struct Argument {
    pub node: Node,
    pub at: At,
    /// In `args!`, the name that the user says its parameter has.
    pub label: Option<Ident>,
    /// The variable or the field that it passes.
    pub name: Option<Ident>,
    /// What the argument passes, and its type as a message spells it. Where these are known, the macro itself judges
    /// the argument.
    pub known: Option<(Given, String)>,
}

impl Argument {
    pub fn new(expr: &Expr, variables: Variables<'_>) -> Argument {
        let ty = match peeled(expr) {
            Expr::Reference(borrow) => written_type(&borrow.expr, variables),
            expr => written_type(expr, variables).map(|ty| referent(&ty).unwrap_or(ty)),
        };
        let known = ty.as_ref().and_then(given);
        Argument { node: Node::of(expr), at: At::of(expr), label: None, name: name(expr).cloned(), known }
    }
}

fn name(expr: &Expr) -> Option<&Ident> {
    match peeled(expr) {
        Expr::Reference(borrow) => name(&borrow.expr),
        Expr::Cast(cast) => name(&cast.expr),
        Expr::Field(syn::ExprField { member: Member::Named(name), .. }) => Some(name),
        Expr::Path(path) => path.path.get_ident(),
        _ => None,
    }
}

fn given(ty: &Type) -> Option<(Given, String)> {
    if let Some(shape) = shape::of(ty) {
        return Some((Given::Value(shape), spelled(ty)));
    }
    let element =
        type_argument(last_segment(ty).filter(|last| BUFFERS.iter().any(|name| last.ident == name))?)?;
    Some((Given::Buffer(shape::of(element)?), format!("&[{}]", spelled(element))))
}

/// The type of a cast, of a literal with a suffix, or of a variable.
pub fn written_type(expr: &Expr, variables: Variables<'_>) -> Option<Type> {
    match peeled(expr) {
        Expr::Cast(cast) => Some((*cast.ty).clone()),
        Expr::Lit(syn::ExprLit { lit: literal @ (Lit::Int(_) | Lit::Float(_)), .. }) => {
            syn::parse_str(literal.suffix()).ok()
        }
        Expr::Path(path) => variables(path.path.get_ident()?),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
            referent(&written_type(&unary.expr, variables)?)
        }
        _ => None,
    }
}

fn referent(ty: &Type) -> Option<Type> {
    if let Type::Reference(reference) = peeled_type(ty) { Some((*reference.elem).clone()) } else { None }
}

/// Which of a kernel's parameters some arguments are for.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    All,
    First,
    Last,
}
