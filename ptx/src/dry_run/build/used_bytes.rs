//! Finds the bytes of each register that a function uses.
//!
//! A compiler may widen a load over bytes that the source never reads: a struct's padding, or what follows a buffer's end.

use crate::syntax::{Body, Instruction, Opcode, Operand, Type};

/// Each pass follows the uses around one more loop. If these are not enough, every byte counts as used.
const MAX_PASSES: usize = 4;

/// A bit for each byte, by register.
pub fn used_bytes(body: &Body<'_>) -> Vec<u64> {
    let mut used = vec![0; body.registers as usize];
    let is_whole = |_| {
        let before = used.clone();
        body.instructions.iter().rev().for_each(|it| add_uses(it, &mut used));
        used == before
    };
    if (0..MAX_PASSES).any(is_whole) { used } else { vec![u64::MAX; used.len()] }
}

/// The used bytes of an operand whose elements have `bytes` each.
pub fn used_of(operand: &Operand<'_>, bytes: u32, used: &[u64]) -> u64 {
    let of_element = |element: &Operand<'_>| match *element {
        // The bytes above a value are copies of its sign, or zeros.
        Operand::Register(it) if used[it as usize] <= low(bytes) => used[it as usize],
        Operand::Symbol("_") => 0,
        _ => low(bytes),
    };
    operand.elements().iter().rfold(0, |all, element| all.unbounded_shl(bytes) | of_element(element))
}

fn low(bytes: u32) -> u64 {
    !u64::MAX.unbounded_shl(bytes)
}

fn add_uses(it: &Instruction<'_>, used: &mut [u64]) {
    let Some(first) = it.operands.first() else { return };
    let ty = it.types().last().filter(|_| it.has_only(&[]) || it.opcode == Opcode::St);
    let bytes = ty.map_or(0, Type::bytes);
    let wanted = |bytes| used_of(first, bytes, used);
    let mask_of = |bytes: &mut dyn Iterator<Item = i64>| bytes.fold(0, |all, at| all | 1 << at);
    // What is used of the second operand, and of the third.
    let uses = match (it.opcode, ty, &it.operands[1..]) {
        (Opcode::St, Some(_), [_]) => [low(bytes), 0],
        (Opcode::Mov, Some(_), [Operand::Register(_)]) => {
            [wanted(bytes / first.elements().len().max(1) as u32), 0]
        }
        (Opcode::Cvt, Some(Type::Unsigned(_) | Type::Signed(_)), [_]) => {
            [it.types().next().map_or(u64::MAX, |to| low(to.bytes().min(bytes))), 0]
        }
        (Opcode::And, Some(_), [_, Operand::Integer(mask)]) => {
            [mask_of(&mut (0..8).filter(|at| mask >> (8 * at) & 0xff != 0)), 0]
        }
        (Opcode::Shr, Some(Type::Unsigned(_)), [_, Operand::Integer(shift @ 0..64)]) if shift % 8 == 0 => {
            [wanted(bytes) << (shift / 8), 0]
        }
        (Opcode::Bfe, Some(_), [_, Operand::Integer(start @ 0..32), Operand::Integer(len @ 1..32)]) => {
            [mask_of(&mut (start / 8..(start + len + 7) / 8)), 0]
        }
        (Opcode::Prmt, Some(_), [_, _, Operand::Integer(choices)]) => {
            let chosen =
                mask_of(&mut (0..4).filter(|at| wanted(4) >> at & 1 != 0).map(|at| choices >> (4 * at) & 7));
            [chosen & 0xf, chosen >> 4]
        }
        _ => [u64::MAX; 2],
    };
    let uses = [if it.written().is_empty() { u64::MAX } else { 0 }, uses[0], uses[1]];
    for (at, operand) in it.operands.iter().enumerate() {
        for leaf in operand.leaves() {
            if let Operand::Register(register) | Operand::Not(register) = *leaf {
                used[register as usize] |= uses.get(at).unwrap_or(&u64::MAX);
            }
        }
    }
}
