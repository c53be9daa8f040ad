//! Formatting that works in const evaluation. Use it through `say!`.

use super::dims::axes_of;
use core::fmt;

/// Room for the longest message, with every target named in it.
const CAPACITY: usize = 2048;

/// A string in a fixed buffer.
#[derive(Clone, Copy, Debug)]
pub struct Text {
    bytes: [u8; CAPACITY],
    len: usize,
}

impl Text {
    pub const EMPTY: Text = Text { bytes: [0; CAPACITY], len: 0 };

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

/// Thousandths of a percent, shown without the sign and without trailing zeros.
#[derive(Clone, Copy, Debug)]
pub struct Percent(pub u32);

/// A block or a cluster as the attribute takes it: `256`, `(16, 16)` or `(8, 8, 4)`.
#[derive(Clone, Copy, Debug)]
pub struct Dims(pub [u32; 3]);

/// A number with its noun: "1 block", "2 blocks".
#[derive(Clone, Copy)]
pub struct Count(pub u64, pub &'static str);

/// A `const fn` cannot call a trait method, but it can call one of several inherent ones.
pub(crate) struct Piece<T>(pub T);

pieces! {
    &str => |text, string| text.push(string);
    u32 => |text, number| text.push_number(number as u128);
    u64 => |text, number| text.push_number(number as u128);
    usize => |text, number| text.push_number(number as u128);
    i128 => |text, number| {
        text.push(if number < 0 { "-" } else { "" });
        text.push_number(number.unsigned_abs())
    };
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
}

display_through_say!(Count, Dims, Percent);
