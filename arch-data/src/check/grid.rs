//! From work to a grid, and whether a grid can launch.

use super::number::{self, Number};
use super::text::{axes_of, volume};
use super::{Fault, Key, Planned};
use crate::Axis;
use crate::limits::MAX_GRID;

/// Work, or a block, as the user gave it. A missing axis is 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    pub sizes: [Number; 3],
    pub axes: u32,
}

impl Extent {
    /// From the first three of `numbers`.
    #[inline]
    pub const fn new(numbers: &[Number]) -> Extent {
        let (sizes, axes) = match *numbers {
            [] => ([1, 1, 1], 0),
            [x] => ([x, 1, 1], 1),
            [x, y] => ([x, y, 1], 2),
            [x, y, z, ..] => ([x, y, z], 3),
        };
        Extent { sizes, axes }
    }

    /// With sizes that no block can have in place of those that a `u32` cannot hold.
    pub(crate) const fn saturated(&self) -> [u32; 3] {
        let mut dims = [1; 3];
        each!((index, &size) in &self.sizes => {
            dims[index] = min!(max!(size, 0), u32::MAX as i128) as u32;
        });
        dims
    }

    #[inline]
    const fn items(&self) -> Result<[u64; 3], Fault> {
        let mut items = [1; 3];
        each!((index, &size) in &self.sizes => {
            let axis = Axis::ALL[index];
            if size as u128 > u64::MAX as u128 {
                let negative = size < 0 && !number::is_marker(size);
                return Err(if negative { Fault::NegativeWork { axis, size } } else { Fault::WorkTooLarge { axis } });
            }
            items[index] = size as u64;
        });
        Ok(items)
    }
}

/// Everything that a launch needs to turn work into a grid, worked out beforehand.
#[derive(Clone, Copy, Debug)]
pub struct Tiling {
    block: [u32; 3],
    /// The items that a block covers. Never 0.
    tile: [u64; 3],
    /// Never 0.
    cluster: [u32; 3],
    min_axes: u32,
    max_index: Option<u32>,
    grid_stride: bool,
    cooperative: bool,
    /// The blocks that the device holds at once, and its SMs.
    resident: Option<(u64, u32)>,
}

impl Planned<'_> {
    /// The written cluster, or else the one that the kernel was compiled for.
    pub const fn cluster(&self) -> Option<[u32; 3]> {
        first!(self.spec.dims(Key::Cluster), self.targets[0].required_cluster())
    }

    /// The tiling of the plan's own block, on the written `sms`.
    #[inline]
    pub const fn own_tiling(&self) -> Tiling {
        let tiling = self.tiling(self.block);
        match self.spec.get(Key::Sms) {
            Some(sms) if tiling.needs_residency() => {
                tiling.resident(self.fewest_blocks_an_sm() as u64 * sms as u64, sms)
            }
            _ => tiling,
        }
    }

    const fn fewest_blocks_an_sm(&self) -> u32 {
        let mut fewest = u32::MAX;
        each!(target in self.targets => {
            fewest = min!(fewest, self.occupancy_on(target, volume(self.block), self.dynamic_smem()).blocks());
        });
        fewest
    }

    #[inline]
    pub const fn tiling(&self, block: [u32; 3]) -> Tiling {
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
        Tiling {
            block,
            tile,
            cluster,
            min_axes: max!(if per_block.is_some() { 1 } else { axes_of(block) }, axes_of(cluster)),
            max_index: self.spec.get(Key::Index),
            grid_stride: self.spec.has(Key::GridStride),
            cooperative: self.spec.has(Key::Cooperative),
            resident: None,
        }
    }
}

impl Tiling {
    pub const fn needs_residency(&self) -> bool {
        self.grid_stride || self.cooperative
    }

    /// The items that a block covers on x, where there are no clusters.
    pub(crate) fn plain_tile(&self) -> Option<u64> {
        (volume(self.cluster) == 1).then_some(self.tile[0])
    }

    /// On a device whose `sms` hold `blocks` blocks at once.
    pub const fn resident(self, blocks: u64, sms: u32) -> Tiling {
        Tiling { resident: Some((blocks, sms)), ..self }
    }

