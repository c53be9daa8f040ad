//! A kernel's parameters: what the caller passes, what the kernel receives, and the checks of their sizes.

use super::deferred::Checks;
use super::plan;
use crate::check::params::DeferredParam;
use crate::parse::signature::{Kernel, Kind, Param};
use crate::resolve::names::Around;
use crate::resolve::setup::Setup;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{quote, quote_spanned};

impl Param {
    /// What the caller passes.
    pub fn declaration(&self, lc: &TokenStream) -> TokenStream {
        let name = &self.name;
        match &self.kind {
            Kind::Value(ty) => quote!(#name: #ty,),
            Kind::Pointer(_) => quote!(#name: #lc::CUdeviceptr,),
            Kind::Buffer { element, is_mut, is_optional } => match (is_optional, is_mut) {
                (false, false) => quote!(#name: &impl #lc::DevicePtr<#element>,),
                (false, true) => quote!(#name: &mut impl #lc::DevicePtrMut<#element>,),
                (true, false) => quote!(#name: ::core::option::Option<&dyn #lc::DevicePtr<#element>>,),
                (true, true) => quote!(#name: ::core::option::Option<&mut dyn #lc::DevicePtrMut<#element>>,),
            },
        }
    }

    /// What the kernel receives, as a `Source`.
    pub fn argument(&self, lc: &TokenStream) -> TokenStream {
        let name = &self.name;
        match &self.kind {
            // With the type spelt out, a missing `DeviceRepr` is an error at the user's type.
            Kind::Value(ty) => quote!(#lc::value::<#ty>(&#name)),
            Kind::Pointer(pointee) => quote!(#lc::pointer::<#pointee>(&#name)),
            Kind::Buffer { is_mut, is_optional, .. } => match (is_optional, is_mut) {
                (false, false) => quote!(#lc::read(#name)),
                (false, true) => quote!(#lc::write(#name)),
                (true, false) => quote!(#lc::read_or_null(#name)),
                (true, true) => quote!(#lc::write_or_null(#name)),
            },
        }
    }

    pub fn layout(&self, lc: &TokenStream) -> TokenStream {
        match (self.known_layout(), self.value_type()) {
            (Some((size, align)), _) => {
                let [size, align] = [size, align].map(Literal::usize_unsuffixed);
                quote!((#size, #align))
            }
            (None, ty) => quote!(#lc::layout_of::<#ty>()),
        }
    }
}

impl Checks {
    pub fn add_param(&mut self, deferred: &DeferredParam, kernel: &Kernel, setup: &Setup, around: &Around) {
        let lc = plan::private(setup);
        let (fault, at, params) = match *deferred {
            DeferredParam::Size(index, expected) => {
                let layout = kernel.params[index].layout(&lc);
                (
                    quote!(__lc::size_fault(#index, #layout.0, #expected)),
                    kernel.params[index].at,
                    &kernel.params[index..=index],
                )
            }
            DeferredParam::Total => {
                let (targets, layouts) =
                    (plan::targets(setup), kernel.params.iter().map(|param| param.layout(&lc)));
                (
                    quote!(__lc::total_fault(&#targets, &[#(#layouts),*])),
                    kernel.ident.span().into(),
                    &kernel.params[..],
                )
            }
        };
        let function = Ident::new("__refuse", at.start);
        let call = quote_spanned!(at.end=> #function(#fault));
        let block = quote!({ use #lc::{self as __lc, refuse as __refuse}; #call });
        if params.iter().filter_map(Param::value_type).any(|ty| around.is_generic(ty)) {
            self.statements.extend(quote!(const #block;))
        } else {
            self.items.extend(quote!(const _: () = #block;))
        }
    }
}
