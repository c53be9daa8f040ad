//! One thing to judge: an attribute, or an attribute with one launch site.

use super::compiled::BlockUse;
use super::key::Key;
use super::planned::Planned;
use super::site::{Field, Place};
use super::spec::{Entry, Extent, Spec};
use super::target::Target;
use crate::model::{BlockSearch, Occupancy, USUAL_THREADS};
use crate::util::volume;

/// What the macro has seen the annotated item do, beyond its numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// It opts in to large shared memory, or has `bind` do that.
    pub opts_in: bool,
    /// It launches what `PLAN.config` computes.
    pub configures: bool,
    /// The attribute makes the launcher, so a launch has nothing that the keys do not say.
    pub is_launcher: bool,
    /// It launches through cudarc's builder, and never cooperatively.
    pub launches_plainly: bool,
    /// It has a `from`, whose lock may be stale and so give no figures.
    pub has_from: bool,
    /// That lock is of a version that can be wrong about what a kernel assumes.
    pub has_old_lock: bool,
    /// It neither writes a `block` nor uses the one that is chosen for it.
    pub ignores_block: bool,
    /// The config of this site passes through a check before it is launched.
    pub is_checked: bool,
    /// Run time computes the block's x, in a way that may not give a power of two.
    pub may_be_uneven: bool,
    /// For a site's block and for its grid, a bit for each axis that is written as a run-time value.
    pub run_time_axes: (u8, u8),
    /// The site writes its own grid, and no name in it has "cluster" in it.
    pub counts_blocks: bool,
}

impl Usage {
    /// Whether the keys alone make the launch.
    pub(crate) const fn launches_the_plan(&self) -> bool {
        self.is_launcher || self.configures
    }

    /// Whether the macro generates the launch, for a kernel whose facts it can trust. A known mistake is then an
    /// error.
    pub const fn is_strict(&self) -> bool {
        self.is_launcher && self.has_from && !self.has_old_lock
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Case<'a> {
    pub(crate) planned: Planned<'a>,
    pub(crate) entries: &'a [Entry<'a>],
    pub(crate) place: Place,
    pub(crate) usage: Usage,
}

