//! What the reader has found in a body: its configs, its builders and its uses of `args!`.
//!
//! Paths through the function are not told apart. What happens to a config on one path counts for all of them, in the
//! direction that gives a warning rather than an error or a proof.

use super::scope::{Names, Visible};
use super::value::Value;
use crate::parse::{Argument, At, Call, Node};
use crate::resolve::{Entry, Leaf, Num};
use launch_config_arch::check::number::UNKNOWN;
use launch_config_arch::check::{Field, Place, Usage};
use std::rc::Rc;
use syn::{Attribute, LitStr};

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

/// What is written for a field.
#[derive(Clone)]
pub struct Written {
    pub value: Value,
    pub at: At,
    /// The constants that it is computed from.
    pub names: Names,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Written,
    /// The expression may be no config: its type is unknown, or it is the arguments of a raw call.
    Guessed,
    /// `PLAN.config` has computed it, with the attribute's own shared memory.
    Computed,
    /// Another plan has computed it. It is followed only in case it is changed.
    Followed,
    /// It comes from a helper or a parameter, so nothing is known about it.
    Foreign,
    /// It is in the arguments of a macro that are not expressions.
    Unreadable,
}

/// The kinds of run-time check. Each checks all that the kinds before it do.
#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
pub enum Checker {
    /// `checked_builder` checks the config as it launches it.
    Builder,
    /// `launch_config::check` asks the real device, before the launch.
    Device,
    /// A plan or a launcher also knows the keys of its attribute.
    Plan,
}

/// Where the checks of a site or a builder go.
#[derive(Clone, Default)]
pub struct Position {
    pub block: Node,
    pub visible: Visible,
    /// The `cfg`s and `allow`s between the function and the site.
    pub attrs: Vec<Attribute>,
}

/// One `LaunchConfig` that a function builds, and what becomes of it.
pub struct Site {
    pub origin: Origin,
    pub position: Position,
    /// In the order of `Field::ALL`.
    pub fields: [Written; 3],
    /// Whether a branch or an early exit stands between the start of the function and the launch.
    pub place: Place,
    /// Whether the code may keep these very numbers from the launch. A fault then only warns.
    pub is_doubtful: bool,
    /// The constant whose `check` or `config` was called for this site. Only the compiler can tell whether that
    /// constant is a `Plan`.
    pub maybe_plan: Option<(Rc<Leaf>, At)>,
    /// Whether a name in its grid has "cluster" in it, which shows that its author knows what the grid counts.
    pub grid_mentions_clusters: bool,
    pub fate: Fate,
}

/// What the function does with a config.
#[derive(Default)]
pub struct Fate {
    /// Whether the whole config is launched, checked or handed on.
    pub is_used: bool,
    /// Whether that happens without a check before it.
    pub escapes: bool,
    /// Whether it goes to code that may launch it in a way that cannot be seen here.
    pub meets_a_wrapper: bool,
    /// Whether it goes to a launcher's `launch_with`. A launcher has opted in to large shared memory.
    pub meets_a_launcher: bool,
    /// Whether it is a `..base` template or a placeholder. Unless it is used too, only the fields that are read count.
    pub is_spare: bool,
    pub is_read: [bool; 3],
    /// The fields that are assigned to before the config is used.
    pub is_replaced: [bool; 3],
    pub changed_at: Option<At>,
    pub has_new_block: bool,
    /// The strongest check since the last change.
    pub checked_by: Option<Checker>,
}

impl Site {
    /// The run-time check that the config passes through before any use.
    pub fn checker(&self) -> Option<Checker> {
        self.fate.checked_by.filter(|_| !self.fate.escapes)
    }

    /// Whether the field may be launched as it is written.
    pub fn is_live(&self, field: Field) -> bool {
        let Fate { is_used, is_spare, is_read, is_replaced, .. } = self.fate;
        !is_replaced[field as usize] && (is_used || !is_spare || is_read[field as usize])
    }

    /// The config's fields. A field that depends on a branch is unknown.
    pub fn unbranched(&self, at_most: bool) -> [Entry; 3] {
        Field::ALL.map(|field| match (self.is_branched(field), self.fields[field as usize].at) {
            (true, at) => Entry::new(field.key(), at, vec![Num::known(UNKNOWN, at); field.axes()]),
            (false, _) => self.variants(field, at_most).remove(0),
        })
    }

    pub fn is_branched(&self, field: Field) -> bool {
        self.is_live(field) && self.fields[field as usize].value.is_branched()
    }

    /// Each value that a field can have. With `at_most`, a run-time value that has a bound is replaced by that bound.
    pub fn variants(&self, field: Field, at_most: bool) -> Vec<Entry> {
        let Written { value, at, .. } = &self.fields[field as usize];
        let value = if self.is_live(field) { value } else { &Value::Planned };
        let mut variants = value.variants(field, *at, at_most);
        // The compiler cannot evaluate every static. If the config is checked at run time, a possible static is left
        // to that check.
        let is_unseen = |leaf: &&Leaf| {
            !self.position.visible.sees(leaf) || (leaf.may_be_static && self.fate.checked_by.is_some())
        };
        for num in variants.iter_mut().flat_map(|variant| &mut variant.nums) {
            if num.leaves().iter().any(is_unseen) {
                *num = Num::run_time(num.at);
            } else if self.is_doubtful && !num.leaves().iter().any(|leaf| leaf.may_be_static) {
                // A value that depends on a generic parameter can give an error, but no warning.
                *num = num.for_warnings().unwrap_or(Num::run_time(num.at));
            }
        }
        variants
    }
}
