//! Rewrites the integer arithmetic in `work` and `requires` to 128 bits, so that `rows * cols` cannot wrap.

use super::numbers::{self, applied};
use crate::parse::signature::Param;
use crate::parse::step::{IntType, Step, is_comparison, step};
use proc_macro2::TokenStream;
use quote::quote;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprBinary};

pub struct Exact<'a> {
    pub params: &'a [Param],
    pub lc: &'a TokenStream,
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
            // Such a cast is there to match types, and must not cut the result short again.
            Step::Cast(inner, _) => self.can_wrap(inner).then(|| self.widened(inner))?,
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

    fn is_integer(&self, expr: &Expr) -> bool {
        match step(expr) {
            Step::Number(_) | Step::Cast(..) => true,
            Step::Same(inner) | Step::Unary(_, inner, _) => self.is_integer(inner),
            Step::Binary(_, left, right) => self.is_integer(left) || self.is_integer(right),
            Step::Opaque => match expr {
                Expr::Path(path) => self.params.iter().any(|param| {
                    path.path.is_ident(&param.name) && param.value_type().and_then(IntType::of).is_some()
                }),
                Expr::MethodCall(call) => call.method == "len",
                _ => false,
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
