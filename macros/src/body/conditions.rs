//! Reads conditions for what they prove: that a check has passed, or that a variable is within a bound.

use super::bounds::Bounds;
use super::changes::place_name;
use super::site::{ALL_PARTS, Origin};
use super::value::{Condition, Proof, Proofs, Value, proofs, test};
use super::walk::Walk;
use crate::parse::diagnostics::At;
use crate::parse::tokens;
use crate::resolve::names::Conversion;
use crate::resolve::num::Num;
use launch_config_arch::check::number::Op;
use quote::ToTokens;
use std::rc::Rc;
use syn::{BinOp, Expr, ExprBinary, Lit, Pat};

impl Walk<'_> {
    /// Applies facts that hold from here to the end of the scope.
    pub(super) fn learn(&mut self, proofs: &[Proof]) {
        for proof in proofs {
            match *proof {
                Proof::Passed { site, changes, .. } => {
                    self.flow.entry(site).or_default().is_checked |= self.found.sites[site].changes == changes
                }
                Proof::Bound { variable, op, ref limit, at } => self.scopes.narrow(variable, |value| {
                    let bounds = value.bounds(Conversion::Operand, at);
                    Value::Bounded(Rc::new(bounds.within(op, &Bounds::exactly(limit.clone()), at)), at)
                }),
            }
        }
    }

    /// Reads `?` or `unwrap`. If `value` is the result of a check, the code after it runs only when that check has
    /// passed.
    pub(super) fn accept(&mut self, value: Value) -> Value {
        if let Value::Verdict(passed, _) = &value {
            self.learn(passed);
        }
        value.unwrapped()
    }

    /// The code tests the result of a check, so it may fall back on another config. A fault in the checked config is
    /// then only a warning.
    pub(super) fn ask(&mut self, passed: &[Proof]) -> Proofs {
        for proof in passed {
            if let &Proof::Passed { site, usage, .. } = proof {
                self.found.sites[site].uses[usage].doubtful = ALL_PARTS;
                // A config from a helper may be one that the helper was given.
                if self.found.sites[site].origin == Origin::Foreign {
                    let uses = self.found.sites.iter_mut().flat_map(|site| &mut site.uses);
                    uses.filter(|each| each.may_come_back).for_each(|each| each.doubtful = ALL_PARTS);
                }
            }
        }
        [passed.into(), Vec::new()]
    }

    /// The test that `value` matches `pat`.
    pub(super) fn matches(&mut self, pat: &Pat, value: &Value) -> Value {
        match (pat, value) {
            (Pat::Guard(guarded), _) => {
                test([proofs(&self.matches(&guarded.pat, value))[0].clone(), vec![]], false)
            }
            (Pat::Lit(syn::PatLit { lit: Lit::Bool(wanted), .. }), _) => test(proofs(value), !wanted.value),
            (Pat::TupleStruct(variant), Value::Verdict(passed, _)) => {
                let is_any = |pat: &Pat| matches!(pat, Pat::Wild(_) | Pat::Rest(_) | Pat::Ident(_));
                let (asked, is_error) = (self.ask(passed), variant.path.is_ident("Err"));
                if is_error && !variant.elems.iter().all(is_any) {
                    Value::RunTime
                } else {
                    test(asked, is_error)
                }
            }
            _ => Value::RunTime,
        }
    }

    /// `&&` or `||`, whose right side may not run.
    pub(super) fn both(&mut self, binary: &ExprBinary) -> Value {
        let (left, right) =
            (self.condition(&binary.left), self.perhaps(|walk| walk.condition(&binary.right)));
        let is_or = matches!(binary.op, BinOp::Or(_));
        test([[left, right].map(|side| proofs(&side)[usize::from(is_or)].clone()).concat(), vec![]], is_or)
    }

    pub(super) fn comparison(&mut self, binary: &ExprBinary) -> Value {
        let exprs = [&*binary.left, &*binary.right];
        let values = exprs.map(|side| self.argument(side));
        let sides = values.each_ref().map(Value::condition);
        self.compared = self.compared.max(sides[0].min(sides[1]));
        // In a function that a `macro_rules!` generates, the guard and the config often have the same literal, which
        // links them.
        if sides == [Condition::Fixed; 2] {
            self.tests_all(tokens::sizes(binary.to_token_stream()).into_iter().collect());
        }
        let at = At::of(binary);
        // The bounds that follow from `exprs[small] + gap <= the other side`.
        let mut at_most = |small: usize, gap| {
            let (large, gap) = (1 - small, Num::known(gap, at));
            let bounds = [(small, large, Op::Min, Op::Sub), (large, small, Op::Max, Op::Add)];
            Vec::from_iter(bounds.into_iter().filter_map(|(own, other, op, step)| {
                let limit = values[other].num(Conversion::Operand)?.for_warnings()?.apply(step, &gap, at);
                Some(Proof::Bound { variable: self.number_variable(exprs[own])?, op, limit, at })
            }))
        };
        match binary.op {
            BinOp::Le(_) | BinOp::Gt(_) => {
                test([at_most(0, 0), at_most(1, 1)], matches!(binary.op, BinOp::Gt(_)))
            }
            BinOp::Ge(_) | BinOp::Lt(_) => {
                test([at_most(1, 0), at_most(0, 1)], matches!(binary.op, BinOp::Lt(_)))
            }
            op => test([[at_most(0, 0), at_most(1, 0)].concat(), vec![]], matches!(op, BinOp::Ne(_))),
        }
    }

    /// The id of the variable that `expr` is, if that holds a run-time number and cannot change.
    fn number_variable(&mut self, expr: &Expr) -> Option<usize> {
        let binding = self.scopes.find(&place_name(expr).filter(|_| matches!(expr, Expr::Path(_)))?)?;
        let is_number = matches!(binding.value, Value::RunTime | Value::Bounded(..) | Value::Holding(_));
        (is_number && binding.is_fixed && binding.value.sites().is_empty()).then_some(binding.id)
    }
}
