//! The types of a kernel's parameters, and how a lock spells them.

use launch_config_arch::check::types::{Kind, Shape, Taken};
use std::fmt;

/// Types nest no deeper than this. The rest of a deeper one is known by its size.
pub const MAX_DEPTH: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CType {
    Void,
    /// With its bytes.
    Number(Kind, u32),
    /// A `long`, with its bytes where the lock was written: 4 on Windows, and 8 elsewhere.
    Long(Kind, u32),
    /// Such as `float4`: the kind and the bytes of a lane, and the lanes.
    Vector(Kind, u32, u32),
    Pointer {
        is_const: bool,
        to: Box<CType>,
        /// The alignment of the toolkit's vectors, such as 16 for `float4*`. It is 1 for anything else.
        align: u32,
    },
    Array(Box<CType>, u32),
    /// With its bytes.
    Struct(String, u64),
    /// A type of which only the bytes are known.
    Bytes(u64),
}

/// A parameter of a kernel, or a field of a struct.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Param {
    /// Empty if it has none.
    pub name: String,
    /// The type as the source has it, such as `const real*`.
    pub spelled: String,
    pub ty: CType,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Struct {
    pub name: String,
    pub size: u64,
    /// Each with its offset. Empty for a union, and for a struct with bit-fields.
    pub fields: Vec<(u64, Param)>,
}

const NUMBERS: [(&str, Kind, u32); 22] = [
    ("i8", Kind::Signed, 1),
    ("i16", Kind::Signed, 2),
    ("i32", Kind::Signed, 4),
    ("i64", Kind::Signed, 8),
    ("i128", Kind::Signed, 16),
    ("u8", Kind::Unsigned, 1),
    ("u16", Kind::Unsigned, 2),
    ("u32", Kind::Unsigned, 4),
    ("u64", Kind::Unsigned, 8),
    ("u128", Kind::Unsigned, 16),
    ("int8", Kind::EitherSign, 1),
    ("int16", Kind::EitherSign, 2),
    ("int32", Kind::EitherSign, 4),
    ("int64", Kind::EitherSign, 8),
    ("int128", Kind::EitherSign, 16),
    ("f32", Kind::Float, 4),
    ("f64", Kind::Float, 8),
    ("bool", Kind::Bool, 1),
    ("f16", Kind::F16, 2),
    ("bf16", Kind::Bf16, 2),
    ("f8e4m3", Kind::F8E4M3, 1),
    ("f8e5m2", Kind::F8E5M2, 1),
];

fn number_name(kind: Kind, bytes: u32) -> Option<&'static str> {
    NUMBERS.iter().find(|number| (number.1, number.2) == (kind, bytes)).map(|number| number.0)
}

impl CType {
    /// A number, if there is one of this kind and size.
    pub fn number(kind: Kind, bytes: u32) -> CType {
        number_name(kind, bytes).map_or(CType::Bytes(bytes.into()), |_| CType::Number(kind, bytes))
    }

    pub fn size(&self) -> u64 {
        match *self {
            CType::Void => 0,
            CType::Pointer { .. } => 8,
            CType::Number(_, bytes) | CType::Long(_, bytes) => bytes.into(),
            CType::Struct(_, bytes) | CType::Bytes(bytes) => bytes,
            CType::Vector(_, bytes, lanes) => u64::from(bytes) * u64::from(lanes),
            CType::Array(ref element, len) => element.size().saturating_mul(len.into()),
        }
    }

    /// The type itself, or what it finally points to or is an array of.
    pub fn innermost(&self) -> &CType {
        match self {
            CType::Pointer { to: inner, .. } | CType::Array(inner, _) => inner.innermost(),
            ty => ty,
        }
    }

    /// Replaces a `long` in it by what `new` makes of its kind and its bytes.
    pub fn replace_long(&mut self, new: &dyn Fn(Kind, u32) -> CType) {
        match self {
            CType::Pointer { to: inner, .. } | CType::Array(inner, _) => inner.replace_long(new),
            CType::Long(kind, bytes) => *self = new(*kind, *bytes),
            _ => {}
        }
    }

