//! Changes that would remove a finding. Each is judged like the user's own case before it is offered.

use super::finding::{Cause, Finding, Verdict};
use super::rules::Rule;
use super::text::{axes_of, volume};
use super::{Case, Fault, Key, Level, Lint};
use crate::limits::{MAX_BLOCK, MAX_REGS, MAX_THREADS, WARP};
use crate::{Occupancy, Resource};

/// A new value for one key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fix {
    pub key: Key,
    pub value: [u32; 3],
    /// A `min_occupancy` that must be written with it, in thousandths.
    pub min_occupancy: Option<u32>,
    /// The occupancy that it gives on the worst target.
    pub reaches: Option<Occupancy>,
}

const NONE: [Option<Fix>; 4] = [None; 4];

impl Case<'_> {
    /// The fixes that hold on every target, the likeliest first.
    pub const fn fixes(&self, finding: &Finding) -> [Option<Fix>; 4] {
        if !self.planned.spec.knows_kernel() || !self.planned.spec.knows(&[Key::MinOccupancy]) {
            return NONE;
        }
        let search = Search { case: self, finding, before: self.judge() };
        match finding.cause {
            Cause::Fault(fault) => search.for_fault(fault),
            Cause::LowOccupancy { occupancy, .. } => search.for_low_occupancy(&occupancy),
            Cause::BetterBlock { occupancy, .. } => {
                [search.best_block(), None, None, search.accept(&occupancy)]
            }
            Cause::PartialWarp { threads } => [search.whole_warps(threads), None, None, None],
            _ => NONE,
        }
    }

    /// The largest 1-D block that fits.
    pub(crate) const fn largest_threads(&self) -> Option<u32> {
        largest!(threads from 1, to MAX_THREADS, where {
            let smem = if self.is_site() { 0 } else { self.planned.spec.dynamic_smem(threads as u64).1 };
            self.planned.fault([threads, 1, 1], 0).is_none()
                && (!self.planned.spec.has(Key::SmemPerThread) || self.planned.smem_failure(smem).is_none())
        })
    }
}

struct Search<'a> {
    case: &'a Case<'a>,
    finding: &'a Finding,
    before: Verdict,
}

