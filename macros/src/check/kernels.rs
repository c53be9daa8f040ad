//! Finds the kernels of a function: those of its `args!`, or else the one that the attribute names.

use crate::parse::shape::spelled;
use crate::parse::{Attr, Call, Diagnostics, each_name};
use crate::resolve::{Folder, Setup, from};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use std::collections::HashSet;
use syn::{Expr, Ident};

/// A function, with all that its setups are made from.
pub struct Finder<'a> {
    pub attr: &'a Attr,
    pub item: &'a Ident,
    pub folder: &'a Folder<'a>,
}

/// `from`, or else the package's lock.
fn file(call: &Call, from: Option<&Expr>) -> TokenStream {
    from.map_or(quote_spanned!(call.kernel_at.start=> "launch-config.lock"), Expr::to_token_stream)
}

impl Finder<'_> {
    /// The setup of the attribute with these keys in place of its own, and what is wrong with it.
    fn setup(&self, attr: &Attr, keys: TokenStream) -> (Setup, Diagnostics) {
        let mut found = Diagnostics::default();
        let attr = attr.clone().refined_by(Attr::parse(keys, &mut found));
        (Setup::new(&attr, self.item, self.folder, &mut found), found)
    }

    fn with_names(&self, from: TokenStream, names: &[Expr]) -> (Setup, Diagnostics) {
        let name = if let [name] = names { quote!(#name) } else { quote!([#(#names),*]) };
        self.setup(self.attr, quote!(from = #from, name = #name))
    }

    /// The call with the options that it takes from the attribute, and the setup of its kernels.
    pub fn of_call(&self, call: &Call, out: &mut Diagnostics) -> (Call, Setup) {
        let inheriting = |keys: &[&str]| {
            let mut inherited = self.attr.clone();
            inherited.settings.retain(|own| keys.contains(&own.key.name));
            let options = inherited.refined_by(call.options.clone());
            let (setup, found) = self.with_names(file(call, options.value("from")), &call.names);
            (options, setup, found)
        };
        // The attribute's `from` may be one source, and the kernel may be in another.
        let first = inheriting(&["crate", "from"]);
        let second = first.1.facts.is_none().then(|| inheriting(&["crate"]));
        let (options, setup, found) = second.filter(|second| second.1.facts.is_some()).unwrap_or(first);
        // After a mistake in the call, `args!` itself says what is wrong.
        if !call.names.is_empty() {
            out.append(found);
        }
        (Call { options, ..call.clone() }, setup)
    }

    /// One setup for all the kernels of `args!` and for the attribute's own `name`, so that `PLAN` suits them all.
    pub fn together(&self, calls: &[(Call, Setup)], asks_the_plan: bool, out: &mut Diagnostics) -> Setup {
        let written = self.attr.value("name").into_iter().flat_map(each_name);
        let (called, mut seen) = (calls.iter().flat_map(|(call, _)| call.names.clone()), HashSet::new());
        let names = Vec::from_iter(written.chain(called).filter(|name| seen.insert(spelled(name))));
        let (first, setup) = &calls[0];
        if names.len() <= 1 {
            return setup.clone();
        }
        let text = |call: &Call| spelled(&call.options.value("from"));
        let is_one_file = calls.iter().all(|(call, _)| text(call) == text(first));
        let from = file(first, first.options.value("from").filter(|_| is_one_file));
        let (together, found) = self.with_names(from, &names);
        // The kernels need not suit one plan unless the function asks `PLAN` for a config.
        if asks_the_plan {
            out.append(found);
        } else if found.errors() > 0 {
            return setup.clone();
        } else {
            out.inputs.extend(found.inputs);
        }
        together
    }

    /// The setup of a function without `args!`. With `may_be_unnamed`, the function's own name need not be a kernel's:
    /// the setup then has the targets of `from`, and no facts.
    pub fn own(&self, may_be_unnamed: bool, out: &mut Diagnostics) -> Setup {
        let (setup, found) = self.setup(self.attr, quote!());
        let (mut attr, mut read) = (self.attr.clone(), Diagnostics::default());
        let is_unnamed = may_be_unnamed && setup.facts.is_none() && attr.get("name").is_none();
        let lookup = |from| from::lookup(Some(from), vec![("*".into(), setup.targets_at)], &mut read);
        let Some(facts) = self.attr.value("from").filter(|_| is_unnamed).and_then(lookup) else {
            out.append(found);
            return setup;
        };
        attr.remove("from");
        let ccs = facts.targets.iter().map(|target| target.cc.to_string());
        let cc = attr.get("cc").or(attr.get("gpu")).is_none().then(|| quote!(cc = [#(#ccs),*],));
        // Without the kernel's figures, its occupancy is a guess.
        let (setup, found) = self.setup(&attr, quote!(#cc allow(low_occupancy, better_block)));
        out.append(found);
        out.inputs.extend(read.inputs);
        setup
    }
}
