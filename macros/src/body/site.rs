//! One `LaunchConfig` that a function builds, and what becomes of it.

use super::bounds::End;
use super::scope::Visible;
use super::value::{Condition, Value, Variant};
use crate::parse::diagnostics::At;
use crate::parse::node::Node;
use crate::resolve::names::Leaf;
use crate::resolve::num::Num;
use launch_config_arch::check::number::UNKNOWN;
use launch_config_arch::check::{Field, Place};
use std::collections::HashSet;
use std::rc::Rc;
use syn::Attribute;

/// The names of constants, and of the local variables that hold a constant. A condition may be about a value if both
/// use one of the same names.
pub type Names = HashSet<String>;

/// Among a guard's names, this stands for a constant `bool`, which may be computed from any other constant.
pub const ANY_CONSTANT: &str = "*";

/// A bit for each of a config's seven numbers.
pub type Parts = u8;
pub const ALL_PARTS: Parts = 0b111_1111;

pub fn parts_of(field: Field) -> Parts {
    [0b111, 0b1000, 0b111_0000][field as usize]
}

pub fn part_of(field: Field, axis: usize) -> Parts {
    1 << (parts_of(field).trailing_zeros() as usize + axis.min(field.axes() - 1))
}

/// What is written for a field.
#[derive(Clone)]
pub struct Written {
    pub value: Value,
    pub at: At,
    pub names: Names,
}

/// The numbers of a field, one for each of its axes.
#[derive(Clone)]
pub struct FieldValue {
    pub axes: Vec<Num>,
    pub at: At,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Written,
    /// The expression may be no config: its type is unknown, or it is the arguments of a raw call. Its faults only
    /// warn.
    Guessed,
    /// `PLAN.config` has computed it, with the attribute's own shared memory.
    Computed,
    /// Another plan has computed or checked it. It is followed only in case it is changed.
    Followed,
    /// It comes from a helper or a parameter, so nothing is known about it.
    Foreign,
    /// It is in the arguments of a macro that are not expressions.
    Unreadable,
}

/// The kinds of run-time check. Each checks all that the kinds before it do.
#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
pub enum Checker {
    /// `checked_builder` only explains why the driver has refused a launch.
    Builder,
    /// `launch_config::check` asks the real device, before the launch.
    Device,
    /// A plan or a launcher also knows the keys of its attribute.
    Plan,
}

/// Where a site stands.
#[derive(Clone, Default)]
pub struct Position {
    /// The block that its checks go into.
    pub block: Node,
    pub visible: Visible,
    /// The `cfg`s and `allow`s between the function and the site.
    pub attrs: Vec<Attribute>,
    /// The branches that it is under.
    pub branches: Vec<Condition>,
}

/// A place where a config leaves the function, is handed to other code, or has a field read.
#[derive(Clone)]
pub struct Use {
    /// The numbers of the config that have not been assigned to since it was built.
    pub parts: Parts,
    /// The numbers in `parts` that may never be launched, because some path overwrites them or this use only reads
    /// them.
    pub doubtful: Parts,
    /// Whether the config is passed to a call, which may return it.
    pub may_come_back: bool,
    pub guard: Option<Rc<Names>>,
}

#[derive(Clone)]
pub struct Site {
    pub origin: Origin,
    pub position: Position,
    /// The names that the conditions on the way to the site test. `None` if the site is always reached.
    pub guard: Option<Rc<Names>>,
    /// In the order of `Field::ALL`.
    pub fields: [Written; 3],
    pub uses: Vec<Use>,
    /// Whether the config is a `..base` template or a placeholder. Then only the numbers in its `uses` count as
    /// launched.
    pub is_spare: bool,
    /// The numbers that are assigned to on some path.
    pub overwritten: Parts,
    /// Where its block or its bytes were last changed.
    pub changed_at: Option<At>,
    pub changes: usize,
    /// The strongest check that the config has passed through since its last change.
    pub checked_by: Option<Checker>,
    /// For the config that a check hands back: the sites that the check was given.
    pub checked_from: Vec<usize>,
    /// The constant whose `check` or `config` was called for this site. Only the compiler can tell whether that
    /// constant is a `Plan`.
    pub maybe_plan: Option<(Rc<Leaf>, At)>,
    /// Whether the config is handed on unchecked: `escapes` as it was built, `escapes_changed` after a change.
    pub escapes: bool,
    pub escapes_changed: bool,
    /// Where it is given to cudarc's `launch` without a check.
    pub launched_unchecked_at: Option<At>,
    /// Whether the config goes to a launcher's `launch_with`. A launcher has opted in to large shared memory.
    pub is_launched: bool,
    /// Whether lints only warn here, because the macro sees only part of the config or guesses its type.
    pub is_mild: bool,
    /// Whether a name in its grid has "cluster" in it, which shows that its author knows what the grid counts.
    pub grid_mentions_clusters: bool,
}

