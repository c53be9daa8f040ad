//! What the members of one annotated item share while it is expanded. Nothing here outlives that expansion.

use crate::check::launch::Check;
use crate::emit::deferred::Checks;
use crate::emit::diagnostics::{self, bytes};
use crate::parse::{At, Diagnostic, Diagnostics, Input};
use crate::resolve::Context;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::mem::take;
use std::path::{Path, PathBuf};
use syn::{Attribute, Ident, Item};

/// One item to expand: its context, and what is wrong with its own attributes.
pub struct Job<'a> {
    pub context: Context,
    pub found: Diagnostics,
    pub shared: &'a mut Shared,
}

impl<'a> Job<'a> {
    pub fn new(context: Context, shared: &'a mut Shared) -> Self {
        Job { context, found: Diagnostics::default(), shared }
    }

    /// A job with the same context, for one of several members.
    pub fn fork(&mut self) -> Job<'_> {
        Job::new(self.context.clone(), self.shared)
    }
}

#[derive(Default)]
pub struct Shared {
    /// Members share an attribute, and sites share a `let`, so the same thing can be found many times.
    said: HashSet<(Vec<[usize; 4]>, String)>,
    /// Items that must not fall under the `cfg` of a member.
    outermost: TokenStream,
    /// Items that must follow the current item, or the `impl` that it is a member of.
    pub after: TokenStream,
    inputs: BTreeSet<Input>,
    /// The files that launchers embed. `include_bytes!` is slow for a large one, so a module has one for all.
    embedded: BTreeMap<PathBuf, Ident>,
    /// How deep the current item is inside the annotated one.
    pub nesting: usize,
    /// How many of those items are modules, if the attribute is on a module.
    pub modules: Option<usize>,
}

impl Shared {
    /// Whether this finding is new: not yet reported at these places, under the same `cfg`s and `allow`s.
    fn is_new(&mut self, conditions: &[Attribute], places: &[At], what: &str) -> bool {
        let places = places.iter().map(|at| at.place()).collect::<Option<_>>();
        places.is_none_or(|places| self.said.insert((places, format!("{}{what}", quote!(#(#conditions)*)))))
    }

    /// The code for those of the diagnostics and deferred checks that are new. The inputs wait for `take_outermost`.
    pub fn checks(&mut self, conditions: &[Attribute], found: Diagnostics, deferred: &[Check<'_>]) -> Checks {
        self.inputs.extend(found.inputs);
        // The compiler drops a repeated error by itself. It keeps a warning, whose text has the function's name.
        let new = found.list.iter().filter(|diagnostic| match diagnostic {
            Diagnostic::Warning(at, _, message) => self.is_new(conditions, &[*at], message),
            _ => true,
        });
        let mut checks = Checks { items: new.map(diagnostics::diagnostic).collect(), ..Checks::default() };
        for each in deferred {
            checks.add(each, &mut |places, what| self.is_new(conditions, places, what));
        }
        checks
    }

    pub fn report_outermost(&mut self, found: Diagnostics) {
        let items = self.checks(&[], found, &[]).items;
        self.outermost.extend(items);
    }

    /// Takes the items that go beside the annotated item itself. For a member of it, there are none.
    pub fn take_outermost(&mut self) -> TokenStream {
        if self.nesting > 0 {
            return TokenStream::new();
        }
        let mut items = take(&mut self.outermost);
        items.extend(diagnostics::inputs(take(&mut self.inputs)));
        items
    }

    /// An expression for the bytes of a file. That tracks the file too.
    pub fn embed(&mut self, path: &Path) -> TokenStream {
        let Some(modules) = self.modules else {
            if self.nesting == 0 {
                self.inputs.remove(&Input::File(path.into()));
            }
            return bytes(path);
        };
        let name = format_ident!("__EMBEDDED_{}", self.embedded.len());
        let (name, parents) =
            (self.embedded.entry(path.into()).or_insert(name), (1..modules).map(|_| quote!(super::)));
        quote!(self::#(#parents)* #name)
    }

    /// The statics that `embed` has referred to, for the annotated module.
    pub fn take_embedded(&mut self) -> Vec<Item> {
        let item = |(path, name): (PathBuf, Ident)| {
            let bytes = bytes(&path);
            self.inputs.remove(&Input::File(path));
            Item::Verbatim(quote!(static #name: &[u8] = #bytes;))
        };
        take(&mut self.embedded).into_iter().map(item).collect()
    }
}
