//! Rewrites the integer arithmetic in `work` and `requires` to 128 bits, so that `rows * cols` cannot wrap.

use super::numbers::{self, applied};
use crate::parse::signature::Param;
use crate::parse::step::{IntType, Step, is_comparison, step};
use launch_config_arch::check::number::Op;
use proc_macro2::TokenStream;
use quote::quote;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprBinary};

pub struct Exact<'a> {
    pub params: &'a [Param],
    pub lc: &'a TokenStream,
    /// Whether this is `requires`. In `work`, a number that is cut short would leave some of the work out.
    pub is_condition: bool,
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
            Step::Cast(inner, ty) if self.can_wrap(inner) => {
                let (exact, (op, bits)) = (self.widened(inner)?, ty.cast());
                let (op, bits) = (numbers::variant(op), numbers::number(bits));
                // A cast to fewer bits is there to cut the number short. Any other is there to match types, and
                // must not undo the exact arithmetic.
                Some(match (self.is_condition, self.bits(inner)) {
                    (false, _) => exact,
                    (true, from) if ty.bits < from.unwrap_or(32) => {
                        quote!(__lc::apply(__lc::Op::#op, #exact, #bits))
                    }
                    (true, _) => quote!(__lc::wrap_negative(__lc::Op::#op, #exact, #bits)),
                })
            }
            Step::Cast(..) => None,
            Step::Opaque => None,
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
            Step::Opaque => self.bits(expr).is_some(),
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
