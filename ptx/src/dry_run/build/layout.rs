//! Puts the operations that are needed into the order in which they run.

use super::slice::flow_of;
use crate::dry_run::compute::Operation;
use crate::dry_run::program::*;
use crate::syntax::Error;

/// Afterwards every branch leads forwards, each loop stands between its `Enter` and its `Repeat`, and the one `End` is
/// last. So of two paths through a thread, the one that is behind can always run until they meet.
pub fn lay_out(program: &mut Program, is_needed: &[bool]) -> Result<(), Error> {
    let flow = flow_of(&program.ops)?;
    let count = flow.runs.len();
    // Until the end, a branch names a label: a run's start, the `Repeat` of the loop that a run starts, or the `End`.
    let (mut ops, mut labels, mut open) = (Vec::new(), vec![0; 2 * count + 1], Vec::new());
    for (index, run) in flow.runs.iter().enumerate() {
        labels[index] = ops.len() as u32;
        if flow.loops_around(index).next() == Some(index) {
            open.push((index, program.loops.len() as u32));
            ops.push(Op::Enter(program.loops.len() as u32));
            program.loops.push(Loop { start: labels[index], ..Loop::default() });
        }
        let needed = run.instructions.clone().filter(|&at| is_needed[at]).map(|at| program.ops[at]);
        ops.extend(needed.filter(|op| !matches!(op, Op::Branch { .. })));
        let label = |next: usize| if next > index { next } else { count + next } as u32;
        let closes = |&(first, _): &(usize, u32)| {
            index + 1 == count || flow.loops_around(index + 1).all(|it| it != first)
        };
        let following = open.last().filter(|it| closes(it)).map_or(index + 1, |&(first, _)| first);
        match (program.ops[run.instructions.end - 1], &run.next[..]) {
            (Op::Branch { test, .. }, &[a, b]) => ops.push(Op::Branch { test, to: [label(a), label(b)] }),
            (_, &[next]) if next == following => {}
            (_, next) => ops.push(Op::jump(next.first().map_or(2 * count as u32, |&next| label(next)))),
        }
        while let Some((first, number)) = open.pop_if(|it| closes(it)) {
            labels[count + first] = ops.len() as u32;
            ops.push(Op::Repeat(number));
        }
    }
    labels[2 * count] = ops.len() as u32;
    ops.push(Op::End);
    for at in (0..ops.len()).rev() {
        if let Op::Branch { test, to } = ops[at] {
            let past_jump = |place: u32| {
                if let Op::Branch { test: ZERO, to } = ops[place as usize] { to[0] } else { place }
            };
            ops[at] = Op::Branch { test, to: to.map(|label| past_jump(labels[label as usize])) };
        }
    }
    program.ops = ops;
    Ok(())
}

/// Moves what is the same for every thread to the prologue, and numbers the slots anew without those that are unused.
pub fn hoist(program: &mut Program) {
    let mut writes = vec![0_u32; program.values.len()];
    program.ops.iter().filter_map(Op::compute).for_each(|op| writes[op.to as usize] += 1);
    let mut slots = Vec::from_iter((0..writes.len() as Slot).map(|slot| (slot <= ZERO).then_some(slot)));
    let mut values = program.values[..=ZERO as usize].to_vec();
    // By the new slot: whether no operation of a thread writes it.
    let mut is_fixed = vec![true; values.len()];
    let (mut ops, mut places) = (Vec::new(), Vec::new());
    for mut op in std::mem::take(&mut program.ops) {
        places.push(ops.len() as u32);
        let is_first_mention =
            op.compute().is_some_and(|op| slots[op.to as usize].is_none() && !op.from.contains(&op.to));
        let mut renumber = |slot: &mut Slot| {
            let old = *slot as usize;
            *slot = *slots[old].get_or_insert_with(|| {
                values.push(program.values[old]);
                is_fixed.push(writes[old] == 0);
                values.len() as Slot - 1
            });
        };
        op.operands().into_iter().for_each(&mut renumber);
        if let Op::Compute(compute) = &mut op {
            let old = compute.to as usize;
            renumber(&mut compute.to);
            if is_first_mention
                && writes[old] == 1
                && compute.from.iter().all(|&slot| is_fixed[slot as usize])
            {
                if compute.operation == Operation::Mov {
                    slots[old] = Some(compute.from[0]);
                    _ = (values.pop(), is_fixed.pop());
                    continue;
                } else if compute.from.iter().all(|&slot| slot >= 6 && slot != LANE) {
                    is_fixed[compute.to as usize] = true;
                    program.prologue.push(*compute);
                    continue;
                }
            }
        }
        ops.push(op);
    }
    for op in &mut ops {
        if let Op::Branch { to, .. } = op {
            *to = to.map(|place| places[place as usize]);
        }
    }
    program.loops.iter_mut().for_each(|it| it.start = places[it.start as usize]);
    program.inputs.retain_mut(|input| slots[input.slot as usize].map(|slot| input.slot = slot).is_some());
    program.inputs.sort_by_key(|input| (input.index, input.offset));
    (program.ops, program.values) = (ops, values);
}
