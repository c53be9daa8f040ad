//! Reads a function's body in order, following values as a reader would. It changes nothing but the
//! items nested in it.

use super::scope::Scopes;
use super::site::{Position, Site};
use super::value::{Condition, Value};
use crate::item::{self, Context};
use crate::names::{self, Around, Conversion};
use crate::num::Num;
use crate::output::{At, Output, conditions, is_cfg};
use crate::step::{IntType, Step, is_comparison, step};
use quote::ToTokens;
use std::mem;
use std::rc::Rc;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, BinOp, Block, Expr, ExprPath, Item, Local, Member, Stmt};

pub struct Walk<'a> {
    pub(super) context: &'a Context,
    out: &'a mut Output,
    pub(super) scopes: Scopes,
    pub(super) position: Position,
    /// Checks cannot go into a block in a macro's arguments, since those stay as they were written.
    pub(super) in_macro: bool,
    pub(super) in_unsafe: bool,
    /// The surest that a comparison in the condition at hand is to be constant.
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
    /// Whether a nested item had something to check.
    pub nested: bool,
}

impl<'a> Walk<'a> {
    pub fn new(context: &'a Context, out: &'a mut Output) -> Walk<'a> {
        let mut scopes = Scopes::default();
        scopes.enter();
        let (position, found) = (Position::default(), Found::default());
        Walk {
            context,
            out,
            scopes,
            position,
            in_macro: false,
            in_unsafe: false,
            compared: Condition::RunTime,
            found,
        }
    }

    pub(super) fn block(&mut self, block: &mut Block) -> Value {
        self.scopes.enter_block(block);
        let outer = (self.position.block, self.position.visible.clone());
        if !self.in_macro {
            (self.position.block, self.position.visible) =
                (super::insert::address(block), self.scopes.visible());
        }
        let branches = self.position.branches.len();
        let value = self.statements(&mut block.stmts);
        self.position.branches.truncate(branches);
        (self.position.block, self.position.visible) = outer;
        self.scopes.leave();
        value
    }

    pub(super) fn statements(&mut self, stmts: &mut [Stmt]) -> Value {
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

    fn item(&mut self, item: &mut Item) -> Value {
        match item {
            Item::Const(syn::ItemConst { attrs, expr, .. })
            | Item::Static(syn::ItemStatic { attrs, expr, .. }) => {
                self.under(attrs, |walk| walk.eval(expr));
            }
            Item::Macro(definition) => self.unreadable(&definition.mac.tokens),
            _ if self.in_macro => self.unreadable(&item.to_token_stream()),
            _ => {
                self.out.nesting += 1;
                let context =
                    Context { attr: self.context.attr.clone(), around: Around::default(), is_direct: false };
                self.found.nested |= item::member(item, context, self.out);
                self.out.nesting -= 1;
            }
        }
        Value::RunTime
    }

    fn local(&mut self, local: &mut Local) -> Value {
        let mut value = Value::RunTime;
        if let Some(init) = &mut local.init {
            value = match (&mut *init.expr, &local.pat) {
                (Expr::Cast(cast), syn::Pat::Type(typed)) if matches!(*cast.ty, syn::Type::Infer(_)) => {
                    let (at, value) = (At::of(cast), self.eval(&mut cast.expr));
                    IntType::of(&typed.ty).map_or(Value::RunTime, |ty| cast_to(&value, ty, at))
                }
                (expr, _) => self.eval(expr),
            };
            if let Some((_, otherwise)) = &mut init.diverge {
                self.branch(Condition::RunTime, |walk| walk.eval(otherwise));
            }
        }
        // Under a `cfg` this may or may not hide an earlier binding.
        let value = if local.attrs.iter().any(is_cfg) { Value::Holding(value.sites()) } else { value };
        self.bind(&mut local.pat, value);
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

    pub(super) fn eval(&mut self, expr: &mut Expr) -> Value {
        self.under(&attributes(expr), |walk| walk.arithmetic(expr).unwrap_or_else(|| walk.other(expr)))
    }

    fn arithmetic(&mut self, expr: &mut Expr) -> Option<Value> {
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

    fn other(&mut self, expr: &mut Expr) -> Value {
        match expr {
            Expr::Path(path) => self.path(path),
            Expr::Tuple(syn::ExprTuple { elems, .. }) | Expr::Array(syn::ExprArray { elems, .. }) => {
                Value::Tuple(elems.iter_mut().map(|element| self.eval(element)).collect(), At::of(expr))
            }
            Expr::Field(field) => self.field(&mut field.base, &field.member),
            Expr::Struct(literal) => self.struct_literal(literal),
            Expr::Call(call) => self.call(call),
            Expr::MethodCall(call) => self.method_call(call),
            Expr::Macro(call) => self.macro_call(&call.mac, false),
            Expr::Try(attempt) => unwrapped(self.eval(&mut attempt.expr)),
            Expr::Block(block) if block.label.is_none() => self.block(&mut block.block),
            Expr::Const(block) => self.block(&mut block.block),
            Expr::Unsafe(block) => {
                let outer = mem::replace(&mut self.in_unsafe, true);
                let value = self.block(&mut block.block);
                self.in_unsafe = outer;
                // A number that needs `unsafe` is a `static mut`.
                Value::Holding(value.sites())
            }
            Expr::If(branch) => self.if_else(branch),
            Expr::Match(branch) => self.match_arms(branch),
            Expr::Return(_) | Expr::Break(_) | Expr::Continue(_) => {
                visit_mut::visit_expr_mut(self, expr);
                Value::Never
            }
            _ => {
                self.for_effects(expr);
                Value::RunTime
            }
        }
    }

    /// For what has no value to follow, but may bind a name, change a config or hold a site.
    fn for_effects(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Assign(assign) => {
                let value = self.eval(&mut assign.right);
                self.assign(&mut assign.left, &value);
            }
            Expr::Binary(binary) => match binary.op {
                op if is_comparison(op) => {
                    let condition =
                        self.eval(&mut binary.left).condition().min(self.eval(&mut binary.right).condition());
                    self.compared = self.compared.max(condition);
                }
                BinOp::And(_) | BinOp::Or(_) => visit_mut::visit_expr_binary_mut(self, binary),
                // `+=` and its kin are all that is left.
                _ => {
                    self.eval(&mut binary.right);
                    self.change(&mut binary.left);
                }
            },
            Expr::Reference(borrow) if borrow.mutability.is_some() => self.change(&mut borrow.expr),
            Expr::Let(test) => {
                let value = self.eval(&mut test.expr);
                self.compared = self.compared.max(value.condition());
                self.bind(&mut test.pat, value);
            }
            Expr::Closure(closure) => self.scoped(|walk| {
                closure.inputs.iter_mut().for_each(|pat| walk.bind(pat, Value::RunTime));
                walk.eval(&mut closure.body);
            }),
            Expr::ForLoop(each) => self.scoped(|walk| {
                let items = walk.eval(&mut each.expr);
                walk.bind(&mut each.pat, Value::Holding(items.sites()));
                walk.block(&mut each.body);
            }),
            _ => self.scoped(|walk| visit_mut::visit_expr_mut(walk, expr)),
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
        } else if name == super::PLAN && self.scopes.declared(&name).is_none() {
            self.found.plan_uses += 1;
            return Value::Plan;
        } else if self.is_for_num_elems(path) {
            return self.for_num_elems(Value::RunTime, At::of(path));
        }
        self.found.opts_in |= path.path.segments.iter().any(|segment| segment.ident == super::OPT_IN);
        if !names::is_in_capitals(path) && !self.context.around.generics.contains(&name) {
            return Value::RunTime;
        }
        self.constant(path, Some(path))
    }

    pub(super) fn constant(&self, node: &impl ToTokens, path: Option<&ExprPath>) -> Value {
        let leaf = self.context.around.leaf(node, path, &|name| self.scopes.declared(name));
        Value::Constant(Rc::new(if self.in_unsafe { leaf.maybe_static() } else { leaf }), At::of(node))
    }

    fn field(&mut self, base: &mut Expr, member: &Member) -> Value {
        match member {
            Member::Unnamed(_) => self.eval(base).as_receiver().member(member),
            // The field of a static may be behind a `LazyLock`, so only a config's is followed.
            Member::Named(_) => self.template(base).map(&mut |value| self.config_field(value, member)),
        }
    }
}

impl VisitMut for Walk<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        self.eval(expr);
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        self.block(block);
    }

    fn visit_field_value_mut(&mut self, field: &mut syn::FieldValue) {
        self.under(&field.attrs, |walk| walk.eval(&mut field.expr));
    }

    fn visit_attribute_mut(&mut self, _: &mut Attribute) {}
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
fn attributes(expr: &mut Expr) -> Vec<Attribute> {
    struct First(Option<Vec<Attribute>>);

    impl VisitMut for First {
        fn visit_attributes_mut(&mut self, attrs: &mut Vec<Attribute>) {
            self.0.get_or_insert_with(|| attrs.clone());
        }
        fn visit_expr_mut(&mut self, _: &mut Expr) {}
        fn visit_block_mut(&mut self, _: &mut Block) {}
    }

    match expr {
        Expr::Assign(syn::ExprAssign { left, .. }) | Expr::Binary(syn::ExprBinary { left, .. }) => {
            attributes(left)
        }
        _ => {
            let mut first = First(None);
            visit_mut::visit_expr_mut(&mut first, expr);
            first.0.unwrap_or_default()
        }
    }
}
