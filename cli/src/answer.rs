//! What a command has to say, in both forms.

use std::io::{ErrorKind, Write};

pub struct Answer {
    pub text: String,
    pub json: serde_json::Value,
    /// Whether to exit with 0.
    pub passes: bool,
}

impl Answer {
    /// Returns `passes`.
    pub fn print(self, as_json: bool) -> Result<bool, String> {
        let text = if as_json { format!("{:#}\n", self.json) } else { self.text };
        // This stream drops the colours where they are not wanted.
        match anstream::stdout().write_all(text.as_bytes()) {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(format!("cannot print: {error}")),
            _ => Ok(self.passes),
        }
    }
}
