//! One step of arithmetic in an expression: an operator, or a method of integers that can overflow or panic.

use crate::parse::step::{Step, peeled, step};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{BinOp, Expr, ExprBinary, ExprLit, ExprUnary, Ident, Lit, Type, UnOp};

/// Each with its count of operands. The runtime's `Wide` has the same methods.
const METHODS: [(&str, usize); 14] = [
    ("abs", 1),
    ("clamp", 3),
    ("div_ceil", 2),
    ("div_euclid", 2),
    ("ilog", 2),
    ("ilog10", 1),
    ("ilog2", 1),
    ("isqrt", 1),
    ("max", 2),
    ("min", 2),
    ("next_multiple_of", 2),
    ("next_power_of_two", 1),
    ("pow", 2),
    ("rem_euclid", 2),
];

pub struct Operation<'a> {
    pub operands: Vec<&'a Expr>,
    /// False for a shift and a power, whose second operand has a type of its own.
    pub has_one_type: bool,
    form: Form<'a>,
}

enum Form<'a> {
    Negation,
    Infix(TokenStream),
    Method(&'a Ident),
}

impl<'a> Operation<'a> {
    pub fn of(expr: &'a Expr) -> Option<Self> {
        let (form, operands) = match peeled(expr) {
            Expr::Unary(ExprUnary { op: UnOp::Neg(_), expr, .. }) if !is_small_literal(expr) => {
                (Form::Negation, vec![&**expr])
            }
            Expr::Binary(ExprBinary { left, op: BinOp::BitAnd(_), right, .. }) => match peeled(right) {
                Expr::Unary(ExprUnary { op: UnOp::Not(_), expr, .. }) => {
                    (Form::Infix(quote!(&!)), vec![&**left, expr])
                }
                _ => (Form::Infix(quote!(&)), vec![&**left, right]),
            },
            Expr::Binary(binary) if matches!(step(peeled(expr)), Step::Binary(..)) => {
                (Form::Infix(binary.op.to_token_stream()), vec![&*binary.left, &binary.right])
            }
            Expr::MethodCall(call) if METHODS.contains(&(&*call.method.to_string(), call.args.len() + 1)) => {
                (Form::Method(&call.method), [&*call.receiver].into_iter().chain(&call.args).collect())
            }
            // `cmp::min(a, b)` or `u32::div_ceil(a, b)`.
            Expr::Call(call) if matches!(step(peeled(expr)), Step::Binary(..)) => {
                let Expr::Path(function) = &*call.func else { return None };
                (Form::Method(&function.path.segments.last()?.ident), call.args.iter().collect())
            }
            _ => return None,
        };
        let has_one_type = match (&form, peeled(expr)) {
            (Form::Method(name), _) => *name != "pow",
            (_, Expr::Binary(binary)) => !matches!(binary.op, BinOp::Shl(_) | BinOp::Shr(_)),
            _ => true,
        };
        let is_float =
            |operand: &&Expr| matches!(peeled(operand), Expr::Lit(ExprLit { lit: Lit::Float(_), .. }));
        (!operands.iter().any(is_float)).then_some(Operation { operands, has_one_type, form })
    }

    /// `a` and `a * (b)` for `a *= b`.
    pub fn of_assignment(expr: &'a Expr) -> Option<(&'a Expr, Expr)> {
        let Expr::Binary(binary) = expr else { return None };
        let op = match binary.op {
            BinOp::AddAssign(_) => BinOp::Add(Default::default()),
            BinOp::SubAssign(_) => BinOp::Sub(Default::default()),
            BinOp::MulAssign(_) => BinOp::Mul(Default::default()),
            BinOp::DivAssign(_) => BinOp::Div(Default::default()),
            BinOp::RemAssign(_) => BinOp::Rem(Default::default()),
            BinOp::ShlAssign(_) => BinOp::Shl(Default::default()),
            BinOp::ShrAssign(_) => BinOp::Shr(Default::default()),
            _ => return None,
        };
        Some((&binary.left, Expr::Binary(ExprBinary { op, ..binary.clone() })))
    }

    /// The same operation on other operands.
    pub fn applied_to(&self, operands: &[TokenStream]) -> TokenStream {
        let (first, rest) = (&operands[0], &operands[1..]);
        match &self.form {
            Form::Negation => quote!(-#first),
            Form::Infix(op) => quote!(#first #op #(#rest)*),
            Form::Method(name) => quote!(#first.#name(#(#rest),*)),
        }
    }
}

fn is_small_literal(expr: &Expr) -> bool {
    matches!(peeled(expr), Expr::Lit(ExprLit { lit: Lit::Int(int), .. }) if int.base10_parse::<i32>().is_ok())
}

/// Whether the expression is made of literals alone.
pub fn is_literal(expr: &Expr) -> bool {
    match peeled(expr) {
        Expr::Lit(_) => true,
        Expr::Unary(unary) => is_literal(&unary.expr),
        Expr::Binary(binary) => is_literal(&binary.left) && is_literal(&binary.right),
        _ => false,
    }
}

/// Whether only the code around the expression gives it a type, as for `2`, `1 << n` and `n as _`.
pub fn is_untyped(expr: &Expr) -> bool {
    match Operation::of(expr) {
        Some(Operation { operands, has_one_type: false, .. }) => is_untyped(operands[0]),
        Some(operation) => operation.operands.into_iter().all(is_untyped),
        None => is_literal(expr) || without_inferred_cast(expr).is_some(),
    }
}

/// The `x` of `x as _`.
pub fn without_inferred_cast(expr: &Expr) -> Option<&Expr> {
    let Expr::Cast(cast) = peeled(expr) else { return None };
    matches!(*cast.ty, Type::Infer(_))
        .then(|| without_inferred_cast(&cast.expr).unwrap_or(peeled(&cast.expr)))
}
