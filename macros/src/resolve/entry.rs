//! One key with its numbers.

use super::names::Leaf;
use super::num::Num;
use crate::parse::diagnostics::At;
use launch_config_arch::check::number::{Number, UNKNOWN};
use launch_config_arch::check::{self, Key};
use std::rc::Rc;

#[derive(Clone)]
pub struct Entry {
    pub key: Key,
    pub at: At,
    pub axes: Axes,
}

#[derive(Clone)]
pub enum Axes {
    Each(Vec<Num>),
    /// A constant that may be a number, a tuple or an array.
    Whole(Rc<Leaf>),
}

impl Entry {
    pub fn new(key: Key, at: At, axes: Vec<Num>) -> Entry {
        Entry { key, at, axes: Axes::Each(axes) }
    }

    pub fn known(key: Key, at: At, number: Number) -> Entry {
        Entry::new(key, at, vec![Num::known(number, at)])
    }

    pub fn nums(&self) -> &[Num] {
        if let Axes::Each(nums) = &self.axes { nums } else { &[] }
    }

    /// The named constants in it.
    pub fn leaves(&self) -> Vec<&Leaf> {
        match &self.axes {
            Axes::Each(nums) => nums.iter().flat_map(Num::leaves).collect(),
            Axes::Whole(leaf) => vec![leaf],
        }
    }

    pub fn is_named(&self) -> bool {
        !self.leaves().is_empty()
    }
}

/// Calls `then` with the entries as the rules take them.
pub fn with_numbers<T>(entries: &[Entry], then: impl FnOnce(&[check::Entry<'_>]) -> T) -> T {
    let numbers = Vec::from_iter(entries.iter().map(|entry| match &entry.axes {
        Axes::Each(nums) => nums.iter().map(Num::number).collect(),
        Axes::Whole(_) => vec![UNKNOWN],
    }));
    then(&Vec::from_iter(
        entries.iter().zip(&numbers).map(|(entry, numbers)| (entry.key, numbers.as_slice())),
    ))
}
