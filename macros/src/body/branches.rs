//! Reads an `if` or a `match`: the value of each arm, and what the choice depends on.

use super::value::{Condition, Fork, Value};
use super::walk::Walk;
use std::mem;
use syn::{Arm, Expr, ExprIf, ExprMatch};

impl Walk<'_> {
    pub(super) fn branch(
        &mut self,
        condition: Condition,
        read: impl FnOnce(&mut Self) -> Value,
    ) -> (Value, Fork) {
        let fork = Fork { depth: self.position.branches.len(), condition };
        self.position.branches.push(condition);
        let value = read(self);
        self.position.branches.truncate(fork.depth);
        (value, fork)
    }

    /// Evaluates what a branch depends on.
    fn condition(&mut self, expr: &Expr) -> (Condition, Value) {
        let outer = mem::replace(&mut self.compared, Condition::RunTime);
        let value = self.eval(expr);
        (mem::replace(&mut self.compared, outer).max(value.condition()), value)
    }

    pub(super) fn if_else(&mut self, branch: &ExprIf) -> Value {
        // What an `if let` binds is in scope in the first arm only.
        let (condition, first) = self.scoped(|walk| {
            let (condition, _) = walk.condition(&branch.cond);
            (condition, walk.branch(condition, |walk| walk.block(&branch.then_branch)))
        });
        match &branch.else_branch {
            Some((_, otherwise)) => Value::arms([first, self.branch(condition, |walk| walk.eval(otherwise))]),
            // The rest of the block is its `else`. Most functions start with a run-time guard, which says
            // nothing about their constants.
            None if matches!(first.0, Value::Never) && condition != Condition::RunTime => {
                self.position.branches.push(condition);
                Value::RunTime
            }
            None => Value::RunTime,
        }
    }

    pub(super) fn match_arms(&mut self, branch: &ExprMatch) -> Value {
        let (condition, matched) = self.condition(&branch.expr);
        Value::arms(Vec::from_iter(branch.arms.iter().map(|arm| self.arm(arm, condition, &matched))))
    }

    fn arm(&mut self, arm: &Arm, mut condition: Condition, matched: &Value) -> (Value, Fork) {
        self.scoped(|walk| {
            // An arm sees only some of the values that are matched, so it does not get them.
            let value = if let Value::Config(_) | Value::Plan = matched {
                matched.clone()
            } else {
                Value::Holding(matched.sites())
            };
            walk.bind(&arm.pat, value);
            if let syn::Pat::Guard(guarded) = &arm.pat {
                condition = condition.max(walk.condition(&guarded.guard).0);
            }
            walk.branch(condition, |walk| walk.under(&arm.attrs, |walk| walk.eval(&arm.body)))
        })
    }
}
