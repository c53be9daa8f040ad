//! A launch that compile time cannot prove and that no run-time check sees. The macro finds these, since it
//! alone reads the body. A fault that a branch may keep from the launch is reported under this lint too.

use crate::model::limits::{Axis, MAX_GRID};
use crate::plan::case::Token;
use crate::plan::site::Field;
use crate::util::message::Message;

pub const TOKENS: &[Token] =
    &[Token::Field(Field::Block), Token::Field(Field::Smem), Token::Field(Field::Grid)];

/// Adds the two ways out. `lead` starts the sentence of the first.
#[rustfmt::skip] // A message reads best on one line.
pub const fn add_how_to_check(message: &mut Message, lead: &str) {
    say!(message.help(), lead, "pass the finished config through `PLAN.check(config)?`");
    say!(message.help(), "to judge it by the real device and function, use `checked_builder` or `launch_config::check`");
}

/// Why the macro could not check a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unchecked {
    /// Only run time knows the value of this field.
    RunTimeValue(Field),
    /// A field is assigned to after the config is built.
    ChangedLater,
    /// Only run time knows this axis of the grid, and nothing bounds it. Its lint is `unchecked_grid`.
    GridAxis(Axis),
    /// A builder's arguments do not stand in a straight line before its launch.
    LostChain,
    /// A config from a helper or a parameter is launched.
    BuiltElsewhere,
    /// The site is in a macro whose arguments are not expressions.
    Unreadable,
    /// The site is in a macro among the members of a module or an `impl`.
    Unexpanded,
}

impl Unchecked {
    #[rustfmt::skip] // A message reads best on one line.
    pub const fn message(self) -> Message {
        let mut message = Message::new();
        let t = message.line();
        match self {
            Unchecked::RunTimeValue(field) => say!(t, "`", field.name(), "` is a run-time value that `PLAN.check` never sees"),
            Unchecked::ChangedLater => say!(t, "the config is changed after it is built, and `PLAN.check` never sees the result"),
            Unchecked::GridAxis(axis) => say!(t, "grid ", axis, " is a run-time value that nothing keeps within the limit of ", MAX_GRID[axis as usize]),
            Unchecked::LostChain => say!(t, "the builder's arguments cannot be followed past here, so their types are not checked"),
            Unchecked::BuiltElsewhere => say!(t, "this config is built elsewhere, and `PLAN.check` never sees it"),
            Unchecked::Unreadable => say!(t, "this launch is inside a macro whose arguments are not expressions, so it is not checked"),
            Unchecked::Unexpanded => say!(t, "this launch is inside a macro, where an attribute around the macro cannot check it"),
        }
        match self {
            Unchecked::Unexpanded => say!(message.help(), "put the attribute on the function inside the macro"),
            Unchecked::LostChain => say!(message.help(), "call each `.arg` in a straight line before the launch, or use `checked_builder`"),
            Unchecked::GridAxis(_) => add_how_to_check(&mut message, "put the long axis on x, bound it with `min`, or "),
            _ => add_how_to_check(&mut message, ""),
        }
        message
    }
}
