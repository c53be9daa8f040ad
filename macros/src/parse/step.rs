//! Takes integer arithmetic apart, one step at a time.

use super::shape;
use super::syntax::{last_segment, peeled, type_argument};
use launch_config_arch::check::number::{INVALID, Number, Op, from_unsigned};
use launch_config_arch::check::types::Kind;
use syn::{BinOp, Expr, ExprCall, Lit, Type, UnOp};

pub enum Step<'a> {
    Number(Number),
    /// Parentheses, which change nothing.
    Same(&'a Expr),
    Binary(Op, &'a Expr, &'a Expr),
    /// An operation whose right-hand side is not written.
    Unary(Op, &'a Expr, Number),
    Cast(&'a Expr, IntType),
    Opaque,
}

#[derive(Clone, Copy)]
pub struct IntType {
    pub is_signed: bool,
    pub bits: u32,
}

impl IntType {
    /// The type of every number in a `LaunchConfig`, and so what `as _` converts to.
    const FIELD: IntType = IntType { is_signed: false, bits: 32 };

    pub fn of(ty: &Type) -> Option<IntType> {
        IntType::named(&last_segment(ty)?.ident.to_string())
    }

    pub fn named(name: &str) -> Option<IntType> {
        let shape = shape::named(name).filter(|shape| matches!(shape.kind, Kind::Signed | Kind::Unsigned))?;
        Some(IntType { is_signed: shape.kind == Kind::Signed, bits: shape.size as u32 * 8 })
    }

    pub fn max(self) -> Number {
        from_unsigned(u128::MAX >> (128 - self.bits + u32::from(self.is_signed)))
    }

    pub fn cast(self) -> (Op, Number) {
        (if self.is_signed { Op::AsSigned } else { Op::AsUnsigned }, self.bits.into())
    }
}

pub fn step(expr: &Expr) -> Step<'_> {
    known_step(expr).unwrap_or(Step::Opaque)
}

fn known_step(expr: &Expr) -> Option<Step<'_>> {
    match expr {
        Expr::Lit(syn::ExprLit { lit: Lit::Int(int), .. }) if !int.suffix().starts_with('f') => {
            Some(Step::Number(int.base10_parse().unwrap_or(INVALID)))
        }
        Expr::Paren(inner) => Some(Step::Same(&inner.expr)),
        Expr::Group(inner) => Some(Step::Same(&inner.expr)),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => Some(Step::Unary(Op::Mul, &unary.expr, -1)),
        Expr::Binary(binary) => match (operator(binary.op)?, peeled(&binary.right)) {
            (Op::And, Expr::Unary(syn::ExprUnary { op: UnOp::Not(_), expr, .. })) => {
                Some(Step::Binary(Op::AndNot, &binary.left, expr))
            }
            (op, _) => Some(Step::Binary(op, &binary.left, &binary.right)),
        },
        Expr::Cast(cast) => {
            let ty = if let Type::Infer(_) = *cast.ty { IntType::FIELD } else { IntType::of(&cast.ty)? };
            Some(Step::Cast(&cast.expr, ty))
        }
        Expr::MethodCall(call) => match (method(&call.method.to_string())?, call.args.len()) {
            (Op::NextPowerOfTwo, 0) => Some(Step::Unary(Op::NextPowerOfTwo, &call.receiver, 0)),
            (op, 1) => Some(Step::Binary(op, &call.receiver, call.args.first()?)),
            _ => None,
        },
        Expr::Call(call) => function(call),
        Expr::Path(path) => {
            let [ty, name] = Vec::from_iter(&path.path.segments)[..] else { return None };
            IntType::named(&ty.ident.to_string())
                .filter(|_| name.ident == "MAX")
                .map(|ty| Step::Number(ty.max()))
        }
        _ => None,
    }
}

fn operator(op: BinOp) -> Option<Op> {
    Some(match op {
        BinOp::Add(_) => Op::Add,
        BinOp::Sub(_) => Op::Sub,
        BinOp::Mul(_) => Op::Mul,
        BinOp::Div(_) => Op::Div,
        BinOp::Rem(_) => Op::Rem,
        BinOp::Shl(_) => Op::Shl,
        BinOp::Shr(_) => Op::Shr,
        BinOp::BitAnd(_) => Op::And,
        BinOp::BitOr(_) => Op::Or,
        BinOp::BitXor(_) => Op::Xor,
        _ => return None,
    })
}

pub fn is_comparison(op: BinOp) -> bool {
    matches!(op, BinOp::Eq(_) | BinOp::Ne(_) | BinOp::Lt(_) | BinOp::Le(_) | BinOp::Gt(_) | BinOp::Ge(_))
}

fn method(name: &str) -> Option<Op> {
    Some(match name {
        "min" => Op::Min,
        "max" => Op::Max,
        "pow" => Op::Pow,
        "div_ceil" => Op::DivCeil,
        "next_multiple_of" => Op::NextMultipleOf,
        "next_power_of_two" => Op::NextPowerOfTwo,
        _ => return None,
    })
}

/// `size_of::<f32>()`, `cmp::min(a, b)` and `u32::div_ceil(a, b)`. A bare `min` could be anything.
fn function(call: &ExprCall) -> Option<Step<'_>> {
    if let Some(ty) = measured_type(call) {
        return Some(Step::Number(last_segment(ty).and(shape::of(ty))?.size as Number));
    }
    let Expr::Path(function) = &*call.func else { return None };
    let mut segments = function.path.segments.iter().rev().map(|segment| segment.ident.to_string());
    let (op, owner) = (method(&segments.next()?)?, segments.next()?);
    let is_known = owner == "cmp" || IntType::named(&owner).is_some();
    is_known.then_some(Step::Binary(op, call.args.get(0)?, call.args.get(1)?))
}

/// The `T` of `size_of::<T>()`.
pub fn measured_type(call: &ExprCall) -> Option<&Type> {
    let Expr::Path(function) = &*call.func else { return None };
    type_argument(
        function.path.segments.last().filter(|last| last.ident == "size_of" && call.args.is_empty())?,
    )
}
