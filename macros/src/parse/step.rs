//! Takes integer arithmetic apart, one step at a time.

use super::primitive;
use launch_config_arch::check::number::{INVALID, Number, Op, from_unsigned};
use launch_config_arch::check::types::Kind;
use syn::{BinOp, Expr, ExprCall, GenericArgument, Lit, PathArguments, Type, UnOp};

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
        match peeled_type(ty) {
            Type::Path(path) if path.qself.is_none() => {
                IntType::named(&path.path.segments.last()?.ident.to_string())
            }
            _ => None,
        }
    }

    pub fn named(name: &str) -> Option<IntType> {
        let shape =
            primitive::named(name).filter(|shape| matches!(shape.kind, Kind::Signed | Kind::Unsigned))?;
        Some(IntType { is_signed: shape.kind == Kind::Signed, bits: shape.size as u32 * 8 })
    }

    pub fn max(self) -> Number {
        from_unsigned(u128::MAX >> (128 - self.bits + u32::from(self.is_signed)))
    }

    pub fn cast(self) -> (Op, Number) {
        (if self.is_signed { Op::AsSigned } else { Op::AsUnsigned }, self.bits.into())
    }
}

/// The bytes of a number type that the macro can tell by its name.
fn primitive_size(ty: &Type) -> Option<usize> {
    let Type::Path(path) = peeled_type(ty) else { return None };
    Some(primitive::named(&path.path.segments.last()?.ident.to_string())?.size)
}

pub fn step(expr: &Expr) -> Step<'_> {
    known_step(expr).unwrap_or(Step::Opaque)
}

fn known_step(expr: &Expr) -> Option<Step<'_>> {
    match expr {
        Expr::Lit(literal) => match &literal.lit {
            Lit::Int(int) if !int.suffix().starts_with('f') => {
                Some(Step::Number(int.base10_parse().unwrap_or(INVALID)))
            }
            _ => None,
        },
        Expr::Paren(inner) => Some(Step::Same(&inner.expr)),
        Expr::Group(inner) => Some(Step::Same(&inner.expr)),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => Some(Step::Unary(Op::Mul, &unary.expr, -1)),
        Expr::Binary(binary) => match (operator(binary.op)?, &*binary.right) {
            (Op::And, Expr::Unary(syn::ExprUnary { op: UnOp::Not(_), expr, .. })) => {
                Some(Step::Binary(Op::AndNot, &binary.left, expr))
            }
            (op, right) => Some(Step::Binary(op, &binary.left, right)),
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
        Expr::Path(path) => match Vec::from_iter(&path.path.segments).as_slice() {
            [ty, max] if max.ident == "MAX" => {
                Some(Step::Number(IntType::named(&ty.ident.to_string())?.max()))
            }
            _ => None,
        },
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
        return Some(Step::Number(primitive_size(ty)? as Number));
    }
    let Expr::Path(function) = &*call.func else { return None };
    let mut segments = function.path.segments.iter().rev().map(|segment| segment.ident.to_string());
    let (op, owner) = (method(&segments.next()?)?, segments.next()?);
    let mut args = call.args.iter();
    (owner == "cmp" || IntType::named(&owner).is_some()).then_some(Step::Binary(
        op,
        args.next()?,
        args.next()?,
    ))
}

/// The `T` of `size_of::<T>()`.
pub fn measured_type(call: &ExprCall) -> Option<&Type> {
    let Expr::Path(function) = &*call.func else { return None };
    let last =
        function.path.segments.last().filter(|last| last.ident == "size_of" && call.args.is_empty())?;
    let PathArguments::AngleBracketed(generics) = &last.arguments else { return None };
    match generics.args.first()? {
        GenericArgument::Type(ty) => Some(ty),
        _ => None,
    }
}

/// Without parentheses, and without the invisible groups that `macro_rules!` adds.
pub fn peeled(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(inner) => peeled(&inner.expr),
        Expr::Group(inner) => peeled(&inner.expr),
        _ => expr,
    }
}

pub fn peeled_type(ty: &Type) -> &Type {
    match ty {
        Type::Paren(inner) => peeled_type(&inner.elem),
        Type::Group(inner) => peeled_type(&inner.elem),
        _ => ty,
    }
}

/// The elements of a tuple or an array.
pub fn elements(expr: &Expr) -> Option<Vec<&Expr>> {
    match peeled(expr) {
        Expr::Tuple(tuple) => Some(tuple.elems.iter().collect()),
        Expr::Array(array) => Some(array.elems.iter().collect()),
        _ => None,
    }
}
