//! Changes that would remove a finding. Each is judged like the user's own case before it is offered.

use super::finding::{Finding, Verdict};
use super::review::Review;
use crate::lints::Lint;
use crate::model::{MAX_BLOCK, MAX_REGS, Occupancy, WARP};
use crate::plan::{BlockUse, Case, Key};
use crate::rules::{Remedy, Rule};
use crate::util::{axes_of, volume};

/// A new value for one key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fix {
    pub key: Key,
    pub value: [u32; 3],
    /// A `min_occupancy` that must be written with it, in thousandths.
    pub min_occupancy: Option<u32>,
    /// The occupancy that it gives on the worst target.
    pub(crate) reaches: Option<Occupancy>,
    pub(crate) remedy: Remedy,
}

impl Review<'_> {
    /// The fixes that hold on every target, the likeliest first.
    pub const fn fixes(&self, finding: &Finding) -> [Option<Fix>; 4] {
        let (case, before, mut fixes) = (&self.case, &self.verdict(), [None; 4]);
        let ([first, second, third], accept) = (finding.details.remedies, finding.details.accept);
        // A block of exactly one warp is nearly always deliberate, so the fix that keeps it comes first.
        let remedies =
            if self.is_one_warp() { [accept, first, second, third] } else { [first, second, third, accept] };
        each!((index, &remedy) in &remedies => {
            if let Some(remedy) = remedy && case.spec().knows_kernel() && case.spec().knows(Key::MinOccupancy) {
                fixes[index] = Search { review: self, case, finding, before, remedy }.fix();
            }
        });
        fixes
    }

    /// Whether the block is written, is exactly one warp, and may be all that the kernel is right for.
    pub(crate) const fn is_one_warp(&self) -> bool {
        let (key, is_any) = (self.case.block_key(), self.case.planned.block_use().is_any());
        let has_one = matches!(self.case.spec().dims(key), Some(block) if volume(block) == WARP as u64);
        has_one && !key.is_range() && !is_any
    }
}

/// The search for the numbers of one remedy.
struct Search<'a> {
    review: &'a Review<'a>,
    case: &'a Case<'a>,
    finding: &'a Finding,
    before: &'a Verdict,
    remedy: Remedy,
}

