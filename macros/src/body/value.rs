//! What an expression in a function's body is known to be.

use super::bounds::{Bounds, End};
use crate::parse::diagnostics::At;
use crate::resolve::names::{Conversion, Leaf};
use crate::resolve::num::Num;
use launch_config_arch::check::number::{Op, UNKNOWN};
use std::rc::Rc;
use syn::Member;

/// Each nested `if` can double the number of arms. Past this many, the value counts as unknown.
const MAX_ARMS: usize = 256;

#[derive(Clone)]
pub enum Value {
    Num(Num),
    /// A constant whose type shows only where it is used.
    Constant(Rc<Leaf>, At),
    Tuple(Rc<[Value]>, At),
    /// The config of a site, by its index.
    Config(usize),
    /// The arms of an `if` or `match`. None of them is `Arms` or `Never`.
    Arms(Rc<[(Value, Fork)]>),
    /// A run-time number with what is known about its size, and the place that has bounded it.
    Bounded(Rc<Bounds>, At),
    /// A run-time value that may hold these sites' configs.
    Holding(Vec<usize>),
    /// Like `Holding`, for a `mut` variable, whose configs can be changed in place.
    Mutable(Vec<usize>),
    /// A builder, by its index in `Body::builders`.
    Builder(usize),
    /// The `Result` of a check: the facts that `Ok` proves, and the site of the config inside the `Ok`.
    Verdict(Rc<[Proof]>, usize),
    /// A `bool`, with the facts that hold if it is true, and those that hold if it is false.
    Test(Rc<[Vec<Proof>; 2]>),
    /// A `Plan`, or a `Kernel` bound from one.
    Plan,
    /// A whole field that a plan has computed or checked.
    Planned,
    /// One axis of a grid, where the others are given elsewhere.
    GridAxis(usize, Rc<Value>),
    /// `return`, `panic!` and the like.
    Never,
    RunTime,
}

/// A fact that a condition proves.
#[derive(Clone)]
pub enum Proof {
    /// A check has passed the config of `site`, as it was after this many `changes`. `usage` is that use of the site.
    Passed { site: usize, changes: usize, usage: usize },
    /// The variable with this id is at most (`Op::Min`) or at least (`Op::Max`) the limit.
    Bound { variable: usize, op: Op, limit: Num, at: At },
}

/// The facts that hold where a condition is true, and those that hold where it is false.
pub(super) type Proofs = [Vec<Proof>; 2];

pub(super) fn proofs(value: &Value) -> Proofs {
    if let Value::Test(proofs) = value { Proofs::clone(proofs) } else { Proofs::default() }
}

pub(super) fn test([holds, fails]: Proofs, is_negated: bool) -> Value {
    Value::Test(Rc::new(if is_negated { [fails, holds] } else { [holds, fails] }))
}

/// The branch that a value is one arm of.
#[derive(Clone, Copy)]
pub struct Fork {
    /// How many branches enclose this one.
    pub depth: usize,
    pub condition: Condition,
}

/// What a branch depends on, in the order of how likely it is to be dead code.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Condition {
    RunTime,
    /// Named constants, which may be those of the launch.
    Named,
    /// Numbers that the macro has followed, or a `cfg`.
    Fixed,
}

/// One of the values that a field can have.
#[derive(Clone)]
pub struct Variant {
    pub axes: Vec<Num>,
    pub at: At,
    pub fork: Option<Fork>,
}

impl Variant {
    pub fn is_run_time(&self) -> bool {
        self.axes.iter().any(Num::is_run_time)
    }
}

impl Fork {
    fn and(self, other: Fork) -> Fork {
        Fork { depth: self.depth.min(other.depth), condition: self.condition.max(other.condition) }
    }
}

impl Value {
    pub fn arms(arms: impl IntoIterator<Item = (Value, Fork)>) -> Value {
        let mut flat = Vec::new();
        for (value, fork) in arms {
            match value {
                Value::Never => {}
                Value::Arms(inner) => {
                    flat.extend(inner.iter().map(|(value, inner)| (value.clone(), fork.and(*inner))))
                }
                value => flat.push((value, fork)),
            }
        }
        match flat.len() {
            0 => Value::Never,
            _ if flat.iter().all(|(value, _)| matches!(value, Value::Plan)) => Value::Plan,
            1..=MAX_ARMS => Value::Arms(flat.into()),
            _ => Value::Holding(Value::Arms(flat.into()).sites()),
        }
    }

