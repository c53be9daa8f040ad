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

/// A run of capabilities that take the same arms.
pub struct Run {
    pub sms: RangeInclusive<u32>,
    /// The attribute with those arms in place of each `match`, or else the `match` that has no arm for them.
    pub attr: Result<Attr, At>,
}

/// Runs that cover every capability, in ascending order. Empty if the attribute has no `match cc`.
pub fn runs(attr: &Attr, out: &mut Diagnostics) -> Vec<Run> {
    let mut starts = vec![0];
    // With no capability, this only finds where the arms start and end.
    let mut survey = Chooser { sm: None, edges: &mut starts, out, uncovered: None };
    attr.settings
        .iter()
        .filter(|setting| setting.key.number.is_some())
        .filter_map(|setting| setting.value.as_ref())
        .for_each(|value| {
            if !matches!(value, Expr::Lit(_)) {
                survey.visit_expr_mut(&mut value.clone());
            }
        });
    if starts.len() == 1 {
        return Vec::new();
    }
    starts.push(LAST + 1);
    starts.sort_unstable();
    starts.dedup();
    let run = |pair: &[u32]| {
        let (mut attr, mut chooser) = (
            attr.clone(),
            Chooser {
                sm: Some(pair[0]),
                edges: &mut Vec::new(),
                out: &mut Diagnostics::default(),
                uncovered: None,
            },
        );
        let numbers = attr.settings.iter_mut().filter(|setting| setting.key.number.is_some());
        numbers.filter_map(|setting| setting.value.as_mut()).for_each(|value| chooser.visit_expr_mut(value));
        Run { sms: pair[0]..=pair[1] - 1, attr: chooser.uncovered.map_or(Ok(attr), Err) }
    };
    starts.windows(2).map(run).collect()
}

/// Refuses a `match cc` in the expressions that are evaluated at each launch.
pub fn refuse_at_run_time(attr: &Attr, out: &mut Diagnostics) {
    for setting in &attr.settings {
        let expr = if setting.key.number.is_some() { &setting.computed } else { &setting.value };
        let mut finder = Chooser { sm: None, edges: &mut Vec::new(), out, uncovered: None };
        expr.iter().for_each(|expr| finder.visit_expr_mut(&mut expr.clone()));
        if let Some(at) = finder.uncovered {
            out.error(at, "`match cc` picks a constant, so it cannot be part of a value that is computed at each launch");
        }
    }
}

struct Chooser<'a> {
    sm: Option<u32>,
    edges: &'a mut Vec<u32>,
    out: &'a mut Diagnostics,
    uncovered: Option<At>,
}

impl VisitMut for Chooser<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        if let Expr::Match(choice) = expr
            && matches!(&*choice.expr, Expr::Path(path) if path.path.is_ident("cc"))
        {
            match self.choose(choice) {
                Some(arm) => *expr = arm,
                None => {
                    self.uncovered =
                        Some(At { start: choice.match_token.span, end: At::of(&choice.expr).end })
                }
            }
        }
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
    super::node::only_expressions!();
}

impl Chooser<'_> {
    fn choose(&mut self, choice: &ExprMatch) -> Option<Expr> {
        let mut chosen = None;
        self.edges.push(0);
        for arm in &choice.arms {
            let ranges = ranges(&arm.pat).unwrap_or_else(|| {
                self.out.error(At::of(&arm.pat), "a pattern of `match cc` is a capability such as `8.6`, a range such as `9.0..` or `8.0..=8.9`, or `_`");
                vec![0..=LAST]
            });
            self.edges.extend(ranges.iter().flat_map(|range| [*range.start(), range.end() + 1]));
            if chosen.is_none() && ranges.iter().any(|range| self.sm.is_some_and(|sm| range.contains(&sm))) {
                chosen = Some(bare(&arm.body).clone());
            }
        }
        chosen
    }
}

/// rustfmt puts braces around a long arm.
fn bare(body: &Expr) -> &Expr {
    match body {
        Expr::Block(block) => {
            if let [syn::Stmt::Expr(inner, None)] = block.block.stmts.as_slice() {
                inner
            } else {
                body
            }
        }
        _ => body,
    }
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
