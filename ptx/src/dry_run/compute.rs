//! The arithmetic of PTX, as "Instruction Set" in the PTX ISA manual defines it. A result that the manual leaves open
//! is unknown.

use super::value::{FUSABLE, KNOWN_ALIGN, MASKED, SHARED, UNKNOWN, Value, extend, integer};
use crate::syntax::{Opcode, Type};

/// The index of a register, a constant or an input among a thread's values.
pub type Slot = u32;

#[derive(Clone, Copy, Debug)]
pub struct Compute {
    pub operation: Operation,
    /// The type of the operands.
    pub ty: Type,
    pub to: Slot,
    pub from: [Slot; 3],
    pub role: Role,
}

/// What an operation on a thread's index tells the search for threads to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    None,
    /// A comparison. Each field has a bit for each coordinate.
    Test {
        /// Those that it takes a remainder of, so that it flips again and again.
        periodic: u8,
        /// Those that it tests against a bound on the work, in the sense of `left_out`.
        bounds: u8,
    },
    /// It takes a remainder of this operand.
    Wrap {
        operand: u8,
    },
}

/// An operation on up to three values `a`, `b` and `c`. Several PTX instructions are made of two or three of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Operation {
    Mov,
    Add,
    Sub,
    /// `a * b + c`, in the width of the type.
    Mad,
    /// The same, in twice that width.
    MadWide,
    /// The upper half of `a * b`, plus `c`.
    MadHigh,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Rem,
    /// `if c { a } else { b }`.
    Select,
    /// From one integer type to this one.
    Convert(Type),
    /// Bits 0, 1 and 2 are the result for less, equal and greater.
    Compare(u8),
    /// A rarer instruction on integers.
    Integer(Opcode),
    /// The half of `b` and `a`, joined and shifted by `c`, that `shf` gives.
    Funnel {
        is_left: bool,
    },
    /// Without `.rn`, ptxas may fuse a product and a sum.
    Float {
        opcode: Opcode,
        may_fuse: bool,
    },
    /// To this type, where it or the operand is a float. A float result is the nearest, and an integer is truncated.
    ConvertFloat(Type),
    /// A float to a whole one: `n`, `z`, `m` or `p`, as in `.rni`.
    Round(u8),
}

use Operation::*;

impl Compute {
    /// The common cases are here, and each reads only what it needs.
    #[inline(always)]
    pub fn result(&self, values: &[Value]) -> Value {
        let operand = |at: usize| values[self.from[at] as usize];
        let (a, b) = (operand(0), operand(1));
        let both = Value { bits: 0, tag: a.tag | b.tag };
        let whole = |value: Value| extend(value.bits, self.ty);
        let plus_c = |product: u64| Value {
            bits: product.wrapping_add(operand(2).bits),
            tag: both.tag | operand(2).tag,
        };
        let bits = match self.operation {
            Mov => return a,
            Add if a.region() == 0 || b.region() == 0 => a.bits.wrapping_add(b.bits),
            Sub if b.region() == 0 => a.bits.wrapping_sub(b.bits),
            Mad if both.region() == 0 => return plus_c(a.bits.wrapping_mul(b.bits)),
            MadWide if both.region() == 0 => return plus_c(whole(a).wrapping_mul(whole(b))),
            And if both.is_number() => a.bits & b.bits,
            Or if both.is_number() => a.bits | b.bits,
            Xor if both.is_number() => a.bits ^ b.bits,
            Shl if both.is_number() => a.bits.unbounded_shl(b.bits as u32),
            Shr if both.is_number() => (integer(a.bits, self.ty) >> (b.bits as u32).min(64)) as u64,
            Convert(to) if both.is_number() => extend(whole(a), to),
            Compare(results) if both.is_number() && !matches!(self.ty, Type::Float(_)) => {
                outcome(results, integer(a.bits, self.ty).cmp(&integer(b.bits, self.ty)))
            }
            _ => return self.rare_result(values),
        };
        Value { bits, ..both }
    }

    #[inline(never)]
    fn rare_result(&self, values: &[Value]) -> Value {
        let [a, b, c] = self.from.map(|slot| values[slot as usize]);
        if self.operation == Select {
            let chosen = c.truth().map_or_else(|| a.or(b), |truth| if truth { a } else { b });
            Value { tag: chosen.tag | c.tag & MASKED, ..chosen }
        } else if a.is_number() && b.is_number() && c.is_number() {
            self.operation.apply_to_numbers(self.ty, a, b, c).unwrap_or(Value::UNKNOWN)
        } else {
            self.operation.apply_to_others(self.ty, a, b)
        }
    }

