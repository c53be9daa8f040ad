//! Launches that can run, but probably not as their author meant.

use super::finding::{Cause, Finding};
use super::launch::target_bit;
use super::text::{Percent, volume};
use super::{Case, Key, Level, Lint, Target};
use crate::limits::{DEFAULT_SMEM, WARP};
use crate::{Occupancy, Resource};

const DEFAULT_MIN_OCCUPANCY: u32 = 50_000;

impl<'a> Case<'a> {
    pub(crate) const fn lint(&self, lint: Lint) -> Option<Finding> {
        if let Level::Allow = self.level_of(lint) {
            return None;
        }
        let finding = match lint {
            Lint::LowOccupancy => self.low_occupancy(),
            Lint::BetterBlock => self.better_block(),
            Lint::PartialWarp => self.partial_warp(),
            Lint::SmallGrid => self.small_grid(),
            Lint::NeedsOptIn => self.needs_opt_in(),
            Lint::Spills => self.spills(),
            // Only the macro sees whether `PLAN.check` does.
            Lint::UncheckedSite => None,
        };
        self.levelled(Finding { lint: Some(lint), ..some!(finding) })
    }

    /// An `unchecked_site` that the macro found.
    pub const fn unchecked(&self, cause: Cause, key: Key) -> Option<Finding> {
        let (lint, level) = (Some(Lint::UncheckedSite), self.level_of(Lint::UncheckedSite));
        if let Level::Allow = level {
            None
        } else {
            Some(Finding { lint, level, ..Finding::new(cause, key, None) })
        }
    }

    pub(crate) const fn min_occupancy(&self) -> u32 {
        or!(self.planned.spec.get(Key::MinOccupancy), DEFAULT_MIN_OCCUPANCY)
    }

    /// A figure that was printed, and so rounded, passes when it is typed back.
    pub(crate) const fn is_low(&self, occupancy: &Occupancy) -> bool {
        max!(occupancy.thousandths(), Percent::of(occupancy).0) < self.min_occupancy()
    }

    /// The dynamic bytes that a block is judged with. A range is judged by its best member.
    pub(crate) const fn smem_for(&self, threads: u64) -> Option<u64> {
        match self.is_site() {
            true => Some(some!(self.planned.spec.get(Key::SiteSmem)) as u64),
            false => Some(self.planned.spec.dynamic_smem(threads).0),
        }
    }

    /// The occupancy on the worst target, if all that it depends on is known.
    pub(crate) const fn worst(&self) -> Option<(&'a Target, Occupancy)> {
        if !self.planned.spec.knows_kernel() {
            return None;
        }
        let threads = self.judged_threads();
        Some(self.planned.worst(some!(threads), some!(self.smem_for(some!(threads)))))
    }

    /// The threads of the block; where both it and `smem` are ranges, of the best pair.
    const fn judged_threads(&self) -> Option<u64> {
        let spec = &self.planned.spec;
        match spec.dims(Key::SmemRange) {
            Some([least, ..]) if !self.is_site() && spec.has(Key::BlockRange) => {
                Some(volume(self.with(Key::Smem, [least, 1, 1]).planned.block))
            }
            _ => Some(volume(some!(self.block()))),
        }
    }

    /// The best power of two for the block. Among equals, the nearest to the present one.
    pub(crate) const fn best_power_of_two(&self) -> Option<u32> {
        let present = volume(some!(self.block()));
        let (mut threads, mut best, mut best_score) = (WARP, None, 0);
        while threads <= self.planned.suggestion_limit(present) {
            if let Some(score) = self.planned.score(threads, or!(self.smem_for(threads as u64), 0))
                && (!self.is_site() || self.planned.range_fault(threads as i128).is_none())
            {
                let nearer = present.abs_diff(threads as u64) < present.abs_diff(or!(best, 0) as u64);
                if score > best_score || (score == best_score && nearer) {
                    (best, best_score) = (Some(threads), score);
                }
            }
            threads *= 2;
        }
        best
    }

    const fn best_occupancy(&self) -> Option<Occupancy> {
        let threads = some!(self.best_power_of_two()) as u64;
        Some(self.planned.worst(threads, some!(self.smem_for(threads))).1)
    }

