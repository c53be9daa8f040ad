//! A kernel's signature becomes a struct that launches it.

mod docs;
mod exact;
mod guards;
mod params;

use crate::attr::Attr;
use crate::check::Check;
use crate::hover;
use crate::names::Around;
use crate::output::{At, Output, conditions};
use crate::setup::{Folder, Setup, Subject};
use docs::{KERNEL, LAUNCH, LAUNCH_WITH, LOAD, LOAD_EMBEDDED, NEW, PLAN};
use launch_config_arch::check::Key;
use params::Param;
use proc_macro2::{Span, TokenStream};
use quote::quote;
use std::mem::take;
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::{
    Attribute, GenericParam, Generics, Ident, ReturnType, Signature, TypeParamBound, Visibility,
    WherePredicate,
};

/// `None` for a method, which is left as it is.
pub fn expand(
    attrs: &[Attribute],
    vis: &Visibility,
    sig: &Signature,
    attr: &Attr,
    out: &mut Output,
) -> Option<TokenStream> {
    if let Some(receiver) = sig.receiver() {
        out.error(At::of(receiver), "a kernel takes no `self`; to check a method's launches, give it a body");
        return None;
    }
    refuse_qualifiers(sig, out);
    let around = Around::default().with(&sig.generics);
    let params = params::parse(sig, out);
    let names = Vec::from_iter(params.iter().map(|param| param.name.to_string()));
    let folder = Folder { around: &around, params: &names, declared: &|_| None };

    let mut setup = Setup::new(attr, &Subject { ident: &sig.ident, is_signature: true }, &folder, out);
    let work = attr.value("work").map(|work| guards::Work::new(work, &params, &folder, out));
    setup.entries.extend(work.as_ref().and_then(|work| work.entry.clone()));
    Check::of(&setup).run(out);
    params::check(&params, &sig.ident, &setup, &around, out);

    let launcher = Launcher {
        ident: struct_name(&sig.ident, out),
        generics: without_lifetimes(&sig.generics),
        has_load: around.generics.is_empty() || attr.get("name").is_some() || setup.file.is_some(),
        requires: attr
            .value("requires")
            .map(|conditions| guards::requires(conditions, &params, &setup.private)),
        work: work.map(|work| work.code(&params, &setup.private)),
        symbol: sig.ident.unraw().to_string(),
        params,
        around,
        setup,
    };
    Some(launcher.emit(attrs, vis, out))
}

struct Launcher {
    ident: Ident,
    symbol: String,
    generics: Generics,
    around: Around,
    setup: Setup,
    params: Vec<Param>,
    has_load: bool,
    /// The expression of `work`.
    work: Option<TokenStream>,
    /// Statements that return an error.
    requires: Option<TokenStream>,
}

