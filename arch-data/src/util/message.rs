//! A diagnostic in words: a headline that stands alone, then notes and help.

use super::text::Text;
use core::fmt;

/// rustc indents the later lines of a message to where the first begins.
const NEXT_LINE: &str = "\n  = ";

/// `Display` gives the whole of it, as the compiler is to show it.
#[derive(Clone, Copy, Debug)]
pub struct Message {
    headline: Text,
    rest: Text,
}

impl Message {
    pub const EMPTY: Message = Message { headline: Text::new(), rest: Text::new() };

    /// The headline, to add to.
    pub const fn line(&mut self) -> &mut Text {
        &mut self.headline
    }

    /// Starts a note.
    pub const fn note(&mut self) -> &mut Text {
        say!(&mut self.rest, NEXT_LINE, "note: ");
        &mut self.rest
    }

    /// Starts a line of help.
    pub const fn help(&mut self) -> &mut Text {
        say!(&mut self.rest, NEXT_LINE, "help: ");
        &mut self.rest
    }

    pub const fn text(&self) -> Text {
        let mut text = self.headline;
        say!(&mut text, self.rest.as_str());
        text
    }

    pub fn headline(&self) -> &str {
        self.headline.as_str()
    }

    pub fn notes(&self) -> impl Iterator<Item = &str> {
        self.rest.as_str().split(NEXT_LINE).filter_map(|line| line.strip_prefix("note: "))
    }

    pub fn helps(&self) -> impl Iterator<Item = &str> {
        self.rest.as_str().split(NEXT_LINE).filter_map(|line| line.strip_prefix("help: "))
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text().fmt(f)
    }
}
