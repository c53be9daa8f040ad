//! The one place that decides the level of a lint.

use crate::lints::{Level, Lint};
use crate::rules::Weight;

/// The levels that the user has written for one item, and the cap of the whole build.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Levels {
    written: [Option<Level>; Lint::ALL.len()],
    /// No lint is above it.
    pub cap: Level,
}

impl Levels {
    /// Where `written` has a lint twice, the later level counts.
    pub const fn new(written: &[(Lint, Level)], cap: Level) -> Levels {
        let mut levels = Levels { written: [None; Lint::ALL.len()], cap };
        each!(&(lint, level) in written => {
            levels.written[lint as usize] = Some(level);
        });
        levels
    }

    pub const fn written(&self, lint: Lint) -> Option<Level> {
        self.written[lint as usize]
    }

    /// The level of one finding of a lint.
    pub const fn of(&self, lint: Lint, weight: Weight) -> Level {
        let default = match weight {
            Weight::Wrong => Level::Deny,
            Weight::Usual => lint.default_level(),
            Weight::Mild | Weight::Hint => Level::Warn,
        };
        let cap = if let Weight::Hint = weight { self.cap.at_most(Level::Warn) } else { self.cap };
        or!(self.written(lint), default).at_most(cap)
    }
}
