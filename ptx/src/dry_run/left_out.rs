//! Finds work that a launch leaves out. This is the one check that infers what the user meant, so it is narrow.
//!
//! Take the first block past the grid, or the first thread past the block, on one axis. Work is left out only if:
//!
//! 1. That thread writes to global memory, inside the buffer if its length is known.
//! 2. The write is under a test of its index against a bound made of arguments alone, which some further thread fails.
//! 3. No argument is added to that index, or subtracted in that bound. Else the host may be launching chunk by chunk.
//! 4. The bound ends no loop. Else the kernel may stride.
//! 5. No launched thread nearby writes there: the first, the last, or the first of the next row, plane or block.
//! 6. For the grid, the kernel never reads `gridDim` on that axis. For the block, the index does not depend on `blockIdx`.
//!
//! `Role::Test` says which tests meet rules 2, 3, 4 and 6.

use super::fault::Memory;
use super::launch::Held;
use super::machine::{Machine, Mark, Probe};
use super::program::{Ids, Role};
use super::record::{Touch, Witness};
use super::search::THREAD_STEPS;

/// `bounded` has a bit for each coordinate that some test holds against such a bound.
pub fn left_out(machine: &mut Machine<'_>, sizes: Ids, bounded: u8) -> Option<Witness> {
    // The probes of all coordinates share these steps.
    let max_steps = machine.steps + 4 * THREAD_STEPS;
    let mut prober = Prober { machine, max_steps };
    (0..6).rev().filter(|coordinate| bounded >> coordinate & 1 != 0).find_map(|coordinate| {
        let past = only(coordinate, sizes[coordinate]);
        let mut writes = prober.run(past)?.0.sure;
        // Later writes to a buffer may equal those in turns of a launched thread's loop that are skipped.
        writes.sort_by_key(|write| write.region);
        writes.dedup_by_key(|write| write.region);
        writes.retain(|write| is_inside(prober.machine, write));
        let next = (1..6).filter(|&other| sizes[other] > 1).map(|other| only(other, 1));
        for launched in [[0; 6], sizes.map(|size| size - 1)].into_iter().chain(next) {
            writes.first()?;
            let (probe, _) = prober.run(launched)?;
            writes.retain(|write| !may_write(&probe, write));
        }
        let write = writes
            .into_iter()
            .find(|write| prober.is_bounded(coordinate, sizes[coordinate], write) == Some(true))?;
        Some((write, past))
    })
}

fn only(coordinate: usize, point: u32) -> Ids {
    std::array::from_fn(|at| if at == coordinate { point } else { 0 })
}

fn is_inside(machine: &Machine<'_>, write: &Touch) -> bool {
    let (memory, held) = (&machine.program.memories[write.region].0, machine.record.areas[write.region].held);
    let Some(Held::Pointer { bytes, .. }) = held.filter(|_| matches!(memory, Memory::Argument { .. })) else {
        return false;
    };
    write.start >= 0 && bytes.is_none_or(|bytes| write.end as u64 <= bytes)
}

fn may_write(probe: &Probe, write: &Touch) -> bool {
    probe.possible.iter().any(|other| match *other {
        Ok(other) => other.region == write.region && other.start < write.end && write.start < other.end,
        Err(region) => region == write.region || region == 0,
    })
}

struct Prober<'a, 'b> {
    machine: &'a mut Machine<'b>,
    max_steps: u64,
}

impl Prober<'_, '_> {
    fn run(&mut self, ids: Ids) -> Option<(Probe, Vec<Mark>)> {
        let (first, steps) = (self.machine.marks.len(), self.max_steps.checked_sub(self.machine.steps)?);
        let probe = self.machine.probe(ids, steps.min(THREAD_STEPS))?;
        Some((probe, self.machine.marks.split_off(first)))
    }

    /// Finds the first further thread that does not make the write, and says whether only such bounds have stopped it.
    fn is_bounded(&mut self, coordinate: usize, past: u32, write: &Touch) -> Option<bool> {
        let mut run = |point| {
            let (probe, marks) = self.run(only(coordinate, point))?;
            Some((probe.possible.iter().flatten().any(|other| other.site == write.site), marks))
        };
        let (mut last, mut step) = (past, 1_u32);
        while run(last.checked_add(step)?)?.0 {
            (last, step) = (last + step, step.checked_mul(2)?);
        }
        while step > 1 {
            step /= 2;
            last += if run(last + step)?.0 { step } else { 0 };
        }
        let (before, after) = (run(last)?.1, run(last + 1)?.1);
        let pairs = before.iter().zip(&after).take_while(|(a, b)| a.place == b.place);
        let mut flips =
            pairs.filter(|(a, b)| a.floor != b.floor && !matches!(a.role, Role::Wrap { .. })).peekable();
        let is_bound = |role| matches!(role, Role::Test { bounds, .. } if bounds >> coordinate & 1 != 0);
        Some(flips.peek().is_some() && flips.all(|(a, _)| is_bound(a.role)))
    }
}