    /// The bytes that the address in a pointer must be a multiple of. It is 1 where that is not known.
    pub fn pointee_alignment(&self) -> u32 {
        let CType::Pointer { to, align, .. } = self else { return 1 };
        match **to {
            CType::Number(_, bytes) | CType::Long(_, bytes) | CType::Vector(_, bytes, _) => bytes.max(*align),
            _ => 1,
        }
    }

    /// Whether it is the `CUtensorMap` of `cuda.h`.
    pub fn is_tensor_map(&self) -> bool {
        matches!(self, CType::Struct(name, 128) if name == "CUtensorMap_st" || name == "CUtensorMap")
    }

    fn shape(&self) -> Shape {
        match *self {
            CType::Number(kind, bytes) | CType::Long(kind, bytes) => Shape::number(kind, bytes as usize),
            CType::Vector(kind, bytes, lanes) => Shape::number(kind, bytes as usize).times(lanes as usize),
            CType::Array(ref element, len) => element.shape().times(len as usize),
            CType::Pointer { .. } => Shape::number(Kind::EitherSign, 8),
            CType::Void | CType::Struct(..) | CType::Bytes(_) => Shape::other(self.size() as usize),
        }
    }

    /// What a field of this type holds.
    pub fn as_field(&self) -> Taken {
        match self {
            CType::Pointer { to, .. } => Taken::Pointer(to.shape()),
            _ => Taken::Value(self.shape()),
        }
    }

    /// What a parameter of this type takes. A vector is a struct there, which any type of its size can stand for.
    pub fn as_param(&self) -> Taken {
        match self {
            CType::Vector(..) => Taken::Value(Shape::other(self.size() as usize)),
            _ => self.as_field(),
        }
    }

    /// The Rust type for a parameter. `named` gives that of a struct, and of a small float where the user has one.
    pub fn rust_param(&self, named: &dyn Fn(&CType, bool) -> Option<String>) -> String {
        match self.rust_element(&|ty| named(ty, false)) {
            Some(element) => format!("&{}[{element}]", if self.is_writable() { "mut " } else { "" }),
            None => self.rust_value(&|ty| named(ty, true)),
        }
    }

    /// The Rust type for the elements of a buffer, if this is a pointer.
    pub fn rust_element(&self, named: &dyn Fn(&CType) -> Option<String>) -> Option<String> {
        let CType::Pointer { to, .. } = self else { return None };
        Some(match **to {
            _ if to.size() == 0 => "u8".into(),
            CType::Vector(kind, bytes, _) => CType::Number(kind, bytes).rust_value(named),
            _ => to.rust_value(named),
        })
    }

    /// Whether it is a pointer that the kernel may write through.
    pub fn is_writable(&self) -> bool {
        matches!(self, CType::Pointer { is_const: false, .. })
    }

    /// The Rust type for a value or a field.
    pub fn rust_value(&self, named: &dyn Fn(&CType) -> Option<String>) -> String {
        if self.is_tensor_map() {
            return "cudarc::driver::sys::CUtensorMap".into();
        }
        named(self).unwrap_or_else(|| match *self {
            CType::Number(Kind::Signed | Kind::Unsigned | Kind::Float | Kind::Bool, _) => self.to_string(),
            CType::Long(Kind::Signed, _) => "std::ffi::c_long".into(),
            CType::Long(..) => "std::ffi::c_ulong".into(),
            CType::Number(Kind::EitherSign, bytes @ 2..) => format!("i{}", bytes * 8),
            CType::Number(_, bytes) => format!("u{}", bytes * 8),
            CType::Vector(kind, bytes, lanes) => {
                format!("[{}; {lanes}]", CType::Number(kind, bytes).rust_value(named))
            }
            CType::Array(ref element, len) => format!("[{}; {len}]", element.rust_value(named)),
            CType::Pointer { .. } => "u64".into(),
            CType::Void | CType::Struct(..) | CType::Bytes(_) => format!("[u8; {}]", self.size()),
        })
    }

