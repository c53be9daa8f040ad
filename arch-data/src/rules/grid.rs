//! Whether a grid can launch, and whether work gives one that can. `tiling.rs` computes the grid.

use super::rule::{Details, Hit, Remedy};
use super::tiling::Tiling;
use super::{block, memory};
use crate::model::limits::{Axis, MAX_GRID};
use crate::plan::case::{Case, Token};
use crate::plan::extent::Extent;
use crate::plan::key::Key;
use crate::plan::site::{Field, Site};
use crate::util::dims::volume;
use crate::util::number;
use crate::util::text::Count;
use GridFault::*;

faults! {
    $ GridFault, grid_faults;

    /// The work has no items, and no `LaunchConfig` means "nothing".
    EmptyWork {} => ("the work is empty, so there is no grid to launch");

    /// The work is negative.
    NegativeWork {
        /// The axis at fault.
        axis: Axis,
        /// The items asked for.
        size: i128,
    } => ("work ", axis, " is ", size, ", under the limit of 0");

    /// The work does not fit 64 bits, or the arithmetic in `work` divides by zero.
    WorkTooLarge {
        /// The axis at fault.
        axis: Axis,
    } => ("work ", axis, " is over the limit of ", u64::MAX, ", or divides by zero");

    /// The work has fewer axes than the block, so each item would run many times.
    WorkAxes {
        /// The axes of the work.
        work: u32,
        /// The axes of the block or cluster.
        launch: u32,
    } => (
        "the work has ", work, if work == 1 { " axis" } else { " axes" }, " but the launch has ", launch,
        ", so each item would run many times"
    );

    /// An axis of the grid is 0.
    EmptyGrid {
        /// The axis at fault.
        axis: Axis,
    } => ("grid ", axis, " is 0, but every axis needs at least 1 block");

    /// An axis of the grid is over its limit.
    GridTooLarge {
        /// The axis at fault.
        axis: Axis,
        /// The blocks on that axis.
        size: u64,
        /// The most blocks that it can have.
        limit: u32,
    } => ("grid ", axis, " would be ", size, " blocks, over the limit of ", limit);

    /// An index would not fit its type: the one given as `index`, or the one that the lock has.
    IndexOverflow {
        /// The axis at fault.
        axis: Axis,
        /// The last index that a thread would compute.
        last: i128,
        /// The largest value of the type.
        limit: u32,
    } => (
        "the last index on ", axis, " would be ", last, ", over the limit of ", limit, " for the kernel's `",
        if limit == u32::MAX { "u32" } else { "i32" }, "` index"
    );

    /// A cooperative grid cannot be resident all at once.
    NotResident {
        /// The blocks of the grid.
        blocks: u64,
        /// The blocks that the device holds at once.
        limit: u64,
        /// The SMs of the device.
        sms: u32,
    } => (
        "a cooperative grid of ", blocks, " blocks is over the limit of ", limit, " that ",
        Count(sms as u64, "SM"), " can hold at once"
    );

    /// With `covers_work`, the grid leaves some of the work out.
    UncoveredWork {
        /// The axis at fault.
        axis: Axis,
        /// The items of the work on that axis.
        items: u64,
        /// The items that the grid covers.
        covered: u64,
    } => ("the grid covers ", covered, " of the ", items, " items of work on ", axis);

    /// The grid is no multiple of the cluster.
    PartialCluster {
        /// The axis at fault.
        axis: Axis,
        /// The blocks of the grid on that axis.
        size: u32,
        /// The blocks of the cluster on that axis.
        cluster: u32,
    } => ("grid ", axis, " is ", Count(size as u64, "block"), ", which is no multiple of the cluster's ", cluster);
}

impl GridFault {
    pub(crate) const fn details(&self) -> Details {
        const STRIDE: Remedy = Remedy::Add(Key::GridStride, "if the kernel loops over its work, add ");
        let details = Details::NONE;
        match *self {
            EmptyWork {} | NegativeWork { .. } | WorkTooLarge { .. } => details,
            WorkAxes { .. } => {
                details.advice("give `work` each axis, or say what a block covers with `per_block`")
            }
            EmptyGrid { axis }
            | IndexOverflow { axis, .. }
            | PartialCluster { axis, .. }
            | UncoveredWork { axis, .. } => details.axis(axis),
            GridTooLarge { axis, .. } => details.axis(axis).remedy(STRIDE),
            NotResident { .. } => details.remedy(STRIDE),
        }
    }
}

