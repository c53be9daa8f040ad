//! A kernel's signature: its parameters, and the name and generics of its launcher.

use super::diagnostics::{At, Diagnostics};
use super::shape;
use super::syntax::{last_segment, peeled_type, type_argument};
use super::tokens::substituted;
use launch_config_arch::check::params::{Layout, POINTER};
use launch_config_arch::check::types::Kind::{Bool, Float, Signed, Unsigned};
use proc_macro2::Span;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{FnArg, GenericParam, Generics, Ident, Pat, Signature, Type, TypeParamBound, WherePredicate};

const BUFFER: &str = "write a device buffer as `&[T]` or `&mut [T]`, and anything else by value";

pub struct Kernel {
    /// The function's own name.
    pub ident: Ident,
    pub launcher: Ident,
    /// Without lifetimes.
    pub generics: Generics,
    pub params: Vec<Param>,
}

impl Kernel {
    /// `None` for a method.
    pub fn parse(sig: &Signature, out: &mut Diagnostics) -> Option<Kernel> {
        if let Some(receiver) = sig.receiver() {
            let message = "a kernel takes no `self`; to check a method's launches, give it a body";
            out.error(At::of(receiver), message);
            return None;
        }
        refuse_qualifiers(sig, out);
        let (params, launcher) = (params(sig, out), struct_name(&sig.ident, out));
        let generics = without_lifetimes(&sig.generics);
        Some(Kernel { ident: sig.ident.clone(), launcher, generics, params })
    }
}

#[derive(Clone)]
pub struct Param {
    pub name: Ident,
    pub kind: Kind,
    /// Its type as it is written, and where that is.
    pub ty: Type,
    pub at: At,
}

#[derive(Clone)]
pub enum Kind {
    Value(Type),
    Buffer { element: Type, is_mut: bool, is_optional: bool },
    Pointer(Type),
}

fn params(sig: &Signature, out: &mut Diagnostics) -> Vec<Param> {
    let mut params = Vec::new();
    for (index, input) in sig.inputs.iter().enumerate() {
        let FnArg::Typed(input) = input else { continue };
        for attr in input.attrs.iter().filter(|attr| !attr.path().is_ident("allow")) {
            let message = "a kernel's parameter takes no attribute; for a `cfg`, write two signatures";
            out.error(At::of(attr), message);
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
        params.push(Param { name, kind, ty: (*input.ty).clone(), at });
    }
    params
}

fn kind(ty: &Type) -> Result<Kind, &'static str> {
    let optional = last_segment(ty).filter(|last| last.ident == "Option").and_then(type_argument);
    let (inner, is_optional) = optional.map_or((ty, false), |inner| (inner, true));
    match peeled_type(inner) {
        Type::Reference(syn::TypeReference { elem, mutability, .. }) => {
            let Type::Slice(slice) = peeled_type(elem) else { return Err(BUFFER) };
            Ok(Kind::Buffer { element: (*slice.elem).clone(), is_mut: mutability.is_some(), is_optional })
        }
        _ if is_optional => Err("only a buffer can be optional: `Option<&[T]>` or `Option<&mut [T]>`"),
        Type::Ptr(pointer) => Ok(Kind::Pointer((*pointer.elem).clone())),
        Type::Slice(_) => Err(BUFFER),
        Type::ImplTrait(_) | Type::TraitObject(_) | Type::Infer(_) => {
            Err("a kernel's parameter needs one exact type; name it, or make it generic")
        }
        _ => Ok(Kind::Value(ty.clone())),
    }
}

impl Param {
    /// The same with types in place of the generic parameters of these names.
    pub fn with(&self, types: &[(String, Type)]) -> Param {
        let ty = syn::parse2(substituted(self.ty.to_token_stream(), types)).ok();
        let param = |ty| Some(Param { kind: kind(&ty).ok()?, ty, ..self.clone() });
        ty.and_then(param).unwrap_or_else(|| self.clone())
    }

    pub fn value_type(&self) -> Option<&Type> {
        if let Kind::Value(ty) = &self.kind { Some(ty) } else { None }
    }

    pub fn is_number(&self) -> bool {
        self.number_bytes().is_some()
    }

    /// `None` where only the compiler knows it.
    pub fn known_layout(&self) -> Option<Layout> {
        self.value_type().map_or(Some(POINTER), |_| self.number_bytes().map(|bytes| (bytes, bytes)))
    }

    /// The size of a parameter whose type is spelled as one primitive number.
    fn number_bytes(&self) -> Option<usize> {
        let ty = self.value_type().filter(|ty| !matches!(peeled_type(ty), Type::Array(_)))?;
        let shape = shape::of(ty)?;
        // A name such as `bf16` may be that of the user's own struct.
        matches!(shape.kind, Signed | Unsigned | Float | Bool).then_some(shape.size)
    }
}

fn refuse_qualifiers(sig: &Signature, out: &mut Diagnostics) {
    if let Some(token) = &sig.constness {
        out.error(token.span, "a kernel cannot be `const`");
    }
    if let Some(token) = &sig.asyncness {
        out.error(token.span, "a kernel cannot be `async`; a launch returns at once anyway");
    }
    if let Some(variadic) = &sig.variadic {
        out.error(At::of(variadic), "a kernel cannot be variadic");
    }
    if let syn::ReturnType::Type(_, ty) = &sig.output
        && shape::spelled(ty) != "()"
    {
        out.error(At::of(ty), "a kernel returns nothing; take a `&mut [T]` for its result");
    }
}

/// `conv2d_f32` gives `Conv2dF32`.
fn struct_name(function: &Ident, out: &mut Diagnostics) -> Ident {
    let mut name = String::new();
    for word in function.unraw().to_string().split('_') {
        let mut letters = word.chars();
        name.extend(letters.next().into_iter().flat_map(char::to_uppercase).chain(letters));
    }
    // The upper case of a letter that is valid in an identifier is not always valid there too.
    let is_valid = name.is_ascii() || syn::parse_str::<Ident>(&name).is_ok();
    if !name.starts_with(char::is_alphabetic) || name == "Self" || !is_valid {
        let help = "rename it, and give the symbol as `name`";
        out.error(function.span(), format_args!("`{function}` makes no name for a struct; {help}"));
        name = "__Launcher".into();
    }
    Ident::new(&name, function.span())
}

/// A launch borrows its buffers only for the call.
fn without_lifetimes(generics: &Generics) -> Generics {
    let mut generics = generics.clone();
    let stays = |bound: &mut _| !matches!(bound, TypeParamBound::Lifetime(name) if name.ident != "static");
    generics.params.retain(|param| !matches!(param, GenericParam::Lifetime(_)));
    generics.type_params_mut().for_each(|param| param.bounds.retain(stays));
    if let Some(clause) = &mut generics.where_clause {
        clause.predicates.retain(|predicate| matches!(predicate, WherePredicate::Type(_)));
        for predicate in &mut clause.predicates {
            let WherePredicate::Type(predicate) = predicate else { continue };
            predicate.bounds.retain(stays);
        }
    }
    generics
}
