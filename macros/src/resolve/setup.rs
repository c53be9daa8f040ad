//! An attribute's values, worked out for one item.

use super::entry::Entry;
use super::facts::Facts;
#[cfg(feature = "from-file")]
use super::file::read as read_file;
use super::names::Leaf;
use super::string::Input;
use super::targets;
use super::values::Folder;
use crate::parse::attr::Attr;
use crate::parse::diagnostics::{At, Diagnostics};
use crate::parse::step::peeled;
use launch_config_arch::check::{Key, Level, Lint, Target};
use proc_macro2::{Span, TokenStream};
use syn::{Expr, Ident, Lit};

pub struct Setup {
    /// Empty after an error.
    pub targets: Vec<Target>,
    /// What to blame when no written key is at fault.
    pub targets_at: At,
    pub entries: Vec<Entry>,
    pub levels: Vec<(Lint, Level)>,
    pub cap: Level,
    /// The path of the runtime crate.
    pub krate: TokenStream,
    /// The value of `name`, where it is written and valid.
    pub name: Option<Leaf>,
    pub facts: Option<Facts>,
    pub inputs: Vec<Input>,
}

impl Setup {
    /// `item` is the name of what the attribute is on.
    pub fn new(attr: &Attr, item: &Ident, folder: &Folder<'_>, out: &mut Diagnostics) -> Setup {
        let (errors, mut inputs) = (out.errors(), Vec::new());
        let krate = attr.crate_path(out);
        let mut entries = attr.settings.iter().filter_map(|setting| folder.entry(setting, out)).collect();
        let (cap, name) = (lint_cap(out), name(attr, folder, out));

        let errors_before_targets = out.errors();
        let mut targets = targets::resolve(attr, &mut entries, &mut inputs, out);
        let has_lost_targets = targets.is_empty() && attr.get("cc").or(attr.get("gpu")).is_some();
        let from = attr.value("from").filter(|_| !has_lost_targets);
        let facts = from.and_then(|from| read_file(from, attr, item, &targets, &mut inputs, out));
        match &facts {
            _ if out.errors() > errors_before_targets => targets.clear(),
            Some(facts) => targets.clone_from(&facts.targets),
            None => {}
        }

        // A key that a whole module shares would not tell which kernel is meant.
        let own_key =
            ["from", "gpu", "cc"].into_iter().find_map(|name| attr.get(name)).filter(|key| key.depth == 0);
        Setup {
            targets,
            targets_at: own_key.and_then(|key| key.value.as_ref()).map_or(item.span().into(), At::of),
            entries,
            levels: attr.levels.clone(),
            cap: if attr.is_broken || out.errors() > errors { Level::Allow } else { cap },
            krate,
            name,
            facts,
            inputs,
        }
    }

    pub fn entry(&self, key: Key) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.key == key)
    }

    /// Whether a `const` item may be unable to see one of the values.
    pub fn needs_late(&self) -> bool {
        let name = self.name.iter().filter(|_| self.facts.is_none());
        self.entries.iter().flat_map(Entry::leaves).chain(name).any(|leaf| !leaf.is_early())
    }
}

fn name(attr: &Attr, folder: &Folder<'_>, out: &mut Diagnostics) -> Option<Leaf> {
    let (setting, value) = attr.get("name").zip(attr.value("name"))?;
    let fault = match peeled(value) {
        Expr::Lit(syn::ExprLit { lit: Lit::Str(name), .. }) if name.value().is_empty() => "`name` is empty",
        Expr::Lit(syn::ExprLit { lit: Lit::Str(name), .. }) if name.value().contains('\0') => {
            "`name` has a NUL in it, and no symbol does"
        }
        Expr::Lit(literal) if !matches!(literal.lit, Lit::Str(_)) => "`name` takes a string",
        _ => return Some(folder.leaf(value, setting.depth)),
    };
    out.error(At::of(value), fault);
    None
}

/// The highest level that the environment lets a lint have.
pub fn lint_cap(out: &mut Diagnostics) -> Level {
    let value = std::env::var_os(Level::VARIABLE).unwrap_or_default();
    Level::parse_cap(&value.to_string_lossy()).unwrap_or_else(|message| {
        out.error(Span::call_site(), message);
        Level::Allow
    })
}

#[cfg(not(feature = "from-file"))]
fn read_file(
    from: &Expr,
    _: &Attr,
    _: &Ident,
    _: &[Target],
    _: &mut Vec<Input>,
    out: &mut Diagnostics,
) -> Option<Facts> {
    out.error(At::of(from), "`from` needs the `from-file` feature of launch-config");
    None
}
