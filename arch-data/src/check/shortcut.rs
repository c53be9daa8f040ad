//! The grid of the commonest launch, with every check done beforehand.

use super::{Extent, Tiling};

/// What `Tiling::grid` gives for one axis of work, as far as that can launch.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shortcut {
    /// 0 where there is no shortcut.
    most_items: u64,
    most_blocks: u64,
    /// A division would take a tenth of a launch.
    tile_log2: u32,
}

impl Shortcut {
    pub fn new(tiling: &Tiling) -> Shortcut {
        let Some(tile) = tiling.plain_tile().filter(|tile| tile.is_power_of_two()) else {
            return Shortcut::default();
        };
        // Less work never fails where more passes, so the limit is found by halving.
        let mut shortcut = Shortcut { tile_log2: tile.ilog2(), ..Shortcut::default() };
        for bit in (0..u64::BITS).rev() {
            let items = shortcut.most_items | 1 << bit;
            if let Ok([blocks, ..]) = tiling.grid(Extent::new(&[items.into()])) {
                (shortcut.most_items, shortcut.most_blocks) = (items, blocks.into());
            }
        }
        shortcut
    }

    /// `None` leaves it to `Tiling::grid`.
    #[inline(always)]
    pub fn blocks(&self, work: Extent) -> Option<u32> {
        let last_item = u64::try_from(work.sizes[0]).ok()?.wrapping_sub(1);
        (work.axes == 1 && last_item < self.most_items)
            .then(|| self.most_blocks.min((last_item >> self.tile_log2) + 1) as u32)
    }
}