    /// The type of `half` or `float8` for a small float.
    pub fn small_float(&self) -> Option<&'static str> {
        match self {
            CType::Number(Kind::F16, _) => Some("half::f16"),
            CType::Number(Kind::Bf16, _) => Some("half::bf16"),
            CType::Number(Kind::F8E4M3, _) => Some("float8::F8E4M3"),
            CType::Number(Kind::F8E5M2, _) => Some("float8::F8E5M2"),
            _ => None,
        }
    }

    /// From a lock's spelling, if that nests no deeper than `depth`.
    pub fn parse(text: &str, depth: usize) -> Option<CType> {
        let inner = |text| CType::parse(text, depth.checked_sub(1)?).map(Box::new);
        let number = |name| NUMBERS.iter().find(|number| number.0 == name);
        if let Some(&(_, kind, bytes)) = number(text) {
            Some(CType::Number(kind, bytes))
        } else if let Some((mark, to)) = text.strip_prefix('*').and_then(|rest| rest.split_once(' ')) {
            let aligned = to.strip_prefix("align(").and_then(|rest| rest.split_once(") "));
            let (align, to) = aligned.unwrap_or(("1", to));
            Some(CType::Pointer {
                align: align.parse().ok().filter(|align: &u32| align.is_power_of_two())?,
                is_const: ["mut", "const"].iter().position(|&word| word == mark)? == 1,
                to: inner(to)?,
            })
        } else if let Some((sign @ ("" | "u"), bits @ ("32" | "64"))) = text.split_once("long") {
            let kind = if sign.is_empty() { Kind::Signed } else { Kind::Unsigned };
            Some(CType::Long(kind, if bits == "32" { 4 } else { 8 }))
        } else if let Some(array) = text.strip_prefix('[') {
            let (element, len) = array.strip_suffix(']')?.rsplit_once("; ")?;
            Some(CType::Array(inner(element)?, len.parse().ok()?))
        } else if let Some(record) = text.strip_prefix("struct(") {
            let (bytes, name) = record.split_once(") ")?;
            Some(CType::Struct(name.into(), bytes.parse().ok()?))
        } else if let Some(bytes) = text.strip_prefix("bytes(") {
            Some(CType::Bytes(bytes.strip_suffix(')')?.parse().ok()?))
        } else if let Some((lane, lanes)) = text.split_once('x') {
            let &(_, kind, bytes) = number(lane)?;
            Some(CType::Vector(kind, bytes, lanes.parse().ok()?))
        } else {
            (text == "void").then_some(CType::Void)
        }
    }
}

impl fmt::Display for CType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            CType::Void => f.write_str("void"),
            CType::Number(kind, bytes) => f.write_str(number_name(kind, bytes).unwrap_or_default()),
            CType::Vector(kind, bytes, lanes) => write!(f, "{}x{lanes}", CType::Number(kind, bytes)),
            CType::Long(kind, bytes) => {
                write!(f, "{}long{}", if kind == Kind::Signed { "" } else { "u" }, bytes * 8)
            }
            CType::Pointer { is_const, ref to, align } => {
                let align = if align > 1 { format!("align({align}) ") } else { String::new() };
                write!(f, "*{} {align}{to}", if is_const { "const" } else { "mut" })
            }
            CType::Array(ref element, len) => write!(f, "[{element}; {len}]"),
            CType::Struct(ref name, bytes) => write!(f, "struct({bytes}) {name}"),
            CType::Bytes(bytes) => write!(f, "bytes({bytes})"),
        }
    }
}

impl Param {
    pub fn unnamed(spelled: impl Into<String>, ty: CType) -> Param {
        Param { name: String::new(), spelled: spelled.into(), ty }
    }
}

/// As C++ declares it: `int count`.
impl fmt::Display for Param {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let start = self.spelled.find('[').filter(|_| self.spelled.ends_with(']'));
        let (element, lengths) = self.spelled.split_at(start.unwrap_or(self.spelled.len()));
        write!(f, "{element}{}{}{lengths}", if self.name.is_empty() { "" } else { " " }, self.name)
    }
}