/// The rule: a site's grid, or the grid for an attribute's `work`, must launch.
pub const fn fits(case: &Case<'_>) -> Option<Hit<GridFault>> {
    let (fault, token) = match &case.site {
        Some(site) => (site_fault(case, site), Token::Field(Field::Grid)),
        None => (work_fault(case), Token::Key(Key::Work)),
    };
    Hit::blame(Hit::everywhere(case.planned.targets, fault), token)
}

const fn site_fault(case: &Case<'_>, site: &Site) -> Option<GridFault> {
    let grid = site.slot(Field::Grid);
    let mut known_axes = some!(grid.lower_bound());
    if let (None, Some(cluster)) = (grid.known(), case.planned.cluster()) {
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

const fn work_fault(case: &Case<'_>) -> Option<GridFault> {
    let work = some!(case.work());
    some!(case.block());
    match for_constant_work(case) {
        Some(Ok(_) | Err(EmptyWork {})) => None,
        Some(Err(fault)) => Some(fault),
        None if case.spec().knows(&[Key::PerBlock]) => case.planned.own_tiling().axes_fault(work.axes),
        None => None,
    }
}

/// The grid for the attribute's `work`, if that is constant and the block can launch.
pub const fn for_constant_work(case: &Case<'_>) -> Option<Result<[u32; 3], GridFault>> {
    let (planned, work) = (&case.planned, some!(case.work()));
    let can_launch = block::on_targets(planned, planned.block).is_none()
        && memory::on_targets(planned, planned.dynamic_smem()).is_none();
    if can_launch && planned.spec.knows(Key::ALL) { Some(planned.own_tiling().grid(work)) } else { None }
}

impl Tiling {
    /// The grid that covers `work`, or with `grid_stride` as much of it as is resident at once.
    #[inline(always)]
    pub const fn grid(&self, work: Extent) -> Result<[u32; 3], GridFault> {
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
    pub const fn check(&self, grid: [u32; 3], work: Option<Extent>) -> Result<(), GridFault> {
        ok!(within_limits([grid[0] as u64, grid[1] as u64, grid[2] as u64]));
        each!((index, &cluster) in &self.cluster => {
            if cluster > 1 && !grid[index].is_multiple_of(cluster) {
                return Err(PartialCluster { axis: Axis::ALL[index], size: grid[index], cluster });
            }
        });
        let items = match work {
            Some(work) => Some(ok!(items_of(work))),
            None => None,
        };
        if let (true, Some(items), Some(work)) = (self.covers_work, items, work) {
            ok!(self.covers(grid, items, work.axes as usize));
        }
        self.honours_keys(grid, items)
    }

    /// A launch may fold the work's last axis over the axes that the work lacks.
    const fn covers(&self, grid: [u32; 3], items: [u64; 3], axes: usize) -> Result<(), GridFault> {
        let mut covered = [1_u64; 3];
        each!((index, &blocks) in &grid => {
            let axis = min!(index, axes.saturating_sub(1));
            covered[axis] = covered[axis].saturating_mul(self.tile[index].saturating_mul(blocks as u64));
        });
        each!((index, &axis) in &Axis::ALL => {
            if covered[index] < items[index] && items[0] > 0 && items[1] > 0 && items[2] > 0 {
                return Err(UncoveredWork { axis, items: items[index], covered: covered[index] });
            }
        });
        Ok(())
    }

    #[inline]
    const fn axes_fault(&self, axes: u32) -> Option<GridFault> {
        if axes < self.min_axes { Some(WorkAxes { work: axes, launch: self.min_axes }) } else { None }
    }

    /// `cooperative` and `index`.
    #[inline(always)]
    const fn honours_keys(&self, grid: [u32; 3], items: Option<[u64; 3]>) -> Result<(), GridFault> {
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
const fn items_of(work: Extent) -> Result<[u64; 3], GridFault> {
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
const fn within_limits(grid: [u64; 3]) -> Result<[u32; 3], GridFault> {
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
