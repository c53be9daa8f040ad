//! A launch that compile time cannot prove and that no run-time check sees. The macro finds these, since it
//! alone reads the body. A fault that a branch may keep from the launch is reported under this lint too.

use super::Lint;
use crate::model::{Axis, MAX_GRID};
use crate::plan::{Field, Key};
use crate::util::Message;

pub const KEYS: &[Key] = &[Key::BlockDim, Key::SharedMemBytes, Key::GridDim];

pub const PLAN_CHECK: &str =
    "`PLAN.check(config)?`; the attribute puts `PLAN` in scope, with its keys and targets";

/// Adds the ways out that silence a warning about any value. `lead` starts the sentence of the first.
#[rustfmt::skip] // A message reads best on one line.
pub const fn add_how_to_check(message: &mut Message, lead: &str) {
    say!(message.help(), lead, "pass the finished config through `launch_config::check(&function, config)?`, which asks the real device");
    say!(message.help(), "or through ", PLAN_CHECK);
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
    /// The attribute has a `block`, and the only check of the site asks the device.
    MayDiffer,
    /// The attribute is on something in which no launch is found.
    NoLaunch,
    /// A builder is handed on, and no config with it.
    NoConfig,
    /// A builder's arguments do not stand in a straight line before its launch. This and the next six are
    /// `unchecked_args`.
    LostChain,
    SeveralBuilders,
    /// The builder comes from a helper or a parameter.
    ForeignBuilder,
    /// A builder is given `.arg`s beside an `args!` that has them all.
    BesideArgs,
    /// A builder gets an `args!` in a loop, or a second one.
    Refilled,
    /// A config goes to a helper, and the function has no builder.
    HandedOn,
    /// A function pushes arguments, and nothing that the macro can see names its kernel.
    NoKernel,
    /// A config from a helper or a parameter is launched.
    BuiltElsewhere,
    /// The site is in a macro whose arguments are not expressions.
    Unreadable,
    /// The site is in a macro among the members of a module or an `impl`.
    Unexpanded,
}

impl Unchecked {
    pub const fn lint(self) -> Lint {
        use Unchecked::*;
        match self {
            GridAxis(_) => Lint::UncheckedGrid,
            LostChain | SeveralBuilders | ForeignBuilder | BesideArgs | Refilled | HandedOn | NoKernel => {
                Lint::UncheckedArgs
            }
            _ => Lint::UncheckedSite,
        }
    }

    /// With `meets_a_wrapper`, code that the macro cannot see launches the config, and may well check it.
    #[rustfmt::skip] // A message reads best on one line.
    pub const fn message(self, meets_a_wrapper: bool) -> Message {
        use Unchecked::*;
        let mut message = Message::EMPTY;
        let t = message.line();
        match self {
            RunTimeValue(field) => say!(t, "`", field.name(), "` is a run-time value that no check sees"),
            ChangedLater => say!(t, "the config is changed after it is built, and no check sees the result"),
            GridAxis(axis) => say!(t, "grid ", axis, " is a run-time value that nothing keeps within the limit of ", MAX_GRID[axis as usize]),
            MayDiffer => say!(t, "the block may differ from the attribute's `block`, which its check does not know of"),
            BuiltElsewhere => say!(t, "this config is built elsewhere, and no check sees it"),
            Unreadable => say!(t, "this launch is inside a macro whose arguments are not expressions, so it is not checked"),
            Unexpanded => say!(t, "this launch is inside a macro, where an attribute around the macro cannot check it"),
            NoLaunch => say!(t, "no launch is found here, so nothing is checked"),
            NoConfig => say!(t, "the config that this builder is launched with is not found, so it is not checked"),
            LostChain => say!(t, "the builder's arguments cannot be followed past here, so their types are not checked"),
            SeveralBuilders => say!(t, "the function has several builders, so this one's kernel is not known and its arguments are not checked"),
            ForeignBuilder => say!(t, "this builder is started elsewhere, so its arguments are not checked"),
            BesideArgs => say!(t, "this builder is given arguments outside its `args!`, so their count is not checked"),
            Refilled => say!(t, "this builder may have its arguments already, and keeps them after a launch, so the kernel would get the first ones again"),
            HandedOn => say!(t, "this call may launch the config, with arguments that are not checked"),
            NoKernel => say!(t, "nothing names the kernel of this function, so its registers and its arguments are not checked"),
        }
        match self {
            Unexpanded => say!(message.help(), "put the attribute on the function inside the macro"),
            NoLaunch | NoConfig => say!(message.help(), "put the attribute on the function that builds the `LaunchConfig`"),
            NoKernel => say!(message.help(), "write `name`, or push the arguments here with `launch_config::args!(builder, kernel(…))`"),
            MayDiffer => say!(message.help(), "pass the finished config through ", PLAN_CHECK),
            Refilled => say!(message.help(), "start a new builder for each launch"),
            GridAxis(_) | RunTimeValue(_) | ChangedLater | BuiltElsewhere if meets_a_wrapper => {
                say!(message.help(), "a wrapper around `checked_builder` checks this at run time, and needs no attribute: with one, remove the attribute or allow this lint");
                add_how_to_check(&mut message, "with any other wrapper, ")
            }
            GridAxis(_) => say!(message.help(), "put the long axis on x, bound it with `min`, or launch with `checked_builder`"),
            RunTimeValue(_) | ChangedLater | BuiltElsewhere | Unreadable => add_how_to_check(&mut message, "launch with `checked_builder`, or "),
            _ => {}
        }
        message
    }
}
