//! The kernel synchronises its grid, which traps unless the launch is cooperative.

use super::prelude::*;

/// None: no constant can change this lint, so the macro always reports it itself.
pub const KEYS: &[Key] = &[];

/// Whether the launch is a launcher's.
pub type Found = bool;

pub const fn find(case: &Case<'_>) -> Option<(Found, Details)> {
    let is_launcher = case.usage.is_launcher;
    let is_plain = if is_launcher { !case.spec().has(Key::Cooperative) } else { case.usage.launches_plainly };
    each!(target in case.planned.targets => {
        if is_plain && !case.is_site() && matches!(target.compiled, Some(Compiled { syncs_grid: true, .. })) {
            return Some((is_launcher, Details::NONE.weight(Weight::wrong_if(case.usage.is_strict()))));
        }
    });
    None
}

pub const fn describe(is_launcher: Found, message: &mut Message) {
    say!(message.line(), "the kernel synchronises its grid, but the launch is not cooperative");
    match is_launcher {
        true => say!(message.help(), "add `cooperative`"),
        false => say!(message.help(), "call the builder's `launch_cooperative`, and not `launch`"),
    }
}
