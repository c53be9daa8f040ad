//! `const NAME: Plan;` becomes a plan for many kernels.

use crate::attr::Attr;
use crate::check::Check;
use crate::hover;
use crate::names::Around;
use crate::output::{At, Output};
use crate::setup::{Folder, Setup, Subject};
use crate::step::peeled_type;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Ident, Token, Type, Visibility};

/// A constant without a value, which syn has no type for.
pub struct Constant {
    pub attrs: Vec<Attribute>,
    vis: Visibility,
    ident: Ident,
    ty: Type,
}

impl Parse for Constant {
    fn parse(input: ParseStream<'_>) -> syn::Result<Constant> {
        let (attrs, vis) = (input.call(Attribute::parse_outer)?, input.parse()?);
        input.parse::<Token![const]>()?;
        let ident = input.call(Ident::parse_any)?;
        input.parse::<Token![:]>()?;
        let ty = input.parse()?;
        input.parse::<Token![;]>()?;
        Ok(Constant { attrs, vis, ident, ty })
    }
}

impl ToTokens for Constant {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Constant { attrs, vis, ident, ty } = self;
        tokens.extend(quote!(#(#attrs)* #vis const #ident: #ty;));
    }
}

impl Constant {
    /// The checks go into the value, since no item can stand beside an associated constant.
    pub fn expand(&self, attrs: &[Attribute], attr: &Attr, around: &Around, out: &mut Output) -> TokenStream {
        let Constant { vis, ident, ty, .. } = self;
        let subject = Subject { ident, is_signature: false };
        let setup = Setup::new(attr, &subject, &Folder { around, params: &[], declared: &|_| None }, out);
        Check::of(&setup).run(out);

        let private = &setup.private;
        let could_be_plan = matches!(peeled_type(ty), Type::Path(_) | Type::Macro(_))
            && crate::step::primitive_size(ty).is_none();
        let ty = if could_be_plan {
            quote!(#ty)
        } else {
            out.error(At::of(ty), "the type of this constant must be `Plan`");
            quote!(#private::Plan)
        };
        let docs = hover::docs("A launch plan:", &hover::report(&setup, &setup.entries));
        let (outermost, checks, plan) = (out.take_outermost(), out.take_under(&[]), setup.plan(""));
        quote!(#(#attrs)* #docs #vis const #ident: #ty = { #outermost #checks #plan };)
    }
}
