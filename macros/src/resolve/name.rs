//! `name`: one symbol, a pattern, or a symbol for each type.

use super::names::Leaf;
use super::string;
use super::values::Folder;
use crate::parse::attr::{Attr, type_list};
use crate::parse::diagnostics::{At, Diagnostics};
use crate::parse::step::peeled;
use syn::{Expr, Lit, Type};

#[derive(Clone, Default)]
pub struct Name {
    /// The value, where it is one valid name.
    pub leaf: Option<Leaf>,
    /// Its text, where the macro can read that and it has a `*`.
    pub pattern: Option<String>,
    /// The entries, where it is a list.
    pub list: Vec<(Type, Expr)>,
}

impl Name {
    pub fn new(attr: &Attr, folder: &Folder<'_>, out: &mut Diagnostics) -> Name {
        let Some((setting, value)) = attr.get("name").zip(attr.value("name")) else { return Name::default() };
        if let Some(mut list) = type_list(value) {
            list.retain(|(_, name)| is_valid(name, out));
            return Name { list, ..Name::default() };
        }
        let text = string::read(value, "", &mut Vec::new(), &mut Diagnostics::default());
        let leaf = is_valid(value, out).then(|| folder.leaf(value, setting.depth));
        Name { leaf, pattern: text.filter(|text| text.contains('*')), list: Vec::new() }
    }
}

fn is_valid(name: &Expr, out: &mut Diagnostics) -> bool {
    let fault = match peeled(name) {
        Expr::Lit(syn::ExprLit { lit: Lit::Str(name), .. }) if name.value().is_empty() => "`name` is empty",
        Expr::Lit(syn::ExprLit { lit: Lit::Str(name), .. }) if name.value().contains('\0') => {
            "`name` has a NUL in it, and no symbol does"
        }
        Expr::Lit(literal) if !matches!(literal.lit, Lit::Str(_)) => "`name` takes a string",
        _ => return true,
    };
    out.error(At::of(name), fault);
    false
}
