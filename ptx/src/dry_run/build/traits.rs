//! What each slot is made from, anywhere in the program and whatever the path.

use crate::dry_run::compute::Operation::*;
use crate::dry_run::program::*;
use crate::dry_run::value::Value;
use crate::syntax::{Error, Opcode, Type};

/// Each pass carries the traits around one more loop.
const MAX_PASSES: usize = 100;

/// The six lowest flags say which coordinates a value depends on.
const IDS: u16 = 0b111_111;
const BLOCK_IDS: u16 = 0b111_000;
/// It depends on `blockDim` or `gridDim`.
const SIZES: u16 = 1 << 6;
/// An argument was added to an index, or subtracted from something.
const OFFSET: u16 = 1 << 7;
/// It comes from a quotient of an index.
const STEPPED: u16 = 1 << 8;
/// It may be a pointer. Unlike those above, the last two flags do not pass from every operand to the result.
const POINTER: u16 = 1 << 9;
/// Something about it may be known in a run.
const KNOWABLE: u16 = 1 << 10;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Traits {
    flags: u16,
    /// The coordinates that went into it through a remainder.
    periodic: u8,
    /// A bit for each input that it depends on.
    inputs: u64,
    /// The same for the inputs that it may be counted from, as an address is.
    bases: u64,
    /// The bits of its lowest byte from the lowest that may be set. For a pointer, those of its offset.
    low_bits: u8,
}

impl Traits {
    fn has(self, flags: u16) -> bool {
        self.flags & flags != 0
    }

    fn is_of_arguments(self) -> bool {
        self.inputs != 0 && !self.has(IDS)
    }

    fn or(self, other: Traits) -> Traits {
        Traits {
            flags: self.flags | other.flags,
            periodic: self.periodic | other.periodic,
            inputs: self.inputs | other.inputs,
            bases: self.bases | other.bases,
            low_bits: self.low_bits | other.low_bits,
        }
    }

    /// Whether a run could find this address misaligned at that site.
    pub fn may_misalign(self, site: &Site) -> bool {
        self.has(KNOWABLE) && u32::from(self.low_bits | site.offset as u8) % site.size.max(1) != 0
    }
}

/// Also drops the operands of each operation whose result can never be known.
pub fn find(program: &mut Program) -> Result<Vec<Traits>, Error> {
    let of_value = |(slot, value): (Slot, &Value)| {
        let (flags, periodic, low_bits) = match slot {
            0..6 => (KNOWABLE | 1 << slot, 0, u8::MAX),
            LANE => (KNOWABLE | 0b111, 0b111, u8::MAX),
            6..12 | SHARED_BYTES => (KNOWABLE | SIZES, 0, u8::MAX),
            _ if value.region() != 0 => (KNOWABLE | POINTER, 0, 0),
            _ if value.is_known() => (KNOWABLE, 0, value.bits as u8 | (value.bits as u8).wrapping_neg()),
            _ => (0, 0, 0),
        };
        Traits { flags, periodic, low_bits, ..Traits::default() }
    };
    let mut traits = Vec::from_iter((0..).zip(&program.values).map(of_value));
    for input in &program.inputs {
        let (inputs, is_wide) = (input.bit, input.len == 8);
        let (flags, bases) = if is_wide { (KNOWABLE | POINTER, inputs) } else { (KNOWABLE, 0) };
        traits[input.slot as usize] = Traits { flags, periodic: 0, inputs, bases, low_bits: u8::MAX };
    }
    // An offset is told by what its operands lack, so it is looked for only once the other traits are whole.
    for finds_offsets in [false, true] {
        let is_whole = |_| {
            !program.ops.iter().filter_map(Op::compute).fold(false, |has_grown, op| {
                let grown = traits[op.to as usize].or(of_result(op, &traits, program, finds_offsets));
                has_grown | (std::mem::replace(&mut traits[op.to as usize], grown) != grown)
            })
        };
        if !(0..MAX_PASSES).any(is_whole) {
            return Err(Error("its loops are too tangled".into()));
        }
    }
    for at in 0..program.ops.len() {
        match program.ops[at] {
            Op::Compute(op) if !of_result(&op, &traits, program, true).has(KNOWABLE) => {
                program.ops[at] =
                    Op::Compute(Compute { operation: Mov, from: [ALWAYS_UNKNOWN, ZERO, ZERO], ..op })
            }
            Op::Visit { site, address, .. } => {
                program.sites[site as usize].bases = traits[address as usize].bases
            }
            _ => {}
        }
    }
    let bases = program
        .sites
        .iter()
        .filter(|site| site.bases.is_power_of_two())
        .fold(0, |bases, site| bases | site.bases);
    program.inputs.iter_mut().for_each(|input| input.is_base = input.len == 8 && bases & input.bit != 0);
    Ok(traits)
}

