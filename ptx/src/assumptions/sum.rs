//! The value of a register as a polynomial over the built-in variables and the parameters.
//!
//! Integers are taken not to wrap around, and to be 0 or more where they are divided, as indices and sizes are.

use std::collections::BTreeMap;
use std::sync::Arc;

/// A larger value is taken as unknown, which keeps the time for an instruction constant.
const MAX_TERMS: usize = 16;
const MAX_FACTORS: usize = 6;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Factor {
    /// `threadIdx` on this axis.
    Thread(u8),
    /// `blockIdx` on this axis.
    Block(u8),
    BlockDim(u8),
    GridDim(u8),
    /// An integer at some offset in a parameter.
    Param {
        index: usize,
        offset: u32,
        bytes: u32,
    },
    /// A dividend and a divisor, neither of which holds a quotient. It is rounded down.
    Quotient(Arc<[Sum; 2]>),
    /// What signed division adds so as to round towards zero. It is 0 unless the dividend is negative.
    Sign {
        register: usize,
    },
    /// What a register held on entry to a run, where it is written in several places, as a loop's counter is.
    Carried {
        register: usize,
        run: usize,
    },
    /// A value that cannot be followed. Each has a number of its own.
    Unknown {
        register: usize,
        id: usize,
    },
}

/// Products of factors, each sorted and with a coefficient that is not 0.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sum(BTreeMap<Vec<Factor>, i128>);

impl From<Factor> for Sum {
    fn from(factor: Factor) -> Sum {
        Sum([(vec![factor], 1)].into())
    }
}

impl From<i128> for Sum {
    fn from(number: i128) -> Sum {
        Sum((number != 0).then_some((Vec::new(), number)).into_iter().collect())
    }
}

impl Sum {
    pub fn terms(&self) -> impl Iterator<Item = (&[Factor], i128)> + Clone {
        self.0.iter().map(|(factors, &coefficient)| (factors.as_slice(), coefficient))
    }

    pub fn coefficient(&self, factors: &[Factor]) -> i128 {
        self.0.get(factors).copied().unwrap_or(0)
    }

    /// Its value, if it is a constant.
    pub fn number(&self) -> Option<i128> {
        self.0.keys().all(Vec::is_empty).then(|| self.coefficient(&[]))
    }

    /// Its term, if it has exactly one.
    pub fn only_term(&self) -> Option<(&[Factor], i128)> {
        self.terms().next().filter(|_| self.0.len() == 1)
    }

    /// Its factor, if it is nothing but that.
    pub fn only_factor(&self) -> Option<&Factor> {
        if let Some(([factor], 1)) = self.only_term() { Some(factor) } else { None }
    }

    /// Whether the two differ by a constant.
    pub fn is_near(&self, other: &Sum) -> bool {
        self.plus(-1, other).is_some_and(|difference| difference.number().is_some())
    }

    /// Splits `carried + rest` into the register and the rest.
    pub fn carried(&self) -> Option<(usize, Sum)> {
        self.terms().find_map(|term| match term {
            (&[Factor::Carried { register, .. }], 1) => {
                Some((register, self.without(|factors, _| factors == term.0)))
            }
            _ => None,
        })
    }

    pub fn is_wide_param(&self) -> bool {
        matches!(self.only_factor(), Some(Factor::Param { bytes: 8, .. }))
    }

    /// The low 32 bits for 0, and the high ones for 1. An index fits the low ones, but a parameter may hold two numbers.
    pub fn half(&self, half: u32) -> Option<Sum> {
        match self.only_factor() {
            Some(&Factor::Param { index, offset, bytes: 8 }) => {
                Some(Factor::Param { index, offset: offset.checked_add(4 * half)?, bytes: 4 }.into())
            }
            _ => (half == 0 && !self.has(|factor| matches!(factor, Factor::Param { bytes: 8, .. })))
                .then(|| self.clone()),
        }
    }

