//! An inner `#[launch_config]` refines the one around it.

use super::leaf::Around;
use crate::parse::{At, Attr, Diagnostics, conditions};
use proc_macro2::{TokenStream, TokenTree};
use syn::{Attribute, Meta, Path};

pub const NAME: &str = "launch_config";

/// What an item gets from the attributes and the items around it.
#[derive(Clone, Default)]
pub struct Context {
    pub attr: Attr,
    pub around: Around,
    /// Whether the item has an attribute of its own, and so must have something to check.
    pub is_direct: bool,
    /// The `cfg`s and `allow`s of the item and of those around it.
    pub conditions: Vec<Attribute>,
}

impl Context {
    /// Takes the attributes of this macro out of `attrs`, and refines the context with them. Returns the paths
    /// by which they were named.
    pub fn enter(&mut self, attrs: &mut Vec<Attribute>, out: &mut Diagnostics) -> Vec<Path> {
        let mut paths = Vec::new();
        for attr in attrs.extract_if(.., |attr| is_ours(attr)) {
            paths.push(attr.path().clone());
            if let Meta::NameValue(pair) = &attr.meta {
                out.error(At::of(pair), "expected keys in parentheses, as in `#[launch_config(regs = 64)]`");
            }
            let args = if let Meta::List(list) = attr.meta { list.tokens } else { TokenStream::new() };
            self.attr = std::mem::take(&mut self.attr).refined_by(Attr::parse(args, out));
            self.is_direct = true;
        }
        self.conditions.extend(conditions(attrs));
        paths
    }

    /// The context of a member of this item, or of an item in its body.
    pub fn of_members(&self) -> Context {
        let around = Around { has_plan: self.around.has_plan, ..Around::default() };
        Context { around, is_direct: false, ..self.clone() }
    }
}

pub fn is_ours(attr: &Attribute) -> bool {
    attr.path().segments.last().is_some_and(|last| last.ident == NAME)
}

/// Whether this is a `cfg_attr` with an attribute of this macro in it.
pub fn is_conditional(attr: &Attribute) -> bool {
    let is_name = |token| matches!(token, TokenTree::Ident(ident) if ident == NAME);
    matches!(&attr.meta, Meta::List(list) if list.path.is_ident("cfg_attr") && list.tokens.clone().into_iter().any(is_name))
}
