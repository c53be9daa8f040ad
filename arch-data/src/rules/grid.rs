//! How work is cut into blocks, and whether a grid can launch.

use super::fault::Fault::{self, *};
use crate::model::{Axis, MAX_GRID};
use crate::plan::{Case, Extent, Key, Planned};
use crate::util::{axes_of, number, volume};

/// The rule: a site's grid, or the grid for an attribute's `work`, must launch.
pub const fn fits(case: &Case<'_>) -> Option<Fault> {
    if case.is_site() { site_fault(case) } else { work_fault(case) }
}

const fn site_fault(case: &Case<'_>) -> Option<Fault> {
    let mut known_axes = case.spec().lower_bound(Key::GridDim);
    if let (false, Some(cluster)) = (case.spec().knows(Key::GridDim), case.planned.cluster()) {
        // An unknown axis is given as 1, which is no multiple of a cluster.
        each!((axis, &blocks) in &cluster => {
            known_axes[axis] = if known_axes[axis] == 1 { blocks } else { known_axes[axis] };
        });
    }
    match case.planned.tiling(or!(case.block(), [1; 3])).check(known_axes, None) {
        Err(IndexOverflow { .. }) if case.block().is_none() => None,
        Err(fault) => Some(fault),
        Ok(()) => None,
    }
}

const fn work_fault(case: &Case<'_>) -> Option<Fault> {
    let work = some!(case.work());
    some!(case.block());
    match for_constant_work(case) {
        Some(Ok(_) | Err(EmptyWork {})) => None,
        Some(Err(fault)) => Some(fault),
        None if case.spec().knows(Key::PerBlock) => case.planned.own_tiling().axes_fault(work.axes),
        None => None,
    }
}

/// The grid for the attribute's `work`, if that is constant and the block can launch.
pub const fn for_constant_work(case: &Case<'_>) -> Option<Result<[u32; 3], Fault>> {
    let (planned, work) = (&case.planned, some!(case.work()));
    let can_launch = planned.fault(planned.block, planned.dynamic_smem()).is_none();
    if can_launch && planned.spec.knows_all() { Some(planned.own_tiling().grid(work)) } else { None }
}

/// Everything that a launch needs to turn work into a grid, worked out beforehand.
#[derive(Clone, Copy, Debug)]
pub struct Tiling {
    block: [u32; 3],
    /// The items that a block covers. Never 0.
    tile: [u64; 3],
    /// Never 0.
    cluster: [u32; 3],
    /// The blocks that each step of the grid stands for: 1, unless the grid counts clusters.
    blocks_per_cell: u64,
    /// The axes that the work must have.
    min_axes: u32,
    max_index: Option<u32>,
    grid_stride: bool,
    cooperative: bool,
    covers_work: bool,
    /// The blocks that the device holds at once, and its SMs.
    resident: Option<(u64, u32)>,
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
    const fn blocks_for(&self, items: [u64; 3], axes: u32) -> [u64; 3] {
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

    /// The grid that covers `work`, or with `grid_stride` as much of it as is resident at once.
    #[inline(always)]
    pub const fn grid(&self, work: Extent) -> Result<[u32; 3], Fault> {
        let items = ok!(items_of(work));
        if let Some(fault) = self.axes_fault(work.axes) {
            return Err(fault);
        }
        if items[0] == 0 || items[1] == 0 || items[2] == 0 {
            return Err(EmptyWork {});
        }
        let grid = ok!(within_limits(self.blocks_for(items, work.axes)));
        ok!(self.honours_keys(grid, Some(items)));
        Ok(grid)
    }

    /// Checks a grid that the user computed. The work, where it is known, serves `index`.
    #[inline(always)]
    pub const fn check(&self, grid: [u32; 3], work: Option<Extent>) -> Result<(), Fault> {
        ok!(within_limits([grid[0] as u64, grid[1] as u64, grid[2] as u64]));
        each!((index, &cluster) in &self.cluster => {
            if cluster > 1 && !grid[index].is_multiple_of(cluster) {
                return Err(PartialCluster { axis: Axis::ALL[index], size: grid[index], cluster });
            }
        });
        let Some(work) = work else { return self.honours_keys(grid, None) };
        let items = ok!(items_of(work));
        if self.covers_work && items[0] > 0 && items[1] > 0 && items[2] > 0 {
            ok!(self.covers(grid, items, work.axes as usize));
        }
        self.honours_keys(grid, Some(items))
    }

    /// A launch may fold the work's last axis over the axes that the work lacks.
    const fn covers(&self, grid: [u32; 3], items: [u64; 3], axes: usize) -> Result<(), Fault> {
        let mut covered = [1_u64; 3];
        each!((index, &blocks) in &grid => {
            let axis = min!(index, axes.saturating_sub(1));
            covered[axis] = covered[axis].saturating_mul(self.tile[index].saturating_mul(blocks as u64));
        });
        each!((index, &axis) in &Axis::ALL => {
            if covered[index] < items[index] {
                return Err(UncoveredWork { axis, items: items[index], covered: covered[index] });
            }
        });
        Ok(())
    }

    const fn axes_fault(&self, axes: u32) -> Option<Fault> {
        if axes < self.min_axes { Some(WorkAxes { work: axes, launch: self.min_axes }) } else { None }
    }

    /// `cooperative` and `index`.
    #[inline(always)]
    const fn honours_keys(&self, grid: [u32; 3], items: Option<[u64; 3]>) -> Result<(), Fault> {
        if self.cooperative
            && let Some((limit, sms)) = self.resident
            && volume(grid) > limit
        {
            return Err(NotResident { blocks: volume(grid), limit, sms });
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
                return Err(IndexOverflow { axis, last, limit });
            }
        });
        Ok(())
    }
}

#[inline(always)]
const fn items_of(work: Extent) -> Result<[u64; 3], Fault> {
    let mut items = [1; 3];
    each!((index, &size) in &work.sizes => {
        let axis = Axis::ALL[index];
        if size as u128 > u64::MAX as u128 {
            let is_negative = size < 0 && !number::is_marker(size);
            return Err(if is_negative { NegativeWork { axis, size } } else { WorkTooLarge { axis } });
        }
        items[index] = size as u64;
    });
    Ok(items)
}

#[inline(always)]
const fn within_limits(grid: [u64; 3]) -> Result<[u32; 3], Fault> {
    each!((index, &size) in &grid => {
        let (axis, limit) = (Axis::ALL[index], MAX_GRID[index]);
        if size == 0 {
            return Err(EmptyGrid { axis });
        } else if size > limit as u64 {
            return Err(GridTooLarge { axis, size, limit });
        }
    });
    Ok([grid[0] as u32, grid[1] as u32, grid[2] as u32])
}
