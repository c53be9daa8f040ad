//! Does the same in fewer operations, within each run of straight code.

use super::builder::Builder;
use super::slice::flow_of;
use crate::dry_run::compute::Operation::*;
use crate::dry_run::program::*;
use crate::syntax::{Error, Type};
use std::collections::HashMap;
use std::ops::Range;

pub fn shorten(builder: &mut Builder<'_>) -> Result<(), Error> {
    for run in flow_of(&builder.program.ops)?.runs {
        fuse_sums(builder, run.instructions.clone());
        drop_inner_visits(&mut builder.program, run.instructions);
    }
    Ok(())
}

/// An address is mostly a product, a shift or a widened index, plus something. That is one `Mad`.
fn fuse_sums(builder: &mut Builder<'_>, run: Range<usize>) {
    // The place of the last write to each slot.
    let mut writes = HashMap::<Slot, usize>::new();
    for at in run {
        let Op::Compute(sum) = builder.program.ops[at] else { continue };
        for (term, rest) in [(sum.from[0], sum.from[1]), (sum.from[1], sum.from[0])] {
            let Some(&place) = writes.get(&term).filter(|_| sum.operation == Add) else { continue };
            let Op::Compute(Compute { operation, ty, from: [a, b, ZERO], .. }) = builder.program.ops[place]
            else {
                continue;
            };
            let amount = builder.program.values[b as usize];
            let (operation, factor) = match operation {
                _ if [a, b].iter().any(|slot| writes.get(slot) >= Some(&place)) => continue,
                Mad | MadWide => (operation, b),
                Shl if amount.is_number() && amount.bits < 31 => (Mad, builder.number(1 << amount.bits)),
                Convert(Type::Signed(64)) if ty == Type::Signed(32) => (MadWide, builder.number(1)),
                _ => continue,
            };
            builder.program.ops[at] = Op::Compute(Compute { operation, ty, from: [a, factor, rest], ..sum });
        }
        writes.insert(sum.to, at);
    }
}

/// An unrolled loop reads at several offsets from one pointer, and only the lowest and the highest can be outside. Of the
/// writes, only a repeated one is dropped, since `left_out` needs them all.
fn drop_inner_visits(program: &mut Program, run: Range<usize>) {
    let (mut writes, mut groups) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
    for at in run {
        match program.ops[at] {
            Op::Compute(op) => _ = writes.insert(op.to, at),
            Op::Visit { site, address, bytes } => {
                let Site { ref kind, space, offset, size, .. } = program.sites[site as usize];
                let place = if *kind == SiteKind::Read { offset % i64::from(size.max(1)) } else { offset };
                let operands = [address, bytes].map(|slot| (slot, writes.get(&slot).copied()));
                groups.entry((operands, kind, space, size, place)).or_default().push((offset, at));
            }
            _ => {}
        }
    }
    for mut group in groups.into_values() {
        group.sort_unstable();
        let (lowest, highest) = (group[0], group[group.len() - 1]);
        for &(_, at) in group.iter().filter(|&&it| it != lowest && (it != highest || it.0 == lowest.0)) {
            program.ops[at] = Op::jump(at as u32 + 1);
        }
    }
}
