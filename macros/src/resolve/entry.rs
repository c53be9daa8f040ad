//! One key with its numbers.

use super::names::{Conversion, Leaf};
use super::num::{Num, Source};
use crate::parse::At;
use launch_config_arch::check::number::Number;
use launch_config_arch::check::{self, Key, Spec};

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
