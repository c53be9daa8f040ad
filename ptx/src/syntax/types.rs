//! The types of values, and the spaces of memory.

/// The type of a value, with its bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// `.pred`.
    Predicate,
    /// `.u32` and the like, and the untyped `.b32`.
    Unsigned(u8),
    /// `.s32` and the like.
    Signed(u8),
    /// `.f32` or `.f64`.
    Float(u8),
    /// A smaller float, or several numbers in one register.
    Other(u8),
}

impl Type {
    pub(crate) fn parse(word: &str) -> Option<Type> {
        let bits = || word[1..].parse().ok().filter(|bits| matches!(bits, 8 | 16 | 32 | 64 | 128));
        Some(match word {
            "pred" => Type::Predicate,
            "f32" | "f64" => Type::Float(bits()?),
            "f16" | "bf16" => Type::Other(16),
            "f16x2" | "bf16x2" | "tf32" | "u16x2" | "s16x2" => Type::Other(32),
            "f32x2" => Type::Other(64),
            _ if word.starts_with(['u', 'b']) => Type::Unsigned(bits()?),
            _ if word.starts_with('s') => Type::Signed(bits()?),
            _ => return None,
        })
    }

    /// A predicate has 1.
    pub fn bits(self) -> u32 {
        match self {
            Type::Predicate => 1,
            Type::Unsigned(bits) | Type::Signed(bits) | Type::Float(bits) | Type::Other(bits) => bits.into(),
        }
    }

    /// Its size in memory.
    pub fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }
}

/// Where a variable lives, or which memory an instruction names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "they are PTX's own names")]
pub enum Space {
    Reg,
    Param,
    Local,
    Shared,
    Const,
    Global,
}

impl Space {
    /// From a word such as `shared::cta`, without its dot.
    pub(super) fn parse(word: &str) -> Option<Space> {
        Some(match word.split(':').next()? {
            "reg" => Space::Reg,
            "param" => Space::Param,
            "local" => Space::Local,
            "shared" => Space::Shared,
            "const" => Space::Const,
            "global" => Space::Global,
            _ => return None,
        })
    }
}