    /// Writes the result, and returns the first two operands.
    #[inline(always)]
    pub fn run(&self, values: &mut [Value]) -> [Value; 2] {
        let operands = [values[self.from[0] as usize], values[self.from[1] as usize]];
        values[self.to as usize] = self.result(values);
        operands
    }
}

impl Operation {
    /// For operands that are pointers or unknown.
    fn apply_to_others(self, ty: Type, a: Value, b: Value) -> Value {
        let masked = |bits| Value { bits, tag: MASKED };
        let (is_global, mask) = (a.tag & SHARED == 0 && a.region() != 0, extend(b.bits, ty));
        match self {
            // One operand can decide these alone.
            And | Or if ty == Type::Predicate => {
                [a, b].into_iter().find(|it| it.truth() == Some(self == Or)).unwrap_or(Value::UNKNOWN)
            }
            Convert(to) if to.bits().min(ty.bits()) >= 32 && a.region() != 0 => {
                Value { tag: a.tag | if is_global && to.bits() < 64 { MASKED } else { 0 }, ..a }
            }
            _ if (a.tag | b.tag) & UNKNOWN != 0 => Value::UNKNOWN,
            Sub if a.tag == b.tag && a.tag & MASKED == 0 => {
                Value::number((a.integer(ty) - b.integer(ty)) as u64)
            }
            Compare(results) if a.tag == b.tag && a.tag & MASKED == 0 => {
                Value::number(outcome(results, a.integer(ty).cmp(&b.integer(ty))))
            }
            _ if !is_global || !b.is_number() => Value::UNKNOWN,
            // An address is at least 2^32, so a pointer near it is not null.
            Compare(results @ (0b010 | 0b101))
                if mask == 0 && a.tag & MASKED == 0 && a.bits as i64 > -1 << 32 =>
            {
                Value::number(u64::from(results & 1))
            }
            And if mask < KNOWN_ALIGN => masked(a.bits & mask),
            And if !mask < KNOWN_ALIGN => Value { bits: a.bits & mask, tag: a.tag | MASKED },
            Rem if ty == Type::Unsigned(64) && mask.is_power_of_two() && mask <= KNOWN_ALIGN => {
                masked(a.bits % mask)
            }
            _ => Value::UNKNOWN,
        }
    }

    fn apply_to_numbers(self, ty: Type, a: Value, b: Value, c: Value) -> Option<Value> {
        let (tag, width) = (a.tag | b.tag | c.tag, ty.bits());
        if let Type::Float(_) = ty {
            return self.apply_to_floats(ty, [a, b, c].map(|it| float(it.bits, ty)), tag);
        }
        let (x, y, unsigned) = (a.integer(ty), b.integer(ty), extend(a.bits, Type::Unsigned(width as u8)));
        let joined = b.bits << 32 | a.bits & 0xffff_ffff;
        let bits = match self {
            Rem => (x - y * quotient(x, y)?) as u64,
            Integer(Opcode::Div) => quotient(x, y)? as u64,
            MadHigh => ((x.wrapping_mul(y) >> width) as u64).wrapping_add(c.bits),
            Integer(Opcode::Min) => x.min(y) as u64,
            Integer(Opcode::Max) => x.max(y) as u64,
            Integer(Opcode::Abs) => x.unsigned_abs() as u64,
            Integer(Opcode::Popc) => unsigned.count_ones().into(),
            Integer(Opcode::Clz) => (unsigned.leading_zeros() + width - 64).into(),
            Integer(Opcode::Brev) => unsigned.reverse_bits() >> (64 - width),
            // The manual restricts the start and the length to 255, and GPUs differ beyond that.
            Integer(Opcode::Bfe) => {
                match (u8::try_from(b.bits as u32).ok()?, u8::try_from(c.bits as u32).ok()?) {
                    (_, 0) => 0,
                    (start, len) if ty == Type::Signed(width as u8) => {
                        extend((x >> start.min(64)) as u64, Type::Signed(len.min(64)))
                    }
                    (start, len) => extend((x >> start.min(64)) as u64, Type::Unsigned(len.min(64))),
                }
            }
            Integer(Opcode::Prmt) => (0..4).fold(0, |bits, at| {
                let choice = c.bits >> (4 * at);
                let byte = (joined >> (8 * (choice & 7))) as i8;
                bits | u64::from(if choice & 8 == 0 { byte } else { byte >> 7 } as u8) << (8 * at)
            }),
            Funnel { is_left: true } => joined << (c.bits as u32).min(32) >> 32,
            Funnel { is_left: false } => joined >> (c.bits as u32).min(32),
            ConvertFloat(Type::Float(32)) => (x as f32).to_bits().into(),
            ConvertFloat(_) => (x as f64).to_bits(),
            _ => return None,
        };
        Some(Value { bits, tag })
    }

