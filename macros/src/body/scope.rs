//! The names in scope at a point of a function's body.

use super::value::Value;
use crate::parse::constant::Constant;
use crate::parse::diagnostics::At;
use crate::parse::step::{elements, peeled_type};
use crate::parse::tokens::is_cfg;
use crate::resolve::names::{Leaf, ModuleNames};
use crate::resolve::num::Num;
use crate::resolve::values::Folder;
use std::rc::Rc;
use syn::{Block, Expr, Ident, Item, StaticMutability, Stmt, Type, UseTree};

pub const CONFIG: &str = "LaunchConfig";
pub const PLAN: &str = "PLAN";

/// The items that a block declares. `*` stands for a glob import.
#[derive(Default)]
pub struct Items {
    /// 0 for the function's own block. An inner block has a higher id than the blocks around it.
    id: usize,
    names: Vec<String>,
}

#[derive(Default)]
pub struct Scope {
    items: Rc<Items>,
    /// Local bindings, the latest last, after the constants whose values the macro has worked out.
    bindings: Vec<Binding>,
    /// The aliases of `LaunchConfig` that the block declares.
    aliases: Vec<String>,
}

#[derive(Clone)]
pub struct Binding {
    name: String,
    /// Tells it from other variables of the same name.
    pub id: usize,
    pub value: Value,
    /// Whether it is a plain variable without `mut`.
    pub is_fixed: bool,
    /// Its type, where the function's own text tells.
    pub ty: Option<Rc<Type>>,
}

impl Binding {
    fn new(name: String, value: Value) -> Binding {
        Binding { name, id: 0, value, is_fixed: false, ty: None }
    }
}

#[derive(Default)]
pub struct Scopes {
    stack: Vec<Scope>,
    /// How many blocks and variables there have been.
    blocks: usize,
    variables: usize,
}

/// The blocks around the place where a site's checks go.
#[derive(Clone, Default)]
pub struct Visible(Vec<Rc<Items>>);

impl Visible {
    /// Whether a constant's name, in these blocks, refers to the same item as where the user wrote it.
    pub fn sees(&self, leaf: &Leaf) -> bool {
        let (name, id) = &leaf.root;
        let is_shadowed = self.0.iter().any(|items| items.id > *id && items.names.contains(name));
        !is_shadowed && (*id == 0 || self.0.iter().any(|items| items.id == *id))
    }
}

impl Scopes {
    pub fn enter(&mut self) {
        self.stack.push(Scope::default());
    }

    /// Items are in scope from the start of their block.
    pub fn enter_block(&mut self, block: &Block) {
        let (mut scope, mut names) = (Scope::default(), Vec::new());
        for stmt in &block.stmts {
            if let Stmt::Item(item) = stmt {
                scope.declare(item, &mut names);
            }
        }
        scope.items = Rc::new(Items { id: self.blocks, names });
        self.blocks += 1;
        self.stack.push(scope);
    }

    pub fn leave(&mut self) {
        self.stack.pop();
    }

    pub fn bind(&mut self, name: String, value: Value) {
        self.variables += 1;
        self.add(Binding { id: self.variables, ..Binding::new(name, value) });
    }

    fn add(&mut self, binding: Binding) {
        if let Some(scope) = self.stack.last_mut() {
            scope.bindings.push(binding);
        }
    }

    /// The binding of this name, unless an item hides it.
    pub fn find(&mut self, name: &str) -> Option<&mut Binding> {
        for scope in self.stack.iter_mut().rev() {
            if let Some(binding) = scope.bindings.iter_mut().rfind(|binding| binding.name == name) {
                return Some(binding);
            } else if scope.items.names.iter().any(|declared| declared == name) {
                break;
            }
        }
        None
    }

    pub fn binding(&mut self, name: &str) -> Option<&mut Value> {
        Some(&mut self.find(name)?.value)
    }

    fn all(&self) -> impl DoubleEndedIterator<Item = &Binding> {
        self.stack.iter().flat_map(|scope| &scope.bindings)
    }

    pub fn type_of(&self, name: &Ident) -> Option<Type> {
        let name = name.to_string();
        self.all().rfind(|binding| binding.name == name)?.ty.as_deref().cloned()
    }

