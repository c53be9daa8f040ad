//! The kernel synchronises its grid, which traps unless the launch is cooperative.

use crate::plan::case::{Case, Token};
use crate::plan::compiled::Compiled;
use crate::plan::key::Key;
use crate::rules::rule::{Details, Hit};
use crate::util::message::Message;
use crate::util::text::Text;

/// None: no constant can change this lint, so the macro always reports it itself.
pub const TOKENS: &[Token] = &[];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Found {
    is_launcher: bool,
}

pub const fn find(case: &Case<'_>) -> Option<Hit<Found>> {
    let is_launcher = case.usage.is_launcher;
    let is_plain = if is_launcher { !case.spec().has(Key::Cooperative) } else { case.usage.launches_plainly };
    on_each_target!(case.planned.targets, |target| match target.compiled {
        Some(Compiled { syncs_grid: true, .. }) if is_plain && !case.is_site() => Some(Found { is_launcher }),
        _ => None,
    })
}

impl Found {
    pub const fn describe(&self, text: &mut Text) {
        say!(text, "the kernel synchronises its grid, but the launch is not cooperative");
    }

    pub const fn details(&self) -> Details {
        Details::NONE.advice(match self.is_launcher {
            true => "add `cooperative`",
            false => "call the builder's `launch_cooperative`, and not `launch`",
        })
    }

    pub const fn add_notes(&self, _: &mut Message) {}
}