    /// A mask with each bit that it may have set, in a block of at most `threads`.
    pub fn possible_bits(&self, threads: i128) -> i128 {
        let (mut lowest, mut most, mut unbounded) = (0, 0, 0);
        for (factors, coefficient) in self.terms() {
            let largest = match factors {
                [] => Some(1),
                [Factor::Thread(_)] => Some(threads - 1),
                [Factor::Quotient(parts)] if matches!(parts[0].only_factor(), Some(Factor::Thread(_))) => {
                    parts[1].number().map(|divisor| (threads - 1) / divisor)
                }
                _ => None,
            };
            let from_its_lowest_bit = -1 << coefficient.trailing_zeros();
            match largest.filter(|_| coefficient > 0) {
                Some(largest) => {
                    (lowest, most) = (lowest | from_its_lowest_bit, most + largest * coefficient)
                }
                None => unbounded |= from_its_lowest_bit,
            }
        }
        self.number().unwrap_or(unbounded | (lowest & !(-1 << (128 - most.leading_zeros()))))
    }

    pub fn has_block(&self) -> bool {
        self.has(|factor| matches!(factor, Factor::Block(_)))
    }

    /// Whether any factor passes, those inside quotients included.
    pub fn has(&self, test: fn(&Factor) -> bool) -> bool {
        self.0.keys().flatten().any(|factor| {
            test(factor)
                || matches!(factor, Factor::Quotient(parts) if parts.iter().any(|part| part.has(test)))
        })
    }

    /// Whether a thread gets the same value wherever it computes it.
    pub fn is_invariant(&self) -> bool {
        !self.has(|factor| factor.register().is_some())
    }

    fn is_multiple_of(&self, number: i128) -> bool {
        self.0.values().all(|coefficient| coefficient.checked_rem(number) == Some(0))
    }

    pub fn without(&self, is_dropped: impl Fn(&[Factor], i128) -> bool) -> Sum {
        let mut rest = self.clone();
        rest.0.retain(|factors, coefficient| !is_dropped(factors, *coefficient));
        rest
    }

    fn add_term(&mut self, factors: Vec<Factor>, coefficient: i128) -> Option<()> {
        let sum = self.0.remove(&factors).unwrap_or(0).checked_add(coefficient)?;
        let fits = factors.len() <= MAX_FACTORS && sum.unsigned_abs() < 1 << 100;
        self.0.extend((sum != 0).then_some((factors, sum)));
        (fits && self.0.len() <= MAX_TERMS).then_some(())
    }

    /// `self + times * other`
    pub fn plus(&self, times: i128, other: &Sum) -> Option<Sum> {
        let mut sum = self.clone();
        for (factors, coefficient) in other.terms() {
            sum.add_term(factors.into(), coefficient.checked_mul(times)?)?;
        }
        Some(sum)
    }

    pub fn sorted(mut factors: Vec<Factor>) -> Vec<Factor> {
        factors.sort();
        factors
    }

    pub fn times(&self, other: &Sum) -> Option<Sum> {
        let mut product = Sum::default();
        for (left, a) in self.terms() {
            for (right, b) in other.terms() {
                product.add_term(Sum::sorted([left, right].concat()), a.checked_mul(b)?)?;
            }
        }
        Some(product)
    }

    /// The quotient, rounded down.
    pub fn over(&self, divisor: &Sum) -> Option<Sum> {
        let dividend = self.without(|factors, _| matches!(factors, [Factor::Sign { .. }]));
        if let Some(Factor::Quotient(parts)) = dividend.only_factor() {
            return parts[0].over(&parts[1].times(divisor)?);
        }
        match divisor.number() {
            Some(..=0) => return None,
            Some(number) if dividend.is_multiple_of(number) => return Some(dividend.scaled_down(number)),
            Some(number) => {
                if let Some((reciprocal, small)) = dividend.reciprocal(number) {
                    return dividend.scaled_down(reciprocal).over(&small.into());
                }
            }
            None => {}
        }
        let parts = [dividend, divisor.clone()];
        let is_flat = !parts.iter().any(|part| part.has(|factor| matches!(factor, Factor::Quotient(_))));
        is_flat.then(|| Factor::Quotient(Arc::new(parts)).into())
    }

