//! Lowers the level of a lint where the function's own code calls for that. All other decisions on levels are in
//! `Levels`, in `launch-config-arch`.

use super::launch::Check;
use crate::body::found::Body;
use crate::body::site::{Checker, Origin, Site};
use launch_config_arch::check::{Key, Level, Lint, Usage};

/// Adjusts the check of a function's attribute. The plan's own block gets lints only if the function launches it.
pub fn of_attribute(check: &mut Check<'_>, body: &Body) {
    check.usage = Usage {
        opts_in: body.opt_ins > 0,
        configures: body.sites.iter().any(|site| site.origin == Origin::Computed && !site.is_launched),
        launches_plainly: body.launches[0] > 0 && body.launches[1] == 0,
        ..Usage::NONE
    };
    let has_block = check.setup.entry(Key::Block).or(check.setup.entry(Key::BlockRange)).is_some();
    if body.plan_uses == body.plan_checks && !has_block {
        let about_the_block =
            Lint::ALL.iter().filter(|lint| !matches!(lint, Lint::UncheckedRegs | Lint::NeedsCooperative));
        check.levels.extend(about_the_block.map(|&lint| (lint, Level::Allow)));
    }
}

/// Adjusts the check of a site. A config that passes through `check` gets no warning that a value may not fit.
/// `checked_builder` does not count, since it launches the config anyway.
pub fn of_site(check: &mut Check<'_>, site: &Site) {
    if site.checker() > Some(Checker::Builder) {
        check.levels.extend([Lint::UncheckedSite, Lint::UncheckedGrid].map(|lint| (lint, Level::Allow)));
    }
    if site.is_mild {
        check.cap = check.cap.min(Level::Warn);
    }
}
