//! Reads a function's body in order, following values as a reader would.

use super::found::{Body, Position};
use super::scope::{Here, Names, PLAN, Scopes};
use super::value::Value;
use crate::parse::{At, IntType, Node, Step, binders, conditions, is_cfg, is_comparison, step, tokens};
use crate::resolve::{Around, Conversion, Leaf, Num};
use launch_config_arch::check::Place;
use launch_config_arch::check::number::Op;
use quote::ToTokens;
use std::mem;
use std::rc::Rc;
use syn::{Attribute, BinOp, Block, Expr, ExprPath, Item, Local, Member, Pat, Stmt};

const OPT_IN: &str = "CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES";

#[derive(Default)]
pub struct Walk {
    pub(super) around: Around,
    pub(super) scopes: Scopes,
    pub(super) position: Position,
    pub(super) here: Here,
    /// How many branches, loops and closures there have been.
    pub(super) paths: usize,
    /// Whether the function may have left before this point.
    pub(super) has_exit: bool,
    /// The constants that the expression being read depends on, and those that any condition has tested.
    pub(super) names_read: Names,
    pub(super) tested: Names,
    pub(super) found: Body,
}

impl Walk {
    /// How sure it is that this point is reached.
    pub(super) fn place(&self) -> Place {
        match (self.here.in_branch, self.has_exit) {
            (true, _) => Place::Branch,
            (false, true) => Place::AfterGuard,
            (false, false) => Place::Straight,
        }
    }

    /// Runs `read` in a scope of its own, with these surroundings.
    pub(super) fn inside<T>(&mut self, here: Here, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = mem::replace(&mut self.here, here);
        self.scopes.enter();
        let result = read(self);
        self.scopes.leave();
        self.here = outer;
        result
    }

    /// The same for code that may not run.
    pub(super) fn perhaps<T>(&mut self, here: Here, read: impl FnOnce(&mut Self) -> T) -> T {
        self.paths += 1;
        self.inside(Here { path: self.paths, ..here }, read)
    }

    /// Reads the body of a loop or a closure, whose value is not followed.
    fn repeated(&mut self, read: impl FnOnce(&mut Self) -> Value) {
        let value = self.perhaps(Here { loops: self.here.loops + 1, ..self.here }, read);
        self.escape(&value);
    }

    /// Reads an arm of an `if` or a `match`.
    fn arm(&mut self, read: impl FnOnce(&mut Self) -> Value) -> Value {
        let value = self.perhaps(Here { in_branch: true, ..self.here }, read);
        // A config from before the branch gets out of it only if this arm is taken.
        self.each_site(&value, |site| site.place = site.place.max(Place::AfterGuard));
        value
    }