impl<'a> Case<'a> {
    pub const fn planned(&self) -> &Planned<'a> {
        &self.planned
    }

    pub(crate) const fn spec(&self) -> &Spec {
        &self.planned.spec
    }

    pub(crate) const fn is_site(&self) -> bool {
        self.spec().has(Key::BlockDim)
    }

    /// The case of a site's attribute alone.
    pub(crate) const fn without_the_site(&self) -> Self {
        let mut spec = self.planned.spec;
        each!(field in &Field::ALL => { spec.remove(field.key()) });
        Case { planned: Planned::new(self.planned.targets, spec), place: Place::Straight, ..*self }
    }

    /// The same case, with the same block, on one of its targets.
    pub(crate) const fn on(&self, target: &'a Target) -> Self {
        Case { planned: Planned { targets: core::slice::from_ref(target), ..self.planned }, ..*self }
    }

    /// The written `work`, which may need more than the 32 bits of a `Spec`.
    pub(crate) const fn work(&self) -> Option<Extent> {
        each!(&(key, numbers) in self.entries => {
            if key.is(Key::Work) {
                return Some(Extent::new(numbers));
            }
        });
        None
    }

    /// The same case with one value changed, and the block chosen anew.
    pub(crate) const fn with(&self, key: Key, value: [u32; 3]) -> Self {
        let mut spec = self.planned.spec;
        spec.set_dims(key, value);
        // A site must have the written block, so the two change together.
        if key.is(Key::BlockDim) && spec.has(Key::Block) {
            spec.set_dims(Key::Block, value);
        }
        Case { planned: Planned::new(self.planned.targets, spec), ..*self }
    }

    /// The key that sets the block.
    pub(crate) const fn block_key(&self) -> Key {
        match self.spec().has(Key::BlockRange) {
            _ if self.is_site() => Key::BlockDim,
            true => Key::BlockRange,
            false => Key::Block,
        }
    }

    /// The key that asks for the most shared memory.
    pub(crate) const fn smem_key(&self) -> Key {
        if self.is_site() || self.planned.most_smem() > 0 { self.dynamic_smem_key() } else { Key::StaticSmem }
    }

    pub(crate) const fn dynamic_smem_key(&self) -> Key {
        let flat = self.spec().dynamic_smem(0).1;
        match self.spec().has(Key::SmemRange) {
            _ if self.is_site() => Key::SharedMemBytes,
            _ if self.planned.most_smem() - flat > flat => Key::SmemPerThread,
            true => Key::SmemRange,
            false => Key::Smem,
        }
    }

    /// The block that is judged, if it is known. For a range, its best member.
    pub(crate) const fn block(&self) -> Option<[u32; 3]> {
        let is_known = match self.is_site() {
            true => self.spec().knows(Key::BlockDim),
            false => self.spec().dims(Key::Block).is_some() || self.spec().knows_kernel(),
        };
        if is_known { Some(self.planned.block) } else { None }
    }

    /// The block that must fit, if it is known. For a range, its end.
    pub(crate) const fn largest_block(&self) -> Option<[u32; 3]> {
        match self.spec().dims(Key::BlockRange) {
            Some([_, most, _]) if !self.is_site() => Some([most, 1, 1]),
            _ => self.block(),
        }
    }

    /// The fewest and the most dynamic bytes for a block of `threads`, if they are known.
    pub(crate) const fn smem_for(&self, threads: u64) -> Option<(u64, u64)> {
        match self.spec().get(Key::SharedMemBytes) {
            Some(bytes) => Some((bytes as u64, bytes as u64)),
            None if self.is_site() || !self.spec().knows_smem() => None,
            None => Some(self.spec().dynamic_smem(threads)),
        }
    }

    /// The threads that occupancy is judged with. Where both the block and `smem` are ranges, those of the
    /// best pair.
    pub(crate) const fn judged_threads(&self) -> Option<u64> {
        match self.spec().dims(Key::SmemRange) {
            Some([least, ..]) if !self.is_site() && self.spec().has(Key::BlockRange) => {
                Some(volume(self.with(Key::Smem, [least, 1, 1]).planned.block))
            }
            _ => Some(volume(some!(self.block()))),
        }
    }

    /// The occupancy on the worst target, if all that it depends on is known. A range is judged by its best member,
    /// which for `smem` is the smallest.
    pub(crate) const fn worst(&self) -> Option<(&'a Target, Occupancy)> {
        if !self.spec().knows_kernel() {
            return None;
        }
        let threads = some!(self.judged_threads());
        Some(self.planned.worst(threads, some!(self.smem_for(threads)).0))
    }

    /// The best power of two to change the block to. Among equals, the nearest to the present block; but the nearest
    /// to 256 where a thread does one item, since small blocks are slow there.
    pub(crate) const fn best_power_of_two(&self) -> Option<u32> {
        let present = volume(some!(self.block()));
        let mut search = BlockSearch::POWERS_OF_TWO;
        search.between(0, self.planned.suggestion_limit(present));
        let mut per_thread = or!(self.spec().get(Key::SmemPerThread), 0);
        if self.is_site() {
            // A site has its own shared memory, and its block must stay within a written range.
            let [least, most, _] = or!(self.spec().dims(Key::BlockRange), [0, u32::MAX, 1]);
            search.between(least, most);
            per_thread = 0;
        }
        let search = self.planned.scored(search, or!(self.smem_for(0), (0, 0)).0, per_thread);
        search.best(match self.planned.block_use() {
            BlockUse::AnyWithOneItem => USUAL_THREADS,
            _ => min!(present, u32::MAX as u64) as u32,
        })
    }

    /// The occupancy of `best_power_of_two`.
    pub(crate) const fn best_occupancy(&self) -> Option<Occupancy> {
        let threads = some!(self.best_power_of_two()) as u64;
        Some(self.planned.worst(threads, some!(self.smem_for(threads)).0).1)
    }
}
