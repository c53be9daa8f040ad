//! What an expression in a function's body is known to be.

use super::bounds::Bounds;
use crate::parse::At;
use crate::resolve::{Conversion, Entry, Leaf, Num};
use launch_config_arch::check::Field;
use launch_config_arch::check::number::{OPAQUE, Op, UNKNOWN};
use std::rc::Rc;
use syn::Member;

/// Each nested `if` can double the number of arms. Past this many, the value counts as unknown.
const MAX_ARMS: usize = 256;

/// A config is named by the index of its site, and a builder by its own index, in the `Body`.
#[derive(Clone, Default)]
pub enum Value {
    Num(Num),
    /// A constant whose type shows only where it is used.
    Constant(Rc<Leaf>, At),
    /// A run-time number, with what is known about its size.
    Bounded(Rc<Bounds>),
    Tuple(Rc<[Value]>, At),
    /// The arms of an `if` or `match`. None of them is `Arms` or `Never`.
    Arms(Rc<[Value]>),
    Config(usize),
    /// A run-time value that may hold these configs.
    Holding(Vec<usize>),
    /// One of these configs, which has passed a check.
    Checked(Vec<usize>),
    /// The `Result` of a check of these configs, with the variable that the check was given.
    Verdict(Vec<usize>, Option<String>),
    Builder(usize),
    /// A `Plan`, or a `Kernel` bound from one.
    Plan,
    /// A whole field that a plan has computed, or that has passed a check.
    Planned,
    /// `return`, `panic!` and the like.
    Never,
    #[default]
    RunTime,
}

impl Value {
    pub fn arms(arms: impl IntoIterator<Item = Value>) -> Value {
        let mut flat = Vec::new();
        for value in arms {
            match value {
                Value::Never => {}
                Value::Arms(inner) => flat.extend_from_slice(&inner),
                value => flat.push(value),
            }
        }
        match flat.len() {
            0 => Value::Never,
            _ if flat.iter().all(|value| matches!(value, Value::Plan)) => Value::Plan,
            1..=MAX_ARMS => Value::Arms(flat.into()),
            _ => Value::Holding(Value::Arms(flat.into()).sites()),
        }
    }

    /// Applies `change` to the value, or to each of its arms.
    pub fn map(&self, change: &mut dyn FnMut(&Value) -> Value) -> Value {
        match self {
            Value::Arms(arms) => Value::arms(arms.iter().map(change)),
            value => change(value),
        }
    }

    /// The same configs and builders, with all that is known about their numbers forgotten.
    pub fn opaque(&self) -> Value {
        self.map(&mut |value| match value {
            Value::Checked(_) | Value::Verdict(..) | Value::Builder(_) | Value::Plan | Value::Never => {
                value.clone()
            }
            _ => Value::Holding(value.unchecked_sites()),
        })
    }

    /// What is inside a `Result`. Only what a plan or a check returns is followed through one.
    pub fn unwrapped(&self) -> Value {
        self.map(&mut |value| match value {
            Value::Verdict(sites, _) => Value::Checked(sites.clone()),
            Value::Config(_) => value.clone(),
            _ => value.opaque(),
        })
    }

    /// The configs in it.
    pub fn sites(&self) -> Vec<usize> {
        self.find_sites(true)
    }

    pub fn unchecked_sites(&self) -> Vec<usize> {
        self.find_sites(false)
    }

    fn find_sites(&self, with_checked: bool) -> Vec<usize> {
        let mut sites = match self {
            Value::Config(site) => vec![*site],
            Value::Holding(sites) => sites.clone(),
            Value::Checked(sites) | Value::Verdict(sites, _) if with_checked => sites.clone(),
            Value::Arms(all) | Value::Tuple(all, _) => {
                all.iter().flat_map(|value| value.find_sites(with_checked)).collect()
            }
            _ => Vec::new(),
        };
        sites.sort_unstable();
        sites.dedup();
        sites
    }

    /// Whether the macro or the compiler can work out a number in it.
    pub fn has_constant(&self) -> bool {
        match self {
            Value::Arms(all) | Value::Tuple(all, _) => all.iter().any(Value::has_constant),
            value => value.num(Conversion::Operand).is_some(),
        }
    }

