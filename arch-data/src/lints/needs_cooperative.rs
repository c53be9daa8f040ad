//! The kernel synchronises its grid, which traps unless the launch is cooperative.

use super::prelude::*;

/// None: no constant can change this lint, so the macro always reports it itself.
pub const TOKENS: &[Token] = &[];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Found(Usage);

pub const fn find(case: &Case<'_>) -> Option<Hit<Found>> {
    let is_launcher = case.usage.is_launcher;
    let is_plain = if is_launcher { !case.spec().has(Key::Cooperative) } else { case.usage.launches_plainly };
    on_each_target!(case.planned.targets, |target| match target.compiled {
        Some(Compiled { syncs_grid: true, .. }) if is_plain && !case.is_site() => Some(Found(case.usage)),
        _ => None,
    })
}

impl Found {
    pub const fn describe(&self, message: &mut Message) {
        say!(message.line(), "the kernel synchronises its grid, but the launch is not cooperative");
    }

    pub const fn details(&self) -> Details {
        Details::NONE.weight(Weight::wrong_if(self.0.is_strict())).advice(match self.0.is_launcher {
            true => "add `cooperative`",
            false => "call the builder's `launch_cooperative`, and not `launch`",
        })
    }
}