    pub(crate) const fn axes_fault(&self, axes: u32) -> Option<Fault> {
        if axes < self.min_axes { Some(Fault::WorkAxes { work: axes, launch: self.min_axes }) } else { None }
    }

    /// The grid that covers `work`, or with `grid_stride` as much of it as is resident at once.
    #[inline]
    pub const fn grid(&self, work: Extent) -> Result<[u32; 3], Fault> {
        let items = ok!(work.items());
        if let Some(fault) = self.axes_fault(work.axes) {
            return Err(fault);
        }
        if items[0] == 0 || items[1] == 0 || items[2] == 0 {
            return Err(Fault::EmptyWork {});
        }
        let mut grid = [1; 3];
        each!((index, &items) in items.split_at(work.axes as usize).0 => {
            grid[index] = items.div_ceil(self.tile[index]);
            if self.cluster[index] > 1 {
                grid[index] = or!(grid[index].checked_next_multiple_of(self.cluster[index] as u64), u64::MAX);
            }
        });
        if self.grid_stride {
            grid = self.cut_to_resident(grid);
        }
        let grid = ok!(within_limits(grid));
        ok!(self.honours_keys(grid, Some(items)));
        Ok(grid)
    }

    /// Checks a grid that the user computed. The work, where it is known, serves `index`.
    #[inline]
    pub const fn check(&self, grid: [u32; 3], work: Option<Extent>) -> Result<(), Fault> {
        ok!(within_limits([grid[0] as u64, grid[1] as u64, grid[2] as u64]));
        each!((index, &cluster) in &self.cluster => {
            if cluster > 1 && !grid[index].is_multiple_of(cluster) {
                return Err(Fault::PartialCluster { axis: Axis::ALL[index], size: grid[index], cluster });
            }
        });
        let items = match work {
            Some(work) => Some(ok!(work.items())),
            None => None,
        };
        self.honours_keys(grid, items)
    }

    /// Gives whole clusters to x, then what is left to y, then to z.
    const fn cut_to_resident(&self, mut grid: [u64; 3]) -> [u64; 3] {
        let mut clusters_left = match self.resident {
            Some((blocks, _)) => max!(blocks / volume(self.cluster), 1),
            None => u64::MAX,
        };
        each!((index, &cluster) in &self.cluster => {
            let wanted = min!(grid[index], MAX_GRID[index] as u64) / cluster as u64;
            let clusters = max!(min!(wanted, clusters_left), 1);
            clusters_left /= clusters;
            grid[index] = clusters * cluster as u64;
        });
        grid
    }

    /// `cooperative` and `index`.
    #[inline]
    const fn honours_keys(&self, grid: [u32; 3], items: Option<[u64; 3]>) -> Result<(), Fault> {
        if self.cooperative
            && let Some((limit, sms)) = self.resident
            && volume(grid) > limit
        {
            return Err(Fault::NotResident { blocks: volume(grid), limit, sms });
        }
        let Some(limit) = self.max_index else { return Ok(()) };
        each!((index, &axis) in &Axis::ALL => {
            let span = grid[index] as i128 * max!(self.tile[index], self.block[index] as u64) as i128;
            let last = match items {
                // A loop ends only after it has stepped past the work.
                Some(items) if self.grid_stride => items[index] as i128 - 1 + span,
                _ => span - 1,
            };
            if last > limit as i128 {
                return Err(Fault::IndexOverflow { axis, last, limit });
            }
        });
        Ok(())
    }
}

#[inline]
const fn within_limits(grid: [u64; 3]) -> Result<[u32; 3], Fault> {
    each!((index, &size) in &grid => {
        let (axis, limit) = (Axis::ALL[index], MAX_GRID[index]);
        if size == 0 {
            return Err(Fault::EmptyGrid { axis });
        } else if size > limit as u64 {
            return Err(Fault::GridTooLarge { axis, size, limit });
        }
    });
    Ok([grid[0] as u32, grid[1] as u32, grid[2] as u32])
}
