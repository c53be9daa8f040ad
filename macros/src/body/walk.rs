//! Reads a function's body in order, following values as a reader would.

use super::scope::{PLAN, Scopes};
use super::site::{Position, Site};
use super::value::{Condition, Value};
use crate::parse::anchors::Anchor;
use crate::parse::diagnostics::At;
use crate::parse::step::{IntType, Step, is_comparison, step};
use crate::parse::tokens::{self, conditions, is_cfg};
use crate::resolve::names::{Around, Conversion};
use crate::resolve::num::Num;
use quote::ToTokens;
use std::mem;
use std::rc::Rc;
use syn::visit::{self, Visit};
use syn::{Attribute, BinOp, Block, Expr, ExprPath, Item, Local, Member, Stmt};

const OPT_IN: &str = "CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES";

pub struct Walk<'a> {
    around: &'a Around,
    pub(super) scopes: Scopes,
    pub(super) position: Position,
    /// Whether this code is in the arguments of a macro.
    pub(super) in_macro: bool,
    pub(super) in_unsafe: bool,
    /// Whether the enclosing condition compares constants, in which case this branch may be dead code.
    pub(super) compared: Condition,
    pub(super) found: Found,
}

#[derive(Default)]
pub struct Found {
    pub sites: Vec<Site>,
    /// The uses of `PLAN`, and how many of them only call `check`.
    pub plan_uses: usize,
    pub plan_checks: usize,
    pub opts_in: bool,
}

impl<'a> Walk<'a> {
    pub fn new(around: &'a Around) -> Walk<'a> {
        let mut scopes = Scopes::default();
        scopes.enter();
        let (position, found) = (Position::default(), Found::default());
        Walk {
            around,
            scopes,
            position,
            in_macro: false,
            in_unsafe: false,
            compared: Condition::RunTime,
            found,
        }
    }

    pub(super) fn block(&mut self, block: &Block) -> Value {
        self.scopes.enter_block(block);
        let outer = (self.position.block, self.position.visible.clone());
        if let Some(anchor) = Anchor::of(block) {
            (self.position.block, self.position.visible) = (anchor, self.scopes.visible());
        }
        let branches = self.position.branches.len();
        let value = self.statements(&block.stmts);
        self.position.branches.truncate(branches);
        (self.position.block, self.position.visible) = outer;
        self.scopes.leave();
        value
    }

    pub(super) fn statements(&mut self, stmts: &[Stmt]) -> Value {
        let mut value = Value::RunTime;
        for stmt in stmts {
            value = match stmt {
                Stmt::Expr(expr, None) => self.eval(expr),
                Stmt::Expr(expr, Some(_)) => {
                    if let Value::Never = self.eval(expr) {
                        Value::Never
                    } else {
                        Value::RunTime
                    }
                }
                Stmt::Macro(call) => self.under(&call.attrs, |walk| walk.macro_call(&call.mac, true)),
                Stmt::Local(local) => self.under(&local.attrs.clone(), |walk| walk.local(local)),
                Stmt::Item(item) => self.item(item),
            };
        }
        value
    }

    fn item(&mut self, item: &Item) -> Value {
        match item {
            Item::Const(syn::ItemConst { attrs, expr, .. })
            | Item::Static(syn::ItemStatic { attrs, expr, .. }) => {
                self.under(attrs, |walk| walk.eval(expr));
            }
            Item::Macro(definition) => self.unreadable(&definition.mac.tokens),
            _ if self.in_macro => self.unreadable(&item.to_token_stream()),
            _ => {}
        }
        Value::RunTime
    }

    fn local(&mut self, local: &Local) -> Value {
        let mut value = Value::RunTime;
        if let Some(init) = &local.init {
            value = match (&*init.expr, &local.pat) {
                (Expr::Cast(cast), syn::Pat::Type(typed)) if matches!(*cast.ty, syn::Type::Infer(_)) => {
                    let (at, value) = (At::of(cast), self.eval(&cast.expr));
                    IntType::of(&typed.ty).map_or(Value::RunTime, |ty| cast_to(&value, ty, at))
                }
                (expr, _) => self.eval(expr),
            };
            if let Some((_, otherwise)) = &init.diverge {
                self.branch(Condition::RunTime, |walk| walk.eval(otherwise));
            }
        }
        // Under a `cfg` this may or may not hide an earlier binding.
        let value = if local.attrs.iter().any(is_cfg) { Value::Holding(value.sites()) } else { value };
        self.bind(&local.pat, value);
        Value::RunTime
    }

    /// Runs `read` for code that has these attributes. A value under a `cfg` is not followed out of it.
    pub(super) fn under(&mut self, attrs: &[Attribute], read: impl FnOnce(&mut Self) -> Value) -> Value {
        let outer = self.position.attrs.len();
        self.position.attrs.extend(conditions(attrs));
        let value = read(self);
        self.position.attrs.truncate(outer);
        if attrs.iter().any(is_cfg) { Value::Holding(value.sites()) } else { value }
    }

    pub(super) fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.enter();
        let result = read(self);
        self.scopes.leave();
        result
    }

