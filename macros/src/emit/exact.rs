//! Rewrites an expression over a kernel's parameters so that its integer arithmetic cannot wrap or panic.
//!
//! Arithmetic gives a wide number, of 128 bits. Where other code takes that number, such as a call or an index, it
//! must fit its own type again, or the launch fails. Which operands are integers is left to the compiler: see
//! `exact.rs` in the runtime, which generated code calls `__exact`. Failures are noted in its variable `__failure`.

use crate::parse::{Step, elements, is_comparison, is_in_capitals, peeled, peeled_type, step};
use launch_config_arch::check::number::Op;
use proc_macro2::TokenTree::{Group, Ident, Punct};
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Block, Expr, ExprBinary, ExprCast, ExprLit, ExprUnary, Lit, Pat, Stmt, Type, UnOp};

/// The methods of integers that can overflow or panic, by their count of arguments. The runtime's `Wide` has them too.
const METHODS: [&[&str]; 3] = [
    &["abs", "ilog10", "ilog2", "isqrt", "next_power_of_two"],
    &["div_ceil", "div_euclid", "ilog", "max", "min", "next_multiple_of", "pow", "rem_euclid"],
    &["clamp"],
];

pub struct Exact {
    role: Role,
    /// The variables of the `let`s in scope that hold wide numbers.
    locals: Vec<syn::Ident>,
    /// Whether the code is in a closure, from which it cannot return an error.
    in_closure: bool,
}

/// What an expression is for, which decides what a cast in it means.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// A cast of arithmetic keeps the whole result. In any other cast the number must fit.
    Work,
    /// The same, but a cast that picks bits means what it does in Rust.
    Condition,
    /// A block or its bytes. Every cast keeps the whole number, which is then held to the range.
    Size,
}

/// Rewrites the last expression of a block or an arm.
type Tail<'t> = &'t dyn Fn(&mut Exact, &Expr) -> TokenStream;

impl Exact {
    pub fn new(role: Role) -> Self {
        Exact { role, locals: Vec::new(), in_closure: false }
    }

