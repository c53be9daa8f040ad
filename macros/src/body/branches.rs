//! Reads an `if` or a `match`: the value of each arm, and what the choice depends on.

use super::state::{Choice, Path};
use super::value::{Condition, Fork, Proof, Value, proofs};
use super::walk::Walk;
use crate::parse::pattern::binds_mutably;
use crate::parse::tokens::is_cfg;
use std::mem;
use syn::{Expr, ExprIf, ExprMatch};

/// An arm that has been read. The last element has the facts that hold when the arm is taken.
pub(super) type Arm = (Value, Fork, Path, Vec<Proof>);

impl Walk<'_> {
    pub(super) fn branch(
        &mut self,
        choice: &Choice,
        shown: Vec<Proof>,
        read: impl FnOnce(&mut Self) -> Value,
    ) -> Arm {
        let fork = Fork { depth: self.position.branches.len(), condition: choice.condition };
        self.position.branches.push(choice.condition);
        self.guards.branches.push(choice.tested.clone());
        self.guards.all.extend(choice.tested.iter().cloned());
        let known = self.found.sites.len();
        let (value, flow) = self.path_of(|walk| {
            let value = walk.scoped(|walk| {
                walk.learn(&shown);
                read(walk)
            });
            // A config from before the branch gets out of it only if this arm is taken.
            walk.copied(&value, known, true)
        });
        self.guards.branches.pop();
        self.position.branches.truncate(fork.depth);
        (value, fork, flow, shown)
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
        // What an `if let` binds is in scope in the first arm only.
        let (choice, first, fails) = self.scoped(|walk| {
            let (choice, test) = walk.choice(&branch.cond);
            let [holds, fails] = proofs(&test);
            let first = walk.branch(&choice, holds, |walk| walk.block(&branch.then_branch));
            (choice, first, fails)
        });
        let leaves = matches!(first.0, Value::Never);
        let otherwise = branch.else_branch.as_ref().map(|(_, otherwise)| otherwise);
        let second =
            self.branch(&choice, fails, |walk| otherwise.map_or(Value::RunTime, |arm| walk.eval(arm)));
        let value = self.merge(vec![first, second]);
        // After `if … { return }`, the rest of the block is the `else`. That is noted only for a condition on
        // constants, since most functions start with a run-time guard.
        if otherwise.is_none() && leaves && choice.condition != Condition::RunTime {
            self.position.branches.push(choice.condition);
        }
        if otherwise.is_some() { value } else { Value::RunTime }
    }

    pub(super) fn match_arms(&mut self, branch: &ExprMatch) -> Value {
        let (choice, matched) = self.choice(&branch.expr);
        if branch.arms.iter().any(|arm| binds_mutably(&arm.pat, true)) {
            self.change(&branch.expr, None);
        }
        let mut passed_over = Vec::new();
        let arms = branch.arms.iter().map(|arm| self.arm(arm, choice.clone(), &matched, &mut passed_over));
        let arms = arms.collect();
        self.merge(arms)
    }

    /// `passed_over` has the facts that hold when no earlier arm is taken.
    fn arm(
        &mut self,
        arm: &syn::Arm,
        mut choice: Choice,
        matched: &Value,
        passed_over: &mut Vec<Proof>,
    ) -> Arm {
        self.scoped(|walk| {
            let [mut shown, fails] = proofs(&walk.matches(&arm.pat, matched));
            shown.extend_from_slice(passed_over);
            passed_over.extend(fails.into_iter().filter(|_| !arm.attrs.iter().any(is_cfg)));
            // A number that is matched is not bound to the pattern, since the arm is taken for only some of its
            // values.
            let value = match matched {
                Value::Config(_) | Value::Verdict(..) | Value::Plan => matched.clone(),
                _ => Value::Holding(matched.sites()),
            };
            walk.bind(&arm.pat, value);
            if let syn::Pat::Guard(guarded) = &arm.pat {
                let (own, test) = walk.perhaps(|walk| walk.choice(&guarded.guard));
                shown.append(&mut proofs(&test)[0]);
                choice = Choice {
                    condition: choice.condition.max(own.condition),
                    tested: &choice.tested | &own.tested,
                };
            }
            walk.branch(&choice, shown, |walk| walk.under(&arm.attrs, |walk| walk.eval(&arm.body)))
        })
    }

    /// The value of the whole branch. If only one arm carries on, the code after it knows what that arm knows.
    fn merge(&mut self, mut arms: Vec<Arm>) -> Value {
        arms.retain(|(value, ..)| !matches!(value, Value::Never));
        self.join(&Vec::from_iter(arms.iter().map(|(_, _, path, _)| path)));
        if let [(.., shown)] = arms.as_slice() {
            self.learn(shown);
        }
        Value::arms(Vec::from_iter(arms.into_iter().map(|(value, fork, ..)| (value, fork))))
    }
}
