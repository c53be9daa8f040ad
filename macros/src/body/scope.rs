//! The names in scope at a point of a function's body.

use super::value::Value;
use crate::parse::{IntType, valueless, written_type};
use crate::resolve::Leaf;
use std::collections::HashSet;
use std::rc::Rc;
use syn::{Block, Ident, Item, StaticMutability, Stmt, Type, UseTree};

pub const CONFIG: &str = "LaunchConfig";
pub const PLAN: &str = "PLAN";

/// The names of constants, and of the variables that hold a constant.
pub type Names = HashSet<String>;

/// What surrounds a point of the body.
#[derive(Clone, Copy, Default)]
pub struct Here {
    /// Identifies the innermost branch, loop or closure.
    pub path: usize,
    /// How many loops and closures there are.
    pub loops: usize,
    pub in_branch: bool,
    pub in_unsafe: bool,
    pub in_macro: bool,
    /// Whether a macro is not the standard library's, and so may declare names of its own.
    pub in_unknown_macro: bool,
    /// Whether a config's field that is read here is only copied into another config, or printed.
    pub is_followed: bool,
}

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
    /// Local bindings, the latest last.
    bindings: Vec<Binding>,
}

#[derive(Clone, Default)]
pub struct Binding {
    pub name: String,
    pub value: Value,
    /// The constants that its value depends on.
    pub names: Names,
    pub is_mutable: bool,
    /// Its type, where the function's own text tells.
    pub ty: Option<Rc<Type>>,
    /// Where it is declared.
    pub here: Here,
}

#[derive(Default)]
pub struct Scopes {
    stack: Vec<Scope>,
    /// How many blocks there have been.
    blocks: usize,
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
        let (mut names, mut bindings) = (Vec::new(), Vec::new());
        for stmt in &block.stmts {
            let Stmt::Item(item) = stmt else { continue };
            names.extend(declared_by(item));
            if let Item::Static(item) = item
                && (matches!(item.mutability, StaticMutability::Mut(_)) || IntType::of(&item.ty).is_none())
            {
                bindings.push(Binding { name: item.ident.to_string(), ..Binding::default() });
            }
        }
        self.stack.push(Scope { items: Rc::new(Items { id: self.blocks, names }), bindings });
        self.blocks += 1;
    }

    pub fn leave(&mut self) {
        self.stack.pop();
    }

    pub fn add(&mut self, binding: Binding) {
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

    /// A variable that is declared without a value holds `Never` until an assignment is seen.
    pub fn value(&mut self, name: &str) -> Option<Value> {
        self.find(name)
            .map(|found| if let Value::Never = found.value { Value::RunTime } else { found.value.clone() })
    }

    /// Gives a variable another value. A field such as `self.config` gets a binding for that.
    pub fn set(&mut self, name: String, value: Value) {
        match self.find(&name) {
            Some(binding) => binding.value = value,
            None => self.add(Binding { name, value, ..Binding::default() }),
        }
    }

    /// Gives a variable another value until the innermost scope ends.
    pub fn shadow(&mut self, name: &str, value: Value) {
        if let Some(binding) = self.find(name).cloned() {
            self.add(Binding { value, ..binding });
        }
    }

    pub fn variables(&self) -> impl Iterator<Item = String> {
        self.stack.iter().flat_map(|scope| &scope.bindings).map(|binding| binding.name.clone())
    }

    pub fn type_of(&self, name: &Ident) -> Option<Type> {
        let mut all = self.stack.iter().flat_map(|scope| &scope.bindings);
        all.rfind(|binding| *name == binding.name)?.ty.as_deref().cloned()
    }

    pub fn written_type(&self, expr: &syn::Expr) -> Option<Type> {
        written_type(expr, &|name| self.type_of(name))
    }

    /// The id of the innermost block that declares an item of this name.
    pub fn declared(&self, name: &str) -> Option<usize> {
        let mut blocks = self.stack.iter().map(|scope| &scope.items);
        Some(blocks.rfind(|items| items.names.iter().any(|declared| declared == name))?.id)
    }

    pub fn visible(&self) -> Visible {
        Visible(self.stack.iter().map(|scope| scope.items.clone()).collect())
    }
}

/// Whether one of a module's own items is named `PLAN`.
pub fn declares_plan(items: &[Item]) -> bool {
    items.iter().flat_map(declared_by).any(|name| name == PLAN)
}

fn declared_by(item: &Item) -> Vec<String> {
    match item {
        Item::Const(syn::ItemConst { ident, .. })
        | Item::Static(syn::ItemStatic { ident, .. })
        | Item::Type(syn::ItemType { ident, .. })
        | Item::Struct(syn::ItemStruct { ident, .. })
        | Item::Enum(syn::ItemEnum { ident, .. })
        | Item::Mod(syn::ItemMod { ident, .. }) => vec![ident.to_string()],
        Item::Verbatim(tokens) => Vec::from_iter(valueless(tokens).map(|plan| plan.ident.to_string())),
        Item::Use(item) => imported(&item.tree),
        _ => Vec::new(),
    }
}

fn imported(tree: &UseTree) -> Vec<String> {
    match tree {
        UseTree::Path(path) => imported(&path.tree),
        UseTree::Group(group) => group.items.iter().flat_map(imported).collect(),
        UseTree::Name(name) => vec![name.ident.to_string()],
        UseTree::Glob(_) => vec!["*".into()],
        UseTree::Rename(rename) => vec![rename.rename.to_string()],
    }
}
