//! A kernel's parameters: what the caller passes, and what the kernel receives.

use crate::parse::{Kind, Param, last_segment, peeled_type};
use crate::resolve::Typed;
use proc_macro2::{Literal, TokenStream};
use quote::quote;
use syn::{Path, Type};

impl Param {
    /// What the caller passes.
    pub fn declaration(&self, lc: &Path) -> TokenStream {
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

    /// What the kernel receives, as a `Source`. `typed` is this parameter in each kernel of the family.
    pub fn argument(&self, typed: &[&Typed], lc: &Path) -> TokenStream {
        let name = &self.name;
        let source = match &self.kind {
            Kind::Value(ty) if is_tensor_map(ty) || typed.iter().any(|typed| typed.is_tensor_map) => {
                quote!(#lc::tensor_map(&#name))
            }
            Kind::Value(_) if self.is_number() => quote!(#lc::value(&#name)),
            // With the type spelt out, a missing `DeviceRepr` is an error at the user's type.
            Kind::Value(ty) => quote!(#lc::value::<#ty>(&#name)),
            Kind::Pointer(pointee) => quote!(#lc::pointer::<#pointee>(&#name)),
            Kind::Buffer { is_mut, is_optional, .. } => match (is_optional, is_mut) {
                (false, false) => quote!(#lc::read(#name)),
                (false, true) => quote!(#lc::write(#name)),
                (true, false) => quote!(#lc::read_or_null(&#name)),
                (true, true) => quote!(#lc::write_or_null(&mut { #name })),
            },
        };
        // In a family, an address is refused only if no member could take it.
        match typed.iter().map(|typed| typed.pointee_align).min().flatten() {
            Some(align @ 2..) if self.value_type().is_none() => quote!(#source.aligned(#align)),
            _ => source,
        }
    }

    pub fn layout(&self, lc: &Path) -> TokenStream {
        match (self.known_layout(), self.value_type()) {
            (Some((size, align)), _) => {
                let [size, align] = [size, align].map(Literal::usize_unsuffixed);
                quote!((#size, #align))
            }
            (None, ty) => quote!(#lc::layout_of::<#ty>()),
        }
    }
}

/// Whether the type is spelled as cudarc's `CUtensorMap`, or as an array of them.
fn is_tensor_map(ty: &Type) -> bool {
    match peeled_type(ty) {
        Type::Array(array) => is_tensor_map(&array.elem),
        ty => {
            last_segment(ty).is_some_and(|last| last.ident == "CUtensorMap" || last.ident == "CUtensorMap_st")
        }
    }
}
