//! What the tests on the way to some code show about the blocks that get there.

use super::sum::{Factor, Sum};
use std::rc::Rc;

/// Further tests are ignored, which keeps the time for a branch constant.
const MAX_LIMITS: usize = 12;

/// Inequalities `sum + constant < 0`, no two with the same sum.
#[derive(Clone, Debug, Default)]
pub struct Limits(Vec<(Rc<Sum>, i128)>);

/// The work on one axis: a block whose first item is past it does nothing.
#[derive(Clone, Debug)]
pub struct Work {
    pub(super) items: Sum,
    /// The items that a thread or a block covers.
    pub tile: Tile,
}

/// How an index moves from one block to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tile {
    /// From 0 to 2.
    pub axis: u8,
    /// The items for each thread, or else for each block.
    pub items: u32,
    /// Which of the two it is.
    pub is_per_thread: bool,
}

impl Limits {
    /// What `value < 0` shows. In a kernel only a test of `blockIdx` matters, but a function that it calls may get that
    /// as an argument.
    pub fn of_negative(value: &Sum, is_kernel: bool) -> Limits {
        let matters = value.is_invariant() && (!is_kernel || value.has_block());
        let value =
            matters.then(|| for_first_thread(&without_quotient(value).unwrap_or_else(|| value.clone())));
        let split =
            |value: Sum| (Rc::new(value.without(|factors, _| factors.is_empty())), value.coefficient(&[]));
        Limits(value.map(split).into_iter().collect())
    }

    /// Where both hold.
    pub fn and(mut self, other: &Limits) -> Limits {
        for (sum, constant) in &other.0 {
            match self.0.iter_mut().find(|(own, _)| own == sum) {
                Some((_, own)) => *own = *constant.max(own),
                None => self.0.push((sum.clone(), *constant)),
            }
        }
        self.0.truncate(MAX_LIMITS);
        self
    }

    /// Where either holds.
    pub fn or(&self, other: &Limits) -> Limits {
        let shared = |(sum, constant): &(Rc<Sum>, i128)| {
            other.0.iter().find(|(own, _)| own == sum).map(|(_, own)| (sum.clone(), *own.min(constant)))
        };
        Limits(self.0.iter().filter_map(shared).collect())
    }

    pub fn values(&self) -> impl Iterator<Item = Sum> {
        self.0.iter().filter_map(|(sum, constant)| sum.plus(*constant, &1.into()))
    }

    /// `None` unless exactly one limit bounds the blocks on this axis. Of two, either may be the smaller.
    pub fn work(&self, axis: u8) -> Option<Work> {
        let mut all = self.values().filter_map(|value| Work::of(&value, axis));
        all.next().filter(|_| all.next().is_none())
    }
}

/// Turns `index / width - height < 0` into `index - height * width < 0`.
fn without_quotient(value: &Sum) -> Option<Sum> {
    value.terms().find_map(|term| match term {
        ([Factor::Quotient(parts)], 1) if parts[0].has_block() => {
            parts[0].plus(1, &value.without(|factors, _| factors == term.0).times(&parts[1])?)
        }
        _ => None,
    })
}

impl Tile {
    /// From the one term with `blockIdx`.
    pub(super) fn of(value: &Sum) -> Option<Tile> {
        let mut terms = value
            .terms()
            .filter(|(factors, _)| factors.iter().any(|factor| matches!(factor, Factor::Block(_))));
        let (factors, coefficient) = terms.next().filter(|_| terms.next().is_none())?;
        let items = u32::try_from(coefficient).ok().filter(|&items| items < 1 << 24)?;
        match *factors {
            [Factor::Block(axis)] => Some(Tile { axis, items, is_per_thread: false }),
            [Factor::Block(axis), Factor::BlockDim(same)] if axis == same => {
                Some(Tile { axis, items, is_per_thread: true })
            }
            _ => None,
        }
    }
}

/// Drops the terms that only say where in its block's tile an item is. A block is needed if its first item is.
fn for_first_thread(value: &Sum) -> Sum {
    let Some(Tile { axis, items, is_per_thread }) = Tile::of(value) else { return value.clone() };
    let items = i128::from(items);
    value.without(|factors, coefficient| match factors {
        _ if !(1..=items).contains(&coefficient) => false,
        &[Factor::Thread(own)] => own == axis || !is_per_thread,
        &[Factor::BlockDim(own)] => own == axis && is_per_thread && coefficient < items,
        [Factor::Quotient(parts)] => {
            !is_per_thread
                && matches!(parts[0].only_factor(), Some(Factor::Thread(_)))
                && parts[1].number().is_some()
        }
        _ => false,
    })
}

impl Work {
    /// From `first item - items < 0`.
    fn of(value: &Sum, axis: u8) -> Option<Work> {
        let tile = Tile::of(value).filter(|tile| tile.axis == axis)?;
        let items =
            Sum::default().plus(-1, &value.without(|factors, _| factors.contains(&Factor::Block(axis))))?;
        let is_of_params = !items.has(|factor| !matches!(factor, Factor::Param { .. } | Factor::Quotient(_)));
        (is_of_params && items.terms().any(|(_, coefficient)| coefficient > 0))
            .then_some(Work { items, tile })
    }

    /// `(n + 3) / 4` items at one a thread are `n` items at four a thread.
    pub(super) fn without_rounding(&self) -> Option<Work> {
        let rest = self.items.without(|factors, _| factors.is_empty());
        let Factor::Quotient(parts) = rest.only_factor()? else { return None };
        let divisor = parts[1].number()?;
        let items = parts[0].plus(self.items.coefficient(&[]) - 1, &divisor.into())?.plus(1, &1.into())?;
        let tile = Tile { items: self.tile.items.checked_mul(divisor.try_into().ok()?)?, ..self.tile };
        (items.coefficient(&[]) == 0).then_some(Work { items, tile })
    }

    /// The items as arithmetic, such as `width * height`. `param` names the integer that has some offset and size in the
    /// parameter of some place. `None` if it has no name for one.
    pub fn spelled(&self, param: &dyn Fn(usize, u32, u32) -> Option<String>) -> Option<String> {
        self.items.spelled(param)
    }
}
