//! The kernels that a function launches through `args!`. Each config is judged against its own launch's kernel.

use crate::body::found::Body;
use crate::parse::attr::Attr;
use crate::parse::call::Call;
use crate::parse::diagnostics::Diagnostics;
use crate::parse::shape::spelled;
use crate::parse::step::elements;
use crate::resolve::from;
use crate::resolve::setup::Setup;
use crate::resolve::values::Folder;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use std::collections::HashSet;
use syn::{Expr, Ident};

pub struct Kernels {
    /// For each `args!`, its kernels' setup. `None` where `args!` itself reports that they cannot be found.
    of_call: Vec<Option<Setup>>,
    /// For each `args!`, the options that it has or takes from the attribute.
    pub options: Vec<Attr>,
    /// Whether the calls name different kernels.
    pub are_several: bool,
}

fn setup(
    attr: &Attr,
    from: &TokenStream,
    names: &[&Expr],
    item: &Ident,
    folder: &Folder<'_>,
    out: &mut Diagnostics,
) -> Setup {
    let name = if let [name] = names { quote!(#name) } else { quote!([#(#names),*]) };
    Setup::new(
        &attr.clone().refined_by(Attr::parse(quote!(from = #from, name = #name), out)),
        item,
        folder,
        out,
    )
}

/// What `from` is for a call with these options.
fn file(call: &Call, options: &Attr) -> TokenStream {
    options
        .value("from")
        .map_or(quote_spanned!(call.kernel_at.start=> "launch-config.lock"), Expr::to_token_stream)
}

impl Kernels {
    pub fn new(
        body: &Body,
        attr: &Attr,
        item: &Ident,
        folder: &Folder<'_>,
        out: &mut Diagnostics,
    ) -> Kernels {
        let (mut of_call, mut options) = (Vec::new(), Vec::new());
        for (call, _) in &body.calls {
            let is_in = |file: Option<&Expr>| {
                let (inputs, ignored) = (&mut Vec::new(), &mut Diagnostics::default());
                super::call::names(call, inputs, ignored)
                    .and_then(|names| from::lookup(file, &names, inputs, ignored))
                    .is_some()
            };
            // The attribute's `from` may be one source, and the kernel may be in another.
            let mut inherited = attr.clone();
            let keeps_from = is_in(attr.value("from")) || !is_in(None);
            inherited
                .settings
                .retain(|own| own.key.name == "crate" || (own.key.name == "from" && keeps_from));
            let own = inherited.refined_by(call.options.clone());
            let names = Vec::from_iter(&call.names);
            of_call.push(
                is_in(own.value("from")).then(|| setup(attr, &file(call, &own), &names, item, folder, out)),
            );
            options.push(own);
        }
        let symbols = |setup: &Setup| setup.facts.as_ref().map(|facts| facts.symbols.clone());
        let mut all = of_call.iter().flatten().map(symbols);
        Kernels {
            are_several: all.next().is_some_and(|first| all.any(|other| other != first)),
            of_call,
            options,
        }
    }

    /// One setup for all the kernels of `args!` and for the attribute's own `name`, so that `PLAN` suits them all.
    /// `None` if the function has no `args!`.
    pub fn together(
        &self,
        body: &Body,
        attr: &Attr,
        item: &Ident,
        folder: &Folder<'_>,
        out: &mut Diagnostics,
    ) -> Option<Setup> {
        let files =
            Vec::from_iter(body.calls.iter().zip(&self.options).map(|((call, _), own)| file(call, own)));
        let is_one_file = files.iter().all(|file| file.to_string() == files[0].to_string());
        let file =
            if is_one_file { files.first()?.clone() } else { file(&body.calls[0].0, &Attr::default()) };
        let written = attr.value("name").into_iter().flat_map(|name| elements(name).unwrap_or(vec![name]));
        let mut names = Vec::from_iter(written.chain(body.calls.iter().flat_map(|(call, _)| &call.names)));
        let mut seen = HashSet::new();
        names.retain(|name| seen.insert(spelled(name)));
        // The kernels need not suit one plan unless the function asks `PLAN` for a config.
        let is_needed = body.plan_uses > body.plan_checks && self.of_call.iter().all(Option::is_some);
        let mut found = Diagnostics::default();
        let together = setup(attr, &file, &names, item, folder, &mut found);
        match self.of_call.iter().flatten().next() {
            Some(first) if found.errors() > 0 && !is_needed => return Some(first.clone()),
            _ if is_needed => out.0.extend(found.0),
            _ => {}
        }
        Some(together)
    }

    /// The setups of the kernels that the config of this site is launched with.
    pub fn of_site(&self, body: &Body, site: usize) -> Vec<&Setup> {
        let builders = body.builders.iter().filter(|builder| builder.sites.contains(&site));
        builders.flat_map(|builder| &builder.calls).filter_map(|&call| self.of_call[call].as_ref()).collect()
    }

    pub fn setups(&self) -> impl Iterator<Item = &Setup> {
        self.of_call.iter().flatten()
    }
}
