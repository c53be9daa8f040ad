//! A kernel's signature becomes a struct that launches it.

use super::deferred::Checks;
use super::launcher_docs::{KERNEL, LAUNCH, LAUNCH_WITH, LOAD, LOAD_EMBEDDED, NEW, PLAN};
use super::{guards, hover, plan};
use crate::parse::signature::{Kernel, Param};
use crate::parse::tokens::conditions;
use crate::resolve::names::Around;
use crate::resolve::setup::Setup;
use launch_config_arch::check::Key;
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use syn::{Attribute, Expr, Ident, Visibility};

pub struct Launcher<'a> {
    pub kernel: &'a Kernel,
    pub around: &'a Around,
    pub setup: &'a Setup,
    pub has_load: bool,
    /// An expression for the bytes of the kernel's file, if the driver can load them.
    pub embedded: Option<TokenStream>,
    /// The axes of `work`.
    pub work: Option<&'a [Expr]>,
    pub requires: Option<&'a Expr>,
}

impl Launcher<'_> {
    pub fn emit(&self, attrs: &[Attribute], vis: &Visibility, mut checks: Checks) -> TokenStream {
        let (Kernel { launcher: ident, generics, params, .. }, setup) = (self.kernel, self.setup);
        let (lc, name, symbol) =
            (&plan::private(setup), ident.to_string(), self.kernel.ident.unraw().to_string());
        let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
        let conditions = conditions(attrs);
        let deprecated =
            attrs.iter().any(|attr| attr.path().is_ident("deprecated")).then(|| quote!(#[allow(deprecated)]));
        let shared = quote!(#(#conditions)* #deprecated);
        let docs =
            hover::docs(&format!("Launches the kernel `{symbol}`:"), &hover::report(setup, &setup.entries));

        let types = Vec::from_iter(generics.type_params().map(|param| &param.ident));
        let marker_field =
            (!types.is_empty()).then(|| quote!(::core::marker::PhantomData<fn() -> (#(*const #types,)*)>));
        let marker = (!types.is_empty()).then(|| quote!(::core::marker::PhantomData));
        // Each `?` or closure here adds a tenth to the time that the compiler spends on a launcher.
        let wrap = marker.as_ref().map_or(quote!(Self), |marker| quote!(|kernel| Self(kernel, #marker)));
        let (late_checks, plan) = (std::mem::take(&mut checks.statements), plan::plan(setup, &symbol, false));
        let checks = checks.under(&conditions);
        let layouts = params.iter().map(|param| param.layout(lc));
        let (loaders, launchers) = (self.loaders(lc), self.launchers(lc));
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

    fn loaders(&self, lc: &TokenStream) -> Option<TokenStream> {
        let embedded = self.embedded.as_ref().map(|bytes| {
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

    fn launchers(&self, lc: &TokenStream) -> TokenStream {
        let params = &self.kernel.params;
        let requires = self.requires.map(|conditions| guards::requires(conditions, params, lc));
        let written_work = self.work.map(|axes| guards::work(axes, params, lc));
        // These must not clash with the kernel's own parameters.
        let [stream, work, config] =
            ["stream", "work", "config"].map(|name| Ident::new(name, Span::mixed_site()));
        let declared = TokenStream::from_iter(params.iter().map(|param| param.declaration(lc)));
        let args = params.iter().map(|param| param.argument(lc));
        let args = quote!([#(&mut #args),*]);
        let allow = quote!(#[allow(clippy::too_many_arguments, clippy::used_underscore_binding)]);
        let generic_values =
            params.iter().filter_map(Param::value_type).filter(|ty| self.around.is_generic(ty));
        let bounds = quote!(where #(#generic_values: #lc::DeviceRepr),*);

        let work_param = self.work.is_none().then(|| quote!(#work: impl #lc::Work,));
        let work_value = written_work.clone().unwrap_or_else(|| quote!(#work));
        let indexed_work = match (&written_work, self.setup.entry(Key::Index)) {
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
