//! Formatting that works in const evaluation. Use it through `say!`.

use crate::{Axis, Cc, Occupancy};
use core::fmt;

/// Room for the longest message, with every target named in it.
const CAPACITY: usize = 1536;

/// A string in a fixed buffer.
#[derive(Clone, Copy)]
pub struct Text {
    bytes: [u8; CAPACITY],
    len: usize,
}

impl Text {
    pub(crate) const fn new() -> Text {
        Text { bytes: [0; CAPACITY], len: 0 }
    }

    pub const fn as_str(&self) -> &str {
        match core::str::from_utf8(self.bytes.split_at(self.len).0) {
            Ok(text) => text,
            // Only whole strings are pushed.
            Err(_) => "",
        }
    }

    const fn push(&mut self, text: &str) {
        let free = self.bytes.split_at_mut(self.len).1;
        if let Some((room, _)) = free.split_at_mut_checked(text.len()) {
            room.copy_from_slice(text.as_bytes());
            self.len += text.len();
        }
    }

    const fn push_number(&mut self, number: u128) {
        if number >= 10 {
            self.push_number(number / 10);
        }
        self.push(["0", "1", "2", "3", "4", "5", "6", "7", "8", "9"][(number % 10) as usize]);
    }
}

impl fmt::Write for Text {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push(text);
        Ok(())
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), f)
    }
}

/// Thousandths of a percent, shown without the sign and without trailing zeros.
#[derive(Clone, Copy, Debug)]
pub struct Percent(pub u32);

impl Percent {
    /// An occupancy as it is printed: to the nearest tenth.
    pub const fn of(occupancy: &Occupancy) -> Percent {
        Percent((occupancy.thousandths() + 50) / 100 * 100)
    }
}

/// A block or a cluster as the attribute takes it: `256`, `(16, 16)` or `(8, 8, 4)`.
#[derive(Clone, Copy, Debug)]
pub struct Dims(pub [u32; 3]);

/// A number with its noun: "1 block", "2 blocks".
pub(crate) struct Count(pub u64, pub &'static str);

/// The number of axes, not counting trailing ones of size 1.
pub(crate) const fn axes_of(dims: [u32; 3]) -> u32 {
    match dims {
        [_, 1, 1] => 1,
        [_, _, 1] => 2,
        _ => 3,
    }
}

/// The threads of a block, or the blocks of a grid or cluster.
#[inline]
pub const fn volume(dims: [u32; 3]) -> u64 {
    (dims[0] as u64 * dims[1] as u64).saturating_mul(dims[2] as u64)
}

/// A `const fn` cannot call a trait method, but it can call one of several inherent ones.
pub(crate) struct Piece<T>(pub T);

macro_rules! pieces {
    ($($type:ty => |$text:ident, $value:pat_param| $body:expr;)*) => {
        $(impl Piece<$type> {
            pub(crate) const fn append_to(self, $text: &mut Text) {
                let $value = self.0;
                $body
            }
        })*
    };
}

pieces! {
    &str => |text, string| text.push(string);
    u32 => |text, number| text.push_number(number as u128);
    u64 => |text, number| text.push_number(number as u128);
    i128 => |text, number| {
        text.push(if number < 0 { "-" } else { "" });
        text.push_number(number.unsigned_abs())
    };
    Axis => |text, axis| text.push(axis.name());
    Cc => |text, cc| say!(text, cc.major(), ".", cc.minor(), cc.suffix().letter());
    Count => |text, Count(count, noun)| say!(text, count, " ", noun, if count == 1 { "" } else { "s" });
    Dims => |text, Dims(dims)| match axes_of(dims) {
        1 => say!(text, dims[0]),
        2 => say!(text, "(", dims[0], ", ", dims[1], ")"),
        _ => say!(text, "(", dims[0], ", ", dims[1], ", ", dims[2], ")"),
    };
    Percent => |text, Percent(thousandths)| {
        let mut rest = thousandths % 1000;
        say!(text, thousandths / 1000, if rest > 0 { "." } else { "" });
        while rest > 0 {
            say!(text, rest / 100);
            rest = rest % 100 * 10;
        }
    };
    Occupancy => |text, occupancy| {
        say!(text, Percent::of(&occupancy), "% (", occupancy.warps(), " of ", occupancy.max_warps(), " warps)")
    };
}

macro_rules! display_through_say {
    ($($type:ty),*) => {
        $(impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let mut text = Text::new();
                say!(&mut text, *self);
                text.fmt(f)
            }
        })*
    };
}

display_through_say!(Cc, Dims, Occupancy, Percent);
