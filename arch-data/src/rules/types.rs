//! Whether a Rust type is what a kernel takes. Signatures, builder chains and the fields of structs all use this.

use crate::util::Text;
use Kind::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Signed,
    Unsigned,
    /// An integer whose sign C++ leaves open: a `char` or an enum.
    EitherSign,
    Float,
    Bool,
    F16,
    Bf16,
    F8E4M3,
    F8E5M2,
    /// A struct, or any type that is known only by its size.
    Other,
}

/// A number, or an array or vector of numbers, or something of which only the size is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub kind: Kind,
    /// The bytes of each number in it. For a Rust type of no known kind, its alignment.
    pub lane: usize,
    pub size: usize,
}

impl Shape {
    pub const fn number(kind: Kind, size: usize) -> Shape {
        Shape { kind, lane: size, size }
    }

    pub const fn other(size: usize) -> Shape {
        Shape::number(Other, size)
    }

    pub const fn times(self, count: usize) -> Shape {
        Shape { size: self.size.saturating_mul(count), ..self }
    }

    pub const fn of<T>() -> Shape {
        Shape { lane: align_of::<T>(), ..Shape::other(size_of::<T>()) }
    }

    /// Whether it cannot be one number of up to 64 bits.
    const fn is_aggregate(&self) -> bool {
        self.size > self.lane || self.size > 8
    }

    /// Whether it is one number of a type that Rust has too.
    pub const fn is_number(&self) -> bool {
        self.size == self.lane && (self.is_integer() || matches!(self.kind, Float | Bool))
    }

    const fn is_integer(&self) -> bool {
        matches!(self.kind, Signed | Unsigned | EitherSign)
    }
}

/// What Rust passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Given {
    Value(Shape),
    /// With the shape of its elements.
    Buffer(Shape),
    RawPointer,
}

/// What the kernel takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Taken {
    Value(Shape),
    /// With the shape that it points to, whose size is 0 for `void` and for an incomplete type.
    Pointer(Shape),
}

/// From the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Yes,
    OtherSign,
    OtherKind,
    OtherSize,
}

const POINTER_BYTES: usize = 8;

impl Given {
    const fn bytes(self) -> usize {
        if let Given::Value(value) = self { value.size } else { POINTER_BYTES }
    }
}

impl Taken {
    pub const fn bytes(self) -> usize {
        if let Taken::Value(value) = self { value.size } else { POINTER_BYTES }
    }
}

pub const fn fit(given: Given, taken: Taken) -> Fit {
    let is_right = match (given, taken) {
        _ if given.bytes() != taken.bytes() => return Fit::OtherSize,
        (Given::Value(given), Taken::Value(taken)) => return numbers(given, taken),
        (_, Taken::Value(taken)) => matches!(taken.kind, Other),
        // A 64-bit integer is how an address or a null is passed.
        (Given::Value(given), _) => {
            matches!(given.kind, Other) || (given.is_integer() && given.lane == POINTER_BYTES)
        }
        (Given::Buffer(element), Taken::Pointer(pointee)) => holds(element, pointee),
        (Given::RawPointer, _) => true,
    };
    if is_right { Fit::Yes } else { Fit::OtherKind }
}

/// The best fit to any of the members of a family.
pub fn best_fit(given: Given, members: &[Taken]) -> Fit {
    members.iter().map(|&taken| fit(given, taken)).min().unwrap_or(Fit::OtherSize)
}

const fn numbers(given: Shape, taken: Shape) -> Fit {
    match (given.kind, taken.kind) {
        (Other, _) | (_, Other) => Fit::Yes,
        _ if given.lane != taken.lane => Fit::OtherKind,
        (a, b) if a as u8 == b as u8 => Fit::Yes,
        (Signed, Unsigned) | (Unsigned, Signed) => Fit::OtherSign,
        // Rust has no small floats of its own, so people pass their bits.
        (_, EitherSign | F16 | Bf16 | F8E4M3 | F8E5M2) if given.is_integer() => Fit::Yes,
        _ => Fit::OtherKind,
    }
}

const fn holds(element: Shape, pointee: Shape) -> bool {
    let is_untyped = pointee.size == 0 || (pointee.size == 1 && pointee.is_integer());
    let one_tiles_the_other =
        element.size.is_multiple_of(pointee.size) || pointee.size.is_multiple_of(element.size);
    let is_whole_numbers = !matches!(pointee.kind, Other) && element.size.is_multiple_of(pointee.lane);
    match (element.kind, pointee.kind) {
        _ if is_untyped => true,
        (Unsigned, _) if element.lane == 1 => true,
        // Three floats do not tile a `float4`.
        _ if element.is_aggregate() && pointee.size > pointee.lane && !one_tiles_the_other => false,
        // A struct may be several of the kernel's numbers, as a point is three floats.
        (Other, _) if element.is_aggregate() && is_whole_numbers => true,
        (Other, _) | (_, Other) => element.size == pointee.size || element.size == pointee.lane,
        _ => matches!(numbers(element, pointee), Fit::Yes | Fit::OtherSign),
    }
}

/// The note with both sizes. It is empty where they are the same.
#[rustfmt::skip] // A message reads best on one line.
pub const fn sizes(given: Given, taken: Taken) -> Text {
    let mut note = Text::EMPTY;
    match (given, taken) {
        _ if given.bytes() != taken.bytes() =>
            say!(&mut note, "\n  = note: this is ", given.bytes(), " bytes, and the kernel takes ", taken.bytes()),
        (Given::Buffer(element), Taken::Pointer(pointee)) if element.size != pointee.size =>
            say!(&mut note, "\n  = note: each element is ", element.size, " bytes, and the kernel's are ", pointee.size),
        _ => {}
    }
    note
}

/// Stops the build, with the macro's own words, if the fit is one of those that are `refused`.
#[track_caller]
pub const fn refuse_fit(given: Given, taken: Taken, refused: &[Fit], message: &str, help: &str) {
    each!(&outcome in refused => {
        if fit(given, taken) as u8 == outcome as u8 {
            let mut text = Text::EMPTY;
            say!(&mut text, message, sizes(given, taken).as_str(), help);
            refuse_with(text.as_str());
        }
    });
}

#[track_caller]
pub const fn refuse_with(message: &str) {
    panic!("{}", message);
}

/// Stops the build if a field's offset or a struct's size is not the kernel's. The words go around Rust's figure.
#[track_caller]
pub const fn require_bytes(rust: usize, kernel: usize, before: &str, after: &str) {
    if rust != kernel {
        let mut text = Text::EMPTY;
        say!(&mut text, before, rust, after);
        panic!("{}", text.as_str());
    }
}