    pub(super) fn block(&mut self, block: &Block) -> Value {
        self.scopes.enter_block(block);
        let outer = (self.position.block, self.position.visible.clone());
        if !self.here.in_macro {
            (self.position.block, self.position.visible) = (Node::of(block), self.scopes.visible());
        }
        let value = self.statements(&block.stmts);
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
                Stmt::Local(local) => self.local(local),
                Stmt::Item(item) => self.item(item),
            };
        }
        value
    }

    fn statement(&mut self, expr: &Expr) -> Value {
        let actions = |walk: &Self| (walk.found.launches, walk.found.opt_ins);
        let (before, (value, names)) = (actions(self), self.reading(|walk| walk.eval(expr)));
        // A call that is made only for its `?` is a guard, unless it is a check, a launch or an opt-in.
        if matches!(expr, Expr::Try(_)) && value.sites().is_empty() && before == actions(self) {
            self.tested.extend(names);
            self.has_exit = true;
        }
        if let Value::Never = value { value } else { Value::RunTime }
    }

    fn item(&mut self, item: &Item) -> Value {
        match item {
            Item::Const(item) => _ = self.under(&item.attrs, |walk| walk.eval(&item.expr)),
            Item::Static(item) => _ = self.under(&item.attrs, |walk| walk.eval(&item.expr)),
            Item::Macro(definition) => self.unreadable(&definition.mac.tokens),
            _ if self.here.in_macro => self.unreadable(&item.to_token_stream()),
            _ => {}
        }
        Value::RunTime
    }

    fn local(&mut self, local: &Local) -> Value {
        let Some(init) = &local.init else {
            self.bind(&local.pat, Value::Never, &Names::new());
            return Value::RunTime;
        };
        // Under a `cfg` this may or may not hide an earlier binding.
        let ty = self.scopes.written_type(&init.expr).filter(|_| !has_cfg(&local.attrs));
        let (value, names) =
            self.reading(|walk| walk.under(&local.attrs, |walk| walk.initializer(&init.expr, &local.pat)));
        if let Some((_, otherwise)) = &init.diverge {
            self.asks(&value);
            self.tested.extend(names.iter().cloned());
            self.under_with(&local.attrs, |walk| walk.arm(|walk| walk.eval(otherwise)));
        }
        self.matched(&init.expr, &local.pat);
        self.bind(&local.pat, value, &names);
        self.give_type(&local.pat, ty);
        Value::RunTime
    }

    /// A `ref mut` in the pattern may change what is matched.
    fn matched(&mut self, expr: &Expr, pat: &Pat) {
        if binders(pat).iter().any(|binder| binder.is_mutable && binder.is_borrowed) {
            self.change(expr);
        }
    }

    /// `as _` takes its type from the variable.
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
        self.under_with(attrs, |walk| match has_cfg(attrs) {
            true => walk.perhaps(walk.here, read).map(&mut |value| Value::Holding(value.sites())),
            false => read(walk),
        })
    }

    pub(super) fn under_with<T>(&mut self, attrs: &[Attribute], read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.position.attrs.len();
        self.position.attrs.extend(conditions(attrs));
        let result = read(self);
        self.position.attrs.truncate(outer);
        result
    }

    pub(super) fn eval(&mut self, expr: &Expr) -> Value {
        self.under(attributes(expr), |walk| walk.arithmetic(expr).unwrap_or_else(|| walk.other(expr)))
    }

    fn arithmetic(&mut self, expr: &Expr) -> Option<Value> {
        let known = |number| Value::Num(Num::known(number, At::of(expr)));
        let apply = |left: Value, op, right| left.apply(op, &right, Conversion::Operand, At::of(expr));
        let (value, names) = match step(expr) {
            Step::Opaque => return None,
            Step::Same(inner) => return Some(self.eval(inner)),
            Step::Number(number) => return Some(known(number)),
            Step::Cast(inner, ty) => self.reading(|walk| cast_to(&walk.eval(inner), ty, At::of(expr))),
            Step::Unary(op, inner, right) => self.reading(|walk| apply(walk.eval(inner), op, known(right))),
            Step::Binary(op, left, right) => {
                // `<<` drops the bits that leave its type, which may not be written.
                let is_narrow = |ty: syn::Type| IntType::of(&ty).is_some_and(|ty| ty.bits < 32);
                let drops_bits = op == Op::Shl && self.scopes.written_type(left).is_some_and(is_narrow);
                let op = if op == Op::Shl { Op::ShlOfAnyType } else { op };
                let (value, names) = self.reading(|walk| apply(walk.eval(left), op, walk.eval(right)));
                (if drops_bits { Value::RunTime } else { value }, names)
            }
        };
        // A test of `n % BLOCK` is about `n`, and not about `BLOCK`.
        self.names_read.extend(names.into_iter().filter(|_| value.has_constant()));
        Some(value)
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
            Expr::Block(block) if block.label.is_none() => self.block(&block.block),
            Expr::Const(block) => self.block(&block.block),
            // A number that is read in an `unsafe` block may be a `static mut`, so it is not taken for a constant.
            Expr::Unsafe(block) => {
                self.inside(Here { in_unsafe: true, ..self.here }, |walk| walk.block(&block.block)).opaque()
            }
            Expr::If(branch) => {
                // What an `if let` binds is in scope in the first arm only.
                let first = self.inside(self.here, |walk| {
                    walk.condition(|walk| walk.eval(&branch.cond));
                    walk.arm(|walk| walk.block(&branch.then_branch))
                });
                let Some((_, otherwise)) = &branch.else_branch else { return Value::RunTime };
                Value::arms([first, self.arm(|walk| walk.eval(otherwise))])
            }
            Expr::Match(branch) => {
                let matched = self.condition(|walk| walk.eval(&branch.expr));
                self.asks(&matched);
                Value::arms(branch.arms.iter().map(|arm| self.match_arm(arm, &branch.expr, &matched)))
            }
            _ => {
                self.for_effects(expr);
                let leaves = matches!(expr, Expr::Return(_) | Expr::Break(_) | Expr::Continue(_));
                self.has_exit |= leaves;
                if leaves { Value::Never } else { Value::RunTime }
            }
        }
    }

    fn match_arm(&mut self, arm: &syn::Arm, expr: &Expr, matched: &Value) -> Value {
        self.matched(expr, &arm.pat);
        self.arm(|walk| {
            // The arm is taken for only some values of a number, so no number is bound.
            walk.bind(&arm.pat, matched.opaque(), &Names::new());
            if let Pat::Guard(guarded) = &arm.pat {
                walk.condition(|walk| walk.eval(&guarded.guard));
            }
            walk.under(&arm.attrs, |walk| walk.eval(&arm.body))
        })
    }

    /// Reads an expression whose value is of no use, but which may bind a name, change a config or contain one.
    fn for_effects(&mut self, expr: &Expr) {
        match expr {
            Expr::Let(test) => {
                let value = self.condition(|walk| walk.eval(&test.expr));
                self.asks(&value);
                self.matched(&test.expr, &test.pat);
                self.bind(&test.pat, value, &Names::new());
            }
            Expr::Unary(unary) if matches!(unary.op, syn::UnOp::Not(_)) => {
                let value = self.eval(&unary.expr);
                self.decides(&[&value]);
            }
            Expr::Binary(binary) if is_comparison(binary.op) => {
                let (left, right) = (self.eval(&binary.left), self.eval(&binary.right));
                self.decides(&[&left, &right]);
            }
            // A check on the right may not run, but what a `let` binds there stays in scope.
            Expr::Binary(binary) if matches!(binary.op, BinOp::And(_) | BinOp::Or(_)) => {
                self.condition(|walk| walk.eval(&binary.left));
                self.condition(|walk| match &*binary.right {
                    right @ Expr::Let(_) => walk.eval(right),
                    right => walk.arm(|walk| walk.eval(right)),
                });
            }
            Expr::Assign(assign) => self.assign(&assign.left, &assign.right),
            // Every other binary operator has been handled, so this is a compound assignment such as `+=`.
            Expr::Binary(binary) => {
                self.eval(&binary.right);
                self.change(&binary.left);
            }
            Expr::Reference(borrow) if borrow.mutability.is_some() => self.change(&borrow.expr),
            Expr::Closure(closure) => self.repeated(|walk| {
                closure.inputs.iter().for_each(|pat| walk.bind(pat, Value::RunTime, &Names::new()));
                walk.eval(&closure.body)
            }),
            Expr::ForLoop(each) => {
                let items = Value::Holding(self.eval(&each.expr).sites());
                self.repeated(|walk| {
                    walk.bind(&each.pat, items, &Names::new());
                    walk.block(&each.body)
                })
            }
            Expr::While(repeat) => self.repeated(|walk| {
                walk.condition(|walk| walk.eval(&repeat.cond));
                walk.has_exit = true;
                walk.block(&repeat.body)
            }),
            Expr::Loop(syn::ExprLoop { body: block, .. })
            | Expr::Block(syn::ExprBlock { block, .. })
            | Expr::Async(syn::ExprAsync { block, .. })
            | Expr::TryBlock(syn::ExprTryBlock { block, .. }) => self.repeated(|walk| walk.block(block)),
            Expr::Await(syn::ExprAwait { base: expr, .. })
            | Expr::Cast(syn::ExprCast { expr, .. })
            | Expr::RawAddr(syn::ExprRawAddr { expr, .. })
            | Expr::Reference(syn::ExprReference { expr, .. })
            | Expr::Unary(syn::ExprUnary { expr, .. })
            | Expr::Break(syn::ExprBreak { expr: Some(expr), .. })
            | Expr::Return(syn::ExprReturn { expr: Some(expr), .. })
            | Expr::Yield(syn::ExprYield { expr: Some(expr), .. }) => _ = self.let_go(expr),
            Expr::Index(access) => _ = [self.let_go(&access.expr), self.let_go(&access.index)],
            Expr::Repeat(array) => _ = [self.let_go(&array.expr), self.let_go(&array.len)],
            Expr::Range(range) => range.start.iter().chain(&range.end).for_each(|end| _ = self.let_go(end)),
            _ => {}
        }
    }

    fn path(&mut self, path: &ExprPath) -> Value {
        let ident = path.path.get_ident().filter(|_| path.qself.is_none());
        let name = ident.map(ToString::to_string).unwrap_or_default();
        if let Some(value) = self.scopes.value(&name) {
            self.names_read.extend(self.scopes.find(&name).into_iter().flat_map(|found| found.names.clone()));
            self.lose(&value, Some(At::of(path)));
            return value;
        } else if name == PLAN && !self.around.has_plan && self.scopes.declared(PLAN).is_none() {
            self.found.plan_uses += 1;
            return Value::Plan;
        } else if let Some(config) = self.for_num_elems(path, &Value::RunTime, At::of(path)) {
            return config;
        }
        self.found.opt_ins += usize::from(tokens::last_name(&path.path) == OPT_IN);
        if !tokens::is_in_capitals(path) && !self.around.generics.contains(&name) {
            return Value::RunTime;
        }
        self.names_read.insert(tokens::last_name(&path.path));
        self.constant(path)
    }

    pub(super) fn constant(&mut self, node: &impl ToTokens) -> Value {
        // The checks stand in a `const` item, where the names that a macro declares do not exist.
        let may_be_a_macros = |root: &String| {
            let is_known = ["crate", "Self", "std", "core", "size_of"].contains(&root.as_str())
                || self.around.generics.contains(root)
                || self.scopes.declared(root).is_some();
            self.scopes.value(root).is_some() || (self.here.in_unknown_macro && !is_known)
        };
        if tokens::roots(node.to_token_stream()).iter().any(may_be_a_macros) {
            return Value::RunTime;
        }
        let leaf = self.around.leaf(node, &|name| self.scopes.declared(name));
        Value::Constant(Rc::new(Leaf { may_be_static: self.here.in_unsafe, ..leaf }), At::of(node))
    }

    fn field(&mut self, base: &Expr, member: &Member) -> Value {
        match (self.eval(base), member) {
            // The constant may be a `LazyLock`, which derefs implicitly.
            (Value::Constant(leaf, at), Member::Unnamed(_)) => {
                Value::Constant(Leaf { may_be_static: true, ..Leaf::clone(&leaf) }.into(), at).member(member)
            }
            (base, Member::Unnamed(_)) => base.member(member),
            (base, Member::Named(_)) => self.member_of(&base, member),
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
