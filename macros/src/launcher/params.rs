//! A kernel's parameters: what the caller passes, what the kernel receives, and whether that fits it.

use crate::names::Around;
use crate::output::{At, Output};
use crate::setup::Setup;
use crate::step::{peeled_type, primitive_size};
use launch_config_arch::check::params::{self, Layout, POINTER};
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{FnArg, GenericArgument, Ident, Pat, PathArguments, Signature, Type};

pub struct Param {
    pub name: Ident,
    kind: Kind,
    /// Its type.
    at: At,
}

enum Kind {
    Value(Type),
    Buffer { element: Type, is_mut: bool, is_optional: bool },
    Pointer(Type),
}

pub fn parse(sig: &Signature, out: &mut Output) -> Vec<Param> {
    let mut params = Vec::new();
    for (index, input) in sig.inputs.iter().enumerate() {
        let FnArg::Typed(input) = input else { continue };
        for attr in input.attrs.iter().filter(|attr| !attr.path().is_ident("allow")) {
            out.error(
                At::of(attr),
                "a kernel's parameter takes no attribute; for a `cfg`, write two signatures",
            );
        }
        let name = match &*input.pat {
            Pat::Ident(pat) => pat.ident.clone(),
            pat => {
                if !matches!(pat, Pat::Wild(_)) {
                    out.error(At::of(pat), "a kernel's parameter needs a plain name");
                }
                Ident::new(&format!("arg{index}"), Span::mixed_site())
            }
        };
        let at = At::of(&input.ty);
        let kind = kind(&input.ty).unwrap_or_else(|message| {
            out.error(at, message);
            Kind::Pointer(Type::Verbatim(quote!(())))
        });
        params.push(Param { name, kind, at });
    }
    params
}

fn kind(ty: &Type) -> Result<Kind, &'static str> {
    let (inner, is_optional) = optional(ty).map_or((ty, false), |inner| (inner, true));
    match peeled_type(inner) {
        Type::Reference(reference) => match peeled_type(&reference.elem) {
            Type::Slice(slice) => Ok(Kind::Buffer {
                element: (*slice.elem).clone(),
                is_mut: reference.mutability.is_some(),
                is_optional,
            }),
            _ => Err("write a device buffer as `&[T]` or `&mut [T]`, and anything else by value"),
        },
        _ if is_optional => Err("only a buffer can be optional: `Option<&[T]>` or `Option<&mut [T]>`"),
        Type::Ptr(pointer) => Ok(Kind::Pointer((*pointer.elem).clone())),
        Type::Slice(_) => Err("write a device buffer as `&[T]` or `&mut [T]`"),
        Type::ImplTrait(_) | Type::TraitObject(_) | Type::Infer(_) => {
            Err("a kernel's parameter needs one exact type; name it, or make it generic")
        }
        _ => Ok(Kind::Value(ty.clone())),
    }
}

/// The `T` of `Option<T>`.
fn optional(ty: &Type) -> Option<&Type> {
    let Type::Path(path) = peeled_type(ty) else { return None };
    let last = path.path.segments.last().filter(|last| last.ident == "Option")?;
    let PathArguments::AngleBracketed(generics) = &last.arguments else { return None };
    if let GenericArgument::Type(inner) = generics.args.first()? { Some(inner) } else { None }
}

impl Param {
    pub fn value_type(&self) -> Option<&Type> {
        if let Kind::Value(ty) = &self.kind { Some(ty) } else { None }
    }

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

    fn known_layout(&self) -> Option<Layout> {
        self.value_type().map_or(Some(POINTER), |ty| primitive_size(ty).map(|bytes| (bytes, bytes)))
    }

    pub fn layout(&self, lc: &TokenStream) -> TokenStream {
        match (self.known_layout(), self.value_type()) {
            (Some((size, align)), _) => quote!((#size, #align)),
            (None, ty) => quote!(#lc::layout_of::<#ty>()),
        }
    }
}

/// Checks the parameters against those in the kernel's file, and against the limit on their size.
pub fn check(params: &[Param], kernel: &Ident, setup: &Setup, around: &Around, out: &mut Output) {
    let lc = &setup.private;
    let sizes = setup.file.as_ref().and_then(|file| file.param_sizes.as_deref());
    if let Some(fault) = sizes.and_then(|sizes| params::count_fault(params.len(), sizes.len())) {
        return out.error(kernel.span(), fault);
    }
    // Only the compiler knows the size of a type that is not a number.
    let defer = |fault: TokenStream, at: At, is_generic: bool, out: &mut Output| {
        let function = Ident::new("__refuse", at.start);
        let call = quote_spanned!(at.end=> #function(#fault));
        let block = quote!({ use #lc::{self as __lc, refuse as __refuse}; #call });
        if is_generic {
            out.statement(quote!(const #block;))
        } else {
            out.item(quote!(const _: () = #block;))
        }
    };
    let is_generic = |param: &Param| param.value_type().is_some_and(|ty| around.is_generic(ty));
    for (index, (param, &expected)) in params.iter().zip(sizes.unwrap_or_default()).enumerate() {
        let (expected, layout) = (expected as usize, param.layout(lc));
        match param.known_layout() {
            Some((size, _)) => params::size_fault(index, size, expected)
                .into_iter()
                .for_each(|fault| out.error(param.at, fault)),
            None => defer(
                quote!(__lc::size_fault(#index, #layout.0, #expected)),
                param.at,
                is_generic(param),
                out,
            ),
        }
    }
    match params.iter().map(Param::known_layout).collect::<Option<Vec<_>>>() {
        Some(layouts) => params::total_fault(&setup.targets, &layouts)
            .into_iter()
            .for_each(|fault| out.error(kernel.span(), fault)),
        // Parameters of the kernel's own sizes have passed ptxas.
        None if sizes.is_some() => {}
        None => {
            let (targets, layouts) = (setup.targets_code(), params.iter().map(|param| param.layout(lc)));
            defer(
                quote!(__lc::total_fault(&#targets, &[#(#layouts),*])),
                kernel.span().into(),
                params.iter().any(is_generic),
                out,
            );
        }
    }
}
