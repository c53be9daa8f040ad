//! Reads a function's body in order, following values as a reader would.

use super::found::Body;
use super::scope::{PLAN, Scopes};
use super::site::Position;
use super::state::{Choice, Flow, Guards};
use super::value::{Condition, Value, proofs, test};
use crate::parse::argument::written_type;
use crate::parse::diagnostics::At;
use crate::parse::node::Node;
use crate::parse::pattern::binds_mutably;
use crate::parse::step::{IntType, Step, is_comparison, step};
use crate::parse::tokens::{self, conditions, is_cfg};
use crate::resolve::names::{Around, Conversion};
use crate::resolve::num::Num;
use launch_config_arch::check::number::{Op, is_marker};
use quote::ToTokens;
use std::mem;
use std::rc::Rc;
use syn::{Attribute, BinOp, Block, Expr, ExprPath, Item, Local, Member, Pat, Stmt};

const OPT_IN: &str = "CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES";

pub struct Walk<'a> {
    pub(super) around: &'a Around,
    pub(super) scopes: Scopes,
    pub(super) position: Position,
    /// Whether this code is in the arguments of a macro.
    pub(super) in_macro: bool,
    /// Whether an enclosing macro is not the standard library's, and so may declare names of its own.
    pub(super) in_unknown_macro: bool,
    /// The names in capitals that were passed to an unknown macro statement, which may have declared them.
    pub(super) maybe_declared: Vec<String>,
    pub(super) in_unsafe: bool,
    /// Whether a config's field that is read here is only copied into another config or printed. Such a read is not a
    /// launch.
    pub(super) is_followed: bool,
    pub(super) flow: Flow,
    /// `path` identifies the innermost branch, loop or closure around this code. `paths` counts those seen so far.
    pub(super) path: usize,
    pub(super) paths: usize,
    pub(super) guards: Guards,
    /// Whether the enclosing condition compares constants, in which case this branch may be dead code.
    pub(super) compared: Condition,
    pub(super) found: Body,
}

impl<'a> Walk<'a> {
    pub fn new(around: &'a Around) -> Walk<'a> {
        let mut scopes = Scopes::default();
        scopes.enter();
        let (position, found) = (Position::default(), Body::default());
        Walk {
            around,
            scopes,
            position,
            in_macro: false,
            in_unknown_macro: false,
            maybe_declared: Vec::new(),
            in_unsafe: false,
            is_followed: false,
            flow: Flow::new(),
            path: 0,
            paths: 0,
            guards: Guards::default(),
            compared: Condition::RunTime,
            found,
        }
    }

    pub(super) fn block(&mut self, block: &Block) -> Value {
        self.scopes.enter_block(block);
        let outer = (self.position.block, self.position.visible.clone());
        if !self.in_macro {
            (self.position.block, self.position.visible) = (Node::of(block), self.scopes.visible());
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
                Stmt::Expr(expr, Some(_)) => self.statement(expr),
                Stmt::Macro(call) => self.under(&call.attrs, |walk| walk.macro_call(&call.mac, true)),
                Stmt::Local(local) => self.under_with(&local.attrs, |walk| walk.local(local)),
                Stmt::Item(item) => self.item(item),
            };
        }
        value
    }

    fn statement(&mut self, expr: &Expr) -> Value {
        let actions = |walk: &Self| (walk.found.launches, walk.found.opt_ins);
        let (before, (value, tested)) = (actions(self), self.testing(|walk| walk.eval(expr)));
        // A call that is made only for its `?` is a guard, unless it is a check, a launch or an opt-in.
        if matches!(expr, Expr::Try(_)) && value.sites().is_empty() && before == actions(self) {
            self.may_exit(tested);
        }
        if let Value::Never = value { value } else { Value::RunTime }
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
        let (mut value, mut ty) = (Value::RunTime, None);
        if let Some(init) = &local.init {
            ty = written_type(&init.expr, &|name| self.scopes.type_of(name));
            let is_mutable = binds_mutably(&local.pat, false);
            let tested;
            (value, tested) = self.testing(|walk| {
                walk.initial_value(is_mutable, At::of(&init.expr), |walk| {
                    walk.initializer(&init.expr, &local.pat)
                })
            });
            self.define(&local.pat, &init.expr, &value, &tested);
            if binds_mutably(&local.pat, true) {
                self.change(&init.expr, None);
            }
            if let Some((_, otherwise)) = &init.diverge {
                let [holds, fails] = proofs(&self.matches(&local.pat, &value));
                self.branch(&Choice { condition: Condition::RunTime, tested }, fails, |walk| {
                    walk.eval(otherwise)
                });
                self.learn(&holds[..if has_cfg(&local.attrs) { 0 } else { holds.len() }]);
            }
        }
        // Under a `cfg` this may or may not hide an earlier binding.
        if has_cfg(&local.attrs) {
            (value, ty) = (Value::Holding(value.sites()), None);
        }
        self.bind(&local.pat, value);
        self.give_type(&local.pat, ty);
        Value::RunTime
    }

