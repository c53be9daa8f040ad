//! Rewrites the integer arithmetic over a kernel's parameters to 128 bits, so that `rows * cols` cannot wrap.

use super::numbers::{self, applied};
use crate::parse::signature::Param;
use crate::parse::step::{IntType, Step, is_comparison, step};
use launch_config_arch::check::number::Op;
use proc_macro2::TokenStream;
use quote::quote;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprBinary, Stmt};

pub struct Exact<'a> {
    pub params: &'a [Param],
    pub lc: &'a TokenStream,
    pub role: Role,
}

/// What an expression is for, which decides what a cast in it means.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// No cast cuts a result short, since that would leave some of the work out.
    Work,
    /// A cast to fewer bits is there to cut a number short. Any other is there to match types.
    Condition,
    /// A block or its bytes, which a cast to 32 bits or more must not wrap into its range.
    Size,
}

impl Exact<'_> {
    /// The same as an `i128`, for what must be an integer. `None` if there is nothing to rewrite.
    pub fn integer(&self, expr: &Expr) -> Option<TokenStream> {
        let (lc, code) = (self.lc, self.widened(expr)?);
        Some(quote!({ use #lc as __lc; #code }))
    }

    fn widened(&self, expr: &Expr) -> Option<TokenStream> {
        match step(expr) {
            Step::Number(number) => {
                let number = numbers::number(number);
                Some(quote!(__lc::number::<i128>(#number)))
            }
            Step::Same(inner) => self.widened(inner),
            Step::Binary(op, left, right) => Some(applied(op, self.operand(left), self.operand(right))),
            Step::Unary(op, inner, right) => Some(applied(op, self.operand(inner), numbers::number(right))),
            Step::Cast(inner, ty)
                if self.can_wrap(inner) || (self.role == Role::Size && self.is_integer(inner)) =>
            {
                let (exact, (op, bits)) = (self.operand(inner), ty.cast());
                let (op, bits) = (numbers::variant(op), numbers::number(bits));
                let cast = |function| quote!(__lc::#function(__lc::Op::#op, #exact, #bits));
                Some(match self.role {
                    Role::Condition if ty.bits < self.bits(inner).unwrap_or(32) => cast(quote!(apply)),
                    Role::Condition => cast(quote!(wrap_negative)),
                    Role::Size if ty.bits < 32 => cast(quote!(apply)),
                    Role::Size | Role::Work => exact,
                })
            }
            Step::Cast(..) => None,
            Step::Opaque => self.compound(expr),
        }
    }

    /// `clamp`, and an `if` whose arms are numbers.
    fn compound(&self, expr: &Expr) -> Option<TokenStream> {
        let arm = |block: &syn::Block| {
            if let [Stmt::Expr(only, None)] = block.stmts.as_slice() {
                Some(self.operand(only))
            } else {
                None
            }
        };
        match expr {
            Expr::MethodCall(call) if call.method == "clamp" && call.args.len() == 2 => {
                let [value, least, most] =
                    [&call.receiver, &call.args[0], &call.args[1]].map(|part| self.operand(part));
                Some(applied(Op::Min, applied(Op::Max, value, least), most))
            }
            Expr::If(branch) if self.role == Role::Size => {
                let (mut condition, first) = (branch.cond.clone(), arm(&branch.then_branch)?);
                Exact { role: Role::Condition, ..*self }.visit_expr_mut(&mut condition);
                let second = self.widened(&branch.else_branch.as_ref()?.1)?;
                Some(quote!(if #condition { #first } else { #second }))
            }
            Expr::Block(block) if self.role == Role::Size => arm(&block.block),
            _ => None,
        }
    }

    fn operand(&self, expr: &Expr) -> TokenStream {
        self.widened(expr).unwrap_or_else(|| quote!(__lc::number(#expr)))
    }

    /// Whether this is arithmetic, and sure to be on integers.
    fn can_wrap(&self, expr: &Expr) -> bool {
        match step(expr) {
            Step::Same(inner) | Step::Cast(inner, _) => self.can_wrap(inner),
            Step::Binary(..) | Step::Unary(..) => self.is_integer(expr),
            Step::Number(_) | Step::Opaque => false,
        }
    }

    /// The bits of an integer's type, where that can be seen.
    fn bits(&self, expr: &Expr) -> Option<u32> {
        match (step(expr), expr) {
            (Step::Cast(_, ty), _) => Some(ty.bits),
            (
                Step::Same(inner)
                | Step::Unary(_, inner, _)
                | Step::Binary(Op::Shl | Op::Shr | Op::Pow, inner, _),
                _,
            ) => self.bits(inner),
            (Step::Binary(_, left, right), _) => self.bits(left).or_else(|| self.bits(right)),
            (Step::Opaque, Expr::Path(path)) => {
                let param = self.params.iter().find(|param| path.path.is_ident(&param.name))?;
                Some(IntType::of(param.value_type()?)?.bits)
            }
            (Step::Opaque, Expr::MethodCall(call)) if call.method == "len" => Some(usize::BITS),
            _ => None,
        }
    }

    fn is_integer(&self, expr: &Expr) -> bool {
        match step(expr) {
            Step::Number(_) | Step::Cast(..) => true,
            Step::Same(inner) | Step::Unary(_, inner, _) => self.is_integer(inner),
            Step::Binary(_, left, right) => self.is_integer(left) || self.is_integer(right),
            Step::Opaque => match expr {
                Expr::MethodCall(call) if call.method == "clamp" => self.is_integer(&call.receiver),
                _ => self.bits(expr).is_some(),
            },
        }
    }
}

/// Rewrites both sides of each comparison that has arithmetic on one.
impl VisitMut for Exact<'_> {
    fn visit_expr_binary_mut(&mut self, binary: &mut ExprBinary) {
        if !is_comparison(binary.op) || !(self.can_wrap(&binary.left) || self.can_wrap(&binary.right)) {
            return visit_mut::visit_expr_binary_mut(self, binary);
        }
        for side in [&mut binary.left, &mut binary.right] {
            let (lc, number) = (self.lc, self.operand(side));
            **side = Expr::Verbatim(quote!(#lc::Compared({ use #lc as __lc; #number })));
        }
    }
}
