//! Chooses the threads to run: those at the ends of each axis and of its outer blocks, and on both sides of each place
//! where a test flips or a remainder starts again.
//!
//! It goes along one axis at a time, through the threads that have so far reached furthest into each buffer. A poor choice
//! can only miss a fault, since every thread that is run is a real one.

use super::machine::Machine;
use super::mark::{Mark, flips};
use super::program::{Ids, Role, with};
use super::record::Area;
use std::ops::Range;

/// One thread may run this many operations.
pub const THREAD_STEPS: u64 = 100_000;
/// Once all threads together have run this many operations, no more than this many threads are started.
const MAX_THREADS: [(u64, usize); 3] = [(0, 96), (12_000, 12), (THREAD_STEPS, 2)];
/// The flips that are looked for along one line of threads or of blocks.
const MAX_FLIPS: usize = 8;

struct Search<'a, 'b> {
    machine: &'a mut Machine<'b>,
    /// The threads that have been run, each with its part of `Machine::marks`.
    threads: Vec<(Ids, Range<usize>)>,
    sizes: Ids,
    /// The points on the lines of blocks at which a flip follows.
    edges: Vec<u32>,
    /// The places of the marks whose flips have been found on this line.
    flipped: Vec<u32>,
}

/// The threads that differ from `base` in one coordinate.
#[derive(Clone, Copy)]
struct Line {
    base: Ids,
    coordinate: usize,
}

impl Line {
    fn at(self, point: u32) -> Ids {
        with(self.base, self.coordinate, point)
    }
}

/// Returns how many threads it has run.
pub fn search(machine: &mut Machine<'_>, sizes: Ids) -> u64 {
    // A coordinate that the kernel never reads makes no difference.
    let reads = machine.program.reads;
    let sizes: Ids = std::array::from_fn(|at| if reads >> at & 1 != 0 { sizes[at] } else { 1 });
    let (threads, edges, flipped) = (Vec::with_capacity(16), Vec::new(), Vec::new());
    let mut search = Search { machine, threads, sizes, edges, flipped };
    let axes = (0..3).filter(|&axis| sizes[axis] > 1 || sizes[3 + axis] > 1);
    let last = sizes.map(|size| size - 1);
    let middle = last.map(|id| id / 2);
    search.run(last);
    search.run([0; 6]);
    // If a test flips between those two, both may be idle, as at the border of a stencil.
    if axes.clone().count() > 1 && search.differ(last, [0; 6]) {
        search.run(middle);
    }
    let mut done = Vec::with_capacity(8);
    while !search.is_spent() {
        let through = |ids: Ids| {
            let base = |axis| with(with(ids, axis, 0), 3 + axis, 0);
            axes.clone().map(|axis| (axis, base(axis))).find(|line| !done.contains(line))
        };
        let areas = || search.machine.record.areas.iter();
        let line = (areas().find_map(|area| through(area.highest?.1)))
            .or_else(|| areas().find_map(|area| through(area.lowest.filter(|it| it.0.start > 0)?.1)))
            .or_else(|| areas().all(|area| area.highest.is_none()).then(|| through(middle))?);
        let Some((axis, base)) = line else { break };
        done.push((axis, base));
        search.axis(axis, base);
    }
    search.threads.len() as u64
}

impl Search<'_, '_> {
    /// Goes along the blocks of an axis, and then along the threads of the outer ones and of those next to a flip.
    fn axis(&mut self, axis: usize, base: Ids) {
        let (blocks, last) = (Line { base, coordinate: 3 + axis }, self.sizes[3 + axis] - 1);
        self.edges.clear();
        self.along(blocks);
        let threads = |block| Line { base: blocks.at(block), coordinate: axis };
        self.along(threads(last));
        // The first block has the same flips as the last, unless the last is cut short. They matter if it reaches further.
        let is_first = |area: &Area| area.highest.is_some_and(|(_, ids)| ids[3 + axis] == 0);
        let ends = [0, self.sizes[axis] - 1];
        let is_cut_short = ends.iter().any(|&end| self.differ(threads(0).at(end), threads(last).at(end)));
        if is_cut_short || self.machine.record.areas.iter().any(is_first) {
            self.along(threads(0));
        }
        for at in 0..self.edges.len() {
            let block = self.edges[at];
            self.along(threads(block));
            // Past a flip, a thread that is elsewhere on another axis may still have work.
            for coordinate in (0..3).filter(|&other| base[other] != 0) {
                self.along(Line { base: blocks.at(block + 1), coordinate });
            }
        }
    }