    /// An amount on one to three axes, given to the function `convert`. Each arm is converted by itself, so that
    /// one can be wide and another not.
    pub fn amount(&mut self, expr: &Expr, convert: &TokenStream) -> TokenStream {
        if is_branching(expr) {
            return self.branches(expr, &|exact, tail| exact.amount(tail, convert));
        }
        let axes = Vec::from_iter(elements(expr).unwrap_or(vec![expr]).iter().map(|axis| self.wide(axis)));
        if axes.len() == 1 { quote!(#convert(#(#axes)*)) } else { quote!(#convert((#(#axes),*))) }
    }

    /// Statements that make `__0` and `__1` refer to the sides of a comparison.
    pub fn sides(&mut self, binary: &ExprBinary) -> TokenStream {
        let ExprBinary { left, op, right, .. } = binary;
        self.as_condition(|exact| {
            if exact.is_wide(left) || exact.is_wide(right) {
                let operands = exact.operands(&[left, right], is_untyped(left), Some(part(binary)));
                return quote!(#operands let (__0, __1) = (&__0, &__1););
            }
            let mut side = |side, other| match (peeled(side), op) {
                // `key as u32 == 7` asks about the low bits.
                (Expr::Cast(ExprCast { expr, ty, .. }), BinOp::Eq(_) | BinOp::Ne(_))
                    if is_constant(other) =>
                {
                    let bits = exact.narrow(expr);
                    quote!(#bits as #ty)
                }
                _ => exact.narrow(side),
            };
            let (left, right) = (side(left, right), side(right, left));
            quote!(let (__0, __1) = (&(#left), &(#right));)
        })
    }

    /// Code whose value is a wide number if `is_wide` says so and the operands are integers.
    fn wide(&mut self, expr: &Expr) -> TokenStream {
        let expr = without_inferred_cast(expr).unwrap_or(peeled(expr));
        if let Some(Operation { operands, typed, code }) = operation(expr) {
            let operands = self.operands(&operands, typed > 1 && is_untyped(operands[0]), None);
            return quote!({ #operands #code });
        }
        match expr {
            // Nothing tells this literal its type any more, and the default is `i32`.
            Expr::Lit(ExprLit { lit: Lit::Int(int), .. }) if int.suffix().is_empty() => {
                let large = int.base10_parse().ok().filter(|&number| number > i32::MAX as u128);
                large.map_or(int.token(), Literal::u128_suffixed).into_token_stream()
            }
            _ if is_branching(expr) => self.branches(expr, &|exact, tail| widened(exact.wide(tail))),
            Expr::Cast(cast) if self.is_wide(expr) => self.cast(cast, quote!(keep)),
            Expr::Path(_) => expr.to_token_stream(),
            _ => self.narrow(expr),
        }
    }

    /// Code of the type that the expression has as it is written.
    pub fn narrow(&mut self, expr: &Expr) -> TokenStream {
        let mut expr = expr.clone();
        self.visit_expr_mut(&mut expr);
        expr.into_token_stream()
    }

    fn is_wide(&self, expr: &Expr) -> bool {
        match peeled(expr) {
            Expr::Cast(cast) => is_to_number(cast) && (self.role == Role::Size || self.is_wide(&cast.expr)),
            Expr::Path(path) => self.locals.iter().any(|local| path.path.is_ident(local)),
            expr => is_branching(expr) || operation(expr).is_some(),
        }
    }

    /// Statements that bind the operands to `__0`, `__1` and so on, as wide numbers if all are integers. They all get
    /// the type of the first, or with `swap` of the second. With `part`, each must be defined.
    fn operands(&mut self, operands: &[&Expr], swap: bool, part: Option<TokenStream>) -> TokenStream {
        let (leader, value) = (format_ident!("__{}", u8::from(swap)), self.wide(operands[usize::from(swap)]));
        let value = if operands.len() == 1 { widened(value) } else { value };
        let part = part.map_or(quote!(__exact::None), |part| quote!(__exact::Some(#part)));
        let mut code = quote!(let #leader = #value;);
        for (index, operand) in operands.iter().enumerate().filter(|&(index, _)| index != usize::from(swap)) {
            let (name, value) = (format_ident!("__{index}"), self.wide(operand));
            let is_cast = without_inferred_cast(operand).is_some();
            code.extend(
                quote!(let (#leader, #name) = __exact::Pair(#leader, #value).widen(#is_cast, #part);),
            );
            // An `as _` may be from a float or to one, so it is put back.
            code.extend((is_cast && index > 0).then(|| quote!(let #name = #name as _;)));
        }
        code
    }

    /// `method` is `keep` for a wide result, and `fit` for one of the written type.
    fn cast(&mut self, cast: &ExprCast, method: TokenStream) -> TokenStream {
        let (value, ty, part) = (self.wide(&cast.expr), &cast.ty, part(cast));
        let picks_bits = self.role == Role::Condition;
        quote!(__exact::Pair(#value, 0).#method(|__0| __0 as #ty, #picks_bits, #part))
    }

    /// An `if`, a `match` or a block.
    fn branches(&mut self, expr: &Expr, tail: Tail<'_>) -> TokenStream {
        let mut expr = peeled(expr).clone();
        self.tail(&mut expr, tail);
        expr.into_token_stream()
    }

    fn tail(&mut self, expr: &mut Expr, tail: Tail<'_>) {
        let diverges = |name| ["panic", "todo", "unimplemented", "unreachable"].iter().any(|own| name == own);
        match expr {
            Expr::If(branch) => {
                self.as_condition(|exact| exact.visit_expr_mut(&mut branch.cond));
                self.block(&mut branch.then_branch, tail);
                branch.else_branch.iter_mut().for_each(|(_, rest)| self.tail(rest, tail));
            }
            Expr::Match(choice) => {
                self.as_condition(|exact| exact.visit_expr_mut(&mut choice.expr));
                for arm in &mut choice.arms {
                    if let Pat::Guard(guarded) = &mut arm.pat {
                        self.as_condition(|exact| exact.visit_expr_mut(&mut guarded.guard));
                    }
                    self.tail(&mut arm.body, tail);
                    arm.comma.get_or_insert_default();
                }
            }
            Expr::Block(block) if block.label.is_none() => self.block(&mut block.block, tail),
            Expr::Macro(call) if call.mac.path.get_ident().is_some_and(diverges) => {}
            Expr::Return(_) | Expr::Break(_) | Expr::Continue(_) => self.visit_expr_mut(expr),
            _ => *expr = Expr::Verbatim(tail(self, expr)),
        }
    }

    fn block(&mut self, block: &mut Block, tail: Tail<'_>) {
        // A macro's arguments are not rewritten, so no variable that it may use can be wide.
        let (has_macro, count, outer) =
            (has_macro(block.to_token_stream()), block.stmts.len(), self.locals.len());
        for (index, statement) in block.stmts.iter_mut().enumerate() {
            match statement {
                Stmt::Expr(last, None) if index + 1 == count => self.tail(last, tail),
                Stmt::Local(syn::Local { pat: Pat::Ident(name), init: Some(init), .. })
                    if !has_macro
                        && name.mutability.is_none()
                        && self.is_wide(&init.expr)
                        && !is_literal(&init.expr) =>
                {
                    *init.expr = Expr::Verbatim(self.wide(&init.expr));
                    self.locals.push(name.ident.clone());
                }
                _ => self.visit_stmt_mut(statement),
            }
        }
        self.locals.truncate(outer);
    }

    fn as_condition<T>(&mut self, rewrite: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.role, Role::Condition);
        let code = rewrite(self);
        self.role = outer;
        code
    }

    /// The code for an expression that must keep its type, unless only what is inside it needs rewriting.
    fn checked(&mut self, expr: &Expr) -> Option<TokenStream> {
        Some(match expr {
            // The compiler checks these itself.
            _ if is_literal(expr) || matches!(expr, Expr::Const(_) | Expr::Repeat(_)) => {
                expr.to_token_stream()
            }
            Expr::Binary(binary) if is_comparison(binary.op) => {
                let (sides, op) = (self.sides(binary), binary.op);
                quote!(({ #sides *__0 #op *__1 }))
            }
            // `a *= b` becomes `a = a * b`.
            Expr::Binary(binary) if binary.op.to_token_stream().to_string().ends_with('=') => {
                let op =
                    syn::parse_str(binary.op.to_token_stream().to_string().trim_end_matches('=')).ok()?;
                let (place, value) =
                    (&binary.left, self.narrow(&Expr::Binary(ExprBinary { op, ..binary.clone() })));
                quote!(#place = #value)
            }
            Expr::Cast(cast) if is_to_number(cast) => self.cast(cast, quote!(fit)),
            // The compiler checks a literal index into an array, and a variable or a field is an array.
            Expr::Index(syn::ExprIndex { expr: items, index, .. })
                if !is_literal(index)
                    || !matches!(**items, Expr::Path(_) | Expr::Field(_) | Expr::Array(_)) =>
            {
                let (items, index, part) = (self.narrow(items), self.narrow(index), part(expr));
                let index = quote!(__exact::Pair(&#items, #index).position(#part));
                // An empty slice has no item to stand in, so the expression stops at once where it can.
                let index = if self.in_closure { index } else { quote!(__failure.check(#index)?) };
                quote!(#items[#index])
            }
            Expr::MethodCall(syn::ExprMethodCall { receiver, method, turbofish, args, .. })
                if (method == "sum" || method == "product")
                    && args.is_empty()
                    && !matches!(**receiver, Expr::Path(_) | Expr::Field(_)) =>
            {
                let (items, is_product, part) = (self.narrow(receiver), method == "product", part(expr));
                quote!(__exact::Pair(#items, 0).total(|__0| __0.#method #turbofish(), #is_product, #part))
            }
            Expr::Paren(_) | Expr::Group(_) => return None,
            _ if is_branching(expr) => self.branches(expr, &|exact, tail| exact.narrow(tail)),
            _ if self.is_wide(expr) => {
                let (value, part) = (self.wide(expr), part(expr));
                quote!(__exact::Pair(#value, 0).narrow(#part))
            }
            _ => return None,
        })
    }
}

/// Types, generic arguments and items can hold only constant arithmetic, which the compiler checks.
impl VisitMut for Exact {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match self.checked(expr) {
            Some(code) => *expr = Expr::Verbatim(code),
            None => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn visit_expr_closure_mut(&mut self, closure: &mut syn::ExprClosure) {
        let outer = std::mem::replace(&mut self.in_closure, true);
        self.visit_expr_mut(&mut closure.body);
        self.in_closure = outer;
    }

    fn visit_field_value_mut(&mut self, field: &mut syn::FieldValue) {
        self.visit_expr_mut(&mut field.expr);
        // `Shape { n }` needs a colon once `n` has been rewritten.
        if !matches!(field.expr, Expr::Path(_)) {
            field.colon_token.get_or_insert_default();
        }
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
    fn visit_pat_mut(&mut self, _: &mut Pat) {}
    crate::parse::only_expressions!();
}

/// An operator, or one of `METHODS`.
struct Operation<'a> {
    operands: Vec<&'a Expr>,
    /// How many of the first operands have the result's type. The second of a shift or a power has its own.
    typed: usize,
    /// The same operation on `__0`, `__1` and so on.
    code: TokenStream,
}

fn operation<'a>(expr: &'a Expr) -> Option<Operation<'a>> {
    let method = |name: &syn::Ident, operands: Vec<&'a Expr>| {
        let rest = (1..operands.len()).map(|index| format_ident!("__{index}"));
        let (typed, code) = (if name == "pow" { 1 } else { operands.len() }, quote!(__0.#name(#(#rest),*)));
        let is_listed = METHODS.get(operands.len() - 1)?.iter().any(|own| name == own);
        is_listed.then_some(Operation { operands, typed, code })
    };
    let (operands, typed, code) = match (peeled(expr), step(peeled(expr))) {
        (Expr::Unary(ExprUnary { op: UnOp::Neg(_), expr, .. }), _) if !is_small_literal(expr) => {
            (vec![&**expr], 1, quote!(-__0))
        }
        (Expr::Binary(_), Step::Binary(Op::AndNot, left, right)) => {
            (vec![left, right], 2, quote!(__0 & !__1))
        }
        (Expr::Binary(ExprBinary { op, .. }), Step::Binary(kind, left, right)) => {
            (vec![left, right], if let Op::Shl | Op::Shr = kind { 1 } else { 2 }, quote!(__0 #op __1))
        }
        (Expr::MethodCall(call), _) => {
            return method(&call.method, [&*call.receiver].into_iter().chain(&call.args).collect());
        }
        // `cmp::min(a, b)` or `u32::div_ceil(a, b)`.
        (Expr::Call(call), Step::Binary(_, left, right)) => {
            let Expr::Path(function) = &*call.func else { return None };
            return method(&function.path.segments.last()?.ident, vec![left, right]);
        }
        _ => return None,
    };
    Some(Operation { operands, typed, code })
}

fn widened(value: TokenStream) -> TokenStream {
    quote!(__exact::Pair(#value, 0).widen(false, __exact::None).0)
}

/// The runtime's `Part` for this part of the expression.
fn part(part: &dyn ToTokens) -> TokenStream {
    let text = part.to_token_stream().to_string().replace(" [", "[");
    quote!((&__failure, #text))
}

fn is_branching(expr: &Expr) -> bool {
    matches!(peeled(expr), Expr::If(_) | Expr::Match(_) | Expr::Block(syn::ExprBlock { label: None, .. }))
}

fn is_to_number(cast: &ExprCast) -> bool {
    match peeled_type(&cast.ty) {
        Type::Path(path) => !path.path.is_ident("char"),
        ty => matches!(ty, Type::Infer(_)),
    }
}

fn is_small_literal(expr: &Expr) -> bool {
    matches!(peeled(expr), Expr::Lit(ExprLit { lit: Lit::Int(int), .. }) if int.base10_parse::<i32>().is_ok())
}

/// Whether the expression is made of literals alone.
fn is_literal(expr: &Expr) -> bool {
    match peeled(expr) {
        Expr::Unary(unary) => is_literal(&unary.expr),
        Expr::Binary(binary) => is_literal(&binary.left) && is_literal(&binary.right),
        expr => matches!(expr, Expr::Lit(_)),
    }
}

fn is_constant(expr: &Expr) -> bool {
    is_literal(expr) || matches!(peeled(expr), Expr::Path(path) if is_in_capitals(path))
}

/// Whether only the code around the expression gives it a type, as for `2`, `1 << n` and `n as _`.
fn is_untyped(expr: &Expr) -> bool {
    match operation(expr) {
        Some(Operation { operands, typed, .. }) => operands.into_iter().take(typed).all(is_untyped),
        None => is_literal(expr) || without_inferred_cast(expr).is_some(),
    }
}

/// The `x` of `x as _`.
fn without_inferred_cast(expr: &Expr) -> Option<&Expr> {
    let Expr::Cast(cast) = peeled(expr) else { return None };
    matches!(*cast.ty, Type::Infer(_)).then(|| peeled(&cast.expr))
}

fn has_macro(tokens: TokenStream) -> bool {
    let tokens = Vec::from_iter(tokens);
    tokens.windows(3).any(|call| matches!(call, [Ident(_), Punct(bang), Group(_)] if bang.as_char() == '!'))
        || tokens.iter().any(|token| matches!(token, Group(group) if has_macro(group.stream())))
}
