//! One `LaunchConfig` that a function builds.

use super::scope::Visible;
use super::value::{Condition, Value, Variant};
use crate::parse::anchors::Anchor;
use crate::parse::diagnostics::At;
use crate::resolve::num::Num;
use launch_config_arch::check::number::UNKNOWN;
use launch_config_arch::check::{Field, Place};
use syn::Attribute;

/// What is written for a field.
#[derive(Clone)]
pub struct Written {
    pub value: Value,
    pub at: At,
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
    /// `PLAN.config` has computed it, with the attribute's own shared memory.
    Computed,
    /// Another plan has computed or checked it, or it comes from elsewhere. It is followed only in case it is changed.
    Followed,
    /// It is built only to give its fields to another.
    Template,
    /// It is in the arguments of a macro that are not expressions.
    Unreadable,
}

/// Where a site stands.
#[derive(Clone, Default)]
pub struct Position {
    /// The block that its checks go into.
    pub block: Anchor,
    pub visible: Visible,
    /// The `cfg`s and `allow`s between the function and the site.
    pub attrs: Vec<Attribute>,
    /// The branches that it is under.
    pub branches: Vec<Condition>,
}

pub struct Site {
    pub origin: Origin,
    pub position: Position,
    /// In the order of `Field::ALL`.
    pub fields: [Written; 3],
    /// The site that it has its block and its bytes from.
    pub base: Option<usize>,
    /// Whether `check` or `launch_with` sees it, since its last change.
    pub is_checked: bool,
    /// Whether a launcher, which has opted in, launches it.
    pub is_launched: bool,
    /// Where its block or its bytes were last changed.
    pub changed_at: Option<At>,
    /// The fields that are assigned to, and so may never be launched as they were built.
    pub is_overwritten: [bool; 3],
}

impl Site {
    pub fn new(origin: Origin, position: Position, fields: [Written; 3]) -> Site {
        Site {
            origin,
            position,
            fields,
            base: None,
            is_checked: false,
            is_launched: false,
            changed_at: None,
            is_overwritten: [false; 3],
        }
    }

    /// Its fields, as far as no branch decides them.
    pub fn unbranched(&self) -> [FieldValue; 3] {
        Field::ALL.map(|field| match (self.variants(field).as_slice(), self.fields[field as usize].at) {
            ([only], _) if only.fork.is_none() => FieldValue { at: only.at, axes: only.axes.clone() },
            (_, at) => FieldValue { at, axes: vec![Num::known(UNKNOWN, at); field.axes()] },
        })
    }

    /// Each value that a field can have.
    pub fn variants(&self, field: Field) -> Vec<Variant> {
        let Written { value, at } = &self.fields[field as usize];
        let value = if self.is_overwritten[field as usize] { &Value::Planned } else { value };
        let mut variants = value.variants(field.axes(), *at);
        for num in variants.iter_mut().flat_map(|variant| &mut variant.axes) {
            // `PLAN.check` is the way out for a static that the compiler cannot evaluate.
            if num
                .leaves()
                .iter()
                .any(|leaf| !self.position.visible.sees(leaf) || (leaf.may_be_static && self.is_checked))
            {
                *num = Num::run_time(num.at);
            }
        }
        variants
    }

    pub fn place(&self, fields: &[FieldValue; 3], arm: Option<&Variant>) -> Place {
        let (branches, fork) = (&self.position.branches, arm.and_then(|arm| arm.fork));
        let condition = branches.iter().copied().chain(fork.map(|fork| fork.condition)).max();
        match (condition, fork) {
            (None, _) => Place::Straight,
            (Some(Condition::Fixed), _) => Place::Guarded,
            (Some(Condition::Named), _)
                if fields[..2].iter().any(|field| field.axes.iter().any(Num::is_named)) =>
            {
                Place::Guarded
            }
            // The site's own branch may be taken only with the other arms.
            (_, Some(fork)) if branches.len() > fork.depth => Place::Guarded,
            (_, Some(_)) => Place::Arm,
            (_, None) => Place::Branch,
        }
    }
}
