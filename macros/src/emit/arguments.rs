//! A kernel's parameters: what the caller passes, and what the kernel receives.

use crate::parse::signature::{Kind, Param};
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
