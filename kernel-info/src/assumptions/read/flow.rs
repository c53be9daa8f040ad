//! The control flow of a function: its runs of straight code, their order, and its loops.
//!
//! Compilers call such a run a basic block. Here "block" always means a block of threads.

use super::syntax::{Instruction, is_name};
use std::collections::{HashMap, HashSet};
use std::ops::Range;

/// Loops that nest deeper are not read, which keeps the time linear.
const MAX_DEPTH: usize = 32;

/// Instructions that are entered only at the first, and left only after the last.
#[derive(Default)]
pub struct Run {
    pub instructions: Range<usize>,
    /// Each run that can follow, and whether a branch leads there and not the end of this one.
    pub next: Vec<(usize, bool)>,
    pub previous: Vec<usize>,
    /// The innermost loop around it. A loop is known by its first run.
    innermost: Option<usize>,
    /// If it starts a loop, the loop around that one.
    outer: Option<usize>,
}

/// The runs that can be reached, in reverse postorder: only a jump back to the start of a loop leads to an earlier run.
pub struct Flow(pub Vec<Run>);

impl Flow {
    /// `None` if a label is ambiguous or missing, or a loop has two entries.
    pub fn new(instructions: &[Instruction<'_>]) -> Option<Flow> {
        let mut flow = Flow(in_order(runs(instructions)?));
        for first in (0..flow.0.len()).rev() {
            flow.find_loop(first)?;
        }
        (0..flow.0.len()).all(|run| flow.loops_around(run).nth(MAX_DEPTH).is_none()).then_some(flow)
    }

    /// From the innermost outwards.
    pub fn loops_around(&self, run: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.0[run].innermost, |&inner| self.0[inner].outer)
    }

    /// Marks the loop that starts at this run, if one does. The loops inside it are marked already.
    fn find_loop(&mut self, first: usize) -> Option<()> {
        let mut pending = Vec::from_iter(self.0[first].previous.iter().copied().filter(|&run| run >= first));
        if !pending.is_empty() {
            self.0[first].innermost = Some(first);
        }
        while let Some(run) = pending.pop() {
            let outermost = self.loops_around(run).take(MAX_DEPTH).last();
            let member = outermost.unwrap_or(run);
            if member < first || self.0[member].outer.is_some() {
                return None;
            } else if member > first {
                let member = &mut self.0[member];
                *(if outermost.is_some() { &mut member.outer } else { &mut member.innermost }) = Some(first);
                pending.extend(&member.previous);
            }
        }
        Some(())
    }
}

fn targets<'a>(instruction: &Instruction<'a>) -> impl Iterator<Item = &'a str> {
    let labels = match instruction.name() {
        "bra" => instruction.tokens,
        "brx" => instruction.operands().last().unwrap_or_default(),
        _ if instruction.op == ".branchtargets" => instruction.tokens,
        _ => &[],
    };
    labels.iter().copied().filter(|token| is_name(token))
}

fn leaves(instruction: &Instruction<'_>) -> bool {
    matches!(instruction.name(), "ret" | "exit" | "trap") || targets(instruction).next().is_some()
}

/// In the order of the text.
fn runs(instructions: &[Instruction<'_>]) -> Option<Vec<Run>> {
    let targeted = HashSet::<_>::from_iter(instructions.iter().flat_map(targets));
    let (mut runs, mut labelled) = (Vec::<Run>::new(), HashMap::new());
    for (at, instruction) in instructions.iter().enumerate() {
        let mut labels = instruction.labels.iter().filter(|label| targeted.contains(*label)).peekable();
        if at == 0 || labels.peek().is_some() || leaves(&instructions[at - 1]) {
            runs.push(Run { instructions: at..at, ..Run::default() });
        }
        runs.last_mut()?.instructions.end += 1;
        // Inline assembly can have one label in several scopes.
        if labels.any(|label| labelled.insert(*label, runs.len() - 1).is_some()) {
            return None;
        }
    }
    let mut following = None;
    for (index, run) in runs.iter_mut().enumerate().rev() {
        let last = &instructions[run.instructions.end - 1];
        run.next = targets(last).map(|label| Some((*labelled.get(label)?, true))).collect::<Option<_>>()?;
        run.next
            .extend(following.filter(|_| !leaves(last) || last.guard.is_some()).map(|next| (next, false)));
        // A table of labels stands among the instructions, but only a `brx` leads to it.
        if last.op != ".branchtargets" {
            following = Some(index);
        }
    }
    Some(runs)
}

/// Sorts the runs into reverse postorder, drops those that cannot be reached, and fills in `previous`.
fn in_order(mut runs: Vec<Run>) -> Vec<Run> {
    let (mut is_seen, mut path, mut order) = (vec![false; runs.len()], vec![(0, 0)], Vec::new());
    is_seen[0] = true;
    while let Some((run, edge)) = path.pop() {
        let Some(&(next, _)) = runs[run].next.get(edge) else {
            order.push(run);
            continue;
        };
        path.push((run, edge + 1));
        if !std::mem::replace(&mut is_seen[next], true) {
            path.push((next, 0));
        }
    }
    let mut places = vec![0; runs.len()];
    order.iter().rev().enumerate().for_each(|(place, &run)| places[run] = place);
    let mut sorted = Vec::from_iter(order.iter().rev().map(|&run| std::mem::take(&mut runs[run])));
    for run in 0..sorted.len() {
        for edge in 0..sorted[run].next.len() {
            let next = places[sorted[run].next[edge].0];
            sorted[run].next[edge].0 = next;
            sorted[next].previous.push(run);
        }
    }
    sorted
}
