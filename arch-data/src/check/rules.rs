//! Applies the limits to a case, as far as its values are known, and picks the key to blame.

use super::finding::{Cause, Finding};
use super::launch::Failure;
use super::text::volume;
use super::{Case, Fault, Key};

/// Each rule finds at most one fault, and the faults of two rules are independent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rule {
    RegsBudget,
    StaticSmemBudget,
    StaticSmem,
    Block,
    Smem,
    Cluster,
    Grid,
}

impl Rule {
    pub(crate) const ALL: &[Rule] = {
        use Rule::*;
        &[RegsBudget, StaticSmemBudget, StaticSmem, Block, Smem, Cluster, Grid]
    };
}

impl Case<'_> {
    pub(crate) const fn apply(&self, rule: Rule) -> Option<Finding> {
        let (failure, key) = self.failure(rule);
        let Failure { fault, targets } = some!(failure);
        // The fault of a range is that of its end.
        let axis = if key.is_range() { Some(1) } else { fault.axis() };
        self.placed(Finding { targets, rule: Some(rule), ..Finding::new(Cause::Fault(fault), key, axis) })
    }

    pub(crate) const fn failure(&self, rule: Rule) -> (Option<Failure>, Key) {
        let planned = &self.planned;
        match (rule, self.is_site()) {
            (Rule::Block, true) => (self.site_block(), Key::SiteBlock),
            (Rule::Smem, true) => (self.site_smem(), Key::SiteSmem),
            (Rule::Grid, true) => (planned.everywhere(self.site_grid()), Key::SiteGrid),
            (_, true) => (None, Key::Targets),
            (Rule::RegsBudget, _) => (planned.budget_failure(Key::Regs), Key::Regs),
            (Rule::StaticSmemBudget, _) => (planned.budget_failure(Key::StaticSmem), Key::StaticSmem),
            (Rule::StaticSmem, _) => (planned.static_smem_failure(), Key::StaticSmem),
            (Rule::Block, _) => (self.attribute_block(), self.block_key()),
            (Rule::Smem, _) => (self.attribute_smem(), self.smem_key()),
            (Rule::Cluster, _) => (planned.cluster_failure(), Key::Cluster),
            (Rule::Grid, _) => (planned.everywhere(self.work_fault()), Key::Work),
        }
    }

    /// The key that sets the block.
    pub(crate) const fn block_key(&self) -> Key {
        match self.planned.spec.has(Key::BlockRange) {
            _ if self.is_site() => Key::SiteBlock,
            true => Key::BlockRange,
            false => Key::Block,
        }
    }

    /// The key that asks for the most shared memory.
    pub(crate) const fn smem_key(&self) -> Key {
        let spec = &self.planned.spec;
        let flat = or!(spec.smem_bounds(), (0, 0)).1 as u64;
        let dynamic = spec.dynamic_smem(volume(self.planned.block_bounds().1)).1;
        match spec.has(Key::SmemRange) {
            _ if self.is_site() => Key::SiteSmem,
            _ if dynamic == 0 => Key::StaticSmem,
            _ if dynamic - flat > flat => Key::SmemPerThread,
            true => Key::SmemRange,
            false => Key::Smem,
        }
    }

    /// The block that is judged, if it is known. For a range, its best member.
    pub(crate) const fn block(&self) -> Option<[u32; 3]> {
        let spec = &self.planned.spec;
        if self.is_site() {
            spec.dims(Key::SiteBlock)
        } else if spec.dims(Key::Block).is_some() || spec.knows_kernel() {
            Some(self.planned.block)
        } else {
            None
        }
    }

    /// The block that must fit, if it is known. For a range, its end.
    const fn largest_block(&self) -> Option<[u32; 3]> {
        match self.planned.spec.dims(Key::BlockRange) {
            Some([_, most, _]) => Some([most, 1, 1]),
            None => self.block(),
        }
    }

    const fn attribute_block(&self) -> Option<Failure> {
        match self.largest_block() {
            Some(block) => self.planned.block_failure(block),
            None => self.planned.partial_block_failure(some!(self.planned.spec.lower_bound(Key::Block))),
        }
    }

    const fn site_block(&self) -> Option<Failure> {
        match self.block() {
            Some(block) => self.planned.site_block_failure(block),
            None => self.planned.partial_block_failure(some!(self.planned.spec.lower_bound(Key::SiteBlock))),
        }
    }

    const fn attribute_smem(&self) -> Option<Failure> {
        let spec = &self.planned.spec;
        if !spec.knows_smem() || self.planned.static_smem_failure().is_some() {
            return None;
        }
        let threads = match spec.has(Key::SmemPerThread) {
            // Bytes for each thread of a block that is too large are a fault of the block.
            true if self.planned.partial_block_failure(some!(self.largest_block())).is_some() => 0,
            true => volume(some!(self.largest_block())),
            false => 0,
        };
        self.planned.smem_failure(spec.dynamic_smem(threads).1)
    }

    const fn site_smem(&self) -> Option<Failure> {
        let (spec, bytes) = (&self.planned.spec, some!(self.planned.spec.get(Key::SiteSmem)));
        if !spec.knows_smem() || self.planned.static_smem_failure().is_some() {
            return None;
        }
        // An unknown block may be the largest there is.
        let threads = volume(or!(self.block(), [crate::limits::MAX_THREADS, 1, 1]));
        self.planned.site_smem_failure(threads, bytes)
    }

    const fn site_grid(&self) -> Option<Fault> {
        let spec = &self.planned.spec;
        let mut known_axes = some!(spec.lower_bound(Key::SiteGrid));
        if let (false, Some(cluster)) = (spec.knows(&[Key::SiteGrid]), self.planned.cluster()) {
            // An unknown axis is given as 1, which is no multiple of a cluster.
            each!((axis, &blocks) in &cluster => {
                known_axes[axis] = if known_axes[axis] == 1 { blocks } else { known_axes[axis] };
            });
        }
        match self.planned.tiling(or!(self.block(), [1; 3])).check(known_axes, None) {
            Err(Fault::IndexOverflow { .. }) if self.block().is_none() => None,
            Err(fault) => Some(fault),
            Ok(()) => None,
        }
    }

    const fn work_fault(&self) -> Option<Fault> {
        let work = some!(self.work);
        some!(self.block());
        match self.work_grid() {
            Some(Ok(_) | Err(Fault::EmptyWork {})) => None,
            Some(Err(fault)) => Some(fault),
            None if self.planned.spec.knows(&[Key::PerBlock]) => {
                self.planned.own_tiling().axes_fault(work.axes)
            }
            None => None,
        }
    }

    /// The grid of constant work, in a plan that can launch.
    pub(crate) const fn work_grid(&self) -> Option<Result<[u32; 3], Fault>> {
        let planned = &self.planned;
        if !planned.spec.knows(Key::ALL) || planned.fault(planned.block, planned.dynamic_smem()).is_some() {
            return None;
        }
        Some(planned.own_tiling().grid(some!(self.work)))
    }
}