    pub(super) fn eval(&mut self, expr: &Expr) -> Value {
        self.under(&attributes(expr), |walk| walk.arithmetic(expr).unwrap_or_else(|| walk.other(expr)))
    }

    fn arithmetic(&mut self, expr: &Expr) -> Option<Value> {
        let is_method = matches!(expr, Expr::MethodCall(_));
        let (op, left, right) = match step(expr) {
            Step::Opaque => return None,
            Step::Same(inner) => return Some(self.eval(inner)),
            Step::Number(number) => return Some(Value::Num(Num::known(number, At::of(expr)))),
            Step::Cast(inner, ty) => return Some(cast_to(&self.eval(inner), ty, At::of(expr))),
            Step::Binary(op, left, right) => (op, self.eval(left), Ok(self.eval(right))),
            Step::Unary(op, inner, right) => (op, self.eval(inner), Err(right)),
        };
        let (at, left) = (At::of(expr), if is_method { left.as_receiver() } else { left });
        Some(left.apply(
            op,
            &right.unwrap_or_else(|number| Value::Num(Num::known(number, at))),
            Conversion::Integer,
            at,
        ))
    }

    fn other(&mut self, expr: &Expr) -> Value {
        match expr {
            Expr::Path(path) => self.path(path),
            Expr::Tuple(syn::ExprTuple { elems, .. }) | Expr::Array(syn::ExprArray { elems, .. }) => {
                Value::Tuple(elems.iter().map(|element| self.eval(element)).collect(), At::of(expr))
            }
            Expr::Field(field) => self.field(&field.base, &field.member),
            Expr::Struct(literal) => self.struct_literal(literal),
            Expr::Call(call) => self.call(call),
            Expr::MethodCall(call) => self.method_call(call),
            Expr::Macro(call) => self.macro_call(&call.mac, false),
            Expr::Try(attempt) => unwrapped(self.eval(&attempt.expr)),
            Expr::Block(block) if block.label.is_none() => self.block(&block.block),
            Expr::Const(block) => self.block(&block.block),
            Expr::Unsafe(block) => {
                let outer = mem::replace(&mut self.in_unsafe, true);
                let value = self.block(&block.block);
                self.in_unsafe = outer;
                // A number that needs `unsafe` is a `static mut`.
                Value::Holding(value.sites())
            }
            Expr::If(branch) => self.if_else(branch),
            Expr::Match(branch) => self.match_arms(branch),
            Expr::Return(_) | Expr::Break(_) | Expr::Continue(_) => {
                visit::visit_expr(self, expr);
                Value::Never
            }
            _ => {
                self.for_effects(expr);
                Value::RunTime
            }
        }
    }