    /// For a whole block, this tests its x. A named constant counts as a power of two, as does a block from a plan.
    pub fn is_power_of_two(&self) -> bool {
        match self {
            Value::Tuple(axes, _) => axes.first().is_some_and(Value::is_power_of_two),
            Value::Arms(arms) => arms.iter().all(Value::is_power_of_two),
            Value::Constant(..) | Value::Planned | Value::Never => true,
            _ => self.bounds(Conversion::Operand).is_power_of_two,
        }
    }

    pub fn bounds(&self, conversion: Conversion) -> Bounds {
        match (self, self.num(conversion).and_then(|num| num.for_warnings())) {
            (Value::Bounded(bounds), _) => Bounds::clone(bounds),
            (_, num) => num.map(Bounds::exactly).unwrap_or_default(),
        }
    }

    pub fn num(&self, conversion: Conversion) -> Option<Num> {
        match self {
            Value::Num(num) => Some(num.clone()).filter(|num| !num.is_run_time() && num.number() != OPAQUE),
            Value::Constant(leaf, at) => Some(Num::leaf(leaf.clone(), conversion, *at)),
            _ => None,
        }
    }

    /// Two values that each depend on a branch are never combined.
    pub fn apply(&self, op: Op, other: &Value, conversion: Conversion, at: At) -> Value {
        let combine = |a: &Value, b: &Value| match (a.num(conversion), b.num(Conversion::Operand)) {
            (Some(a), Some(b)) => Value::Num(a.apply(op, &b, at)),
            _ => Value::Bounded(a.bounds(conversion).apply(op, &b.bounds(Conversion::Operand), at).into()),
        };
        match (self, other) {
            (Value::Arms(_), Value::Arms(_)) => Value::RunTime,
            (Value::Arms(_), _) => self.map(&mut |left| combine(left, other)),
            _ => other.map(&mut |right| combine(self, right)),
        }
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
            _ => Value::Holding(value.sites()),
        })
    }

    /// Whether a branch picks the value, or one of its axes.
    pub fn is_branched(&self) -> bool {
        match self {
            Value::Tuple(axes, _) => axes.iter().any(|axis| matches!(axis, Value::Arms(_))),
            value => matches!(value, Value::Arms(_)),
        }
    }

    /// The possible values of a config's field that is written at `at`. With `at_most`, a run-time value that has a
    /// bound is replaced by that bound.
    pub fn variants(&self, field: Field, at: At, at_most: bool) -> Vec<Entry> {
        match *self {
            Value::Arms(ref arms) => arms.iter().flat_map(|arm| arm.variants(field, at, at_most)).collect(),
            Value::Tuple(_, whole) | Value::Constant(_, whole) if field.axes() > 1 => {
                // If several axes depend on a branch, each varies alone while the others count as run-time values.
                let axes = [0, 1, 2].map(|axis: usize| self.member(&axis.into()));
                let fixed = Vec::from_iter(axes.iter().map(|axis| axis.on_an_axis(at, at_most)));
                let mut variants = Vec::new();
                for (index, axis) in axes.iter().enumerate() {
                    let Value::Arms(arms) = axis else { continue };
                    for arm in arms.iter() {
                        let mut nums = fixed.clone();
                        nums[index] = arm.on_an_axis(at, at_most);
                        variants.push(Entry::new(field.key(), whole, nums));
                    }
                }
                if variants.is_empty() { vec![Entry::new(field.key(), whole, fixed)] } else { variants }
            }
            _ => {
                let is_whole = field.axes() == 1 || matches!(self, Value::Planned | Value::Never);
                let num = if is_whole { self.on_an_axis(at, at_most) } else { Num::run_time(at) };
                vec![Entry::new(field.key(), num.at, vec![num; field.axes()])]
            }
        }
    }

    fn on_an_axis(&self, at: At, at_most: bool) -> Num {
        match self {
            Value::Planned | Value::Never => Num::known(UNKNOWN, at),
            Value::Bounded(bounds) if at_most => bounds.most.clone().unwrap_or(Num::run_time(at)),
            _ => self.num(Conversion::Integer).unwrap_or(Num::run_time(at)),
        }
    }
}
