//! A diagnostic in words: a headline that stands alone, then notes and help.

use super::text::Text;
use core::fmt;

// rustc indents the later lines of a message to where the first begins.
const NOTE: &str = "\n  = note: ";
const HELP: &str = "\n  = help: ";

/// `Display` gives the whole of it, as the compiler is to show it.
#[derive(Clone, Copy, Debug)]
pub struct Message {
    headline: Text,
    notes: Text,
    helps: Text,
}

impl Message {
    pub const EMPTY: Message = Message { headline: Text::EMPTY, notes: Text::EMPTY, helps: Text::EMPTY };

    /// The headline, to add to.
    pub const fn line(&mut self) -> &mut Text {
        &mut self.headline
    }

    /// Starts a note.
    pub const fn note(&mut self) -> &mut Text {
        say!(&mut self.notes, NOTE);
        &mut self.notes
    }

    /// Starts a line of help.
    pub const fn help(&mut self) -> &mut Text {
        say!(&mut self.helps, HELP);
        &mut self.helps
    }

    pub const fn text(&self) -> Text {
        let mut text = self.headline;
        say!(&mut text, self.notes.as_str(), self.helps.as_str());
        text
    }

    pub fn headline(&self) -> &str {
        self.headline.as_str()
    }

    pub fn notes(&self) -> impl Iterator<Item = &str> {
        self.notes.as_str().split(NOTE).skip(1)
    }

    pub fn helps(&self) -> impl Iterator<Item = &str> {
        self.helps.as_str().split(HELP).skip(1)
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text().fmt(f)
    }
}