impl Search<'_> {
    const fn for_fault(&self, fault: Fault) -> [Option<Fix>; 4] {
        let (spec, key) = (&self.case.planned.spec, self.finding.key);
        let (first, second) = match fault {
            Fault::EmptyBlock { .. }
            | Fault::BlockTooLarge { .. }
            | Fault::TooManyThreads { .. }
            | Fault::LaunchBounds { .. }
            | Fault::BlockOutOfRange { .. } => (self.best_block(), None),
            Fault::Registers { .. } => (self.best_block(), self.fewer_regs()),
            Fault::RequiredBlock { required: block, .. } | Fault::BlockMismatch { planned: block, .. } => {
                (if key.is_range() { None } else { self.tried(self.case.block_key(), block) }, None)
            }
            Fault::SharedMemory { .. } if spec.has(Key::SmemPerThread) && !self.case.is_site() => {
                (self.best_block(), self.lowered(key))
            }
            Fault::SharedMemory { .. } | Fault::SmemOutOfRange { .. } | Fault::StaticSharedMemory { .. } => {
                (self.lowered(key), None)
            }
            Fault::RegsOverBudget { used, .. } | Fault::StaticSmemOverBudget { used, .. } => {
                (self.tried(key, [used, 1, 1]), None)
            }
            Fault::RequiredCluster { required, .. } => (self.tried(Key::Cluster, required), None),
            Fault::ClusterTooLarge { .. } => (self.tried(Key::NonPortableCluster, [1; 3]), None),
            Fault::GridTooLarge { .. } | Fault::NotResident { .. } if !self.case.is_site() => {
                (self.tried(Key::GridStride, [1; 3]), None)
            }
            _ => (None, None),
        };
        [first, second, None, None]
    }

    const fn for_low_occupancy(&self, occupancy: &Occupancy) -> [Option<Fix>; 4] {
        let regs = if occupancy.is_limited_by(Resource::Registers) { self.fewer_regs() } else { None };
        let smem = match occupancy.is_limited_by(Resource::SharedMemory) {
            true if self.case.planned.spec.has(Key::Carveout) => {
                first!(self.tried(Key::Carveout, [100, 1, 1]), self.lowered(self.case.smem_key()))
            }
            true => self.lowered(self.case.smem_key()),
            false => None,
        };
        [self.best_block(), regs, smem, self.accept(occupancy)]
    }

    const fn best_block(&self) -> Option<Fix> {
        let (case, key) = (self.case, self.case.block_key());
        if !key.is_range() {
            return self.tried(key, reshaped(some!(case.block()), some!(case.best_power_of_two())));
        }
        let [least, most, _] = some!(case.planned.spec.dims(key));
        let (least, most) = match self.finding.rule {
            Some(_) => (least, some!(case.largest_threads())),
            None => {
                (min!(least, some!(case.best_power_of_two())), max!(most, some!(case.best_power_of_two())))
            }
        };
        self.tried(key, [min!(least, most), most, 1])
    }

    const fn whole_warps(&self, threads: u32) -> Option<Fix> {
        let rounded = match some!(self.case.block()) {
            [_, 1, 1] => self.tried(self.case.block_key(), [threads.next_multiple_of(WARP), 1, 1]),
            _ => None,
        };
        first!(rounded, self.best_block())
    }

    const fn fewer_regs(&self) -> Option<Fix> {
        let regs = largest!(regs from 1, to MAX_REGS, where self.is_gone(Key::Regs, [regs, 1, 1]));
        // ptxas raises a lower `-maxrregcount` to 24, so the kernel would not follow.
        if some!(regs) < 24 { None } else { self.tried(Key::Regs, [some!(regs), 1, 1]) }
    }

    /// The largest value of a shared-memory key with which the finding is gone.
    const fn lowered(&self, key: Key) -> Option<Fix> {
        let present = some!(self.case.planned.spec.dims(key));
        // A range fails by its end, but is judged for occupancy by its start.
        let axis = (key.is_range() && self.finding.rule.is_some()) as usize;
        let bytes =
            largest!(bytes from 0, to present[axis], where self.is_gone(key, replaced(present, axis, bytes)));
        self.tried(key, replaced(present, axis, some!(bytes)))
    }

    const fn accept(&self, occupancy: &Occupancy) -> Option<Fix> {
        self.tried(Key::MinOccupancy, [whole_percent(occupancy), 1, 1])
    }

    /// A quick test for searches: only the check that made the finding runs again.
    const fn is_gone(&self, key: Key, value: [u32; 3]) -> bool {
        let changed = self.case.with(key, value);
        match (self.finding.rule, self.finding.lint) {
            (Some(rule), _) => changed.failure(rule).0.is_none(),
            (None, Some(lint)) => changed.lint(lint).is_none(),
            (None, None) => false,
        }
    }

    /// The change as a fix, if it removes the finding and brings no error that was not there.
    const fn tried(&self, key: Key, value: [u32; 3]) -> Option<Fix> {
        let mut changed = self.case.with(key, value);
        let reaches = match changed.worst() {
            Some((_, occupancy)) if occupancy.blocks() > 0 => Some(occupancy),
            _ => None,
        };
        let mut fix = Fix { key, value, min_occupancy: None, reaches };
        // A fault hides the occupancy lints, and they would be the user's next error.
        if self.finding.rule.is_some()
            && let Some(occupancy) = &reaches
            && first!(changed.lint(Lint::LowOccupancy), changed.lint(Lint::BetterBlock)).is_some()
        {
            fix.min_occupancy = Some(whole_percent(occupancy));
            changed = changed.with(Key::MinOccupancy, [whole_percent(occupancy), 1, 1]);
        }
        let after = changed.judge();
        each!(finding in after.findings() => {
            // Another fault has a fix of its own, but a lint's fix must not leave its very token an error.
            let may_stay = self.before.has_one_like(finding)
                && !(self.finding.rule.is_none() && finding.is_error() && finding.key.is(key));
            if finding.is_like(self.finding) || (self.blocks_the_fix(finding, key) && !may_stay) {
                return None;
            }
        });
        // A site's fix can change the attribute, whose own faults a site does not report.
        let planned = &changed.planned;
        if changed.is_site()
            && planned.spec.has(Key::Block)
            && planned.fault(planned.block, planned.dynamic_smem()).is_some()
        {
            return None;
        }
        Some(fix)
    }

    const fn blocks_the_fix(&self, finding: &Finding, key: Key) -> bool {
        match (finding.rule, finding.lint) {
            // This fix is to compile the kernel again, within the new budget.
            (Some(Rule::RegsBudget), _) => !key.is(Key::Regs),
            (Some(_), _) => true,
            // What another block cannot mend is no reason to withhold one.
            (None, Some(Lint::Spills | Lint::NeedsOptIn | Lint::SmallGrid)) => {
                matches!(finding.level, Level::Deny)
            }
            (None, Some(Lint::PartialWarp)) if !key.is(self.case.block_key()) => {
                matches!(finding.level, Level::Deny)
            }
            (None, _) => self.finding.rule.is_none() || matches!(finding.level, Level::Deny),
        }
    }
}

/// An occupancy rounded down to a whole percent, in thousandths.
const fn whole_percent(occupancy: &Occupancy) -> u32 {
    occupancy.thousandths() / 1000 * 1000
}

const fn replaced(mut value: [u32; 3], axis: usize, bytes: u32) -> [u32; 3] {
    value[axis] = bytes;
    value[0] = min!(value[0], bytes);
    value
}

/// A block of `threads`, a power of two, as near in shape to `block` as halving and doubling get.
const fn reshaped(block: [u32; 3], threads: u32) -> [u32; 3] {
    let axes = block.split_at(axes_of(block) as usize).0;
    let mut shape = [1; 3];
    each!((axis, &size) in axes => {
        shape[axis] = 1 << min!(max!(size, 1), MAX_BLOCK[axis]).ilog2();
    });
    while volume(shape) != threads as u64 {
        let shrink = volume(shape) > threads as u64;
        let mut pick = 0;
        each!((axis, _) in axes => {
            if (shrink && shape[axis] >= shape[pick]) || (!shrink && shape[axis] < shape[pick]) {
                pick = axis;
            }
        });
        shape[pick] = if shrink { shape[pick] / 2 } else { shape[pick] * 2 };
    }
    shape
}
