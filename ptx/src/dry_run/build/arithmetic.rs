//! Translates the instructions that compute a value. Each lists the modifiers that it is exact for, and with any other
//! its result is unknown.

use super::builder::{Builder, Frame};
use crate::dry_run::compute::Operation::{self, *};
use crate::dry_run::program::{Slot, ZERO};
use crate::dry_run::value::Value;
use crate::syntax::{Instruction, Opcode, Operand, Space, Type};

/// The results of each comparison for less, equal and greater. A NaN is never known, so `ltu` is the same as `lt`.
const COMPARISONS: [(&str, u8); 6] = [
    ("lt lo ltu", 0b001),
    ("eq equ", 0b010),
    ("le ls leu", 0b011),
    ("gt hi gtu", 0b100),
    ("ne neu", 0b101),
    ("ge hs geu", 0b110),
];

impl Builder<'_> {
    /// The value for each register of the first operand. `None` if the instruction is not modelled exactly.
    pub fn arithmetic(&mut self, frame: &Frame<'_>, it: &Instruction<'_>) -> Option<Vec<Slot>> {
        let (to, ty) = (it.types().next()?, it.types().last()?);
        let (results, operands) = it.operands.split_first()?;
        let count = results.elements().len() as u32;
        if it.types().any(|ty| matches!(ty, Type::Other(_)) || ty.bits() > 64) {
            return None;
        } else if let (Opcode::Mov, [Operand::List(parts)], 1) = (it.opcode, operands, count) {
            return self.pack(frame, ty, parts).map(|whole| vec![whole]);
        }
        let from = Vec::from_iter(operands.iter().map(|operand| self.read(frame, operand, ty)));
        let result = match (it.opcode, &from[..]) {
            (Opcode::Setp, _) => return self.setp(it, ty, &from, count),
            (Opcode::Mov, &[whole]) if count > 1 && it.has_only(&[]) => {
                let part = |at: u32| {
                    let shift = self.number((at * ty.bits() / count).into());
                    self.compute(Shr, ty, &[whole, shift])
                };
                return Some((0..count).map(part).collect());
            }
            (Opcode::Mov, &[a]) if it.has_only(&[]) => a,
            (Opcode::Cvta, &[a]) if matches!(it.spaces().next()?, Space::Global | Space::Shared) => a,
            (Opcode::Cvta, _) => self.elsewhere(),
            (Opcode::Selp, [_, _, _]) => self.compute(Select, ty, &from),
            (Opcode::Cvt, &[a]) if it.types().count() == 2 => self.cvt(it, to, ty, a)?,
            _ if matches!(ty, Type::Float(_)) => self.float(it, ty, &from)?,
            _ => self.integer(it, ty, &from)?,
        };
        Some(vec![result])
    }

    fn integer(&mut self, it: &Instruction<'_>, ty: Type, from: &[Slot]) -> Option<Slot> {
        let modifiers = Vec::from_iter(it.modifiers().filter(|word| Type::parse(word).is_none()));
        let operation = match (it.opcode, from, &modifiers[..]) {
            (Opcode::Mul, [_, _], [half]) | (Opcode::Mad, [_, _, _], [half]) => {
                match (*half, it.name().ends_with("24")) {
                    ("lo", true) => {
                        let ty = if let Type::Signed(_) = ty { Type::Signed(24) } else { Type::Unsigned(24) };
                        return Some(self.compute(MadWide, ty, from));
                    }
                    ("lo", false) => Mad,
                    ("wide", false) => MadWide,
                    ("hi", false) => MadHigh,
                    _ => return None,
                }
            }
            (Opcode::Shf, &[a, b, c], [direction, mode]) => {
                let mask = self.number(if *mode == "wrap" { 31 } else { u64::MAX });
                let amount = self.compute(And, ty, &[c, mask]);
                return Some(self.compute(Funnel { is_left: *direction == "l" }, ty, &[a, b, amount]));
            }
            (_, _, [_, ..]) => return None,
            (Opcode::Neg, &[a], _) => return Some(self.compute(Sub, ty, &[ZERO, a])),
            (Opcode::Not, &[a], _) => return Some(self.not(ty, a)),
            (Opcode::Bfi, &[field, whole, start, len], _) => return self.bfi(ty, field, whole, [start, len]),
            (Opcode::Add, [_, _], _) => Add,
            (Opcode::Sub, [_, _], _) => Sub,
            // A cast moves in equal steps until it wraps, which a mask does not.
            (Opcode::And, &[a, b], _) if self.program.values[b as usize] == Value::number(0xffff) => {
                return Some(self.compute(Convert(Type::Unsigned(16)), ty, &[a]));
            }
            (Opcode::And, [_, _], _) => And,
            (Opcode::Or, [_, _], _) => Or,
            (Opcode::Xor, [_, _], _) => Xor,
            (Opcode::Shl, [_, _], _) => Shl,
            (Opcode::Shr, [_, _], _) => Shr,
            (Opcode::Rem, [_, _], _) => Rem,
            (Opcode::Abs | Opcode::Popc | Opcode::Clz | Opcode::Brev, [_], _)
            | (Opcode::Div | Opcode::Min | Opcode::Max, [_, _], _)
            | (Opcode::Bfe | Opcode::Prmt, [_, _, _], _) => Integer(it.opcode),
            _ => return None,
        };
        Some(self.compute(operation, ty, from))
    }

    fn float(&mut self, it: &Instruction<'_>, ty: Type, from: &[Slot]) -> Option<Slot> {
        let opcode = match (it.opcode, from.len()) {
            (Opcode::Abs | Opcode::Neg, 1) | (Opcode::Min | Opcode::Max | Opcode::Copysign, 2) => it.opcode,
            (Opcode::Add | Opcode::Sub | Opcode::Mul, 2) => it.opcode,
            (Opcode::Rcp | Opcode::Sqrt, 1) | (Opcode::Div, 2) if it.has("rn") => it.opcode,
            (Opcode::Fma | Opcode::Mad, 3) if it.has("rn") => Opcode::Fma,
            _ => return None,
        };
        it.has_only(&["rn", "ftz"]).then(|| self.compute(Float { opcode, may_fuse: !it.has("rn") }, ty, from))
    }

    fn cvt(&mut self, it: &Instruction<'_>, to: Type, ty: Type, mut value: Slot) -> Option<Slot> {
        if !matches!((to, ty), (Type::Float(_), _) | (_, Type::Float(_))) {
            return it.has_only(&[]).then(|| self.compute(Convert(to), ty, &[value]));
        }
        if let Some(rounding) = it.modifiers().find(|word| matches!(*word, "rni" | "rzi" | "rmi" | "rpi")) {
            value = self.compute(Round(rounding.as_bytes()[1]), ty, &[value]);
        }
        it.has_only(&["rn", "rni", "rzi", "rmi", "rpi", "ftz"])
            .then(|| self.compute(ConvertFloat(to), ty, &[value]))
    }

    fn setp(&mut self, it: &Instruction<'_>, ty: Type, from: &[Slot], count: u32) -> Option<Vec<Slot>> {
        let name = it.modifiers().next()?;
        let &(_, results) =
            COMPARISONS.iter().find(|(names, _)| names.split(' ').any(|known| known == name))?;
        let join = [("and", And), ("or", Or), ("xor", Xor)].into_iter().find(|(word, _)| it.has(word));
        let is_unsigned = matches!(name, "lo" | "ls" | "hi" | "hs");
        let ty = if is_unsigned { Type::Unsigned(ty.bits() as u8) } else { ty };
        if !it.has_only(&[name, "and", "or", "xor", "ftz"]) || from.len() != 2 + usize::from(join.is_some()) {
            return None;
        }
        let result = |results: u8| {
            let test = self.compute(Compare(results), ty, &from[..2]);
            join.map_or(test, |(_, join): (_, Operation)| {
                self.compute(join, Type::Predicate, &[test, from[2]])
            })
        };
        Some([results, results ^ 0b111].into_iter().take(count as usize).map(result).collect())
    }

    /// `mov.b64 whole, {low, high}`.
    fn pack(&mut self, frame: &Frame<'_>, ty: Type, parts: &[Operand<'_>]) -> Option<Slot> {
        let bits = ty.bits().checked_div(parts.len() as u32).filter(|&bits| bits >= 8)?;
        let part_type = Type::Unsigned(bits as u8);
        Some((0..).zip(parts).fold(ZERO, |whole, (at, part)| {
            let (part, factor) = (self.read(frame, part, part_type), self.number(1 << (at * bits)));
            let part = self.compute(Convert(ty), part_type, &[part]);
            self.compute(Mad, ty, &[part, factor, whole])
        }))
    }

    /// Compilers write its start and its length as constants.
    fn bfi(&mut self, ty: Type, field: Slot, whole: Slot, place: [Slot; 2]) -> Option<Slot> {
        let [start, len] = place.map(|slot| {
            Some(self.program.values[slot as usize]).filter(|it| it.is_number() && it.bits < 256)
        });
        let mask = (!u64::MAX.unbounded_shl(len?.bits as u32)).unbounded_shl(start?.bits as u32);
        let (inside, outside) = (self.number(mask), self.number(!mask));
        let moved = self.compute(Shl, ty, &[field, place[0]]);
        let parts = [self.compute(And, ty, &[moved, inside]), self.compute(And, ty, &[whole, outside])];
        Some(self.compute(Or, ty, &parts))
    }
}
