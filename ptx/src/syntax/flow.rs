//! The control-flow graph of some code: its runs of straight code, their order, and its loops.
//!
//! Compilers call such a run a basic block. Here "block" always means a block of threads.

use super::tokens::Error;
use std::ops::Range;

/// Loops that nest deeper are refused, which keeps the time linear.
const MAX_LOOP_DEPTH: usize = 32;

/// Instructions that are entered only at the first, and left only after the last.
#[derive(Clone, Debug, Default)]
pub struct Run {
    /// Their indices.
    pub instructions: Range<usize>,
    /// The runs that can follow: those that a branch leads to, and last the one that the code falls through to.
    pub next: Vec<usize>,
    /// The runs that can come before it.
    pub previous: Vec<usize>,
    /// The innermost loop around it. A loop is known by its first run.
    innermost: Option<usize>,
    /// If it starts a loop, the loop around that one.
    outer: Option<usize>,
}

/// A control-flow graph.
#[derive(Clone, Debug)]
pub struct Flow {
    /// The runs that can be reached. Only a jump back to the start of a loop leads to an earlier run or to the same
    /// one, and the runs of a loop stand together.
    pub runs: Vec<Run>,
}

impl Flow {
    /// `onward` has, for each instruction, those that can follow it.
    pub(crate) fn new(onward: &[Vec<usize>]) -> Result<Flow, Error> {
        let mut flow = Flow { runs: runs(onward) };
        flow.reorder(&reverse_postorder(flow.runs.len(), 0, |run| &flow.runs[run].next));
        let has_loops = (0..flow.runs.len()).rev().try_for_each(|first| flow.find_loop(first)).is_some();
        if !has_loops || (0..flow.runs.len()).any(|run| flow.loops_around(run).nth(MAX_LOOP_DEPTH).is_some())
        {
            return Err(Error(format!("a loop has two ways in, or loops nest over {MAX_LOOP_DEPTH} deep")));
        }
        let mut order = Vec::from_iter(0..flow.runs.len());
        order.sort_by_cached_key(|&run| {
            let mut path = Vec::from_iter([run].into_iter().chain(flow.loops_around(run)));
            path.reverse();
            path
        });
        flow.reorder(&order);
        Ok(flow)
    }

    /// The first run of each loop around this run, from the innermost outwards.
    pub fn loops_around(&self, run: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.runs[run].innermost, |&inner| self.runs[inner].outer)
    }

    /// For each run, the first later one that every path from it passes, if those paths meet before they end.
    pub fn meeting_points(&self) -> Vec<Option<usize>> {
        // This is the algorithm of Cooper, Harvey and Kennedy for dominators, on the reversed graph.
        let end = self.runs.len();
        let last_runs = Vec::from_iter((0..end).filter(|&run| self.runs[run].next.is_empty()));
        let order =
            reverse_postorder(end + 1, end, |run| self.runs.get(run).map_or(&last_runs, |it| &it.previous));
        let (mut places, mut meets) = (vec![0; end + 1], vec![None; end + 1]);
        order.iter().enumerate().for_each(|(place, &run)| places[run] = place);
        meets[end] = Some(end);
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for &run in &order[1..] {
                let common = |mut a: usize, mut b: usize| {
                    while a != b {
                        let earlier = if places[a] > places[b] { &mut a } else { &mut b };
                        *earlier = meets[*earlier].unwrap_or(end);
                    }
                    a
                };
                let known = self.runs[run].next.iter().copied().filter(|&next| meets[next].is_some());
                let meet = known.reduce(common).or(Some(end));
                has_changed |= std::mem::replace(&mut meets[run], meet) != meet;
            }
        }
        meets[..end].iter().map(|meet| meet.filter(|&run| run != end)).collect()
    }

    /// Marks the loop that starts at this run, if one does. The loops inside it are marked already.
    fn find_loop(&mut self, first: usize) -> Option<()> {
        let mut pending =
            Vec::from_iter(self.runs[first].previous.iter().copied().filter(|&run| run >= first));
        if !pending.is_empty() {
            self.runs[first].innermost = Some(first);
        }
        while let Some(run) = pending.pop() {
            let outermost = self.loops_around(run).take(MAX_LOOP_DEPTH).last();
            let member = outermost.unwrap_or(run);
            if member < first || self.runs[member].outer.is_some() {
                return None;
            } else if member > first {
                let member = &mut self.runs[member];
                *(if outermost.is_some() { &mut member.outer } else { &mut member.innermost }) = Some(first);
                pending.extend(&member.previous);
            }
        }
        Some(())
    }

    /// Keeps these runs, in this order, and fills in `previous`.
    fn reorder(&mut self, order: &[usize]) {
        let mut places = vec![0; self.runs.len()];
        order.iter().enumerate().for_each(|(place, &run)| places[run] = place);
        let moved = |run: &Run| Run {
            instructions: run.instructions.clone(),
            next: run.next.iter().map(|&next| places[next]).collect(),
            previous: Vec::new(),
            innermost: run.innermost.map(|first| places[first]),
            outer: run.outer.map(|first| places[first]),
        };
        self.runs = order.iter().map(|&run| moved(&self.runs[run])).collect();
        for run in 0..self.runs.len() {
            self.runs[run].next.clone().into_iter().for_each(|next| self.runs[next].previous.push(run));
        }
    }
}

/// In the order of the text.
fn runs(onward: &[Vec<usize>]) -> Vec<Run> {
    let mut starts = vec![0, onward.len()];
    for (at, next) in onward.iter().enumerate().filter(|&(at, next)| next[..] != [at + 1]) {
        starts.extend(next.iter().copied().chain([at + 1]));
    }
    starts.sort_unstable();
    starts.dedup();
    let run = |ends: &[usize]| Run {
        instructions: ends[0]..ends[1],
        next: onward[ends[1] - 1].iter().map(|next| starts.partition_point(|start| start < next)).collect(),
        ..Run::default()
    };
    starts.windows(2).map(run).collect()
}

/// The nodes that can be reached from `start`, each before those that it leads to unless a cycle joins them.
fn reverse_postorder<'a>(len: usize, start: usize, next: impl Fn(usize) -> &'a Vec<usize>) -> Vec<usize> {
    let (mut is_seen, mut path, mut order) = (vec![false; len], vec![(start, 0)], Vec::new());
    is_seen[start] = true;
    while let Some((node, edge)) = path.pop() {
        let Some(&next) = next(node).get(edge) else {
            order.push(node);
            continue;
        };
        path.push((node, edge + 1));
        if !std::mem::replace(&mut is_seen[next], true) {
            path.push((next, 0));
        }
    }
    order.reverse();
    order
}
