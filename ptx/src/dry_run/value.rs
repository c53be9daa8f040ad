//! What a register holds: a number, or a place in a buffer or an array, or something unknown.

use crate::syntax::Type;

/// The driver aligns each allocation to this. Only the address bits below it are known to a run.
pub const KNOWN_ALIGN: u64 = 256;

/// The index of a buffer or a shared array in `Program::memories`. A number has 0.
pub type Region = usize;
/// Local, constant and `__device__` variables, which are not checked.
pub const ELSEWHERE: Region = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value {
    /// The bits above the value's type mean nothing. A pointer has its offset, plus its buffer's low address bits.
    pub bits: u64,
    /// The flags below, and above them the `Region`. A result has all the flags of its operands.
    pub tag: u32,
}

/// The bits are not known. A pointer still knows its region.
pub const UNKNOWN: u32 = 1;
/// It was made from the bits of an address, so as a pointer it may be outside its buffer on purpose.
pub const MASKED: u32 = 2;
/// It was made from a rounded product, which ptxas may leave unrounded by fusing it with a sum.
pub const FUSABLE: u32 = 4;
/// It points to shared memory, whose addresses have 32 bits.
pub const SHARED: u32 = 8;
const REGION_SHIFT: u32 = 4;

impl Value {
    pub const UNKNOWN: Value = Value { bits: 0, tag: UNKNOWN };

    pub fn number(bits: u64) -> Value {
        Value { bits, tag: 0 }
    }

    pub fn pointer(region: Region, bits: u64, flags: u32) -> Value {
        Value { bits, tag: (region as u32) << REGION_SHIFT | flags }
    }

    pub fn region(self) -> Region {
        (self.tag >> REGION_SHIFT) as Region
    }

    pub fn is_known(self) -> bool {
        self.tag & UNKNOWN == 0
    }

    /// Whether it is known, and no pointer.
    pub fn is_number(self) -> bool {
        self.tag & !(MASKED | FUSABLE) == 0
    }

    /// Its value as a predicate.
    pub fn truth(self) -> Option<bool> {
        self.is_number().then_some(self.bits & 1 != 0)
    }

    /// What is known of a value that may be either of these.
    pub fn or(self, other: Value) -> Value {
        if self.region() != other.region() {
            return Value::UNKNOWN;
        }
        Value {
            bits: self.bits,
            tag: self.tag | other.tag | if self.bits == other.bits { 0 } else { UNKNOWN },
        }
    }

    /// The integer that it is in this type. A pointer's offset has a sign, whatever the type.
    #[inline]
    pub fn integer(self, ty: Type) -> i128 {
        match ty {
            _ if self.tag & SHARED != 0 => (self.bits as i32).into(),
            _ if self.region() == 0 => integer(self.bits, ty),
            _ => (extend(self.bits, ty) as i64).into(),
        }
    }
}

/// The integer that these bits are in this type. It has no branch, which is faster than a `match`.
#[inline]
pub fn integer(bits: u64, ty: Type) -> i128 {
    let spare = 64 - ty.bits();
    let sign = u64::from(matches!(ty, Type::Signed(_))) << 63 >> spare;
    i128::from((bits << spare >> spare) ^ sign) - i128::from(sign)
}

/// Fills the bits above the type with its sign, or with zeros.
#[inline]
pub fn extend(bits: u64, ty: Type) -> u64 {
    integer(bits, ty) as u64
}