    /// For what has no value to follow, but may bind a name, change a config or hold a site.
    fn for_effects(&mut self, expr: &Expr) {
        match expr {
            Expr::Assign(assign) => {
                let value = self.eval(&assign.right);
                self.assign(&assign.left, &value);
            }
            Expr::Binary(binary) => match binary.op {
                op if is_comparison(op) => {
                    let condition =
                        self.eval(&binary.left).condition().min(self.eval(&binary.right).condition());
                    self.compared = self.compared.max(condition);
                }
                BinOp::And(_) | BinOp::Or(_) => visit::visit_expr_binary(self, binary),
                // `+=` and its kin are all that is left.
                _ => {
                    self.eval(&binary.right);
                    self.change(&binary.left);
                }
            },
            Expr::Reference(borrow) if borrow.mutability.is_some() => self.change(&borrow.expr),
            Expr::Let(test) => {
                let value = self.eval(&test.expr);
                self.compared = self.compared.max(value.condition());
                self.bind(&test.pat, value);
            }
            Expr::Closure(closure) => self.scoped(|walk| {
                closure.inputs.iter().for_each(|pat| walk.bind(pat, Value::RunTime));
                walk.eval(&closure.body);
            }),
            Expr::ForLoop(each) => self.scoped(|walk| {
                let items = walk.eval(&each.expr);
                walk.bind(&each.pat, Value::Holding(items.sites()));
                walk.block(&each.body);
            }),
            _ => self.scoped(|walk| visit::visit_expr(walk, expr)),
        }
    }

    fn path(&mut self, path: &ExprPath) -> Value {
        let name = path
            .path
            .get_ident()
            .filter(|_| path.qself.is_none())
            .map(ToString::to_string)
            .unwrap_or_default();
        if let Some(value) = self.scopes.binding(&name) {
            return value.clone();
        } else if name == PLAN && self.scopes.declared(&name).is_none() {
            self.found.plan_uses += 1;
            return Value::Plan;
        } else if self.is_for_num_elems(path) {
            return self.for_num_elems(Value::RunTime, At::of(path));
        }
        self.found.opts_in |= path.path.segments.iter().any(|segment| segment.ident == OPT_IN);
        if !tokens::is_in_capitals(path) && !self.around.generics.contains(&name) {
            return Value::RunTime;
        }
        self.constant(path, Some(path))
    }

    pub(super) fn constant(&self, node: &impl ToTokens, path: Option<&ExprPath>) -> Value {
        let leaf = self.around.leaf(node, path, &|name| self.scopes.declared(name));
        Value::Constant(Rc::new(if self.in_unsafe { leaf.maybe_static() } else { leaf }), At::of(node))
    }

    fn field(&mut self, base: &Expr, member: &Member) -> Value {
        match member {
            Member::Unnamed(_) => self.eval(base).as_receiver().member(member),
            // The field of a static may be behind a `LazyLock`, so only a config's is followed.
            Member::Named(_) => self.template(base).map(&mut |value| self.config_field(value, member)),
        }
    }
}

impl Visit<'_> for Walk<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        self.eval(expr);
    }

    fn visit_block(&mut self, block: &Block) {
        self.block(block);
    }

    fn visit_field_value(&mut self, field: &syn::FieldValue) {
        self.under(&field.attrs, |walk| walk.eval(&field.expr));
    }

    fn visit_attribute(&mut self, _: &Attribute) {}
}

fn cast_to(value: &Value, ty: IntType, at: At) -> Value {
    let (op, bits) = ty.cast();
    value.apply(op, &Value::Num(Num::known(bits, at)), Conversion::Cast, at)
}

/// What `?` or `unwrap` gives. Only what a plan returns is followed through a `Result`.
pub(super) fn unwrapped(value: Value) -> Value {
    value.map(&mut |value| match value {
        Value::Config(_) | Value::Plan | Value::Holding(_) => value.clone(),
        _ => Value::RunTime,
    })
}

/// The attributes of a statement sit on its leftmost operand.
fn attributes(expr: &Expr) -> Vec<Attribute> {
    struct First(Option<Vec<Attribute>>);

    impl Visit<'_> for First {
        fn visit_attribute(&mut self, attr: &Attribute) {
            self.0.get_or_insert_default().push(attr.clone());
        }
        fn visit_expr(&mut self, _: &Expr) {}
        fn visit_block(&mut self, _: &Block) {}
    }

    match expr {
        Expr::Assign(syn::ExprAssign { left, .. }) | Expr::Binary(syn::ExprBinary { left, .. }) => {
            attributes(left)
        }
        _ => {
            let mut first = First(None);
            visit::visit_expr(&mut first, expr);
            first.0.unwrap_or_default()
        }
    }
}