    const fn low_occupancy(&self) -> Option<Finding> {
        let (target, occupancy) = some!(self.worst());
        if !self.is_low(&occupancy) || !self.planned.spec.knows(&[Key::MinOccupancy]) {
            return None;
        }
        let threads = some!(self.judged_threads());
        let mut targets = 0;
        each!((index, target) in self.planned.targets => {
            if self.is_low(&self.planned.occupancy_on(target, threads, some!(self.smem_for(threads)))) {
                targets |= target_bit(index);
            }
        });
        let cause = Cause::LowOccupancy { cc: target.cc, occupancy };
        Some(Finding { targets, ..Finding::new(cause, self.key_that_limits(&occupancy), None) })
    }

    /// The block if another would do, or else the key of the scarcest resource.
    const fn key_that_limits(&self, occupancy: &Occupancy) -> Key {
        let spec = &self.planned.spec;
        let block_would_do = matches!(self.best_occupancy(), Some(best) if !self.is_low(&best));
        let key = match occupancy.ranking()[0] {
            _ if block_would_do => self.block_key(),
            Resource::SharedMemory if self.is_site() && matches!(self.smem_for(0), Some(0)) => Key::SiteBlock,
            Resource::SharedMemory => self.smem_key(),
            Resource::Registers if !self.is_site() => Key::Regs,
            Resource::Barriers if !self.is_site() => Key::Barriers,
            _ => self.block_key(),
        };
        match spec.has(key) {
            true => key,
            false if spec.has(Key::MaxThreads) => Key::MaxThreads,
            false => Key::MinOccupancy,
        }
    }

    const fn better_block(&self) -> Option<Finding> {
        let spec = &self.planned.spec;
        if spec.has(Key::MinOccupancy) || !spec.has(self.block_key()) {
            return None;
        }
        let (target, occupancy) = some!(self.worst());
        // Low occupancy has been reported, or allowed on purpose.
        let asked_for =
            self.written_level(Lint::BetterBlock).is_some() && self.lint(Lint::LowOccupancy).is_none();
        if self.is_low(&occupancy) && !asked_for {
            return None;
        }
        let best = some!(self.best_occupancy());
        if 4 * occupancy.warps() * best.max_warps() >= 3 * best.warps() * occupancy.max_warps() {
            return None;
        }
        Some(Finding::new(Cause::BetterBlock { cc: target.cc, occupancy, best }, self.block_key(), None))
    }

    const fn partial_warp(&self) -> Option<Finding> {
        let threads = volume(some!(self.planned.spec.dims(self.block_key()))) as u32;
        if self.block_key().is_range() || threads.is_multiple_of(WARP) {
            return None;
        }
        Some(Finding::new(Cause::PartialWarp { threads }, self.block_key(), None))
    }

    const fn small_grid(&self) -> Option<Finding> {
        let sms = some!(self.planned.spec.get(Key::Sms));
        let (grid, key) = match self.work_grid() {
            _ if self.is_site() => (some!(self.planned.spec.dims(Key::SiteGrid)), Key::SiteGrid),
            Some(Ok(grid)) => (grid, Key::Work),
            _ => return None,
        };
        let blocks = volume(grid);
        if blocks < sms as u64 {
            Some(Finding::new(Cause::SmallGrid { blocks, sms }, key, None))
        } else {
            None
        }
    }

    const fn needs_opt_in(&self) -> Option<Finding> {
        let spec = &self.planned.spec;
        let dynamic = match self.is_site() {
            true => some!(spec.get(Key::SiteSmem)) as u64,
            false if spec.has(Key::Configures) => spec.dynamic_smem(volume(self.planned.block_bounds().1)).1,
            false => 0,
        };
        if dynamic == 0 || spec.has(Key::OptsIn) || !spec.knows_smem() {
            return None;
        }
        let mut bytes = 0;
        each!(target in self.planned.targets => {
            bytes = max!(bytes, dynamic + target.static_smem(spec) as u64);
        });
        if bytes > DEFAULT_SMEM as u64 {
            Some(Finding::new(Cause::NeedsOptIn { bytes }, self.smem_key(), None))
        } else {
            None
        }
    }

    const fn spills(&self) -> Option<Finding> {
        let mut finding = None;
        each!((index, target) in self.planned.targets => {
            if let Some(compiled) = &target.compiled
                && compiled.spills
                && !self.is_site()
            {
                let cause = Cause::Spills { cc: target.cc, stack_bytes: compiled.stack_bytes };
                let first = or!(finding, Finding::new(cause, Key::Targets, None));
                finding = Some(Finding { targets: first.targets | target_bit(index), ..first });
            }
        });
        finding
    }
}