    fn scaled_down(&self, number: i128) -> Sum {
        Sum(self.terms().map(|(factors, coefficient)| (factors.into(), coefficient / number)).collect())
    }

    /// A compiler turns `x / 3` into `x * m / 2^33`, where `m` is `2^33 / 3` rounded up. If `self` is such an `x * m`
    /// and `power` the `2^33`, this gives `m` and 3.
    fn reciprocal(&self, power: i128) -> Option<(i128, i128)> {
        let reciprocal = self.0.values().map(|coefficient| coefficient.abs()).min()?;
        let divisor = power / reciprocal + 1;
        let is_one =
            reciprocal >= 1 << 24 && power / divisor + 1 == reciprocal && self.is_multiple_of(reciprocal);
        is_one.then_some((reciprocal, divisor))
    }

    /// A value of a called function, with the caller's arguments in place of the parameters.
    pub fn with_arguments(&self, argument: &dyn Fn(usize, u32, u32) -> Option<Sum>) -> Option<Sum> {
        let value = |factor: &Factor| match factor {
            &Factor::Param { index, offset, bytes } => argument(index, offset, bytes),
            Factor::Quotient(parts) => {
                parts[0].with_arguments(argument)?.over(&parts[1].with_arguments(argument)?)
            }
            _ => Some(factor.clone().into()),
        };
        let product =
            |factors: &[Factor]| factors.iter().try_fold(Sum::from(1), |all, it| all.times(&value(it)?));
        self.terms().try_fold(Sum::default(), |sum, (factors, times)| sum.plus(times, &product(factors)?))
    }

    /// As arithmetic over the names that `param` gives. `None` if a value in it has no name, or a number is too large to
    /// be meant as a size.
    pub fn spelled(&self, param: &dyn Fn(usize, u32, u32) -> Option<String>) -> Option<String> {
        let (mut text, mut terms) = (String::new(), Vec::from_iter(self.terms()));
        terms.sort_by_key(|&(factors, coefficient)| (coefficient < 0, factors.is_empty()));
        for (factors, coefficient) in terms {
            let size = i32::try_from(coefficient.abs()).ok()?;
            let word = |factor: &Factor| match factor {
                &Factor::Param { index, offset, bytes } => param(index, offset, bytes),
                // Below 0, `/` rounds up and the kernel may round down. Subtracting the two then leaves an item out.
                Factor::Quotient(parts) if coefficient > 0 => {
                    let (top, divisor) = (parts[0].spelled(param)?, i32::try_from(parts[1].number()?).ok()?);
                    let top = if parts[0].only_term().is_some() { top } else { format!("({top})") };
                    let quotient = format!("{top} / {divisor}");
                    Some(if factors.len() > 1 || size != 1 { format!("({quotient})") } else { quotient })
                }
                _ => None,
            };
            let mut words = factors.iter().map(word).collect::<Option<Vec<_>>>()?;
            words.extend((size != 1 || factors.is_empty()).then(|| size.to_string()));
            text += match (text.is_empty(), coefficient < 0) {
                (true, true) => return None,
                (true, false) => "",
                (false, true) => " - ",
                (false, false) => " + ",
            };
            text += &words.join(" * ");
        }
        Some(text)
    }
}

impl Factor {
    /// The register that it comes from, if it is a value that is not followed.
    pub fn register(&self) -> Option<usize> {
        match *self {
            Factor::Sign { register }
            | Factor::Carried { register, .. }
            | Factor::Unknown { register, .. } => Some(register),
            _ => None,
        }
    }

    pub fn axis(&self) -> Option<u8> {
        match *self {
            Factor::Thread(axis) | Factor::Block(axis) | Factor::BlockDim(axis) | Factor::GridDim(axis) => {
                Some(axis)
            }
            _ => None,
        }
    }
}
