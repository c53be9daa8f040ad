//! A number as the macro knows it: by its value, as a formula for the compiler to evaluate, or not at all. An entry is
//! one key with its numbers.

use super::leaf::{Conversion, Leaf, Reach};
use crate::parse::At;
use launch_config_arch::check::number::{self, Number, Op, UNKNOWN};
use launch_config_arch::check::{self, Key, Spec};
use std::rc::Rc;

/// A `let` that uses another twice doubles the formula, so there has to be an end.
const MAX_LEAVES: usize = 256;

#[derive(Clone)]
pub struct Num {
    /// Where it comes from, and so where to change it.
    pub at: At,
    pub source: Source,
}

#[derive(Clone)]
pub enum Source {
    Known(Number),
    /// A named constant.
    Leaf(Rc<Leaf>, Conversion),
    /// Arithmetic with a named constant on at least one side.
    Formula(Op, Rc<[Num; 2]>),
    RunTime,
}

impl Num {
    pub fn known(number: Number, at: At) -> Num {
        Num { at, source: Source::Known(number) }
    }

    pub fn leaf(leaf: Rc<Leaf>, conversion: Conversion, at: At) -> Num {
        Num { at, source: Source::Leaf(leaf, conversion) }
    }

    pub fn run_time(at: At) -> Num {
        Num { at, source: Source::RunTime }
    }

    /// Its value, or `UNKNOWN`.
    pub fn number(&self) -> Number {
        if let Source::Known(number) = self.source { number } else { UNKNOWN }
    }

    pub fn is_named(&self) -> bool {
        matches!(self.source, Source::Leaf(..) | Source::Formula(..))
    }

    pub fn is_run_time(&self) -> bool {
        matches!(self.source, Source::RunTime)
    }

    /// The named constants in it.
    pub fn leaves(&self) -> Vec<&Leaf> {
        match &self.source {
            Source::Leaf(leaf, _) => vec![leaf],
            Source::Formula(_, sides) => [sides[0].leaves(), sides[1].leaves()].concat(),
            Source::Known(_) | Source::RunTime => Vec::new(),
        }
    }

    /// The same in a form that a `const` item can evaluate, since only such an item can warn. `None` if there
    /// is no such form.
    pub fn for_warnings(&self) -> Option<Num> {
        let source = match &self.source {
            Source::Leaf(leaf, _) if leaf.may_be_static || leaf.reach == Reach::Late => return None,
            Source::Leaf(leaf, conversion) => {
                let Reach::Probed { owner, name } = leaf.reach.clone() else { return Some(self.clone()) };
                let reach = Reach::OnlyProbed { owner, name };
                Source::Leaf(Rc::new(Leaf { reach, ..Leaf::clone(leaf) }), *conversion)
            }
            Source::Formula(op, sides) => {
                Source::Formula(*op, Rc::new([sides[0].for_warnings()?, sides[1].for_warnings()?]))
            }
            source => source.clone(),
        };
        Some(Num { at: self.at, source })
    }

    pub fn apply(&self, op: Op, other: &Num, at: At) -> Num {
        match self.leaves().len() + other.leaves().len() {
            leaves if self.is_run_time() || other.is_run_time() || leaves > MAX_LEAVES => Num::run_time(at),
            0 => Num::known(number::apply(op, self.number(), other.number()), at),
            _ => Num { at, source: Source::Formula(op, Rc::new([self.clone(), other.clone()])) },
        }
    }
}

#[derive(Clone)]
pub struct Entry {
    pub key: Key,
    pub at: At,
    pub nums: Vec<Num>,
}

impl Entry {
    pub fn new(key: Key, at: At, nums: Vec<Num>) -> Entry {
        Entry { key, at, nums }
    }

    pub fn known(key: Key, at: At, number: Number) -> Entry {
        Entry::new(key, at, vec![Num::known(number, at)])
    }

    /// Whether it is one constant that may be a number, a tuple or an array.
    pub fn is_whole(&self) -> bool {
        matches!(self.nums[..], [Num { source: Source::Leaf(_, Conversion::Axes), .. }])
    }

    /// The named constants in it.
    pub fn leaves(&self) -> Vec<&Leaf> {
        self.nums.iter().flat_map(Num::leaves).collect()
    }
}

/// Calls `then` with the entries as the rules take them.
pub fn with_numbers<T>(entries: &[Entry], then: impl FnOnce(&[check::Entry<'_>]) -> T) -> T {
    let numbers =
        Vec::from_iter(entries.iter().map(|entry| Vec::from_iter(entry.nums.iter().map(Num::number))));
    then(&Vec::from_iter(entries.iter().zip(&numbers).map(|(entry, numbers)| (entry.key, &numbers[..]))))
}

pub fn spec(entries: &[Entry]) -> Spec {
    with_numbers(entries, Spec::new)
}
