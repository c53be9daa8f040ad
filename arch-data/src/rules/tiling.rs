//! How work is cut into blocks. `grid.rs` judges the result.

use crate::model::MAX_GRID;
use crate::plan::{Key, Planned};
use crate::util::{axes_of, volume};

/// Everything that a launch needs to turn work into a grid, worked out beforehand.
#[derive(Clone, Copy, Debug)]
pub struct Tiling {
    pub(super) block: [u32; 3],
    /// The items that a block covers. Never 0.
    pub(super) tile: [u64; 3],
    /// Never 0.
    pub(super) cluster: [u32; 3],
    /// The blocks that each step of the grid stands for: 1, unless the grid counts clusters.
    blocks_per_cell: u64,
    /// The axes that the work must have.
    pub(super) min_axes: u32,
    pub(super) max_index: Option<u32>,
    pub(super) grid_stride: bool,
    pub(super) cooperative: bool,
    pub(super) covers_work: bool,
    /// The blocks that the device holds at once, and its SMs.
    pub(super) resident: Option<(u64, u32)>,
}

impl Planned<'_> {
    /// The tiling of the plan's own block, on the written `sms`.
    #[inline]
    pub const fn own_tiling(&self) -> Tiling {
        let tiling = self.tiling(self.block);
        let (true, Some(sms)) = (tiling.needs_residency(), self.spec.get(Key::Sms)) else { return tiling };
        let mut fewest = u32::MAX;
        each!(target in self.targets => {
            fewest = min!(fewest, self.occupancy_on(target, volume(self.block), self.dynamic_smem()).blocks());
        });
        tiling.resident(fewest as u64 * sms as u64, sms)
    }

    #[inline(always)]
    pub const fn tiling(&self, block: [u32; 3]) -> Tiling {
        let (mut block, mut blocks_per_cell) = (self.running_block(block), 1);
        let (per_block, per_thread) = (self.spec.dims(Key::PerBlock), self.spec.dims(Key::PerThread));
        let mut cluster = or!(self.cluster(), [1; 3]);
        let mut tile = [1; 3];
        each!((index, &threads) in &block => {
            cluster[index] = max!(cluster[index], 1);
            tile[index] = match per_block {
                Some(items) => items[index] as u64,
                None => max!(threads as u64 * or!(per_thread, [1; 3])[index] as u64, 1),
            };
        });
        let min_axes = max!(if per_block.is_some() { 1 } else { axes_of(block) }, axes_of(cluster));
        if self.counts_clusters() {
            // If the grid counts clusters, each cluster acts as one large block.
            each!((index, &blocks) in &cluster => {
                tile[index] = tile[index].saturating_mul(blocks as u64);
                block[index] = block[index].saturating_mul(blocks);
            });
            (blocks_per_cell, cluster) = (volume(cluster), [1; 3]);
        }
        Tiling {
            block,
            tile,
            cluster,
            blocks_per_cell,
            min_axes,
            max_index: self.spec.get(Key::Index),
            grid_stride: self.spec.has(Key::GridStride),
            cooperative: self.spec.has(Key::Cooperative),
            covers_work: self.spec.has(Key::CoversWork),
            resident: None,
        }
    }
}

impl Tiling {
    /// Whether the grid depends on how many blocks the device holds at once.
    pub const fn needs_residency(&self) -> bool {
        self.grid_stride || self.cooperative
    }

    /// On a device whose `sms` hold `blocks` blocks at once.
    pub const fn resident(self, blocks: u64, sms: u32) -> Tiling {
        Tiling { resident: Some((blocks / self.blocks_per_cell, sms)), ..self }
    }

    /// The same, but a grid need not be whole clusters.
    pub const fn with_any_grid(self) -> Tiling {
        Tiling { cluster: [1; 3], ..self }
    }

    /// The blocks that this grid launches.
    pub const fn blocks_of(&self, grid: [u32; 3]) -> u64 {
        volume(grid).saturating_mul(self.blocks_per_cell)
    }

    /// The blocks for these items, in whole clusters. They may be more than a grid can have.
    #[inline(always)]
    pub(super) const fn blocks_for(&self, items: [u64; 3], axes: u32) -> [u64; 3] {
        let mut grid = [1; 3];
        each!((index, &items) in items.split_at(axes as usize).0 => {
            grid[index] = items.div_ceil(self.tile[index]);
            if self.cluster[index] > 1 {
                grid[index] = or!(grid[index].checked_next_multiple_of(self.cluster[index] as u64), u64::MAX);
            }
        });
        if self.grid_stride { self.cut_to_resident(grid) } else { grid }
    }

    /// Gives whole clusters to x, then what is left to y, then to z.
    #[inline]
    const fn cut_to_resident(&self, mut grid: [u64; 3]) -> [u64; 3] {
        let mut clusters_left = match self.resident {
            Some((blocks, _)) => max!(blocks / volume(self.cluster), 1),
            None => u64::MAX,
        };
        each!((index, &cluster) in &self.cluster => {
            if grid[index] > 1 {
                let wanted = min!(grid[index], MAX_GRID[index] as u64) / cluster as u64;
                let clusters = max!(min!(wanted, clusters_left), 1);
                clusters_left /= clusters;
                grid[index] = clusters * cluster as u64;
            }
        });
        grid
    }
}