    /// An `f64` has over twice the digits of an `f32`, so rounding a result to it first changes no `f32` result.
    fn apply_to_floats(self, ty: Type, [a, b, c]: [Option<f64>; 3], tag: u32) -> Option<Value> {
        let (a, b, c) = (a?, b?, c?);
        let result = match self {
            Compare(results) => return Some(Value::number(outcome(results, a.partial_cmp(&b)?))),
            ConvertFloat(to @ Type::Float(_)) => return Some(Value { bits: float_bits(a, to)?, tag }),
            ConvertFloat(to) => {
                let (least, most) = range(to);
                return Some(Value::number((a as i128).clamp(least, most) as u64));
            }
            Round(b'n') => a.round_ties_even(),
            Round(b'z') => a.trunc(),
            Round(b'm') => a.floor(),
            Round(_) => a.ceil(),
            Float { opcode: Opcode::Add | Opcode::Sub, may_fuse: true } if tag & FUSABLE != 0 => return None,
            Float { opcode, .. } => match opcode {
                Opcode::Add => a + b,
                Opcode::Sub => a - b,
                Opcode::Mul => a * b,
                Opcode::Fma if ty.bits() == 32 => (a as f32).mul_add(b as f32, c as f32).into(),
                Opcode::Fma => a.mul_add(b, c),
                Opcode::Div => a / b,
                Opcode::Rcp => 1.0 / a,
                Opcode::Sqrt => a.sqrt(),
                Opcode::Neg => -a,
                Opcode::Abs => a.abs(),
                Opcode::Min => std::cmp::min_by(a, b, f64::total_cmp),
                Opcode::Max => std::cmp::max_by(a, b, f64::total_cmp),
                Opcode::Copysign => b.copysign(a),
                _ => return None,
            },
            _ => return None,
        };
        let bits = float_bits(result, ty)?;
        let is_rounded = || float(bits, ty).is_none_or(|product| a.mul_add(b, -product) != 0.0);
        let is_fusable = self == Float { opcode: Opcode::Mul, may_fuse: true } && is_rounded();
        Some(Value { bits, tag: tag | if is_fusable { FUSABLE } else { 0 } })
    }
}

fn outcome(results: u8, order: std::cmp::Ordering) -> u64 {
    (results >> (order as i8 + 1) & 1).into()
}

/// Dividing in 128 bits is slow, so this divides the sizes.
fn quotient(x: i128, y: i128) -> Option<i128> {
    Some(
        i128::from((x.unsigned_abs() as u64).checked_div(y.unsigned_abs() as u64)?) * x.signum() * y.signum(),
    )
}

/// The least and the greatest integer of a type.
pub fn range(ty: Type) -> (i128, i128) {
    let count = 1 << ty.bits();
    if let Type::Signed(_) = ty { (-count / 2, count / 2 - 1) } else { (0, count - 1) }
}

/// `None` for a NaN, whose bits are left open, and for a subnormal number, which `.ftz` would flush.
pub fn float(bits: u64, ty: Type) -> Option<f64> {
    let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits));
    let (value, is_subnormal) = if ty.bits() == 32 {
        (single.into(), single.is_subnormal())
    } else {
        (double, double.is_subnormal())
    };
    (!is_subnormal && !value.is_nan()).then_some(value)
}

/// The bits of the nearest float of this size, if `float` can read them again.
pub fn float_bits(value: f64, ty: Type) -> Option<u64> {
    let bits = if ty.bits() == 32 { (value as f32).to_bits().into() } else { value.to_bits() };
    float(bits, ty).map(|_| bits)
}
