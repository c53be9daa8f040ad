//! An attribute's values, worked out for one item.

mod entry;
#[cfg(feature = "from-file")]
mod file;
mod string;
mod targets;
mod values;

pub use entry::{Axes, Entry, entries_code, with_numbers};
pub use values::Folder;

use crate::attr::Attr;
use crate::num::{Stage, variant};
use crate::output::{At, Output};
use launch_config_arch::check::{Case, Compiled, Key, Level, Lint, Target};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Expr, Ident, Lit};

pub struct Setup {
    /// Empty after an error.
    pub targets: Vec<Target>,
    /// What to blame when no written key is at fault.
    pub targets_at: At,
    pub entries: Vec<Entry>,
    pub levels: Vec<(Lint, Level)>,
    pub cap: Level,
    /// The path of the runtime's `__private` module.
    pub private: TokenStream,
    /// The kernel's symbol as a constant expression, if the attribute or the file gives it.
    pub name: Option<TokenStream>,
    name_needs_late: bool,
    pub file: Option<FromFile>,
}

/// What `from` has found, beside the targets' resources.
pub struct FromFile {
    pub param_sizes: Option<Vec<u32>>,
    /// An expression for the file's bytes, if they were asked for and the driver can load them.
    pub bytes: Option<TokenStream>,
}

/// The item that an attribute is on.
pub struct Subject<'a> {
    pub ident: &'a Ident,
    #[cfg_attr(not(feature = "from-file"), expect(dead_code))]
    pub is_signature: bool,
}

impl Setup {
    pub fn new(attr: &Attr, subject: &Subject<'_>, folder: &Folder<'_>, out: &mut Output) -> Setup {
        let errors = out.errors;
        let krate = attr.crate_path(out);
        // A key that a whole module shares would not tell which kernel is meant.
        let targets = ["from", "gpu", "cc"]
            .into_iter()
            .find_map(|name| attr.get(name))
            .filter(|setting| setting.depth == 0);
        let targets_at = targets.and_then(|setting| setting.value.as_ref());
        let mut setup = Setup {
            targets: Vec::new(),
            targets_at: targets_at.map_or(subject.ident.span().into(), At::of),
            entries: attr.settings.iter().filter_map(|setting| folder.entry(setting, out)).collect(),
            levels: attr.levels.clone(),
            cap: lint_cap(out),
            private: quote!(#krate::__private),
            name: None,
            name_needs_late: false,
            file: None,
        };
        setup.read_name(attr, folder, out);
        setup.find_targets(attr, subject, out);
        if attr.is_broken || out.errors > errors {
            setup.cap = Level::Allow;
        }
        setup
    }

    fn read_name(&mut self, attr: &Attr, folder: &Folder<'_>, out: &mut Output) {
        let Some((setting, value)) = attr.get("name").zip(attr.value("name")) else { return };
        let fault = match crate::step::peeled(value) {
            Expr::Lit(literal) => match &literal.lit {
                Lit::Str(name) if name.value().is_empty() => Some("`name` is empty"),
                Lit::Str(name) if name.value().contains('\0') => {
                    Some("`name` has a NUL in it, and no symbol does")
                }
                Lit::Str(_) => None,
                _ => Some("`name` takes a string"),
            },
            _ => None,
        };
        let leaf = folder.leaf(value, setting.depth);
        self.name_needs_late = !leaf.is_early();
        self.name = Some(if fault.is_some() { quote!("") } else { leaf.code() });
        fault.into_iter().for_each(|fault| out.error(At::of(value), fault));
    }

    pub fn entry(&self, key: Key) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.key == key)
    }

    /// Whether a `const` item may be unable to see one of the values.
    pub fn needs_late(&self) -> bool {
        self.name_needs_late || self.entries.iter().flat_map(Entry::named).any(|named| named.needs_late)
    }

    /// A constant expression of type `Plan`.
    pub fn plan(&self, default_name: &str) -> TokenStream {
        let name = self.name.clone().unwrap_or_else(|| default_name.to_token_stream());
        let entries = entries_code(self.entries.iter().filter(|entry| entry.key != Key::Work), Stage::Late);
        let (private, targets) = (&self.private, self.targets_code());
        let block = with_numbers(&self.entries, |entries| {
            let planned = Case::new(&self.targets, entries).planned();
            (planned.spec().knows_kernel() && !self.targets.is_empty()).then(|| planned.block())
        });
        let block = block.unwrap_or_default();
        // A `const` item keeps the result of a call alive by itself, but an inline `const` does not.
        let targets = if self.needs_late() { quote!(const { &#targets }) } else { quote!(&#targets) };
        quote!({ use #private as __lc; __lc::plan(#name, #targets, &#entries, [#(#block),*]) })
    }

    /// An array of `Target`.
    pub fn targets_code(&self) -> TokenStream {
        let targets = self.targets.iter().map(|target| {
            let (row, suffix) = (target.row(), variant(target.cc.suffix()));
            let compiled = target.compiled.iter().map(compiled_code);
            quote!(__lc::Target::of_row(#row, __lc::Suffix::#suffix) #(.with(#compiled))*)
        });
        quote!([#(#targets),*])
    }
}

pub fn lint_cap(out: &mut Output) -> Level {
    let value = std::env::var_os("LAUNCH_CONFIG_LINTS").unwrap_or_default();
    Level::parse_cap(&value.to_string_lossy()).unwrap_or_else(|message| {
        out.error(Span::call_site(), message);
        Level::Allow
    })
}

fn compiled_code(compiled: &Compiled) -> TokenStream {
    fn option(value: Option<impl ToTokens>) -> TokenStream {
        value.map_or(
            quote!(::core::option::Option::None),
            |value| quote!(::core::option::Option::Some(#value)),
        )
    }
    let Compiled {
        regs,
        static_smem,
        barriers,
        max_threads,
        required_block,
        required_cluster,
        spills,
        stack_bytes,
    } = *compiled;
    let [regs, barriers, max_threads, stack_bytes] = [regs, barriers, max_threads, stack_bytes].map(option);
    let [block, cluster] =
        [required_block, required_cluster].map(|dims| option(dims.map(|dims| quote!([#(#dims),*]))));
    quote!(__lc::Compiled {
        regs: #regs, static_smem: #static_smem, barriers: #barriers, max_threads: #max_threads,
        required_block: #block, required_cluster: #cluster, spills: #spills, stack_bytes: #stack_bytes,
    })
}
