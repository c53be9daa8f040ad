//! `const NAME: Plan;` becomes a plan for many kernels.

use super::shared::Job;
use crate::check::launch;
use crate::emit::{hover, plan};
use crate::parse::{At, peeled_type, shape};
use crate::resolve::{Folder, Setup};
use launch_config_arch::check::Usage;
use proc_macro2::TokenStream;
use quote::quote;
use syn::{ItemConst, Type};

/// The checks go into the value, since no item can stand beside an associated constant.
pub fn expand(constant: &ItemConst, Job { mut context, mut found, shared }: Job<'_>) -> TokenStream {
    let ItemConst { attrs, vis, ident, ty, .. } = constant;
    context.attr.refuse_signature_keys(&mut found);
    let folder = Folder { around: &context.around, params: &[], declared: &|_| None };
    let setup = Setup::new(&context.attr, ident, &folder, &mut found);
    // A constant's `config` asks for the attribute's shared memory. The macro cannot see whether the code that uses
    // it opts in.
    let usage = Usage { configures: true, opts_in: true, ..Usage::default() };
    let deferred = launch::attribute(&setup, usage, &mut found);

    let could_be_plan = matches!(peeled_type(ty), Type::Path(_) | Type::Macro(_)) && shape::of(ty).is_none();
    if !could_be_plan {
        found.error(At::of(ty), "the type of this constant must be `Plan`");
    }
    let lc = &setup.lc;
    let ty = if could_be_plan { quote!(#ty) } else { quote!(#lc::Plan) };
    let docs = hover::docs("A launch plan:", &hover::report(&setup));
    let checks = shared.checks(&context.conditions, found, &deferred).under(&[]);
    let (outermost, plan) = (shared.take_outermost(), plan::plan(&setup, "", false));
    quote!(#(#attrs)* #docs #vis const #ident: #ty = { #outermost #checks #plan };)
}
