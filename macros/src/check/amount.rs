//! An amount of work in a form that can be compared: its values for many choices of a kernel's parameters. So one
//! amount is found to be less than another only where some parameters really make it so.

use crate::parse::{Step, letters, step};
use launch_config_arch::check::number::{Op, apply, is_marker};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use syn::ext::IdentExt;
use syn::{Expr, Ident, Member};

const CHOICES: usize = 48;
const PLAIN: [Op; 7] = [Op::Add, Op::Sub, Op::Mul, Op::Div, Op::DivCeil, Op::Shl, Op::Shr];

#[derive(Clone)]
pub struct Amount([i128; CHOICES]);

impl Amount {
    /// `None` unless it is plain arithmetic over these parameters.
    pub fn of(expr: &Expr, params: &[Ident]) -> Option<Amount> {
        let values = match step(expr) {
            Step::Number(number) => [number; CHOICES],
            Step::Same(inner) | Step::Cast(inner, _) => return Amount::of(inner, params),
            Step::Binary(op, left, right) if PLAIN.contains(&op) => {
                let (left, right) = (Amount::of(left, params)?, Amount::of(right, params)?);
                std::array::from_fn(|choice| apply(op, left.0[choice], right.0[choice]))
            }
            _ => {
                let factor = factor(expr, params)?;
                std::array::from_fn(|choice| chosen(&factor, choice))
            }
        };
        (!values.into_iter().any(is_marker)).then_some(Amount(values))
    }

    /// Whether it fills at least as many blocks as `other`, where a block covers `own_tile` items of this amount and
    /// `tile` of the other. `None` where `other` is only a constant, which may be a cap that the work never reaches.
    pub fn covers(&self, own_tile: i128, other: &Amount, tile: i128) -> Option<bool> {
        // The last block of each may be partly filled. Counting in the smaller tile shows a tail that is lost.
        let unit = own_tile.min(tile);
        let units = |items: i128, tile| apply(Op::DivCeil, apply(Op::Mul, items.max(0), unit), tile);
        let is_comparable = unit > 0 && (other.number().is_none() || self.number().is_some());
        is_comparable.then(|| (0..CHOICES).all(|at| units(self.0[at], own_tile) >= units(other.0[at], tile)))
    }

    fn number(&self) -> Option<i128> {
        Some(self.0[0]).filter(|&first| self.0 == [first; CHOICES])
    }
}

/// The value of a parameter in one choice: 1, a few, hundreds or many thousands, and the same in every build.
fn chosen(factor: &str, choice: usize) -> i128 {
    let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one((factor, choice));
    1 + i128::from((hash >> 2) % [1, 8, 1000, 100_000][hash as usize % 4])
}

/// A parameter, or a field or lane of one. Rust and C++ may spell a field's name in different cases.
fn factor(expr: &Expr, params: &[Ident]) -> Option<String> {
    match expr {
        Expr::Path(path) => Some(params.iter().position(|param| path.path.is_ident(param))?.to_string()),
        Expr::Field(field) => {
            let Member::Named(name) = &field.member else { return None };
            Some(format!("{}.{}", factor(&field.base, params)?, letters(&name.unraw().to_string())))
        }
        Expr::Index(lane) => {
            Some(format!("{}[{}]", factor(&lane.expr, params)?, Amount::of(&lane.index, params)?.number()?))
        }
        _ => None,
    }
}