impl Site {
    pub fn new(origin: Origin, position: Position, guard: Option<Rc<Names>>, fields: [Written; 3]) -> Site {
        Site {
            origin,
            position,
            guard,
            fields,
            uses: Vec::new(),
            is_spare: false,
            overwritten: 0,
            changed_at: None,
            changes: 0,
            checked_by: None,
            checked_from: Vec::new(),
            maybe_plan: None,
            escapes: false,
            escapes_changed: false,
            launched_unchecked_at: None,
            is_launched: false,
            is_mild: false,
            grid_mentions_clusters: false,
        }
    }

    /// Whether no number of this config is ever launched.
    pub fn is_unused(&self) -> bool {
        self.is_spare && self.uses.is_empty()
    }

    /// The run-time check that the config passes through before any use.
    pub fn checker(&self) -> Option<Checker> {
        self.checked_by.filter(|_| !self.escapes)
    }

    /// The numbers that may be launched as they were built.
    fn live_parts(&self) -> Parts {
        match self.uses.as_slice() {
            [] if !self.is_spare => !self.overwritten,
            uses => uses.iter().fold(0, |parts, each| parts | each.parts),
        }
    }

    /// The config's fields. A field that depends on a branch is unknown.
    pub fn unbranched(&self, end: Option<End>) -> [FieldValue; 3] {
        Field::ALL.map(|field| match (self.variants(field, end).as_slice(), self.fields[field as usize].at) {
            ([only], _) if only.fork.is_none() => FieldValue { at: only.at, axes: only.axes.clone() },
            (_, at) => FieldValue { at, axes: vec![Num::known(UNKNOWN, at); field.axes()] },
        })
    }

    /// Each value that a field can have. If `end` is given, a run-time value is replaced by its least or its greatest
    /// bound.
    pub fn variants(&self, field: Field, end: Option<End>) -> Vec<Variant> {
        let (Written { value, at, .. }, live) = (&self.fields[field as usize], self.live_parts());
        let value = if live & parts_of(field) == 0 { &Value::Planned } else { value };
        let mut variants = value.variants(field.axes(), *at, end);
        // The compiler cannot evaluate every static. If the config is checked at run time, a possible static is left
        // to that check.
        let is_unseen = |leaf: &&Leaf| {
            !self.position.visible.sees(leaf) || (leaf.may_be_static && self.checked_by.is_some())
        };
        for (axis, num) in variants.iter_mut().flat_map(|variant| variant.axes.iter_mut().enumerate()) {
            if live & part_of(field, axis) == 0 {
                *num = Num::known(UNKNOWN, num.at);
            } else if num.leaves().iter().any(is_unseen) {
                *num = Num::run_time(num.at);
            }
        }
        variants
    }

    /// How sure it is that this field, or this arm of it, is launched.
    pub fn place(&self, field: Field, fields: &[FieldValue; 3], arm: Option<&Variant>) -> Place {
        let is_named = |field: &FieldValue| field.axes.iter().any(Num::is_named);
        let behind = |guard: &Option<Rc<Names>>| match guard {
            None => Place::Straight,
            Some(tested) if !tested.is_disjoint(&self.fields[field as usize].names) => Place::Guarded,
            Some(tested) if tested.contains(ANY_CONSTANT) && is_named(&fields[field as usize]) => {
                Place::Guarded
            }
            Some(_) => Place::AfterGuard,
        };
        let uses = self.uses.iter().filter(|each| each.parts & parts_of(field) != 0);
        let at_use =
            uses.map(
                |each| {
                    if each.doubtful & parts_of(field) != 0 { Place::Guarded } else { behind(&each.guard) }
                },
            );

        let (branches, fork) = (&self.position.branches, arm.and_then(|arm| arm.fork));
        let condition = branches.iter().copied().chain(fork.map(|fork| fork.condition)).max();
        let by_branches = match (condition, fork) {
            _ if self.origin == Origin::Guessed => Place::Guarded,
            (None, _) => Place::Straight,
            (Some(Condition::Fixed), _) => Place::Guarded,
            (Some(Condition::Named), _) if fields[..2].iter().any(is_named) => Place::Guarded,
            // The site is under a further branch, which may never be taken together with this arm.
            (_, Some(fork)) if branches.len() > fork.depth => Place::Guarded,
            (_, Some(_)) => Place::Arm,
            (_, None) => Place::Branch,
        };
        by_branches.max(behind(&self.guard)).max(at_use.min().unwrap_or(Place::Straight))
    }
}