fn of_result(op: &Compute, traits: &[Traits], program: &Program, finds_offsets: bool) -> Traits {
    let [a, b, c] = op.from.map(|slot| traits[slot as usize]);
    let all = a.or(b).or(c);
    let constant = Some(program.values[op.from[1] as usize]).filter(|it| it.is_number()).map(|it| it.bits);
    // What the result is counted from, and its low bits.
    let (from, low_bits) = match op.operation {
        Mov | Add | Convert(_) | Select => (a.or(b), a.low_bits | b.low_bits),
        Sub => (a, all.low_bits),
        And => (a, a.low_bits & b.low_bits),
        Mad | MadWide => (c, c.low_bits | a.low_bits.unbounded_shl(b.low_bits.trailing_zeros())),
        Shl => (Traits::default(), a.low_bits.unbounded_shl(constant.unwrap_or(0) as u32)),
        Or | Xor => (Traits::default(), all.low_bits),
        _ => (Traits::default(), u8::MAX),
    };
    let is_knowable = match op.operation {
        Select => a.has(KNOWABLE) || b.has(KNOWABLE),
        And | Or if op.ty == Type::Predicate => a.has(KNOWABLE) || b.has(KNOWABLE),
        _ => from.has(POINTER) || [a, b, c].iter().all(|it| it.has(KNOWABLE)),
    };
    let is_offset = match op.operation {
        _ if op.ty == Type::Predicate => false,
        Add | Or | Float { opcode: Opcode::Add, .. } => {
            all.has(IDS) && (a.is_of_arguments() || b.is_of_arguments())
        }
        Sub | Float { opcode: Opcode::Sub | Opcode::Neg, .. } => {
            b.is_of_arguments() || a.is_of_arguments() && b.has(IDS)
        }
        Mad | MadWide | Float { opcode: Opcode::Fma, .. } => {
            let is_negative = constant.is_some_and(|factor| (factor as i64) < 0);
            if c.has(IDS) {
                a.or(b).is_of_arguments()
            } else {
                c.inputs != 0 && (all.has(IDS) || is_negative)
            }
        }
        // `n + !start` is `n - start - 1`.
        Xor => a.is_of_arguments(),
        _ => false,
    };
    let is_stepped =
        a.has(IDS) && matches!(op.operation, Shr | And | MadHigh | Integer(Opcode::Div | Opcode::Bfe));
    let made = [
        (KNOWABLE, is_knowable),
        (POINTER, from.has(POINTER)),
        (OFFSET, is_offset && finds_offsets),
        (STEPPED, is_stepped),
    ];
    let flags =
        made.iter().filter(|it| it.1).fold(all.flags & !(KNOWABLE | POINTER), |flags, it| flags | it.0);
    let periodic = all.periodic | wrapped(op, traits, program).map_or(0, |_| (all.flags & IDS) as u8);
    Traits { flags, periodic, inputs: all.inputs, bases: from.bases, low_bits }
}

/// The operand that the operation takes a remainder of. Compilers also write `x % d` as `x - x / d * d`.
fn wrapped(op: &Compute, traits: &[Traits], program: &Program) -> Option<u8> {
    let ([a, b, c], constant) =
        (op.from.map(|slot| traits[slot as usize]), program.values[op.from[1] as usize]);
    let is_negative = constant.is_number() && (constant.bits as i32) < 0;
    match op.operation {
        Rem if a.has(IDS) => Some(0),
        // A mask of 16 bits or more is a cast, or rounds down.
        And if op.ty != Type::Predicate && a.has(IDS) && constant.bits < 0xffff => Some(0),
        Sub if a.has(IDS) && b.has(STEPPED) => Some(0),
        Mad if c.has(IDS) && a.has(STEPPED) && is_negative => Some(2),
        _ => None,
    }
}

/// Needs the program's loops.
pub fn assign_roles(program: &mut Program, traits: &[Traits]) {
    let (mut ends, mut ends_loops) = (Vec::new(), 0);
    // Going backwards, `ends` has the end of each loop around the place.
    for (at, op) in program.ops.iter().enumerate().rev() {
        match *op {
            Op::Repeat(_) => ends.push(at as u32),
            Op::Enter(_) => _ = ends.pop(),
            Op::Branch { test, to } if ends.last().is_some_and(|&end| to[0].max(to[1]) > end) => {
                ends_loops |= traits[test as usize].inputs;
            }
            _ => {}
        }
    }
    // The bit of an axis of `gridDim` is six above that of `blockIdx`.
    let without_grid_dim = BLOCK_IDS & !(program.reads >> 6);
    // Rules 2, 3, 4 and 6 of `left_out`.
    let bounds = |index: Traits, bound: Traits| {
        let is_plain = bound.is_of_arguments() && !bound.has(SIZES) && !index.or(bound).has(OFFSET);
        let coordinates = if index.has(BLOCK_IDS) { without_grid_dim } else { IDS };
        if is_plain && bound.inputs & ends_loops == 0 {
            (index.flags & coordinates) as u8 & !index.periodic
        } else {
            0
        }
    };
    for at in 0..program.ops.len() {
        let Op::Compute(op) = program.ops[at] else { continue };
        let role = match (op.operation, op.from.map(|slot| traits[slot as usize])) {
            (Compare(results), [a, b, _]) if a.or(b).has(IDS) => {
                let is_equality = matches!(results, 0b010 | 0b101);
                let bounds = if is_equality { 0 } else { bounds(a, b) | bounds(b, a) };
                program.bounded |= bounds;
                Role::Test { periodic: a.or(b).periodic, bounds }
            }
            _ => wrapped(&op, traits, program).map_or(Role::None, |operand| Role::Wrap { operand }),
        };
        program.ops[at] = Op::Compute(Compute { role, ..op });
    }
}
