//! An amount of work in a form that can be compared: a polynomial over a kernel's parameters, divided by a constant
//! and rounded up.

use crate::parse::step::{Step, step};
use launch_config_arch::check::number::{Op, is_marker};
use syn::ext::IdentExt;
use syn::{Expr, Member};

/// A larger expression is not compared.
const MAX_TERMS: usize = 64;

#[derive(Clone)]
pub struct Amount {
    /// Each term has its sorted factors and its coefficient. A factor is a parameter's place, with any fields after it.
    terms: Vec<(Vec<String>, i128)>,
    divisor: i128,
}

impl From<i128> for Amount {
    fn from(number: i128) -> Amount {
        Amount { terms: vec![(Vec::new(), number)], divisor: 1 }
    }
}

impl Amount {
    /// `None` unless it is plain arithmetic over these parameters.
    pub fn of(expr: &Expr, params: &[String]) -> Option<Amount> {
        let (op, left, right) = match step(expr) {
            Step::Number(number) => return (!is_marker(number)).then(|| number.into()),
            Step::Same(inner) | Step::Cast(inner, _) => return Amount::of(inner, params),
            Step::Binary(op, left, right) => (op, Amount::of(left, params)?, Amount::of(right, params)?),
            _ => return Some(Amount { terms: vec![(vec![factor(expr, params)?], 1)], divisor: 1 }),
        };
        match op {
            _ if left.divisor != 1 || right.divisor != 1 => None,
            Op::Add => left.plus(1, &right),
            Op::Sub => left.plus(-1, &right),
            Op::Mul => left.times(&right),
            Op::DivCeil => left.over(right.number()?),
            Op::Shl => left.times(&right.power_of_two()?),
            // Rounding `n / 4` down is rounding `(n - 3) / 4` up.
            Op::Div | Op::Shr => {
                let divisor = if op == Op::Shr { right.power_of_two()? } else { right };
                left.plus(-1, &divisor)?.plus(1, &1.into())?.over(divisor.number()?)
            }
            _ => None,
        }
    }

    pub fn over(&self, divisor: i128) -> Option<Amount> {
        Some(Amount {
            divisor: self.divisor.checked_mul(divisor).filter(|&divisor| divisor > 0)?,
            ..self.clone()
        })
    }

    /// Whether it is at least `other` for all parameters of 1 or more. `None` where `other` is only a constant, which
    /// may be a cap that the work never reaches.
    pub fn covers(&self, other: &Amount) -> Option<bool> {
        if other.number().is_some() && self.number().is_none() {
            return None;
        }
        let mut terms = self.times(&other.divisor.into())?.plus(-self.divisor, other)?.terms;
        // A term makes up for a negative one whose factors it has: `width * height` is at least `width`.
        for short in 0..terms.len() {
            for spare in 0..terms.len() {
                let has_factors = terms[short].0.iter().all(|factor| terms[spare].0.contains(factor));
                let moved = terms[spare].1.min(terms[short].1.saturating_neg());
                if has_factors && moved > 0 {
                    terms[short].1 += moved;
                    terms[spare].1 -= moved;
                }
            }
        }
        Some(terms.iter().all(|&(_, coefficient)| coefficient >= 0))
    }

    /// 2 to the power of this constant.
    fn power_of_two(&self) -> Option<Amount> {
        Some(2_i128.checked_pow(self.number()?.try_into().ok()?)?.into())
    }

    fn number(&self) -> Option<i128> {
        match self.terms.as_slice() {
            [(factors, number)] if factors.is_empty() => Some(*number),
            _ => None,
        }
    }

    /// `self + times * other`, without regard to their divisors.
    fn plus(mut self, times: i128, other: &Amount) -> Option<Amount> {
        for (factors, coefficient) in &other.terms {
            let added = coefficient.checked_mul(times)?;
            match self.terms.iter_mut().find(|(own, _)| own == factors) {
                Some((_, own)) => *own = own.checked_add(added)?,
                None => self.terms.push((factors.clone(), added)),
            }
        }
        (self.terms.len() <= MAX_TERMS).then_some(self)
    }

    fn times(&self, other: &Amount) -> Option<Amount> {
        let mut product = Amount { terms: Vec::new(), divisor: 1 };
        for (factors, coefficient) in &self.terms {
            let mut row = other.clone();
            for (own, _) in &mut row.terms {
                factors
                    .iter()
                    .for_each(|factor| own.insert(own.partition_point(|own| own < factor), factor.clone()));
            }
            product = product.plus(*coefficient, &row)?;
        }
        Some(product)
    }
}

/// A parameter, or a field or lane of one. Rust and C++ may spell a field's name in different cases.
fn factor(expr: &Expr, params: &[String]) -> Option<String> {
    match expr {
        Expr::Path(path) => {
            let name = path.path.get_ident()?.unraw();
            params.iter().position(|param| name == param).map(|place| place.to_string())
        }
        Expr::Field(field) => {
            let Member::Named(name) = &field.member else { return None };
            Some(format!(
                "{}.{}",
                factor(&field.base, params)?,
                name.unraw().to_string().replace('_', "").to_lowercase()
            ))
        }
        Expr::Index(lane) => {
            Some(format!("{}[{}]", factor(&lane.expr, params)?, Amount::of(&lane.index, params)?.number()?))
        }
        _ => None,
    }
}
