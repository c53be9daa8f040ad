//! How seriously a lint is taken.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Allow,
    Warn,
    Deny,
}

impl Level {
    pub const ALL: [Level; 3] = [Level::Allow, Level::Warn, Level::Deny];
    /// The variable that caps the level of every lint in a build.
    pub const VARIABLE: &str = "LAUNCH_CONFIG_LINTS";

    pub const fn name(self) -> &'static str {
        ["allow", "warn", "deny"][self as usize]
    }

    pub(crate) const fn at_most(self, cap: Level) -> Level {
        if self as u8 > cap as u8 { cap } else { self }
    }

    /// The cap that a value of `VARIABLE` asks for.
    pub fn parse_cap(value: &str) -> Result<Level, &'static str> {
        let named = |level: &Level| level.name().eq_ignore_ascii_case(value.trim());
        match Level::ALL.into_iter().find(named) {
            Some(level) => Ok(level),
            None if value.trim().is_empty() => Ok(Level::Deny),
            None => Err("`LAUNCH_CONFIG_LINTS` must be `allow`, `warn` or `deny`"),
        }
    }
}
