//! Rewrites an expression over a kernel's parameters so that its integer arithmetic cannot wrap or panic.
//!
//! Arithmetic gives a wide number, of 128 bits. Where other code takes that number, such as a call or an index, it
//! must fit its own type again, or the launch fails. Which operands are integers is left to the compiler: see
//! `exact.rs` in the runtime, which generated code calls `__exact`.

use super::operation::{Operation, is_literal, is_untyped, without_inferred_cast};
use crate::parse::signature::Param;
use crate::parse::step::{elements, is_comparison, peeled, peeled_type};
use crate::parse::tokens::roots;
use proc_macro2::{Literal, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Block, Expr, ExprBinary, ExprCast, ExprLit, Lit, Pat, Stmt, Type};

pub struct Exact<'a> {
    params: &'a [Param],
    role: Role,
    /// The variables of `let`s that hold wide numbers.
    locals: Vec<String>,
    /// Whether the code so far uses `__failure`.
    pub can_fail: bool,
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
    /// A block or its bytes, with the name of its key. Every cast keeps the whole number, which is then held to the
    /// range.
    Size(&'static str),
}

/// Rewrites the last expression of a block or an arm.
type Tail<'t> = &'t dyn Fn(&mut Exact<'_>, &Expr) -> TokenStream;

impl<'a> Exact<'a> {
    pub fn new(params: &'a [Param], role: Role) -> Self {
        Exact { params, role, locals: Vec::new(), can_fail: false, in_closure: false }
    }

    /// An amount on one to three axes, given to the function `convert`. Each arm is converted by itself, so that
    /// one can be wide and another not.
    pub fn amount(&mut self, expr: &Expr, convert: &TokenStream) -> TokenStream {
        if is_branching(expr) && (self.is_wide(expr) || matches!(self.role, Role::Size(_))) {
            return self.branches(expr, &|exact, tail| exact.amount(tail, convert));
        }
        let axes =
            Vec::from_iter(elements(expr).unwrap_or(vec![expr]).into_iter().map(|axis| self.wide(axis)));
        if axes.len() == 1 { quote!(#convert(#(#axes)*)) } else { quote!(#convert((#(#axes),*))) }
    }

    /// A whole condition. A comparison with an undefined number is false here, so that `||` can make up for it.
    pub fn condition(&mut self, expr: &Expr) -> TokenStream {
        match peeled(expr) {
            Expr::Binary(ExprBinary { left, op: op @ (BinOp::And(_) | BinOp::Or(_)), right, .. }) => {
                let (left, right) = (self.condition(left), self.condition(right));
                quote!((#left #op #right))
            }
            Expr::Binary(binary) if is_comparison(binary.op) => self.compared(binary, false),
            _ => self.narrow(expr),
        }
    }

    fn compared(&mut self, binary: &ExprBinary, must_be_defined: bool) -> TokenStream {
        let ((statements, [left, right]), op) = (self.sides(binary, must_be_defined), binary.op);
        if statements.is_empty() {
            quote!(#left #op #right)
        } else {
            quote!(({ #statements #left #op #right }))
        }
    }

    /// The code for each side of a comparison. If they are wide, statements first bind them to `__0` and `__1`.
    pub fn sides(&mut self, binary: &ExprBinary, must_be_defined: bool) -> (TokenStream, [TokenStream; 2]) {
        let (ExprBinary { left, op, right, .. }, outer) = (binary, self.role);
        self.role = Role::Condition;
        let code = if self.is_wide(left) || self.is_wide(right) {
            let part = must_be_defined.then(|| self.part(binary));
            let (statements, operands) = self.operands(&[left, right], true, part);
            (statements, [operands[0].clone(), operands[1].clone()])
        } else {
            let is_equality = matches!(op, BinOp::Eq(_) | BinOp::Ne(_));
            let sides = [(left, right), (right, left)].map(|(side, other)| match peeled(side) {
                // `key as u32 == 7` asks about the low bits.
                Expr::Cast(ExprCast { expr, ty, .. }) if is_equality && self.is_constant(other) => {
                    let bits = self.narrow(expr);
                    quote!(#bits as #ty)
                }
                _ => self.narrow(side),
            });
            (TokenStream::new(), sides)
        };
        self.role = outer;
        code
    }

    /// Code whose value is a wide number if `is_wide` says so and the operands are integers.
    fn wide(&mut self, expr: &Expr) -> TokenStream {
        let expr = without_inferred_cast(expr).unwrap_or(peeled(expr));
        if let Some(operation) = Operation::of(expr) {
            let (statements, operands) = self.operands(&operation.operands, operation.has_one_type, None);
            let result = operation.applied_to(&operands);
            return quote!({ #statements #result });
        }
        match expr {
            // Nothing tells this literal its type any more, and the default is `i32`.
            Expr::Lit(ExprLit { lit: Lit::Int(int), .. }) if int.suffix().is_empty() => match int
                .base10_parse()
            {
                Ok(number) if number > i32::MAX as u128 => Literal::u128_suffixed(number).into_token_stream(),
                _ => int.to_token_stream(),
            },
            _ if !self.is_wide(expr) => self.narrow(expr),
            Expr::Cast(cast) => self.cast(cast, quote!(keep)),
            Expr::Path(local) => local.to_token_stream(),
            _ if is_branching(expr) => self.branches(expr, &|exact, tail| {
                let tail = exact.wide(tail);
                quote!(__exact::Pair(#tail, 0).widen(false).0)
            }),
            _ => self.narrow(expr),
        }
    }

    /// Code of the type that the expression has as it is written.
    fn narrow(&mut self, expr: &Expr) -> TokenStream {
        let mut expr = expr.clone();
        self.visit_expr_mut(&mut expr);
        expr.into_token_stream()
    }

    fn is_wide(&self, expr: &Expr) -> bool {
        let is_wide_block = |block: &Block| {
            block.stmts.iter().any(|statement| match statement {
                Stmt::Local(local) => local.init.as_ref().is_some_and(|init| self.is_wide(&init.expr)),
                Stmt::Expr(tail, None) => self.is_wide(tail),
                _ => false,
            })
        };
        match peeled(expr) {
            Expr::Cast(cast) => {
                is_to_number(cast) && (matches!(self.role, Role::Size(_)) || self.is_wide(&cast.expr))
            }
            Expr::Path(path) => self.locals.iter().any(|local| path.path.is_ident(local)),
            Expr::If(branch) => {
                is_wide_block(&branch.then_branch)
                    || branch.else_branch.iter().any(|(_, rest)| self.is_wide(rest))
            }
            Expr::Match(choice) => choice.arms.iter().any(|arm| self.is_wide(&arm.body)),
            Expr::Block(block) => block.label.is_none() && is_wide_block(&block.block),
            Expr::Tuple(tuple) => tuple.elems.iter().any(|axis| self.is_wide(axis)),
            Expr::Array(array) => array.elems.iter().any(|axis| self.is_wide(axis)),
            expr => Operation::of(expr).is_some(),
        }
    }

    fn is_constant(&self, expr: &Expr) -> bool {
        let used = roots(expr.to_token_stream());
        !self.params.iter().any(|param| used.contains(&param.name.to_string()))
    }

    /// Statements that bind the operands, as wide numbers if all are integers, and the code that stands for each.
    /// With `part`, an undefined operand is a failure.
    fn operands(
        &mut self,
        operands: &[&Expr],
        have_one_type: bool,
        part: Option<TokenStream>,
    ) -> (TokenStream, Vec<TokenStream>) {
        let names = Vec::from_iter((0..operands.len()).map(|index| format_ident!("__{index}")));
        // The result gets the type of the operand that comes first in the `Pair`.
        let typed = usize::from(have_one_type && operands.len() > 1 && is_untyped(operands[0]));
        let (name, mut first, mut statements) =
            (&names[typed], self.wide(operands[typed]), TokenStream::new());
        if operands.len() == 1 {
            statements = quote!(let (#name, _) = __exact::Pair(#first, 0).widen(false););
        }
        for (index, operand) in operands.iter().enumerate().filter(|(index, _)| *index != typed) {
            let (other, is_cast, value) =
                (&names[index], without_inferred_cast(operand).is_some(), self.wide(operand));
            let widen =
                part.as_ref().map_or(quote!(widen(#is_cast)), |part| quote!(widen_defined(#is_cast, #part)));
            statements.extend(quote!(let (#name, #other) = __exact::Pair(#first, #value).#widen;));
            first = quote!(#name);
        }
        // An `as _` may be from a float or to one, so it is put back.
        let code = names.iter().zip(operands).enumerate().map(|(index, (name, operand))| {
            if index > 0 && without_inferred_cast(operand).is_some() {
                quote!((#name as _))
            } else {
                quote!(#name)
            }
        });
        (statements, code.collect())
    }

    /// `method` is `keep` for a wide result, and `fit` for one of the written type.
    fn cast(&mut self, cast: &ExprCast, method: TokenStream) -> TokenStream {
        let (value, ty, picks_bits) = (self.wide(&cast.expr), &cast.ty, self.role == Role::Condition);
        let part = self.part(cast);
        quote!(({
            let (__0, __1) = __exact::Pair(#value, 0).split();
            __0.#method(__1 as #ty, #picks_bits, #part)
        }))
    }

    /// An `if`, a `match` or a block.
    fn branches(&mut self, expr: &Expr, tail: Tail<'_>) -> TokenStream {
        let mut expr = peeled(expr).clone();
        self.rewrite_branches(&mut expr, tail);
        expr.into_token_stream()
    }

    fn rewrite_branches(&mut self, expr: &mut Expr, tail: Tail<'_>) {
        match expr {
            Expr::If(branch) => {
                self.as_condition(|exact| exact.visit_expr_mut(&mut branch.cond));
                self.block(&mut branch.then_branch, tail);
                if let Some((_, rest)) = &mut branch.else_branch {
                    self.rewrite_branches(rest, tail);
                }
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
            Expr::Block(block) => self.block(&mut block.block, tail),
            _ => {}
        }
    }

    fn block(&mut self, block: &mut Block, tail: Tail<'_>) {
        // A macro's arguments are not rewritten, so no variable that it may use can be wide.
        let (has_macro, count) = (has_macro(block.to_token_stream()), block.stmts.len());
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
                    self.locals.push(name.ident.to_string());
                }
                _ => self.visit_stmt_mut(statement),
            }
        }
    }

    fn tail(&mut self, expr: &mut Expr, tail: Tail<'_>) {
        let diverges =
            |name| ["panic", "todo", "unimplemented", "unreachable"].iter().any(|known| name == known);
        match &*expr {
            Expr::Macro(call) if call.mac.path.get_ident().is_some_and(diverges) => {}
            Expr::Return(_) | Expr::Break(_) | Expr::Continue(_) => self.visit_expr_mut(expr),
            _ if is_branching(expr) => *expr = Expr::Verbatim(self.branches(expr, tail)),
            _ => *expr = Expr::Verbatim(tail(self, expr)),
        }
    }

    fn as_condition(&mut self, rewrite: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.role, Role::Condition);
        rewrite(self);
        self.role = outer;
    }

    /// Code that notes the failure of this part of the expression.
    fn part(&mut self, part: &dyn ToTokens) -> TokenStream {
        self.can_fail = true;
        let text = part.to_token_stream().to_string().replace(" [", "[");
        quote!(__failure.at(#text))
    }

    /// The code for an expression that must keep its type, unless only what is inside it needs rewriting.
    fn checked(&mut self, expr: &Expr) -> Option<TokenStream> {
        if let Some((place, operation)) = Operation::of_assignment(expr) {
            let value = self.narrow(&operation);
            return Some(quote!(#place = #value));
        }
        Some(match expr {
            // The compiler checks these itself.
            _ if is_literal(expr) => expr.to_token_stream(),
            Expr::Const(_) | Expr::Repeat(_) => expr.to_token_stream(),
            Expr::Binary(binary) if is_comparison(binary.op) => self.compared(binary, true),
            Expr::Cast(cast) if is_to_number(cast) => self.cast(cast, quote!(fit)),
            // The compiler checks a literal index into an array, and a variable or a field is an array.
            Expr::Index(indexed)
                if !is_literal(&indexed.index)
                    || !matches!(*indexed.expr, Expr::Path(_) | Expr::Field(_) | Expr::Array(_)) =>
            {
                let (items, index, part) =
                    (self.narrow(&indexed.expr), self.narrow(&indexed.index), self.part(expr));
                let position = quote!(__exact::Pair(&#items, #index).position(#part));
                let key = match self.role {
                    _ if self.in_closure => return Some(quote!(#items[#position])),
                    Role::Work => "work",
                    Role::Condition => "requires",
                    Role::Size(key) => key,
                };
                quote!(#items[__failure.index(#position, #key)?])
            }
            Expr::MethodCall(call)
                if (call.method == "sum" || call.method == "product")
                    && call.args.is_empty()
                    && !matches!(*call.receiver, Expr::Path(_) | Expr::Field(_)) =>
            {
                let (items, part, method, types) =
                    (self.narrow(&call.receiver), self.part(expr), &call.method, &call.turbofish);
                quote!(__exact::Pair(#items, 0_u8).items(#part).#method #types())
            }
            Expr::If(_) | Expr::Match(_) | Expr::Block(_) if is_branching(expr) => {
                self.branches(expr, &|exact, tail| exact.narrow(tail))
            }
            _ if Operation::of(expr).is_some() || (matches!(expr, Expr::Path(_)) && self.is_wide(expr)) => {
                let (value, part) = (self.wide(expr), self.part(expr));
                quote!(__exact::Pair(#value, 0).narrow(#part))
            }
            _ => return None,
        })
    }
}

/// Types, generic arguments and items can hold only constant arithmetic, which the compiler checks.
impl VisitMut for Exact<'_> {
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

    fn visit_attribute_mut(&mut self, _: &mut syn::Attribute) {}
    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
    fn visit_pat_mut(&mut self, _: &mut Pat) {}
    fn visit_path_mut(&mut self, _: &mut syn::Path) {}
    fn visit_generic_argument_mut(&mut self, _: &mut syn::GenericArgument) {}
    fn visit_type_mut(&mut self, _: &mut Type) {}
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

fn has_macro(tokens: TokenStream) -> bool {
    let tokens = Vec::from_iter(tokens);
    let is_call = |tokens: &[TokenTree]| matches!(tokens, [TokenTree::Ident(_), TokenTree::Punct(bang), TokenTree::Group(_)] if bang.as_char() == '!');
    tokens.windows(3).any(is_call)
        || tokens.iter().any(|token| matches!(token, TokenTree::Group(group) if has_macro(group.stream())))
}
