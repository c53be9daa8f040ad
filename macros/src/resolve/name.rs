//! `name`: one symbol, a pattern, a list of those, or a symbol for each type.

use super::leaf::Leaf;
use super::string;
use super::values::Folder;
use crate::parse::{At, Attr, Diagnostics, each_name, literal, name_list, type_list};
use launch_config_arch::check::pattern;
use syn::{Expr, Lit, Type};

#[derive(Clone, Default)]
pub struct Name {
    /// The value, where it is one valid name.
    pub leaf: Option<Leaf>,
    /// Its text, where the macro can read that. A list of names makes one pattern.
    pub text: Option<String>,
    /// The same, where it stands for several kernels.
    pub pattern: Option<String>,
    /// The entries, where it has a name for each type.
    pub list: Vec<(Type, Expr)>,
}

impl Name {
    pub fn new(attr: &Attr, folder: &Folder<'_>, out: &mut Diagnostics) -> Name {
        let Some((setting, value)) = attr.get("name").zip(attr.value("name")) else { return Name::default() };
        if let Some(mut list) = type_list(value) {
            list.retain(|(_, name)| is_valid(name, out));
            return Name { list, ..Name::default() };
        }
        if name_list(value).is_none() {
            let text = string::read(value, "", &mut Diagnostics::default());
            let leaf = is_valid(value, out).then(|| folder.leaf(value, setting.depth));
            let pattern = text.clone().filter(|text| text.contains('*'));
            return Name { leaf, pattern, text, list: Vec::new() };
        }
        let names = read_all(&each_name(value), out).into_iter().flatten().map(|(name, _)| name);
        let text = Vec::from_iter(names).join(pattern::OR);
        let leaf = Some(folder.leaf(&Expr::Verbatim(quote::quote!(#text)), 0));
        Name { leaf, pattern: Some(text.clone()), text: Some(text), list: Vec::new() }
    }
}

/// A kernel's name or a pattern, and where it is written.
pub type Named = (String, At);

/// The names of kernels that are to be looked up. `None` after an error.
pub fn read_all(names: &[Expr], out: &mut Diagnostics) -> Option<Vec<Named>> {
    let expected = "this name must be a string that the macro can read, such as a literal";
    let read =
        |name| is_valid(name, out).then(|| Some((string::read(name, expected, out)?, At::of(name))))?;
    names.iter().map(read).collect()
}

fn is_valid(name: &Expr, out: &mut Diagnostics) -> bool {
    let fault = match literal(name) {
        Some(Lit::Str(name)) if name.value().is_empty() => "`name` is empty",
        Some(Lit::Str(name)) if name.value().contains('\0') => "`name` has a NUL in it, and no symbol does",
        Some(Lit::Str(_)) | None => return true,
        Some(_) => "`name` takes a string",
    };
    out.error(At::of(name), fault);
    false
}
