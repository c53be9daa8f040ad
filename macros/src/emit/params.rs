//! A kernel's parameters: what the caller passes, what the kernel receives, and the checks of their sizes.

use super::deferred::Checks;
use super::{plan, types};
use crate::check::params::DeferredParam;
use crate::parse::signature::{Kernel, Kind, Param};
use crate::resolve::names::Around;
use crate::resolve::setup::Setup;
use proc_macro2::{Literal, TokenStream};
use quote::quote;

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
        let refuse = |at, fault| {
            let call = types::call_at("__refuse", at, fault);
            quote!(use #lc::{self as __lc, refuse as __refuse}; #call)
        };
        let is_generic = |param: &Param| param.value_type().is_some_and(|ty| around.is_generic(ty));
        let (code, is_generic) = match deferred {
            DeferredParam::Size(index, param, expected) => {
                let layout = param.layout(&lc);
                (refuse(param.at, quote!(__lc::size_fault(#index, #layout.0, #expected))), is_generic(param))
            }
            DeferredParam::Type(check) => {
                let is_generic = around.is_generic(&check.ty);
                (types::parameter(check, &setup.lint_levels(), is_generic, &lc), is_generic)
            }
            DeferredParam::Total => {
                let (targets, layouts) =
                    (plan::targets(&setup.targets), kernel.params.iter().map(|param| param.layout(&lc)));
                let fault = quote!(__lc::total_fault(&#targets, &[#(#layouts),*]));
                (refuse(kernel.ident.span().into(), fault), kernel.params.iter().any(is_generic))
            }
        };
        if is_generic {
            self.statements.extend(quote!(const { #code };))
        } else {
            self.items.extend(quote!(const _: () = { #code };))
        }
    }
}
