//! One key with its numbers.

use crate::num::{Named, Num, Stage, variant};
use crate::output::At;
use launch_config_arch::check::number::{Number, UNKNOWN};
use launch_config_arch::check::{self, Key};
use proc_macro2::TokenStream;
use quote::quote;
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
    Whole(Rc<Named>),
}

impl Entry {
    pub fn new(key: Key, at: At, axes: Vec<Num>) -> Entry {
        Entry { key, at, axes: Axes::Each(axes) }
    }

    pub fn known(key: Key, at: At, number: Number) -> Entry {
        Entry::new(key, at, vec![Num::known(number, at)])
    }

    /// Written, but of no use to the checks.
    pub fn unknown(key: Key, at: At) -> Entry {
        Entry::known(key, at, UNKNOWN)
    }

    pub fn nums(&self) -> &[Num] {
        if let Axes::Each(nums) = &self.axes { nums } else { &[] }
    }

    pub fn named(&self) -> impl Iterator<Item = &Named> {
        let whole = if let Axes::Whole(named) = &self.axes { Some(&**named) } else { None };
        self.nums().iter().filter_map(Num::named).chain(whole)
    }

    pub fn is_named(&self) -> bool {
        self.named().next().is_some()
    }

    /// The token to change. A fault of a whole `(n, 1, 1)` is one of its `n`.
    pub fn blame(&self, axis: Option<usize>) -> At {
        let mut sizeable = self.nums().iter().filter(|num| num.number() != 1);
        match (axis, sizeable.next(), sizeable.next()) {
            (Some(axis), ..) => self.nums().get(axis).map_or(self.at, |num| num.at),
            (None, Some(only), None) if self.key.is_site_field() => only.at,
            (None, ..) => self.at,
        }
    }

    fn numbers(&self) -> Vec<Number> {
        match &self.axes {
            Axes::Each(nums) => nums.iter().map(Num::number).collect(),
            Axes::Whole(_) => vec![UNKNOWN],
        }
    }
}

/// Calls `then` with the entries as the rules take them.
pub fn with_numbers<T>(entries: &[Entry], then: impl FnOnce(&[check::Entry<'_>]) -> T) -> T {
    let numbers = Vec::from_iter(entries.iter().map(Entry::numbers));
    then(&Vec::from_iter(
        entries.iter().zip(&numbers).map(|(entry, numbers)| (entry.key, numbers.as_slice())),
    ))
}

/// The same as code: an array of `Entry`.
pub fn entries_code<'a>(entries: impl Iterator<Item = &'a Entry>, stage: Stage) -> TokenStream {
    let entries = entries.map(|entry| {
        let key = variant(entry.key);
        let numbers = match &entry.axes {
            Axes::Each(nums) => {
                let nums = nums.iter().map(|num| num.code(stage));
                quote!([#(#nums),*])
            }
            Axes::Whole(named) => named.code(stage).cloned().unwrap_or_else(|| quote!([__lc::UNKNOWN])),
        };
        quote!((__lc::Key::#key, &#numbers))
    });
    quote!([#(#entries),*])
}