impl Search<'_> {
    const fn fix(&self) -> Option<Fix> {
        let (case, key) = (self.case, self.finding.details.key);
        match self.remedy {
            Remedy::BestBlock | Remedy::SmallerBlock => self.best_block(),
            Remedy::WholeWarps => first!(self.whole_warps(key), self.best_block()),
            Remedy::FewerRegs => match some!(self.largest(Key::Regs, [MAX_REGS, 1, 1], 0)) {
                // ptxas raises a lower `__maxnreg__` to 24, so the kernel would not follow.
                [..24, _, _] => None,
                regs => self.tried(Key::Regs, regs),
            },
            Remedy::Lower => self.lowered(key),
            Remedy::LessSmem => first!(self.tried(Key::Carveout, [100, 1, 1]), self.lowered(case.smem_key())),
            Remedy::MoreSmem(needed) => self.raised(key, needed),
            Remedy::Set(value) if !key.is_range() => self.tried(key, value),
            Remedy::Add(Key::GridStride, _) if case.planned.axis_without_a_loop().is_some() => None,
            // A flag changes how a launcher computes its grid, which is of no use to a site.
            Remedy::Add(key, _) if !case.is_site() => self.tried(key, [1; 3]),
            Remedy::Accept(thousandths) => self.tried(Key::MinOccupancy, [whole_percent(thousandths), 1, 1]),
            _ => None,
        }
    }

    const fn whole_warps(&self, key: Key) -> Option<Fix> {
        let [threads, 1, 1] = some!(self.case.block()) else { return None };
        self.tried(key, [threads.next_multiple_of(WARP), 1, 1])
    }

    const fn best_block(&self) -> Option<Fix> {
        let (case, key) = (self.case, self.case.block_key());
        if !key.is_range() {
            return self.tried(key, reshaped(some!(case.block()), some!(case.best_power_of_two())));
        }
        // For a fault, the range is shortened. For a lint, it is widened to include a better block.
        let [least, most, _] = some!(case.spec().dims(key));
        let range = match (self.finding.rule(), case.best_power_of_two(), case.planned.largest_threads()) {
            (Some(_), _, Some(largest)) => [min!(least, largest), largest, 1],
            (None, Some(best), _) => [min!(least, best), max!(most, best), 1],
            _ => return None,
        };
        self.tried(key, range)
    }

    /// The largest amount of shared memory with which the finding is gone.
    const fn lowered(&self, key: Key) -> Option<Fix> {
        // The end of a range decides whether it can launch, and its start decides its occupancy.
        let axis = (key.is_range() && self.finding.rule().is_some()) as usize;
        self.tried(key, some!(self.largest(key, some!(self.case.spec().dims(key)), axis)))
    }

    /// `value`, lowered on one axis until the finding is gone. To be quick, only the check that made it runs again.
    const fn largest(&self, key: Key, value: [u32; 3], axis: usize) -> Option<[u32; 3]> {
        let size = largest!(size from 0, to value[axis], where {
            self.finding.again(&self.case.with(key, replaced(value, axis, size))).is_none()
        });
        Some(replaced(value, axis, some!(size)))
    }

    /// The smallest amount of shared memory that gives the largest block `needed` bytes.
    const fn raised(&self, key: Key, needed: u64) -> Option<Fix> {
        let (mut value, axis) = (some!(self.case.spec().dims(key)), key.is_range() as usize);
        let threads = volume(some!(self.case.largest_block()));
        let missing = needed - some!(self.case.smem_for(threads)).1;
        let more = if key.is(Key::SmemPerThread) { missing.div_ceil(threads) } else { missing };
        value[axis] = min!(value[axis] as u64 + more, u32::MAX as u64) as u32;
        self.tried(key, value)
    }

    /// The change as a fix, if it removes the finding and brings no error that was not there.
    const fn tried(&self, key: Key, value: [u32; 3]) -> Option<Fix> {
        let (mut changed, is_fault) = (self.review.with(key, value), self.finding.rule().is_some());
        if key.is(self.case.block_key()) && self.may_break_the_kernel(value) {
            return None;
        }
        let reaches = match changed.case.worst() {
            Some((_, occupancy)) if occupancy.blocks() > 0 => Some(occupancy),
            _ => None,
        };
        let mut fix = Fix { key, value, min_occupancy: None, reaches, remedy: self.remedy };
        // Occupancy lints are not reported beside a fault. If one would fire after this fix, the fix includes a
        // `min_occupancy` that silences it.
        if is_fault
            && let Some(occupancy) = &reaches
            && first!(changed.lint(Lint::LowOccupancy), changed.lint(Lint::BetterBlock)).is_some()
        {
            let minimum = whole_percent(occupancy.thousandths());
            (fix.min_occupancy, changed) = (Some(minimum), changed.with(Key::MinOccupancy, [minimum, 1, 1]));
        }
        let after = changed.verdict();
        each!(left in after.findings() => {
            // A finding that was there before has a fix of its own. But for a lint, reject a suggestion that
            // would still give an error on the same key.
            let may_stay = self.before.has_one_like(left) && (is_fault || !left.is_error() || !left.key.is(key));
            if left.is_like(self.finding) || (self.spoils_the_fix(left, key) && !may_stay) {
                return None;
            }
        });
        // A fix for a site can also change the attribute's `block`. A site's verdict leaves out the attribute's
        // faults, so they are checked here.
        let changes_both = key.is(Key::BlockDim) && self.case.spec().has(Key::Block);
        if changes_both && changed.is_site_of_a_faulty_attribute() { None } else { Some(fix) }
    }

    /// Whether the kernel's own code speaks against changing to this block.
    const fn may_break_the_kernel(&self, block: [u32; 3]) -> bool {
        match self.case.planned.block_use() {
            _ if matches!(self.remedy, Remedy::Set(_)) => false,
            // A block that cannot launch has to change, whatever the kernel was written for.
            BlockUse::Fixed => self.finding.rule().is_none(),
            BlockUse::PowerOfTwo => !self.case.block_key().is_range() && !block[0].is_power_of_two(),
            _ => false,
        }
    }

    /// Whether `left`, which is found once `key` is changed, is a reason not to offer that change.
    const fn spoils_the_fix(&self, left: &Finding, key: Key) -> bool {
        match (left.rule(), left.lint) {
            // A fix for `regs` is to compile the kernel again, within the new budget.
            (Some(Rule::RegsBudget), _) => !key.is(Key::Regs),
            (Some(_), _) => true,
            (None, Some(Lint::PartialWarp)) if !key.is(self.case.block_key()) => left.is_error(),
            // A new warning that has no fix of its own is no reason to withhold this fix.
            (None, Some(_)) if !left.is_doubt() && left.details.remedies[0].is_none() => left.is_error(),
            (None, _) => self.finding.rule().is_none() || left.is_error(),
        }
    }
}

/// Thousandths of a percent, rounded down to a whole percent.
const fn whole_percent(thousandths: u32) -> u32 {
    thousandths / 1000 * 1000
}

/// `value` with `size` on one axis. The start of a range comes down with its end.
const fn replaced(mut value: [u32; 3], axis: usize, size: u32) -> [u32; 3] {
    value[axis] = size;
    value[0] = min!(value[0], size);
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