    /// Gives the variable with this id tighter bounds until the innermost scope ends. Does nothing if another
    /// variable hides it by now.
    pub fn narrow(&mut self, id: usize, narrowed: impl FnOnce(&Value) -> Value) {
        let name = self.all().rfind(|binding| binding.id == id).map(|binding| binding.name.clone());
        if let Some(binding) = name.and_then(|name| self.find(&name)).filter(|binding| binding.id == id) {
            let binding = Binding { value: narrowed(&binding.value), ..binding.clone() };
            self.add(binding);
        }
    }

    /// The id of the innermost block that declares an item of this name.
    pub fn declared(&self, name: &str) -> Option<usize> {
        self.stack
            .iter()
            .rfind(|scope| scope.items.names.iter().any(|declared| declared == name))
            .map(|scope| scope.items.id)
    }

    pub fn is_config_type(&self, name: &str) -> bool {
        name == CONFIG || self.stack.iter().any(|scope| scope.aliases.iter().any(|alias| alias == name))
    }

    pub fn visible(&self) -> Visible {
        Visible(self.stack.iter().map(|scope| scope.items.clone()).collect())
    }
}

/// What a module's own items mean for the functions in it.
pub fn module_names(items: &[Item]) -> ModuleNames {
    let (mut scope, mut names) = (Scope::default(), Vec::new());
    items.iter().for_each(|item| scope.declare(item, &mut names));
    let is_plan_constant = |item: &Item| matches!(item, Item::Verbatim(tokens) if syn::parse2::<Constant>(tokens.clone()).is_ok_and(|item| item.ident == PLAN));
    ModuleNames {
        has_plan: names.iter().any(|name| name == PLAN) || items.iter().any(is_plan_constant),
        config_aliases: scope.aliases,
    }
}

impl Scope {
    fn declare(&mut self, item: &Item, names: &mut Vec<String>) {
        let ident = match item {
            Item::Const(item) => {
                // Working it out here shows an error as the user types.
                if let Some(value) = self.literal(&item.expr).filter(|_| !item.attrs.iter().any(is_cfg)) {
                    self.bindings.push(Binding::new(item.ident.to_string(), value));
                }
                &item.ident
            }
            Item::Static(item) => {
                if matches!(item.mutability, StaticMutability::Mut(_))
                    || crate::parse::step::IntType::of(&item.ty).is_none()
                {
                    self.bindings.push(Binding::new(item.ident.to_string(), Value::RunTime));
                }
                &item.ident
            }
            Item::Type(item) => {
                if matches!(peeled_type(&item.ty), Type::Path(ty) if ty.path.segments.last().is_some_and(|last| last.ident == CONFIG))
                {
                    self.aliases.push(item.ident.to_string());
                }
                &item.ident
            }
            Item::Use(item) => return self.import(&item.tree, names),
            Item::Struct(item) => &item.ident,
            Item::Enum(item) => &item.ident,
            Item::Mod(item) => &item.ident,
            _ => return,
        };
        names.push(ident.to_string());
    }

    fn import(&mut self, tree: &UseTree, names: &mut Vec<String>) {
        match tree {
            UseTree::Path(path) => self.import(&path.tree, names),
            UseTree::Group(group) => group.items.iter().for_each(|tree| self.import(tree, names)),
            UseTree::Name(name) => names.push(name.ident.to_string()),
            UseTree::Glob(_) => names.push("*".into()),
            UseTree::Rename(rename) => {
                self.aliases.extend((rename.ident == CONFIG).then(|| rename.rename.to_string()));
                names.push(rename.rename.to_string());
            }
        }
    }

    /// The value of arithmetic over literals and over the block's earlier constants.
    fn literal(&self, expr: &Expr) -> Option<Value> {
        if let Some(elements) = elements(expr) {
            return Some(Value::Tuple(
                elements.into_iter().map(|element| self.literal(element)).collect::<Option<_>>()?,
                At::of(expr),
            ));
        }
        let earlier = |expr: &Expr| {
            let Expr::Path(path) = expr else { return None };
            match &self.bindings.iter().find(|binding| path.path.is_ident(&binding.name))?.value {
                Value::Num(num) => Some(num.clone()),
                _ => None,
            }
        };
        let num = Folder::fold(expr, &mut |expr, _| earlier(expr).unwrap_or(Num::run_time(At::of(expr))));
        (!num.is_run_time()).then_some(Value::Num(num))
    }
}