    /// Runs two threads, and says whether some test goes another way in the second.
    fn differ(&mut self, a: Ids, b: Ids) -> bool {
        let (Some(a), Some(b), marks) = (self.run(a), self.run(b), &self.machine.marks) else { return false };
        flips(&marks[a], &marks[b]).any(|(_, mark, _)| matches!(mark.role, Role::Test { .. }))
    }

    fn along(&mut self, line: Line) {
        self.flipped.clear();
        self.between(line, 0, self.sizes[line.coordinate] - 1, 0);
    }

    /// Runs both ends, and both sides of the flips between them.
    ///
    /// Where a remainder starts again many times, only its last period is searched whole. In the earlier periods, `settled`
    /// is the index after that remainder's mark, and only the remainders from there on are searched. Elsewhere it is 0.
    fn between(&mut self, line: Line, low: u32, high: u32, settled: usize) -> Option<()> {
        let (low_marks, high_marks) = (self.run(line.at(low))?, self.run(line.at(high))?);
        // A test of a remainder flips in each period, and the last period has the largest values. So that is found first.
        let rank = |role| match role {
            Role::Test { periodic, .. } => 2 * (periodic >> line.coordinate & 1),
            _ => 1,
        };
        let flips = flips(&self.machine.marks[low_marks], &self.machine.marks[high_marks]);
        let flips = flips.filter(|&(at, a, _)| at >= settled && (settled == 0 || rank(a.role) == 1));
        // A test in a loop, as in a reduction, may flip at another thread in each turn. The first turn's flip will do.
        let flips = flips.filter(|(_, a, _)| rank(a.role) != 0 || !self.flipped.contains(&a.place));
        let (at, &a, &b) =
            flips.min_by_key(|(_, a, _)| rank(a.role)).filter(|_| self.flipped.len() < MAX_FLIPS)?;
        self.flipped.push(a.place);
        let edge = self.flip(line, at, (low, a), (high, b))?;
        if line.coordinate >= 3 {
            self.edges.push(edge);
        }
        let settled = |is_earlier_period| if is_earlier_period && rank(a.role) == 1 { at + 1 } else { 0 };
        self.between(line, edge + 1, high, settled(a.value > b.value));
        self.between(line, low, edge, settled(a.value <= b.value))
    }

    /// The last point before the mark with this index flips to or from the way that it goes at its larger end.
    fn flip(&mut self, line: Line, at: usize, mut low: (u32, Mark), mut high: (u32, Mark)) -> Option<u32> {
        let rises = low.1.value < high.1.value;
        let larger = if rises { high.1 } else { low.1 };
        let mut attempt = 0;
        while high.0 - low.0 > 1 {
            // Most values are linear in the coordinate, so two tries that follow the slope find both sides.
            let share =
                (larger.floor as f64 - 0.5 - low.1.value as f64) / (high.1.value as f64 - low.1.value as f64);
            let share = if attempt < 2 || attempt % 3 == 2 { share } else { 0.5 };
            let point =
                low.0.saturating_add((share * f64::from(high.0 - low.0)) as u32).clamp(low.0 + 1, high.0 - 1);
            let marks = self.run(line.at(point))?;
            let mark = self.machine.marks[marks].get(at).filter(|mark| mark.place == larger.place);
            let is_as_larger = mark.is_some_and(|mark| mark.floor == larger.floor);
            let side = if is_as_larger == rises { &mut high } else { &mut low };
            attempt += 1;
            *side = (point, mark.copied().unwrap_or(side.1));
        }
        Some(low.0)
    }

    fn is_spent(&self) -> bool {
        MAX_THREADS
            .iter()
            .any(|&(steps, threads)| self.machine.steps >= steps && self.threads.len() >= threads)
    }

    /// The thread's marks, or `None` if the steps are used up.
    #[inline(always)]
    fn run(&mut self, ids: Ids) -> Option<Range<usize>> {
        if let Some((_, marks)) =
            self.threads.iter().rfind(|(known, _)| (0..6).all(|at| known[at] == ids[at]))
        {
            return Some(marks.clone());
        } else if self.is_spent() {
            return None;
        }
        let first = self.machine.marks.len();
        self.machine.run(ids, THREAD_STEPS);
        self.threads.push((ids, first..self.machine.marks.len()));
        Some(first..self.machine.marks.len())
    }
}
