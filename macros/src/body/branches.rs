//! Reads an `if` or a `match`: the value of each arm, and what the choice depends on.

use super::state::{Choice, Flow, Path};
use super::value::{Condition, Fork, Value};
use super::walk::Walk;
use crate::parse::pattern::binds_mutably;
use std::mem;
use syn::{Expr, ExprIf, ExprMatch};

/// An arm that has been read.
pub(super) type Arm = (Value, Fork, Path);

impl Walk<'_> {
    pub(super) fn branch(&mut self, choice: &Choice, read: impl FnOnce(&mut Self) -> Value) -> Arm {
        let fork = Fork { depth: self.position.branches.len(), condition: choice.condition };
        self.position.branches.push(choice.condition);
        self.guards.branches.push(choice.tested.clone());
        self.guards.all.extend(choice.tested.iter().cloned());
        let known = self.found.sites.len();
        let (value, flow) = self.path_of(|walk| {
            // A config from before the branch gets out of it only if this arm is taken.
            let value = read(walk);
            walk.copied(&value, known, true)
        });
        self.guards.branches.pop();
        self.position.branches.truncate(fork.depth);
        (value, fork, flow)
    }

    /// Evaluates what a branch depends on.
    fn choice(&mut self, expr: &Expr) -> (Choice, Value) {
        let outer = mem::replace(&mut self.compared, Condition::RunTime);
        let (value, tested) = self.testing(|walk| walk.condition(expr));
        (Choice { condition: mem::replace(&mut self.compared, outer).max(value.condition()), tested }, value)
    }

    pub(super) fn condition(&mut self, expr: &Expr) -> Value {
        let value = self.eval(expr);
        self.decides(expr, &value);
        value
    }

    pub(super) fn if_else(&mut self, branch: &ExprIf) -> Value {
        let before = self.flow.clone();
        // What an `if let` binds is in scope in the first arm only.
        let (choice, first) = self.scoped(|walk| {
            let (choice, _) = walk.choice(&branch.cond);
            let first = walk.branch(&choice, |walk| walk.block(&branch.then_branch));
            (choice, first)
        });
        let leaves = matches!(first.0, Value::Never);
        let otherwise = branch.else_branch.as_ref().map(|(_, otherwise)| otherwise);
        let second = self.branch(&choice, |walk| otherwise.map_or(Value::RunTime, |arm| walk.eval(arm)));
        let value = self.merge(&before, vec![first, second]);
        // The rest of the block is its `else`. Most functions start with a run-time guard, which says nothing
        // about their constants.
        if otherwise.is_none() && leaves && choice.condition != Condition::RunTime {
            self.position.branches.push(choice.condition);
        }
        if otherwise.is_some() { value } else { Value::RunTime }
    }

    pub(super) fn match_arms(&mut self, branch: &ExprMatch) -> Value {
        let before = self.flow.clone();
        let (choice, matched) = self.choice(&branch.expr);
        if branch.arms.iter().any(|arm| binds_mutably(&arm.pat, true)) {
            self.change(&branch.expr, None);
        }
        let arms = branch.arms.iter().map(|arm| self.arm(arm, choice.clone(), &matched)).collect();
        self.merge(&before, arms)
    }

    fn arm(&mut self, arm: &syn::Arm, mut choice: Choice, matched: &Value) -> Arm {
        self.scoped(|walk| {
            // An arm sees only some of the values that are matched, so it does not get them.
            let value = if let Value::Config(_) | Value::Plan = matched {
                matched.clone()
            } else {
                Value::Holding(matched.sites())
            };
            walk.bind(&arm.pat, value);
            if let syn::Pat::Guard(guarded) = &arm.pat {
                let (own, _) = walk.choice(&guarded.guard);
                choice = Choice {
                    condition: choice.condition.max(own.condition),
                    tested: &choice.tested | &own.tested,
                };
            }
            walk.branch(&choice, |walk| walk.under(&arm.attrs, |walk| walk.eval(&arm.body)))
        })
    }

    /// The value of the whole branch. `before` is the flow from before its condition.
    fn merge(&mut self, before: &Flow, arms: Vec<Arm>) -> Value {
        let (mut values, mut paths, count) = (Vec::new(), Vec::new(), arms.len());
        for (value, fork, flow) in arms.into_iter().filter(|(value, ..)| !matches!(value, Value::Never)) {
            values.push((value, fork));
            paths.push(flow);
        }
        let was_checked = |flow: &Flow, site| flow.get(&site).is_some_and(|state| state.is_checked);
        // A check in the condition stops nothing if every arm carries on.
        let in_vain = |&site: &usize| {
            paths.len() == count && was_checked(&self.flow, site) && !was_checked(before, site)
        };
        let checked_in_vain = Vec::from_iter(self.flow.keys().copied().filter(in_vain));
        self.join(&paths);
        checked_in_vain.into_iter().for_each(|site| self.flow.entry(site).or_default().is_checked = false);
        Value::arms(values)
    }
}