    /// Applies `change` to the value, or to each of its arms.
    pub fn map(&self, change: &mut dyn FnMut(&Value) -> Value) -> Value {
        match self {
            Value::Arms(arms) => {
                Value::arms(Vec::from_iter(arms.iter().map(|(value, fork)| (change(value), *fork))))
            }
            value => change(value),
        }
    }

    /// What is inside a `Result`. Only what a plan or a check returns is followed through one.
    pub fn unwrapped(&self) -> Value {
        self.map(&mut |value| match value {
            Value::Verdict(_, site) => Value::Config(*site),
            Value::Config(_) | Value::Plan | Value::Mutable(_) => value.clone(),
            _ => Value::Holding(value.sites()),
        })
    }

    pub fn sites(&self) -> Vec<usize> {
        let mut sites = match self {
            Value::Config(site) | Value::Verdict(_, site) => vec![*site],
            Value::Holding(sites) | Value::Mutable(sites) => sites.clone(),
            Value::Arms(arms) => arms.iter().flat_map(|(value, _)| value.sites()).collect(),
            Value::Tuple(values, _) => values.iter().flat_map(Value::sites).collect(),
            _ => Vec::new(),
        };
        sites.sort_unstable();
        sites.dedup();
        sites
    }

    /// Whether the macro or the compiler can work out a number in it.
    pub fn has_constant(&self) -> bool {
        match self {
            Value::Arms(arms) => arms.iter().any(|(value, _)| value.has_constant()),
            Value::Tuple(values, _) => values.iter().any(Value::has_constant),
            value => value.condition() != Condition::RunTime,
        }
    }

    /// For a whole block, this tests its x. A named constant counts as a power of two, as does a block from a plan.
    pub fn is_power_of_two(&self) -> bool {
        match self {
            Value::Num(num) => num.is_named() || (!num.is_run_time() && num.number().count_ones() == 1),
            Value::Bounded(bounds, _) => bounds.is_power_of_two,
            Value::Tuple(axes, _) => axes.first().is_some_and(Value::is_power_of_two),
            Value::Arms(arms) => arms.iter().all(|(arm, _)| arm.is_power_of_two()),
            _ => matches!(self, Value::Constant(..) | Value::Planned | Value::Never),
        }
    }

    pub fn bounds(&self, conversion: Conversion, at: At) -> Bounds {
        match (self, self.num(conversion)) {
            (Value::Bounded(bounds, _), _) => Bounds::clone(bounds),
            (_, num) => num.and_then(|num| num.for_warnings()).map_or(Bounds::unsigned(at), Bounds::exactly),
        }
    }

    pub fn num(&self, conversion: Conversion) -> Option<Num> {
        match self {
            Value::Num(num) => Some(num.clone()).filter(|num| !num.is_run_time()),
            Value::Constant(leaf, at) => Some(Num::leaf(leaf.clone(), conversion, *at)),
            _ => None,
        }
    }

    /// What a branch on this value depends on.
    pub fn condition(&self) -> Condition {
        match self {
            Value::Num(num) if num.number() != UNKNOWN => Condition::Fixed,
            Value::Num(num) if !num.is_run_time() => Condition::Named,
            Value::Constant(..) => Condition::Named,
            _ => Condition::RunTime,
        }
    }

    /// Two values that each depend on a branch are never combined.
    pub fn apply(&self, op: Op, other: &Value, conversion: Conversion, at: At) -> Value {
        let combine =
            |left: &Value, right: &Value| match (left.num(conversion), right.num(Conversion::Operand)) {
                (Some(left), Some(right)) => Value::Num(left.apply(op, &right, at)),
                _ => {
                    let bounds =
                        left.bounds(conversion, at).apply(op, &right.bounds(Conversion::Operand, at), at);
                    Value::Bounded(Rc::new(bounds), at)
                }
            };
        match (self, other) {
            (Value::Arms(_), Value::Arms(_)) => Value::RunTime,
            (Value::Arms(_), _) => self.map(&mut |left| combine(left, other)),
            _ => other.map(&mut |right| combine(self, right)),
        }
    }

