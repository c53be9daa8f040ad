//! The grid can leave out some of the work that the kernel's own code tests for.
//!
//! `find` judges `grid_stride`. The other gaps show only in the expression of `work`, or in each kernel of a family,
//! so the macro looks for them.

use super::prelude::*;
use crate::model::Axis;
use crate::plan::Share;
use core::fmt;

/// None: no constant can change this lint, so the macro always reports it itself.
pub const KEYS: &[Key] = &[];

/// The axis on which the kernel has no loop.
pub type Found = Axis;

pub const fn find(case: &Case<'_>) -> Option<(Found, Details)> {
    if !case.spec().has(Key::GridStride) || !case.usage.launches_the_plan() {
        return None;
    }
    let axis = some!(case.planned.axis_without_a_loop());
    let weight = Weight::wrong_if(case.usage.is_strict());
    Some((axis, Details::at(Key::GridStride).weight(weight)))
}

pub const fn describe(axis: Found, message: &mut Message) {
    say!(message.line(), "`grid_stride` cuts the grid short, but ");
    say!(message.line(), "the kernel does not loop over its work on ", axis);
    say!(message.note(), "it never reads `gridDim.", axis, "`");
    say!(message.help(), "remove `grid_stride`");
}

/// What the macro has found on an axis. Each string is the bound that the kernel tests its index against.
#[derive(Clone, Copy, Debug)]
pub enum Gap<'a> {
    /// The share that the keys give, and the kernel's own.
    Share(Axis, Share, Share),
    ShortWork(Axis, &'a str),
    NoAxis(Axis, &'a str),
    /// A site has one thread on the axis.
    OneThread(Axis, &'a str),
}

impl fmt::Display for Gap<'_> {
    #[rustfmt::skip] // A message reads best on one line.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Gap::Share(axis, own, kernels) => write!(f, "the grid is computed for {own} on {axis}, but the kernel does {kernels}"),
            Gap::ShortWork(axis, bound) => write!(f, "`work` can leave items out on {axis}, where the kernel works up to `{bound}`"),
            Gap::NoAxis(axis, bound) => write!(f, "`work` has no {axis} axis, where the kernel works up to `{bound}`"),
            Gap::OneThread(axis, bound) => write!(f, "the launch has one thread on the {axis} axis, where the kernel works up to `{bound}`"),
        }
    }
}

pieces! {
    Share => |text, share| match share {
        Share::PerThread(items) => say!(text, Count(items as u64, "item"), " a thread"),
        Share::PerBlock(items) => say!(text, Count(items as u64, "item"), " a block"),
    };
}

display_through_say!(Share);
