//! The level of each lint, for one attribute.

use crate::lints::Lint;
use crate::lints::level::Level;
use crate::plan::site::Place;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Levels {
    written: [Option<Level>; Lint::ALL.len()],
    cap: Level,
}

impl Levels {
    /// No lint is above `cap`. Where `written` has a lint twice, the later level counts.
    pub const fn new(written: &[(Lint, Level)], cap: Level) -> Levels {
        let mut levels = Levels { written: [None; Lint::ALL.len()], cap };
        each!(&(lint, level) in written => {
            levels.written[lint as usize] = Some(level);
        });
        levels
    }

    pub(crate) const fn written(&self, lint: Lint) -> Option<Level> {
        self.written[lint as usize]
    }

    /// The level of a lint for code in this place. Code that may be a special case is judged more mildly.
    pub const fn of(&self, lint: Lint, place: Place) -> Level {
        let level = or!(self.written(lint), lint.default_level()).at_most(self.cap);
        match (place, lint) {
            (Place::Straight | Place::AfterGuard, _) | (_, Lint::UncheckedSite | Lint::UncheckedGrid) => {
                level
            }
            (Place::Branch, _) | (_, Lint::NeedsOptIn) => level.at_most(or!(self.written(lint), Level::Warn)),
            (Place::Arm | Place::Guarded | Place::Bounded, _) => Level::Allow,
        }
    }
}
