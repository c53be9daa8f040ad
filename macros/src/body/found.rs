//! What the reader has found in a body: its configs, its builders and its uses of `args!`.

use super::site::{Origin, Position, Site};
use crate::parse::{Argument, At, Call, Node};
use launch_config_arch::check::Usage;
use syn::LitStr;

/// Everything in a body that has to do with launches.
#[derive(Default)]
pub struct Body {
    pub sites: Vec<Site>,
    pub builders: Vec<Builder>,
    /// Each `args!`, with its node unless it is inside another macro.
    pub calls: Vec<(Call, Option<Node>)>,
    /// The first call that is given a config and no builder. That call may launch the config.
    pub handed_on: Option<(At, Position)>,
    /// The literals in `load_function("…")`.
    pub loads: Vec<(LitStr, Position)>,
    /// The uses of `PLAN`, and how many of them only call `check`.
    pub plan_uses: usize,
    pub plan_checks: usize,
    /// How often the body opts in to more than 48 KiB of shared memory.
    pub opt_ins: usize,
    /// The names of the function's parameters.
    pub parameters: Vec<String>,
    /// How many calls of `launch` there are, and how many of `launch_cooperative`.
    pub launches: [usize; 2],
}

impl Body {
    pub fn usage(&self) -> Usage {
        let configures = |site: &Site| site.origin == Origin::Computed && !site.fate.meets_a_launcher;
        let (configures, launches_plainly) =
            (self.sites.iter().any(configures), self.launches[0] > 0 && self.launches[1] == 0);
        Usage { opts_in: self.opt_ins > 0, configures, launches_plainly, ..Usage::default() }
    }

    /// Whether `PLAN` is used for more than its `check`.
    pub fn asks_the_plan(&self) -> bool {
        self.plan_uses > self.plan_checks
    }

    pub fn has_own_sites(&self) -> bool {
        self.sites.iter().any(|site| matches!(site.origin, Origin::Written | Origin::Unreadable))
    }

    /// Whether the body surely builds a config or names a kernel.
    pub fn has_own_launch(&self) -> bool {
        self.has_own_sites() || self.plan_uses > 0 || !self.calls.is_empty()
    }

    /// Whether the body may launch or change a config.
    pub fn may_launch(&self) -> bool {
        let is_own = |site: &Site| {
            matches!(site.origin, Origin::Written | Origin::Guessed) || site.fate.changed_at.is_some()
        };
        self.launches != [0; 2] || self.sites.iter().any(is_own)
    }

    /// Whether a config is handed on without a builder. The code that gets it may launch it.
    pub fn lets_a_config_go(&self) -> bool {
        let has_a_builder = |site| self.builders.iter().any(|builder| builder.sites.contains(&site));
        (0..self.sites.len()).any(|site| self.sites[site].fate.is_used && !has_a_builder(site))
    }
}

/// One launch builder, and the arguments that it is given.
#[derive(Default)]
pub struct Builder {
    /// Where the builder first appears.
    pub at: At,
    pub position: Position,
    pub variable: Option<String>,
    /// Whether this function starts the builder, with `launch_builder` or `checked_builder`. A value from elsewhere
    /// may have arguments already, or be no builder at all.
    pub is_own: bool,
    pub is_checked: bool,
    /// The leading arguments, up to where the chain can no longer be followed.
    pub args: Vec<Argument>,
    /// Whether any argument is pushed with `.arg`, and the place where the chain can no longer be followed.
    pub has_plain_args: bool,
    pub lost_at: Option<At>,
    pub launch_at: Option<At>,
    /// Its uses of `args!`, as indices into `Body::calls`.
    pub calls: Vec<usize>,
    /// The configs that it is launched with, or handed on with.
    pub sites: Vec<usize>,
    /// An `args!` that gives it all its arguments when it may have them already.
    pub refilled_at: Option<At>,
    /// The `Here::path` where it is started, and that of its last whole `args!`. An `.arg` on another path may not run.
    pub(super) path: usize,
    pub(super) filled_on: Option<usize>,
}

impl Builder {
    /// A helper that only adds arguments to its caller's builder does not count: the caller gets the warning.
    pub fn launches_plain_args(&self) -> bool {
        self.has_plain_args && (self.is_own || self.launch_at.is_some())
    }

    pub fn is_used(&self) -> bool {
        self.is_own || self.has_plain_args || self.launch_at.is_some() || !self.calls.is_empty()
    }
}
