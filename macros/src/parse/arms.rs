//! `match cc { … }` in the value of a key.

use super::attr::Attr;
use super::diagnostics::{At, Diagnostics};
use launch_config_arch::Cc;
use quote::ToTokens;
use std::ops::RangeInclusive;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprMatch, Pat, RangeLimits};

/// Capabilities are held as the number in `sm_86`, and none has more than three digits.
const LAST: u32 = 999;
const PATTERNS: &str =
    "a pattern of `match cc` is a capability such as `8.6`, a range such as `9.0..` or `8.0..=8.9`, or `_`";

/// A run of capabilities that take the same arms.
pub struct Run {
    pub sms: RangeInclusive<u32>,
    /// The attribute with those arms in place of each `match`, or else the `match` that has no arm for them.
    pub attr: Result<Attr, At>,
}

/// Runs that cover every capability, in ascending order. Empty if the attribute has no `match cc`.
pub fn runs(attr: &Attr, out: &mut Diagnostics) -> Vec<Run> {
    let mut starts = Vec::new();
    with_arms(attr, &mut |choice| {
        starts.extend([0, LAST + 1]);
        for arm in &choice.arms {
            match ranges(&arm.pat) {
                Some(runs) => starts.extend(runs.iter().flat_map(|run| [*run.start(), run.end() + 1])),
                None => out.error(At::of(&arm.pat), PATTERNS),
            }
        }
        None
    });
    starts.sort_unstable();
    starts.dedup();
    let run = |pair: &[u32]| {
        let mut uncovered = None;
        let attr = with_arms(attr, &mut |choice| {
            let has_it =
                |ranges: Vec<RangeInclusive<u32>>| ranges.iter().any(|range| range.contains(&pair[0]));
            let arm = choice.arms.iter().find(|arm| ranges(&arm.pat).is_none_or(has_it));
            uncovered = uncovered.or(arm.is_none().then(|| head(choice)));
            arm.map(|arm| bare(&arm.body).clone())
        });
        Run { sms: pair[0]..=pair[1] - 1, attr: uncovered.map_or(Ok(attr), Err) }
    };
    starts.windows(2).map(run).collect()
}

/// Refuses a `match cc` in the expressions that are evaluated at each launch.
pub fn refuse_at_run_time(attr: &Attr, out: &mut Diagnostics) {
    let mut refuse = |choice: &ExprMatch| {
        let why = "so it cannot be part of a value that is computed at each launch";
        out.error(head(choice), format_args!("`match cc` picks a constant, {why}"));
        None
    };
    for setting in &attr.settings {
        let expr = if setting.key.number.is_some() { &setting.computed } else { &setting.value };
        expr.iter().for_each(|expr| Chooser(&mut refuse).visit_expr_mut(&mut expr.clone()));
    }
}

/// The attribute with what `choose` gives in place of each `match cc` among its numbers.
fn with_arms(attr: &Attr, choose: &mut dyn FnMut(&ExprMatch) -> Option<Expr>) -> Attr {
    let mut attr = attr.clone();
    let numbers = attr.settings.iter_mut().filter(|setting| setting.key.number.is_some());
    numbers.flat_map(|own| &mut own.value).for_each(|value| Chooser(choose).visit_expr_mut(value));
    attr
}

struct Chooser<'a>(&'a mut dyn FnMut(&ExprMatch) -> Option<Expr>);

impl VisitMut for Chooser<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        if let Expr::Match(choice) = expr
            && matches!(&*choice.expr, Expr::Path(path) if path.path.is_ident("cc"))
            && let Some(arm) = (self.0)(choice)
        {
            *expr = arm;
        }
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
    super::syntax::only_expressions!();
}

/// The words `match cc`.
fn head(choice: &ExprMatch) -> At {
    At { start: choice.match_token.span, end: At::of(&choice.expr).end }
}

/// rustfmt puts braces around a long arm.
fn bare(body: &Expr) -> &Expr {
    let Expr::Block(block) = body else { return body };
    if let [syn::Stmt::Expr(inner, None)] = block.block.stmts.as_slice() { inner } else { body }
}

fn ranges(pat: &Pat) -> Option<Vec<RangeInclusive<u32>>> {
    let sm = |literal: &dyn ToTokens| {
        Some(Cc::parse(literal.to_token_stream().to_string().trim_matches('"'))?.sm())
    };
    let range = match pat {
        Pat::Or(either) => {
            return Some(either.cases.iter().map(ranges).collect::<Option<Vec<_>>>()?.concat());
        }
        Pat::Paren(inner) => return ranges(&inner.pat),
        Pat::Wild(_) => 0..=LAST,
        Pat::Lit(literal) => sm(literal)?..=sm(literal)?,
        Pat::Range(range) => {
            let is_open = matches!(range.limits, RangeLimits::HalfOpen(_));
            let end = range.end.as_ref().map_or(Some(LAST), |end| Some(sm(end)? - u32::from(is_open)))?;
            range.start.as_ref().map_or(Some(0), |start| sm(start))?..=end
        }
        _ => return None,
    };
    (!range.is_empty()).then(|| vec![range])
}
