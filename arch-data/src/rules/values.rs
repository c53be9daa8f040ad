//! Numbers that their key cannot hold, and keys that do not go together. Only code that does not compile has
//! these, so they are no `Fault`s.

use crate::plan::{Bounds, Form, Key, Misfit, Spec, Token};
use crate::util::number::Number;
use crate::util::{Text, number};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mistake {
    Misfit(Misfit),
    Contradicts(Key),
    Needs(Key),
}

/// The rule: what is wrong with the numbers written for a key or a field.
pub const fn mistake(token: Token, numbers: &[Number], spec: &Spec) -> Option<Mistake> {
    if let Some(misfit) = some!(bounds(token)).misfit(numbers) {
        return Some(Mistake::Misfit(misfit));
    }
    let Token::Key(key) = token else { return None };
    let has_block = spec.has(Key::Block) || spec.has(Key::BlockRange);
    match key {
        Key::PerBlock if spec.has(Key::PerThread) => Some(Mistake::Contradicts(Key::PerThread)),
        Key::CoversWork if spec.has(Key::GridStride) => Some(Mistake::Contradicts(Key::GridStride)),
        Key::PerBlock | Key::Cluster if !has_block => Some(Mistake::Needs(Key::Block)),
        Key::NonPortableCluster if !spec.has(Key::Cluster) => Some(Mistake::Needs(Key::Cluster)),
        _ => None,
    }
}

const fn bounds(token: Token) -> Option<Bounds> {
    match token {
        Token::Key(key) => Some(key.bounds()),
        Token::Field(field) => Some(field.bounds()),
        Token::Targets => None,
    }
}

impl Mistake {
    /// The number that does not fit, with its axis.
    pub(crate) const fn number(&self) -> Option<(usize, Number)> {
        if let Mistake::Misfit(Misfit::Value { axis, number }) = *self { Some((axis, number)) } else { None }
    }

    #[rustfmt::skip] // A message reads best on one line.
    pub(crate) const fn describe(&self, token: Token, t: &mut Text) {
        let (name, Some(bounds)) = (token.name(), bounds(token)) else { return };
        let is_percent = matches!(bounds.form, Form::Percent);
        match *self {
            Mistake::Contradicts(other) => say!(t, "`", name, "` contradicts `", other.name(), "`; keep one of them"),
            Mistake::Needs(other) => say!(t, "`", name, "` needs a written `", other.name(), "`"),
            Mistake::Misfit(Misfit::Axes(_)) if bounds.axes() == 1 => say!(t, "`", name, "` takes one number"),
            Mistake::Misfit(Misfit::Axes(axes)) => say!(t, "`", name, "` takes one to three axes, not ", axes),
            Mistake::Misfit(Misfit::EmptyRange(least, most)) => say!(t, "`", name, " = ", least, "..=", most, "` is an empty range"),
            Mistake::Misfit(Misfit::Value { number, .. }) => match number {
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