    fn initializer(&mut self, expr: &Expr, pat: &Pat) -> Value {
        match (expr, pat) {
            (Expr::Cast(cast), Pat::Type(typed)) if matches!(*cast.ty, syn::Type::Infer(_)) => {
                let (at, value) = (At::of(cast), self.eval(&cast.expr));
                IntType::of(&typed.ty).map_or(Value::RunTime, |ty| cast_to(&value, ty, at))
            }
            _ => self.eval(expr),
        }
    }

    /// Runs `read` for code that has these attributes. The value of code under a `cfg` counts as unknown, since that
    /// code may not be compiled.
    pub(super) fn under(&mut self, attrs: &[Attribute], read: impl FnOnce(&mut Self) -> Value) -> Value {
        match has_cfg(attrs) {
            true => Value::Holding(self.scoped(|walk| walk.under_with(attrs, read)).sites()),
            false => self.under_with(attrs, read),
        }
    }

    pub(super) fn under_with<T>(&mut self, attrs: &[Attribute], read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.position.attrs.len();
        self.position.attrs.extend(conditions(attrs));
        let result = if has_cfg(attrs) { self.perhaps(read) } else { read(self) };
        self.position.attrs.truncate(outer);
        result
    }

    pub(super) fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.enter();
        let result = read(self);
        self.scopes.leave();
        result
    }

    pub(super) fn eval(&mut self, expr: &Expr) -> Value {
        self.under(attributes(expr), |walk| walk.arithmetic(expr).unwrap_or_else(|| walk.other(expr)))
    }

    fn arithmetic(&mut self, expr: &Expr) -> Option<Value> {
        let (op, left, right) = match step(expr) {
            Step::Opaque => return None,
            Step::Same(inner) => return Some(self.eval(inner)),
            Step::Number(number) => return Some(Value::Num(Num::known(number, At::of(expr)))),
            Step::Cast(inner, ty) => return Some(cast_to(&self.eval(inner), ty, At::of(expr))),
            Step::Binary(Op::Shl, left, right) => return Some(self.shifted(left, right, At::of(expr))),
            Step::Binary(op, left, right) => (op, self.eval(left), Ok(self.eval(right))),
            Step::Unary(op, inner, right) => (op, self.eval(inner), Err(right)),
        };
        let at = At::of(expr);
        Some(left.apply(
            op,
            &right.unwrap_or_else(|number| Value::Num(Num::known(number, at))),
            Conversion::Operand,
            at,
        ))
    }

    /// `<<` drops the bits that leave its type, so a large result depends on a type that may not be written.
    fn shifted(&mut self, left: &Expr, right: &Expr, at: At) -> Value {
        let ty = written_type(left, &|name| self.scopes.type_of(name)).and_then(|ty| IntType::of(&ty));
        let (left, right) = (self.eval(left), self.eval(right));
        let op = if ty.is_some() || !left.has_constant() { Op::Shl } else { Op::ShlOfAnyType };
        left.apply(op, &right, Conversion::Operand, at).map(&mut |value| match (value, ty) {
            (_, Some(ty)) => cast_to(value, ty, at),
            (Value::Num(num), _) if !num.is_named() && is_marker(num.number()) => Value::RunTime,
            _ => value.clone(),
        })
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
            Expr::Try(attempt) => {
                let value = self.eval(&attempt.expr);
                self.accept(value)
            }
            Expr::Unary(unary) if matches!(unary.op, syn::UnOp::Not(_)) => {
                test(proofs(&self.condition(&unary.expr)), true)
            }
            Expr::Binary(binary) if is_comparison(binary.op) => self.comparison(binary),
            Expr::Binary(binary) if matches!(binary.op, BinOp::And(_) | BinOp::Or(_)) => self.both(binary),
            Expr::Let(test) => {
                let value = self.argument(&test.expr);
                if binds_mutably(&test.pat, true) {
                    self.change(&test.expr, None);
                }
                self.compared = self.compared.max(value.condition());
                self.bind(&test.pat, value.clone());
                self.matches(&test.pat, &value)
            }
            Expr::Block(block) if block.label.is_none() => self.block(&block.block),
            Expr::Const(block) => self.block(&block.block),
            Expr::Unsafe(block) => {
                let outer = mem::replace(&mut self.in_unsafe, true);
                let value = self.block(&block.block);
                self.in_unsafe = outer;
                // A number that is read in an `unsafe` block may be a `static mut`, so it is not taken for a
                // constant.
                if let Value::Builder(_) = value { value } else { Value::Holding(value.sites()) }
            }
            Expr::If(branch) => self.if_else(branch),
            Expr::Match(branch) => self.match_arms(branch),
            Expr::Return(_) | Expr::Break(_) | Expr::Continue(_) => {
                self.for_effects(expr);
                self.may_exit(Default::default());
                Value::Never
            }
            _ => {
                self.for_effects(expr);
                Value::RunTime
            }
        }
    }

    /// Reads an expression whose value is of no use, but which may bind a name, change a config or contain one.
    fn for_effects(&mut self, expr: &Expr) {
        match expr {
            Expr::Assign(assign) => self.assign(&assign.left, &assign.right),
            // Every other binary operator has been handled, so this is a compound assignment such as `+=`.
            Expr::Binary(binary) => {
                self.eval(&binary.right);
                self.change(&binary.left, None);
            }
            Expr::Reference(borrow) if borrow.mutability.is_some() => self.change(&borrow.expr, None),
            Expr::Closure(closure) => self.scoped(|walk| {
                closure.inputs.iter().for_each(|pat| walk.bind(pat, Value::RunTime));
                // A `return` inside a closure leaves only the closure.
                let exits = walk.guards.exits.clone();
                walk.perhaps(|walk| walk.let_go(&closure.body));
                walk.guards.exits = exits;
            }),
            Expr::ForLoop(each) => self.scoped(|walk| {
                let items = walk.eval(&each.expr);
                walk.bind(&each.pat, Value::Holding(items.sites()));
                walk.perhaps(|walk| walk.let_block_go(&each.body));
            }),
            Expr::While(repeat) => self.scoped(|walk| {
                let (_, tested) = walk.testing(|walk| walk.condition(&repeat.cond));
                walk.guards.branches.push(tested);
                walk.perhaps(|walk| walk.let_block_go(&repeat.body));
                walk.guards.branches.pop();
            }),
            Expr::Loop(syn::ExprLoop { body: block, .. })
            | Expr::Block(syn::ExprBlock { block, .. })
            | Expr::Async(syn::ExprAsync { block, .. })
            | Expr::TryBlock(syn::ExprTryBlock { block, .. }) => {
                self.perhaps(|walk| walk.let_block_go(block))
            }
            Expr::Await(syn::ExprAwait { base: expr, .. })
            | Expr::Cast(syn::ExprCast { expr, .. })
            | Expr::RawAddr(syn::ExprRawAddr { expr, .. })
            | Expr::Reference(syn::ExprReference { expr, .. })
            | Expr::Unary(syn::ExprUnary { expr, .. })
            | Expr::Break(syn::ExprBreak { expr: Some(expr), .. })
            | Expr::Return(syn::ExprReturn { expr: Some(expr), .. })
            | Expr::Yield(syn::ExprYield { expr: Some(expr), .. }) => self.let_go(expr),
            Expr::Index(syn::ExprIndex { expr, index: other, .. })
            | Expr::Repeat(syn::ExprRepeat { expr, len: other, .. }) => {
                self.let_go(expr);
                self.let_go(other);
            }
            Expr::Range(range) => range.start.iter().chain(&range.end).for_each(|end| self.let_go(end)),
            _ => {}
        }
    }

    /// Reads an expression whose value is not followed. A config in it escapes.
    pub(super) fn let_go(&mut self, expr: &Expr) {
        let value = self.eval(expr);
        self.escape(&value);
    }

    fn let_block_go(&mut self, block: &Block) {
        let value = self.block(block);
        self.escape(&value);
    }

    fn path(&mut self, path: &ExprPath) -> Value {
        let name = path
            .path
            .get_ident()
            .filter(|_| path.qself.is_none())
            .map(ToString::to_string)
            .unwrap_or_default();
        if let Some(value) = self.scopes.binding(&name).cloned() {
            self.reads(&name);
            self.lose(&value, Some(At::of(path)));
            return value;
        } else if name == PLAN && !self.declares_plan() {
            self.found.plan_uses += 1;
            return Value::Plan;
        } else if let Some(origin) = self.for_num_elems_of(path) {
            return self.for_num_elems(origin, &Value::RunTime, At::of(path));
        }
        self.found.opt_ins += usize::from(path.path.segments.iter().any(|segment| segment.ident == OPT_IN));
        if !tokens::is_in_capitals(path) && !self.around.generics.contains(&name) {
            return Value::RunTime;
        }
        self.constant(path, Some(path))
    }

    /// Whether the user has an item named `PLAN` here.
    pub(super) fn declares_plan(&self) -> bool {
        self.around.module.has_plan || self.scopes.declared(PLAN).is_some()
    }

    pub(super) fn constant(&mut self, node: &impl ToTokens, path: Option<&ExprPath>) -> Value {
        let mut leaf = self.around.leaf(node, path, &|name| self.scopes.declared(name));
        let roots = tokens::roots(node.to_token_stream());
        if self.in_unknown_macro || roots.iter().any(|root| self.maybe_declared.contains(root)) {
            // The checks stand in a `const` item, where the names that a macro declares may not exist.
            let is_the_macros = roots.iter().any(|root| self.scopes.binding(root).is_some());
            let is_known = |root: &String| {
                ["crate", "self", "super", "Self", "std", "core", "size_of"].contains(&root.as_str())
                    || self.around.generics.contains(root)
                    || self.scopes.declared(root).is_some()
            };
            match (roots.iter().all(is_known), path.and_then(|path| leaf.if_in_module(path))) {
                _ if is_the_macros => return Value::RunTime,
                (true, _) => {}
                (false, Some(probed)) => leaf = probed,
                (false, None) => return Value::RunTime,
            }
        }
        Value::Constant(Rc::new(if self.in_unsafe { leaf.maybe_static() } else { leaf }), At::of(node))
    }

    fn field(&mut self, base: &Expr, member: &Member) -> Value {
        match member {
            Member::Unnamed(_) => self.eval(base).as_receiver().member(member),
            // The field of a static may be behind a `LazyLock`, so only a config's is followed.
            Member::Named(_) => {
                let base = self.eval(base);
                self.found.plan_may_be_the_users |= matches!(base, Value::Plan);
                self.member_of(&base, member)
            }
        }
    }
}

fn cast_to(value: &Value, ty: IntType, at: At) -> Value {
    let (op, bits) = ty.cast();
    value.apply(op, &Value::Num(Num::known(bits, at)), Conversion::Cast, at)
}

fn has_cfg(attrs: &[Attribute]) -> bool {
    attrs.iter().any(is_cfg)
}

/// The attributes of a statement sit on its leftmost operand.
fn attributes(expr: &Expr) -> &[Attribute] {
    macro_rules! own {
        ($($kind:ident)*) => {
            match expr {
                Expr::Assign(syn::ExprAssign { left, .. }) | Expr::Binary(syn::ExprBinary { left, .. }) => attributes(left),
                $(Expr::$kind(expr) => &expr.attrs,)*
                _ => &[],
            }
        };
    }
    own!(Array Async Await Block Break Call Cast Closure Const Continue Field ForLoop Group If Index Let Lit Loop Macro
        Match MethodCall Paren Path Range RawAddr Reference Repeat Return Struct Try Tuple Unary Unsafe While)
}
