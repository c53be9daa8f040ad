//! Finds the operations that an access depends on, through its address or through the branches that lead to it.

use super::traits::Traits;
use crate::dry_run::program::{Op, Program, SiteKind};
use crate::syntax::{Error, Flow, Space};

/// Past this many pairs of a branch and a run that it decides about, a kernel is not checked.
const MAX_DEPENDENCES: usize = 4_000_000;

pub fn flow_of(ops: &[Op]) -> Result<Flow, Error> {
    let onward = |(at, op): (usize, &Op)| match *op {
        Op::Branch { to: [a, b], .. } if a == b => vec![a as usize],
        Op::Branch { to, .. } => to.map(|to| to as usize).into(),
        Op::End => Vec::new(),
        _ => vec![at + 1],
    };
    Flow::new(&Vec::from_iter(ops.iter().enumerate().map(onward)))
}

/// Says for each operation whether it is needed. A branch that is not becomes a jump to where its arms meet.
pub fn slice(program: &mut Program, traits: &[Traits]) -> Result<Vec<bool>, Error> {
    let flow = flow_of(&program.ops)?;
    let meets = flow.meeting_points();
    let (mut run_of, mut pending) = (vec![0; program.ops.len()], Vec::new());
    // The operations that write each slot, and the branches that decide whether each run is reached.
    let (mut writers, mut deciders) = (vec![Vec::new(); program.values.len()], vec![Vec::new(); meets.len()]);
    let mut dependences = 0;
    for (index, run) in flow.runs.iter().enumerate() {
        for at in run.instructions.clone() {
            run_of[at] = index;
            match program.ops[at] {
                Op::Compute(op) => writers[op.to as usize].push(at),
                Op::Visit { site, address, .. } => {
                    // A read of shared memory can only be misaligned.
                    let site = &program.sites[site as usize];
                    let is_shared_read = site.kind == SiteKind::Read && site.space == Some(Space::Shared);
                    pending.extend(
                        (!is_shared_read || traits[address as usize].may_misalign(site)).then_some(at),
                    );
                }
                _ => {}
            }
        }
        let passed = |&next| {
            std::iter::successors(Some(next), |&run| meets[run]).take_while(|&run| Some(run) != meets[index])
        };
        for decided in run.next.iter().filter(|_| run.next.len() > 1).flat_map(passed) {
            deciders[decided].push(run.instructions.end - 1);
            dependences += 1;
        }
        if dependences > MAX_DEPENDENCES {
            return Err(Error("its branches are too tangled".into()));
        }
    }
    let mut is_needed = vec![false; program.ops.len()];
    while let Some(at) = pending.pop() {
        if !std::mem::replace(&mut is_needed[at], true) {
            pending.append(&mut deciders[run_of[at]]);
            program.ops[at]
                .operands()
                .into_iter()
                .for_each(|slot| pending.append(&mut writers[*slot as usize]));
        }
    }
    for (run, meet) in flow.runs.iter().zip(meets).filter(|(run, _)| run.next.len() > 1) {
        if !is_needed[run.instructions.end - 1] {
            let jump = meet.map(|meet| Op::jump(flow.runs[meet].instructions.start as u32));
            program.ops[run.instructions.end - 1] = jump.unwrap_or(Op::End);
        }
    }
    Ok(is_needed)
}
