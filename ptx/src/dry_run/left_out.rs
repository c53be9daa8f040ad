//! Finds work that a launch leaves out. This is the one check that infers what the user meant, so it is narrow.
//!
//! Take the first block past the grid, or the first thread past the block, on one axis. Work is left out only if:
//!
//! 1. That thread writes to global memory, inside the buffer if its length is known.
//! 2. The write is under a test of its index against a bound made of arguments alone, which some further thread fails.
//! 3. No argument is added to that index, or subtracted in that bound. Else the host may be launching chunk by chunk.
//! 4. The bound ends no loop. Else the kernel may stride.
//! 5. No launched thread nearby writes there: the first, the last, the next on any coordinate, or one of the outer blocks.
//! 6. For the grid, the kernel never reads `gridDim` on that axis. For the block, the index does not depend on `blockIdx`.
//!
//! `Role::Test` says which tests meet rules 2, 3, 4 and 6.

use super::launch::Held;
use super::machine::{Machine, Probe};
use super::mark::{Mark, flips};
use super::program::{Ids, Role, with};
use super::record::{Touch, Witness};
use super::search::THREAD_STEPS;

pub fn left_out(machine: &mut Machine<'_>, sizes: Ids) -> Option<Witness> {
    let (bounded, max_steps) = (machine.program.bounded, machine.steps + 4 * THREAD_STEPS);
    let is_first_idle =
        machine.record.areas.iter().all(|area| area.lowest.is_none_or(|(_, ids)| ids != [0; 6]));
    let mut prober = Prober { machine, sizes, max_steps };
    (0..6).rev().filter(|coordinate| bounded >> coordinate & 1 != 0).find_map(|coordinate| {
        let (mut base, size) = ([0; 6], sizes[coordinate]);
        let mut writes = prober.run(with(base, coordinate, size))?.0.sure;
        // A stencil has no work at the border. If the first thread is idle, the middle of the other axes is tried too.
        let middle = std::array::from_fn(|at| if at % 3 == coordinate % 3 { 0 } else { sizes[at] / 2 });
        if writes.is_empty() && coordinate >= 3 && middle != base && is_first_idle {
            base = middle;
            writes = prober.run(with(base, coordinate, size))?.0.sure;
        }
        // Only the first write to each buffer is kept. A launched thread may make a later one in a turn that is skipped.
        writes.sort_by_key(|write| write.region);
        writes.dedup_by_key(|write| write.region);
        writes.retain(|write| prober.is_inside(write));
        let write = prober.unwritten(writes, base, coordinate)?;
        prober.is_bounded(base, coordinate)?.then_some((write, with(base, coordinate, size)))
    })
}

struct Prober<'a, 'b> {
    machine: &'a mut Machine<'b>,
    sizes: Ids,
    /// All probes together end here.
    max_steps: u64,
}

impl Prober<'_, '_> {
    fn run(&mut self, ids: Ids) -> Option<(Probe, Vec<Mark>)> {
        let (first, steps) = (self.machine.marks.len(), self.max_steps.checked_sub(self.machine.steps)?);
        let probe = self.machine.probe(ids, steps.min(THREAD_STEPS))?;
        Some((probe, self.machine.marks.split_off(first)))
    }

    /// Rule 1.
    fn is_inside(&self, write: &Touch) -> bool {
        let Some(Held::Pointer { bytes, .. }) = self.machine.record.areas[write.region].held else {
            return false;
        };
        write.start >= 0 && bytes.is_none_or(|bytes| write.end as u64 <= bytes)
    }

    /// Rule 5: one of these writes that no launched thread nearby makes.
    fn unwritten(&mut self, mut writes: Vec<Touch>, base: Ids, coordinate: usize) -> Option<Touch> {
        writes.first()?;
        let (sizes, axis) = (self.sizes, coordinate % 3);
        let next = (0..6)
            .filter(|&other| base[other] + 1 < sizes[other])
            .map(|other| with(base, other, base[other] + 1));
        let nearest = Vec::from_iter([base, sizes.map(|size| size - 1)].into_iter().chain(next));
        // The last block may overlap the next, and it or the first may do what is left over. Their threads are taken from
        // both ends, for as long as there are steps to spare.
        let last_block = with(base, 3 + axis, sizes[3 + axis] - 1);
        let from_ends =
            (0..sizes[axis]).map(|at| if at % 2 == 0 { sizes[axis] - 1 - at / 2 } else { at / 2 });
        let (spare_steps, mut spans) = (self.machine.steps + THREAD_STEPS, Vec::<Touch>::new());
        let outer = from_ends.flat_map(|at| [last_block, base].map(|block| with(block, axis, at)));
        for (at, launched) in nearest.iter().copied().chain(outer).enumerate() {
            if writes.is_empty() || at >= nearest.len() && self.machine.steps > spare_steps {
                break;
            }
            for other in self.run(launched)?.0.possible {
                match other {
                    Ok(other) => writes.retain(|write| !other.overlaps(write)),
                    Err(region) => writes.retain(|write| region != write.region && region != 0),
                }
                let is_in_line = (0..6).all(|at| at % 3 == axis || launched[at] == base[at]);
                let (Ok(other), true) = (other, is_in_line) else { continue };
                match spans.iter_mut().find(|span| (span.site, span.region) == (other.site, other.region)) {
                    Some(span) => {
                        (span.start, span.end) = (span.start.min(other.start), span.end.max(other.end))
                    }
                    None => spans.push(other),
                }
            }
        }
        // Another instruction may cover it from the far end, as in `y[n - 1 - i]`.
        writes
            .into_iter()
            .find(|write| spans.iter().all(|span| span.site == write.site || !span.overlaps(write)))
    }

    /// Rule 2: finds the first further thread that writes to no buffer, and says whether only such bounds have stopped it.
    fn is_bounded(&mut self, base: Ids, coordinate: usize) -> Option<bool> {
        let (mut last, mut step) = (self.sizes[coordinate], 1_u32);
        let mut run = |point| {
            let (probe, marks) = self.run(with(base, coordinate, point))?;
            let mut regions =
                probe.possible.iter().map(|write| write.map_or_else(|region| region, |it| it.region));
            Some((
                regions.any(|region| region == 0 || self.machine.record.areas[region].held.is_some()),
                marks,
            ))
        };
        while run(last.checked_add(step)?)?.0 {
            (last, step) = (last + step, step.checked_mul(2)?);
        }
        while step > 1 {
            step /= 2;
            last += if run(last + step)?.0 { step } else { 0 };
        }
        let (before, after) = (run(last)?.1, run(last + 1)?.1);
        let is_bound = |(_, mark, _): (_, &Mark, _)| match mark.role {
            Role::Test { bounds, .. } => Some(bounds >> coordinate & 1 != 0),
            _ => None,
        };
        flips(&before, &after).filter_map(is_bound).reduce(|all, this| all && this)
    }
}
