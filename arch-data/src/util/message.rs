//! A diagnostic in words: a headline that stands alone, then notes and help.

use super::text::Text;
use core::fmt;

// rustc indents the later lines of a message to where the first begins.
const NOTE: &str = "\n  = note: ";
const HELP: &str = "\n  = help: ";
const MAX_LINES: usize = 16;

/// `Display` gives the whole of it, as the compiler is to show it.
#[derive(Clone, Copy, Debug)]
pub struct Message {
    text: Text,
    /// For each line after the headline: where its prefix starts in `text`, and whether it is help.
    lines: [(usize, bool); MAX_LINES],
    count: usize,
}

impl Message {
    #[allow(clippy::new_without_default)]
    pub const fn new() -> Message {
        Message { text: Text::new(), lines: [(0, false); MAX_LINES], count: 0 }
    }

    /// The line that is being written, which at first is the headline.
    pub const fn line(&mut self) -> &mut Text {
        &mut self.text
    }

    /// Starts a note.
    pub const fn note(&mut self) -> &mut Text {
        self.start(false)
    }

    /// Starts a line of help.
    pub const fn help(&mut self) -> &mut Text {
        self.start(true)
    }

    const fn start(&mut self, is_help: bool) -> &mut Text {
        if self.count < MAX_LINES {
            self.lines[self.count] = (self.text.len(), is_help);
            self.count += 1;
        }
        say!(&mut self.text, if is_help { HELP } else { NOTE });
        &mut self.text
    }

    pub const fn as_str(&self) -> &str {
        self.text.as_str()
    }

    pub fn headline(&self) -> &str {
        &self.as_str()[..self.start_of(0)]
    }

    pub fn notes(&self) -> impl Iterator<Item = &str> {
        self.lines(false)
    }

    pub fn helps(&self) -> impl Iterator<Item = &str> {
        self.lines(true)
    }

    fn start_of(&self, line: usize) -> usize {
        if line < self.count { self.lines[line].0 } else { self.text.len() }
    }

    fn lines(&self, is_help: bool) -> impl Iterator<Item = &str> {
        let wanted = (0..self.count).filter(move |&line| self.lines[line].1 == is_help);
        wanted.filter_map(|line| self.as_str().get(self.start_of(line) + NOTE.len()..self.start_of(line + 1)))
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(f)
    }
}