    /// The value as the base of a field access. A constant there may be a `LazyLock`, which derefs implicitly.
    pub fn as_receiver(&self) -> Value {
        self.map(&mut |value| match value {
            Value::Constant(leaf, at) => Value::Constant(Rc::new(leaf.maybe_static()), *at),
            value => value.clone(),
        })
    }

    /// An element of a tuple, or a field of a constant that is known to be a config.
    pub fn member(&self, member: &Member) -> Value {
        self.map(&mut |value| match (value, member) {
            (Value::Tuple(values, _), Member::Unnamed(axis)) => {
                values.get(axis.index as usize).cloned().unwrap_or(Value::RunTime)
            }
            (Value::Constant(leaf, at), _) => {
                leaf.member(member.clone()).map_or(Value::RunTime, |leaf| Value::Constant(Rc::new(leaf), *at))
            }
            (Value::Holding(sites) | Value::Mutable(sites), Member::Unnamed(_)) => {
                Value::Holding(sites.clone())
            }
            _ => Value::RunTime,
        })
    }

    /// The possible values of a config's field, which has `axes` numbers and is written at `at`. If `end` is given, a
    /// run-time value is replaced by its least or its greatest bound.
    pub fn variants(&self, axes: usize, at: At, end: Option<End>) -> Vec<Variant> {
        let one = |axes, at| vec![Variant { axes, at, fork: None }];
        match self {
            Value::Arms(arms) => {
                let forked = |(value, fork): &(Value, Fork)| {
                    let within = |inner: Variant| Variant {
                        fork: Some(inner.fork.map_or(*fork, |inner| inner.and(*fork))),
                        ..inner
                    };
                    Vec::from_iter(value.variants(axes, at, end).into_iter().map(within))
                };
                arms.iter().flat_map(forked).collect()
            }
            Value::Planned | Value::Never => one(vec![Num::known(UNKNOWN, at); axes], at),
            Value::Bounded(bounds, bounded_at) if axes == 1 => {
                let num = end.and_then(|end| bounds.end(end, *bounded_at)).unwrap_or(Num::run_time(at));
                one(vec![num.clone()], num.at)
            }
            _ if axes == 1 => {
                let num = self.num(Conversion::Integer).unwrap_or(Num::run_time(at));
                one(vec![num.clone()], num.at)
            }
            Value::GridAxis(axis, value) => {
                let padded = |variant: Variant| {
                    let mut axes = vec![Num::known(UNKNOWN, at); axes];
                    axes.splice(*axis..=*axis, variant.axes);
                    Variant { axes, ..variant }
                };
                value.variants(1, at, end).into_iter().map(padded).collect()
            }
            Value::Tuple(_, whole) | Value::Constant(_, whole) => {
                let axis = |axis: usize| match self.member(&axis.into()) {
                    // One axis of a plan's block is no longer that block.
                    Value::Planned => Value::RunTime.variants(1, at, end),
                    value => value.variants(1, at, end),
                };
                combined(Vec::from_iter((0..axes).map(axis)), *whole)
            }
            _ => one(vec![Num::run_time(at); axes], at),
        }
    }
}

/// Builds tuples from the possible values of each axis. If several axes depend on a branch, each varies alone while
/// the others count as run-time values.
fn combined(axes: Vec<Vec<Variant>>, at: At) -> Vec<Variant> {
    let is_forked = |axis: &Vec<Variant>| axis.iter().any(|variant| variant.fork.is_some());
    let fixed = Vec::from_iter(axes.iter().map(|axis| match axis.first() {
        Some(only) if !is_forked(axis) => only.axes[0].clone(),
        _ => Num::run_time(at),
    }));
    let mut variants = Vec::new();
    for (index, axis) in axes.iter().enumerate().filter(|(_, axis)| is_forked(axis)) {
        for variant in axis {
            let mut axes = fixed.clone();
            axes[index] = variant.axes[0].clone();
            variants.push(Variant { axes, at, fork: variant.fork });
        }
    }
    if variants.is_empty() { vec![Variant { axes: fixed, at, fork: None }] } else { variants }
}
