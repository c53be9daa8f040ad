//! Numbers that their key cannot hold, and keys that do not go together. Only code that does not compile has
//! these, so they are no `Fault`s.

use crate::plan::{Form, Key, Spec};
use crate::util::Text;
use crate::util::number::{self, Number, UNKNOWN};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mistake {
    Axes(usize),
    /// The number on this axis is outside the key's `Bounds`.
    Value(usize, Number),
    EmptyRange(Number, Number),
    Contradicts(Key),
    Needs(Key),
}

/// The rule: what is wrong with the numbers written for a key.
pub const fn mistake(key: Key, numbers: &[Number], spec: &Spec) -> Option<Mistake> {
    let bounds = key.bounds();
    if numbers.len() > bounds.axes() || numbers.is_empty() {
        return Some(Mistake::Axes(numbers.len()));
    }
    each!((axis, &number) in numbers => {
        if number != UNKNOWN && !bounds.holds(number) {
            return Some(Mistake::Value(axis, number));
        }
    });
    Some(match (key, numbers) {
        (_, &[least, most]) if key.is_range() && least > most && most != UNKNOWN => {
            Mistake::EmptyRange(least, most)
        }
        (Key::PerBlock, _) if spec.has(Key::PerThread) => Mistake::Contradicts(Key::PerThread),
        (Key::CoversWork, _) if spec.has(Key::GridStride) => Mistake::Contradicts(Key::GridStride),
        (Key::PerBlock | Key::Cluster, _) if !spec.has(Key::Block) && !spec.has(Key::BlockRange) => {
            Mistake::Needs(Key::Block)
        }
        (Key::NonPortableCluster, _) if !spec.has(Key::Cluster) => Mistake::Needs(Key::Cluster),
        _ => return None,
    })
}

impl Mistake {
    #[rustfmt::skip] // A message reads best on one line.
    pub(crate) const fn describe(&self, key: Key, t: &mut Text) {
        let (name, bounds) = (key.name(), key.bounds());
        let is_percent = matches!(bounds.form, Form::Percent);
        match *self {
            Mistake::Contradicts(other) => say!(t, "`", name, "` contradicts `", other.name(), "`; keep one of them"),
            Mistake::Needs(other) => say!(t, "`", name, "` needs a written `", other.name(), "`"),
            Mistake::Axes(_) if bounds.axes() == 1 => say!(t, "`", name, "` takes one number"),
            Mistake::Axes(axes) => say!(t, "`", name, "` takes one to three axes, not ", axes),
            Mistake::EmptyRange(least, most) => say!(t, "`", name, " = ", least, "..=", most, "` is an empty range"),
            Mistake::Value(_, number) => match number {
                number::INVALID => say!(t, "`", name, "` overflows or divides by zero"),
                number::FRACTIONAL => say!(t, "`", name, "` is computed from a float, but takes an integer"),
                number::OPAQUE => say!(t, "`", name, "` has a constant whose value cannot be seen from here"),
                1..1000 if is_percent => number::say_fraction(t, number as u32),
                _ if is_percent => say!(t, "`", name, "` is a percentage, from 0 to 100"),
                ..0 => say!(t, "`", name, "` is ", number, ", but cannot be negative"),
                0 => say!(t, "`", name, "` is 0, but must be at least 1"),
                _ => say!(t, "`", name, "` is ", number, ", over the limit of ", bounds.most),
            },
        }
    }
}
