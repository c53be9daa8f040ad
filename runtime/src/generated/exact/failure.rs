//! Notes a part of an expression that has no value. A closure in the expression could not return an error.

use crate::Error;
use launch_config_arch::check::Extent;
use launch_config_arch::check::number::{INVALID, Number};
use std::cell::Cell;

/// The text of the first part that has failed, and whether an empty slice was indexed, for which nothing can stand in.
#[derive(Debug, Default)]
pub struct Failure(Cell<Option<&'static str>>, Cell<bool>);

/// A part of an expression that can fail.
#[derive(Clone, Copy, Debug)]
pub struct Part<'a>(&'a Failure, &'static str);

impl Part<'_> {
    /// Notes the failure, and hands back a value to carry on with.
    #[inline]
    pub(super) fn fail<T>(self, stand_in: T) -> T {
        let Part(Failure(first, _), text) = self;
        first.set(first.get().or(Some(text)));
        stand_in
    }

    /// The same for an index into `len` items.
    #[inline]
    pub(super) fn fail_index<T>(self, len: usize, stand_in: T) -> T {
        self.0.1.set(len == 0);
        self.fail(stand_in)
    }
}

// Each of the last four takes the value of the whole expression.
impl Failure {
    #[inline(always)]
    pub fn new() -> Failure {
        Failure::default()
    }

    #[inline(always)]
    pub fn at(&self, text: &'static str) -> Part<'_> {
        Part(self, text)
    }

    /// Stops the expression before it indexes an empty slice.
    #[inline(always)]
    pub fn index<T>(&self, index: T, key: &'static str) -> Result<T, Error> {
        if self.1.get() { Err(Error::Overflow { key, part: self.0.get() }) } else { Ok(index) }
    }

    #[inline(always)]
    pub fn work(&self, work: Extent) -> Result<Extent, Error> {
        self.0.get().map_or(Ok(work), |part| Err(Error::Overflow { key: "work", part: Some(part) }))
    }

    #[inline(always)]
    pub fn condition(&self, holds: bool, condition: &'static str) -> Result<bool, Error> {
        match self.0.get() {
            None => Ok(holds),
            Some(part) => Err(Error::Requirement { condition, values: vec![(part, "out of range".into())] }),
        }
    }

    /// Empty work needs no block and no bytes, so for these two the launch decides on the error.
    #[inline(always)]
    pub fn block(&self, block: Extent) -> Extent {
        self.0.get().map_or(block, |_| Extent::new(&[INVALID]))
    }

    #[inline(always)]
    pub fn smem(&self, bytes: Number) -> Number {
        self.0.get().map_or(bytes, |_| INVALID)
    }
}
