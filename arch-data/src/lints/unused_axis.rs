//! A launch has several threads or blocks on an axis that the kernel never reads, so they all do the same work.

use super::prelude::*;
use crate::model::Axis;
use crate::rules::grid;

pub const KEYS: &[Key] = &[Key::BlockDim, Key::GridDim, Key::Block];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Found {
    /// The block or the grid, with its size on the axis unless run time computes that.
    Spread(Field, Axis, Option<u32>),
    Work(Axis),
    /// The kernel is written for a grid of one block.
    SeveralBlocks,
}

pub const fn find(case: &Case<'_>) -> Option<(Found, Details)> {
    // Only what holds on every target counts.
    let (mut threads, mut blocks, mut ignores_grid) = (u8::MAX, u8::MAX, true);
    each!(target in case.planned.targets => {
        let own = some!(&target.compiled);
        (threads, blocks) = (threads & own.unread_threads, blocks & own.unread_blocks);
        ignores_grid &= own.ignores_grid;
    });
    let block = case.spec().lower_bound(if case.is_site() { Key::BlockDim } else { Key::Block });
    let (grid, open) = (case.spec().lower_bound(Key::GridDim), case.usage.run_time_axes);
    let is_required = case.planned.targets[0].required_block().is_some();
    each!(&axis in &[Axis::Y, Axis::Z] => {
        if !is_required && let Some(found) = spread(Field::Block, axis, block, threads, open.0) {
            return Some((found, Details::at(case.block_key()).axis(axis)));
        } else if let Some(found) = spread(Field::Grid, axis, grid, blocks, open.1) {
            return Some((found, Details::at(Key::GridDim).axis(axis)));
        }
        // Work on an axis may fit into one block, if the kernel tells that block's threads apart.
        let is_unread = (threads & blocks) >> axis as u8 & 1 == 1;
        if is_unread && matches!(case.work(), Some(work) if work.sizes[axis as usize] != 1) {
            return Some((Found::Work(axis), Details::at(Key::Work).axis(axis)));
        }
    });
    let weight = Weight::wrong_if(case.usage.is_strict());
    match grid::for_constant_work(case) {
        _ if !ignores_grid || !case.spec().has(Key::Work) => None,
        Some(Ok([1, 1, 1]) | Err(_)) => None,
        _ => Some((Found::SeveralBlocks, Details::at(Key::Work).weight(weight))),
    }
}

/// `unread` and `open` have a bit for each axis that the kernel never reads, and that run time computes.
const fn spread(field: Field, axis: Axis, sizes: [u32; 3], unread: u8, open: u8) -> Option<Found> {
    match (sizes[axis as usize], 1 << axis as u8) {
        (size @ 2.., bit) if unread & bit != 0 => Some(Found::Spread(field, axis, Some(size))),
        (_, bit) if unread & open & bit != 0 => Some(Found::Spread(field, axis, None)),
        _ => None,
    }
}

#[rustfmt::skip] // A message reads best on one line.
pub const fn describe(found: Found, message: &mut Message) {
    let t = message.line();
    match found {
        Found::Spread(field, axis, size) => {
            let (name, unit) = if let Field::Block = field { ("block ", "thread") } else { ("grid ", "block") };
            match size {
                Some(size) => say!(t, name, axis, " is ", Count(size as u64, unit)),
                None => say!(t, name, axis, " is a run-time value"),
            }
            say!(t, ", but the kernel never reads `", unit, "Idx.", axis, "`");
        }
        Found::Work(axis) => say!(t, "`work` has a ", axis, " axis, but the kernel never reads `blockIdx.", axis, "`"),
        Found::SeveralBlocks => say!(t, "`work` can make a grid of several blocks, but the kernel never reads `blockIdx`"),
    }
    say!(message.note(), "the kernel cannot tell them apart, so the same work is done many times");
    match found {
        Found::SeveralBlocks => say!(message.help(), "write `work = 1`, for one block"),
        _ => say!(message.help(), "write 1 there, and put the work on an axis that the kernel reads"),
    }
}
