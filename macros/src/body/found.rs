//! What the reader has found in a body: its configs, its builders and its uses of `args!`.

use super::site::{Origin, Position, Site};
use crate::parse::argument::Argument;
use crate::parse::call::Call;
use crate::parse::diagnostics::At;
use crate::parse::node::Node;
use syn::LitStr;

/// All that a body has to do with launches.
#[derive(Default)]
pub struct Body {
    pub sites: Vec<Site>,
    pub builders: Vec<Builder>,
    /// Each `args!`, with its node unless it is inside another macro.
    pub calls: Vec<(Call, Option<Node>)>,
    /// The first call that is given a config and no builder. It may launch.
    pub handed_on: Option<(At, Position)>,
    /// The literals in `load_function("…")`.
    pub loads: Vec<(LitStr, Position)>,
    /// The uses of `PLAN`, and how many of them only call `check`.
    pub plan_uses: usize,
    pub plan_checks: usize,
    /// Whether `PLAN` is used as no `Plan` can be, so that it may be a constant of the user's.
    pub plan_may_be_the_users: bool,
    /// How often it opts in to more than 48 KiB of shared memory.
    pub opt_ins: usize,
    /// The names of the function's parameters, and how many of its launches are of one of those.
    pub parameters: Vec<String>,
    pub launched_parameters: usize,
    /// The calls of a builder's `launch`, and of its `launch_cooperative`.
    pub launches: [usize; 2],
}

impl Body {
    pub fn has_own_sites(&self) -> bool {
        self.sites.iter().any(|site| match site.origin {
            Origin::Written => !site.is_mild || site.changed_at.is_some() || site.overwritten != 0,
            origin => origin == Origin::Unreadable,
        })
    }

    /// Whether it surely builds a config or names a kernel.
    pub fn has_own_launch(&self) -> bool {
        self.has_own_sites() || self.plan_uses > 0 || !self.calls.is_empty()
    }

    /// Whether it may launch or change a config. With `but_parameters`, a launch of a parameter does not count.
    pub fn may_launch(&self, but_parameters: bool) -> bool {
        let is_own = |site: &Site| {
            matches!(site.origin, Origin::Written | Origin::Guessed) || site.changed_at.is_some()
        };
        self.launches.iter().sum::<usize>() > if but_parameters { self.launched_parameters } else { 0 }
            || self.sites.iter().any(is_own)
    }

    /// Whether a config goes somewhere without a builder. It may meet one there.
    pub fn lets_a_config_go(&self) -> bool {
        let has_a_builder = |site| self.builders.iter().any(|builder| builder.sites.contains(&site));
        (0..self.sites.len()).any(|site| !self.sites[site].uses.is_empty() && !has_a_builder(site))
    }
}

/// One launch builder, and the arguments that it is given.
#[derive(Default)]
pub struct Builder {
    /// Where the function first has it, and its first name.
    pub at: At,
    pub position: Position,
    pub variable: Option<String>,
    /// Whether the function starts it with `launch_builder` or `checked_builder`. Any other may have arguments
    /// already, or be no builder at all.
    pub is_own: bool,
    pub is_checked: bool,
    /// The arguments that it surely has first, and their nodes.
    pub args: Vec<Argument>,
    pub nodes: Vec<Node>,
    /// Whether it is given an argument by `.arg`, and where its arguments can no longer be followed.
    pub has_plain_args: bool,
    pub lost_at: Option<At>,
    pub launch_at: Option<At>,
    /// Its uses of `args!`, as indices into `Body::calls`.
    pub calls: Vec<usize>,
    /// The configs that it is launched with, or handed on with.
    pub sites: Vec<usize>,
    /// The `Walk::path` that it is started on.
    pub(super) path: usize,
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
