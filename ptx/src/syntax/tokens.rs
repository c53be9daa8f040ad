//! Splits PTX into words, strings and single signs, without its comments.

use std::fmt;

/// Why some PTX cannot be read.
///
/// ```
/// let error = launch_config_ptx::syntax::Module::parse(".version 8.0 .entry k() {").unwrap_err();
/// assert_eq!(error.to_string(), "it ends inside a declaration or a function");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(pub(crate) String);

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

/// The text that is left.
#[derive(Clone, Copy)]
pub struct Tokens<'a>(pub &'a str);

impl<'a> Iterator for Tokens<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        loop {
            let text = self.0.trim_ascii_start();
            let through =
                |from: usize, end: &[char]| text[from..].find(end).map_or(text.len(), |at| from + at + 1);
            let (len, is_comment) = match text.as_bytes() {
                [b'/', b'/', ..] => (through(2, &['\n', '\r']), true),
                [b'/', b'*', ..] => (text[2..].find("*/").map_or(text.len(), |at| at + 4), true),
                [b'"', ..] => (through(1, &['"']), false),
                // A byte order mark.
                [0xef, 0xbb, 0xbf, ..] => (3, true),
                bytes => (word_len(bytes).max(text.chars().next()?.len_utf8()), false),
            };
            let token;
            (token, self.0) = text.split_at(len);
            if !is_comment {
                return Some(token);
            }
        }
    }
}

/// A word runs through its dots and double colons, as `ld.shared::cta.u32` does.
fn word_len(bytes: &[u8]) -> usize {
    let mut rest = bytes;
    while let [b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$' | b'%' | b'.', after @ ..]
    | [b':', b':', after @ ..] = rest
    {
        rest = after;
    }
    bytes.len() - rest.len()
}

impl<'a> Tokens<'a> {
    pub fn peek(mut self) -> Option<&'a str> {
        self.next()
    }

    pub fn expect(&mut self) -> Result<&'a str, Error> {
        self.next().ok_or_else(|| Error("it ends inside a declaration or a function".into()))
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let mut after = *self;
        after.next() == Some(token) && {
            *self = after;
            true
        }
    }

    pub fn skip_through(&mut self, token: &str) -> Result<(), Error> {
        while self.expect()? != token {}
        Ok(())
    }

    pub fn number(&mut self) -> Result<u32, Error> {
        let token = self.expect()?;
        let number = integer(token).and_then(|number| u32::try_from(number).ok());
        number.ok_or_else(|| Error(format!("`{token}` stands where a number should")))
    }

    /// Goes past the `}` that closes a `{` which has been read. It is far faster than reading each token between.
    pub fn skip_braces(&mut self) -> Result<(), Error> {
        let mut depth = 1_usize;
        while depth > 0 {
            let next = self.0.bytes().position(|byte| matches!(byte, b'{' | b'}' | b'/' | b'"'));
            self.0 = &self.0[next.unwrap_or(self.0.len())..];
            match self.expect()? {
                "{" => depth += 1,
                "}" => depth -= 1,
                _ => {}
            }
        }
        Ok(())
    }
}

/// A decimal, hexadecimal, octal or binary integer, with or without `U`.
pub fn integer(token: &str) -> Option<u64> {
    let digits = token.strip_suffix('U').unwrap_or(token);
    match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => u64::from_str_radix(&digits[2..], 16).ok(),
        [b'0', b'b' | b'B', ..] => u64::from_str_radix(&digits[2..], 2).ok(),
        [b'0', ..] => u64::from_str_radix(digits, 8).ok(),
        _ => digits.parse().ok(),
    }
}

pub fn is_name(token: &str) -> bool {
    token.starts_with(|first: char| first.is_ascii_alphabetic() || matches!(first, '_' | '$' | '%'))
}
