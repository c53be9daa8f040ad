//! Compares the grid of a launcher's `launch` with the work that the kernel's own code tests for.

#![allow(missing_docs)]

use crate::Error;
use cudarc::driver::LaunchConfig;
use launch_config_arch::Axis;
use launch_config_arch::check::number::{Number, is_marker};
use launch_config_arch::check::{Extent, Fault, Share};

/// What the lock says, with the arguments of one launch. Each `Extent` is one number.
#[derive(Clone, Copy, Debug)]
pub enum OwnWork {
    /// The kernel counts on x in a type whose largest value is `limit`. With `loop_end`, it strides up to that.
    Index { limit: u32, share: Share, loop_end: Option<Extent> },
    /// The kernel works up to `items` on y or z, and does not loop there. `text` is how it computes them.
    Axis { axis: usize, text: &'static str, items: Extent, share: Share },
    /// The kernel never reads `blockIdx`, so a second block would only repeat the first.
    OneBlock,
}

impl OwnWork {
    /// `axes` are those of the work that `config` was computed for.
    pub(super) fn check(self, config: LaunchConfig, axes: u32) -> Result<(), Error> {
        let (grid, block): ([u32; 3], [u32; 3]) = (config.grid_dim.into(), config.block_dim.into());
        let covered = |axis: usize, share| match share {
            Share::PerThread(items) => grid[axis] as Number * block[axis] as Number * items as Number,
            Share::PerBlock(items) => grid[axis] as Number * items as Number,
        };
        let number = |items: Extent| Some(items.sizes[0]).filter(|&items| !is_marker(items));
        let (fault, words) = match self {
            OwnWork::Index { limit, share, loop_end } => {
                // A loop ends only after it has stepped past the work.
                let last =
                    loop_end.and_then(number).unwrap_or(0).max(0).saturating_add(covered(0, share) - 1);
                if last <= limit.into() {
                    return Ok(());
                }
                let fault = Fault::IndexOverflow { axis: Axis::X, last, limit };
                let help = "widen the kernel's index, or split the work into several launches";
                (fault, format!("{fault}\n  = help: {help}"))
            }
            OwnWork::Axis { axis, text, items, share } => {
                let (items, covered) = (number(items).unwrap_or(0), covered(axis, share));
                if axis < axes as usize || items <= covered {
                    return Ok(());
                }
                let (axis, items) = (Axis::ALL[axis], items.try_into().unwrap_or(u64::MAX));
                let words = format!(
                    "the work lacks {axis}, where the kernel works up to `{text}`, which is {items}\n  = help: pass a \
                     size for each axis; to leave the rest out, write `allow(uncovered_work)`"
                );
                (Fault::UncoveredWork { axis, items, covered: covered as u64 }, words)
            }
            OwnWork::OneBlock => {
                let Some(axis) = grid.iter().position(|&blocks| blocks > 1) else { return Ok(()) };
                let (axis, size) = (Axis::ALL[axis], grid[axis].into());
                let words = format!(
                    "grid {axis} would be {size} blocks, but the kernel never reads `blockIdx`, so each would do the \
                     same\n  = help: pass 1 as the work; if the blocks are meant, write `allow(unused_axis)`"
                );
                (Fault::GridTooLarge { axis, size, limit: 1 }, words)
            }
        };
        Err(Error::worded(fault, Some(words.into())))
    }
}