impl Launcher {
    fn emit(&self, attrs: &[Attribute], vis: &Visibility, out: &mut Output) -> TokenStream {
        let Launcher { ident, generics, setup, .. } = self;
        let (lc, name) = (&setup.private, ident.to_string());
        let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
        let conditions = conditions(attrs);
        let deprecated =
            attrs.iter().any(|attr| attr.path().is_ident("deprecated")).then(|| quote!(#[allow(deprecated)]));
        let shared = quote!(#(#conditions)* #deprecated);
        let docs = hover::docs(
            &format!("Launches the kernel `{}`:", self.symbol),
            &hover::report(setup, &setup.entries),
        );

        let types = Vec::from_iter(generics.type_params().map(|param| &param.ident));
        let marker_field =
            (!types.is_empty()).then(|| quote!(::core::marker::PhantomData<fn() -> (#(*const #types,)*)>));
        let marker = (!types.is_empty()).then(|| quote!(::core::marker::PhantomData));
        // Each `?` or closure here adds a tenth to the time that the compiler spends on a launcher.
        let wrap = marker.as_ref().map_or(quote!(Self), |marker| quote!(|kernel| Self(kernel, #marker)));
        let (late_checks, plan) = (out.take_statements(), setup.plan(&self.symbol));
        let checks = out.take_under(&conditions);
        let layouts = self.params.iter().map(|param| param.layout(lc));
        let (loaders, launchers) = (self.loaders(), self.launchers());
        quote! {
            #(#attrs)* #docs
            #vis struct #ident #generics (#lc::Kernel, #marker_field) #where_clause;

            #shared
            impl #impl_generics #ident #type_generics #where_clause {
                #[doc = #PLAN]
                pub const PLAN: #lc::Plan = { #late_checks #plan };

                #[doc = #NEW]
                pub fn new(function: #lc::CudaFunction) -> #lc::Result<Self> {
                    #lc::bind(Self::PLAN, function, [#(#layouts),*], #wrap)
                }

                #[doc = #KERNEL]
                pub fn kernel(&self) -> &#lc::Kernel { &self.0 }

                #loaders
                #launchers
            }

            #shared
            impl #impl_generics ::core::clone::Clone for #ident #type_generics #where_clause {
                fn clone(&self) -> Self { Self(::core::clone::Clone::clone(&self.0), #marker) }
            }

            #shared
            impl #impl_generics ::core::fmt::Debug for #ident #type_generics #where_clause {
                fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result { #lc::debug(#name, &self.0, f) }
            }

            #checks
        }
    }

    fn loaders(&self) -> Option<TokenStream> {
        let lc = &self.setup.private;
        let embedded = self.setup.file.as_ref().and_then(|file| file.bytes.as_ref()).map(|bytes| {
            quote! {
                #[doc = #LOAD_EMBEDDED]
                pub fn load_embedded(context: &#lc::Arc<#lc::CudaContext>) -> #lc::Result<Self> {
                    #lc::load_embedded(context, #bytes, Self::load)
                }
            }
        });
        self.has_load.then(|| {
            quote! {
                #[doc = #LOAD]
                pub fn load(module: &#lc::Arc<#lc::CudaModule>) -> #lc::Result<Self> {
                    #lc::load(module, Self::PLAN, Self::new)
                }

                #embedded
            }
        })
    }

    fn launchers(&self) -> TokenStream {
        let (lc, requires) = (&self.setup.private, &self.requires);
        // These must not clash with the kernel's own parameters.
        let [stream, work, config] =
            ["stream", "work", "config"].map(|name| Ident::new(name, Span::mixed_site()));
        let declared = TokenStream::from_iter(self.params.iter().map(|param| param.declaration(lc)));
        let args = self.params.iter().map(|param| param.argument(lc));
        let args = quote!([#(&mut #args),*]);
        let allow = quote!(#[allow(clippy::too_many_arguments, clippy::used_underscore_binding)]);
        let generic_values =
            self.params.iter().filter_map(Param::value_type).filter(|ty| self.around.is_generic(ty));
        let bounds = quote!(where #(#generic_values: #lc::DeviceRepr),*);

        let work_param = self.work.is_none().then(|| quote!(#work: impl #lc::Work,));
        let work_value = self.work.clone().unwrap_or_else(|| quote!(#work));
        let indexed_work = match (&self.work, self.setup.entry(Key::Index)) {
            (Some(work), Some(_)) => quote!(::core::option::Option::Some(#lc::extent(#work))),
            _ => quote!(::core::option::Option::None),
        };
        quote! {
            #[doc = #LAUNCH]
            #allow
            pub unsafe fn launch(&self, #stream: &#lc::CudaStream, #work_param #declared) -> #lc::Result<()> #bounds {
                #requires
                unsafe { #lc::launch(&self.0, #stream, #work_value, #args) }
            }

            #[doc = #LAUNCH_WITH]
            #allow
            pub unsafe fn launch_with(&self, #stream: &#lc::CudaStream, #config: #lc::LaunchConfig, #declared) -> #lc::Result<()> #bounds {
                #requires
                unsafe { #lc::launch_with(&self.0, #stream, #config, #indexed_work, #args) }
            }
        }
    }
}

fn refuse_qualifiers(sig: &Signature, out: &mut Output) {
    if let Some(token) = &sig.constness {
        out.error(token.span, "a kernel cannot be `const`");
    }
    if let Some(token) = &sig.asyncness {
        out.error(token.span, "a kernel cannot be `async`; a launch returns at once anyway");
    }
    if let Some(variadic) = &sig.variadic {
        out.error(At::of(variadic), "a kernel cannot be variadic");
    }
    if let ReturnType::Type(_, ty) = &sig.output
        && !matches!(&**ty, syn::Type::Tuple(unit) if unit.elems.is_empty())
    {
        out.error(At::of(ty), "a kernel returns nothing; take a `&mut [T]` for its result");
    }
}

/// `conv2d_f32` gives `Conv2dF32`.
fn struct_name(function: &Ident, out: &mut Output) -> Ident {
    let mut name = String::new();
    for word in function.unraw().to_string().split('_') {
        let mut letters = word.chars();
        name.extend(letters.next().into_iter().flat_map(char::to_uppercase).chain(letters));
    }
    // A capital of an identifier's letter need not be an identifier's letter.
    if !name.starts_with(char::is_alphabetic)
        || name == "Self"
        || (!name.is_ascii() && syn::parse_str::<Ident>(&name).is_err())
    {
        out.error(
            function.span(),
            format_args!("`{function}` makes no name for a struct; rename it, and give the symbol as `name`"),
        );
        name = "__Launcher".into();
    }
    Ident::new(&name, function.span())
}

/// A launch borrows its buffers only for the call.
fn without_lifetimes(generics: &Generics) -> Generics {
    let mut generics = generics.clone();
    let is_own =
        |bound: &TypeParamBound| matches!(bound, TypeParamBound::Lifetime(name) if name.ident != "static");
    let strip = |bounds: &mut Punctuated<_, _>| {
        *bounds = take(bounds).into_iter().filter(|bound| !is_own(bound)).collect()
    };
    generics.params =
        generics.params.into_iter().filter(|param| !matches!(param, GenericParam::Lifetime(_))).collect();
    generics.type_params_mut().for_each(|param| strip(&mut param.bounds));
    if let Some(clause) = &mut generics.where_clause {
        let of_type = |predicate| match predicate {
            WherePredicate::Type(mut predicate) => {
                strip(&mut predicate.bounds);
                Some(WherePredicate::Type(predicate))
            }
            _ => None,
        };
        clause.predicates = take(&mut clause.predicates).into_iter().filter_map(of_type).collect();
    }
    generics
}
