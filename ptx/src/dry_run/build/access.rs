//! Translates the instructions that can go wrong: those that touch memory, and those that end a thread early.

use super::builder::{Builder, Frame};
use super::used_bytes::used_of;
use crate::dry_run::program::*;
use crate::syntax::{Instruction, Opcode, Operand, Space, Type};

/// The modifiers of loads, stores and atomics that do not change which bytes they touch.
const PLAIN: &str = "global shared weak volatile relaxed acquire release acq_rel mmio cta cluster gpu sys nc ca cg cs lu cv \
    wb wt L1 L2 v2 v4 v8 and or xor cas exch add inc dec min max noftz";

impl Builder<'_> {
    /// Adds a site for each address of an instruction. Where it is not known which bytes it touches, neither is the size.
    pub fn accesses(&mut self, frame: &Frame<'_>, it: &Instruction<'_>) {
        let is_plain = |word: &str| {
            Type::parse(word).is_some() || PLAIN.split(' ').any(|plain| Some(plain) == word.split(':').next())
        };
        let has_sink = it.operands.iter().flat_map(Operand::leaves).any(|leaf| *leaf == Operand::Symbol("_"));
        let lanes = it.modifiers().find_map(|word| word.strip_prefix('v')?.parse::<u8>().ok()).unwrap_or(1);
        let is_copy = ["cp.async.ca.", "cp.async.cg."].iter().any(|start| it.text.starts_with(start));
        let size = match (it.opcode, &it.operands[..]) {
            (Opcode::Ld | Opcode::St | Opcode::Atom | Opcode::Red, _)
                if it.modifiers().all(is_plain) && !has_sink =>
            {
                it.types().next().map(|ty| ty.bytes() * u32::from(lanes))
            }
            (_, &[_, _, Operand::Integer(size @ (4 | 8 | 16)), ..]) if is_copy => Some(size as u32),
            _ => None,
        };
        let size = size.filter(|size| size.is_power_of_two());
        // A load ends with its last byte that is used. It may be widened, even past the end of a buffer.
        let used = match (it.opcode, size) {
            (Opcode::Ld, Some(size)) => {
                let masks =
                    [Some(used_of(&it.operands[0], size / u32::from(lanes), &frame.used)), it.used_bytes];
                Some(
                    masks
                        .into_iter()
                        .filter_map(|mask| mask?.checked_ilog2())
                        .fold(size, |size, last| size.min(last + 1)),
                )
            }
            _ => size,
        };
        let addresses = it.operands.iter().filter_map(|it| {
            if let Operand::Address(base, offset) = it { Some((base, *offset)) } else { None }
        });
        for (at, (base, offset)) in addresses.enumerate() {
            let space = it.spaces().nth(at);
            let is_write = at == 0
                && !matches!(it.opcode, Opcode::Ld | Opcode::Reads)
                && !it.text.starts_with("wmma.load");

            let mut bytes = used.map_or(ALWAYS_UNKNOWN, |used| self.number(used.into()));
            // A copy can be told to read fewer bytes. A predicate in that place, which says to read none, is not followed.
            if let (true, 1, Some(fewer)) = (is_copy, at, it.operands.get(3)) {
                let is_hint = it.has("L2::cache_hint") && it.operands.len() == 4;
                bytes = match *fewer {
                    _ if is_hint => bytes,
                    Operand::Register(it) | Operand::Not(it) if frame.body.predicates.contains(&it) => {
                        ALWAYS_UNKNOWN
                    }
                    _ => self.read(frame, fewer, Type::Unsigned(32)),
                };
            }
            if !matches!(space, Some(Space::Local | Space::Const | Space::Param))
                && !it.name().starts_with("prefetch")
            {
                let kind = if is_write { SiteKind::Write } else { SiteKind::Read };
                let address = self.read(frame, base, Type::Unsigned(64));
                self.visit(
                    Site { kind, space, offset, size: size.unwrap_or(0), bases: 0, line: it.line },
                    address,
                    bytes,
                );
            }
        }
    }

    fn visit(&mut self, site: Site, address: Slot, bytes: Slot) {
        let Program { ops, sites, .. } = &mut self.program;
        ops.push(Op::Visit { site: sites.len() as u32, address, bytes });
        sites.push(site);
    }

    /// Ends the thread at a trap, or where it cannot be followed.
    pub fn end(&mut self, it: &Instruction<'_>, kind: SiteKind) {
        self.visit(Site { kind, space: None, offset: 0, size: 0, bases: 0, line: it.line }, ZERO, ZERO);
        self.program.ops.push(Op::End);
    }
}
