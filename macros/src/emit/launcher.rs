//! A kernel's signature becomes a struct that launches it.
//!
//! Each name that generated code binds starts with `__`. Hygiene would not help: in a pattern, a name means the
//! user's constant wherever there is one.

use super::deferred::Checks;
use super::launcher_docs::{KERNEL, LAUNCH, LAUNCH_WITH, LOAD, LOAD_EMBEDDED, LOAD_NAMED, NEW, PLAN};
use super::{guards, hover, plan};
use crate::parse::signature::{Kernel, Param};
use crate::parse::tokens::conditions;
use crate::resolve::names::Around;
use crate::resolve::setup::Setup;
use launch_config_arch::check::{Key, pattern};
use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Attribute, Expr, GenericParam, Type, Visibility};

pub struct Launcher<'a> {
    pub kernel: &'a Kernel,
    pub around: &'a Around,
    pub setup: &'a Setup,
    pub has_load: bool,
    /// For each entry of a list in `name`, the type that it gives each generic parameter.
    pub listed: &'a [Vec<(String, Type)>],
    /// The expressions before `in`, for `block` and for `smem`.
    pub computed: [Option<&'a Expr>; 2],
    /// An expression for the bytes of the kernel's file, if the driver can load them.
    pub embedded: Option<TokenStream>,
    /// The axes of `work`.
    pub work: Option<&'a [Expr]>,
    pub requires: Option<&'a Expr>,
}

/// The path of the runtime, which a launcher names some thirty times. To splice in a `TokenStream` takes several
/// calls into the compiler, and to splice in its tokens takes none.
struct Path(Vec<TokenTree>);

impl ToTokens for Path {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(self.0.iter().cloned());
    }
}

impl Launcher<'_> {
    pub fn emit(&self, attrs: &[Attribute], vis: &Visibility, mut checks: Checks) -> TokenStream {
        let (Kernel { launcher: ident, generics, params, .. }, setup) = (self.kernel, self.setup);
        let (lc, name, symbol) = (
            &Path(plan::private(setup).into_iter().collect()),
            ident.to_string(),
            self.kernel.ident.unraw().to_string(),
        );
        let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
        let conditions = conditions(attrs);
        let deprecated =
            attrs.iter().any(|attr| attr.path().is_ident("deprecated")).then(|| quote!(#[allow(deprecated)]));
        let shared = quote!(#(#conditions)* #deprecated);
        let docs = hover::docs(&format!("Launches the kernel `{symbol}`:"), &hover::report(setup));

        let types = Vec::from_iter(generics.type_params().map(|param| &param.ident));
        let marker_field =
            (!types.is_empty()).then(|| quote!(::core::marker::PhantomData<fn() -> (#(*const #types,)*)>));
        let marker = (!types.is_empty()).then(|| quote!(::core::marker::PhantomData));
        // Each `?` or closure here adds a tenth to the time that the compiler spends on a launcher.
        let wrap = marker.as_ref().map_or(quote!(Self), |marker| quote!(|__kernel| Self(__kernel, #marker)));
        let (late_checks, plan) = (std::mem::take(&mut checks.statements), plan::plan(setup, &symbol, false));
        let checks = checks.under(&conditions);
        let layouts = params.iter().map(|param| param.layout(lc));
        // Clippy allows seven arguments, and `launch_with` adds three. An `allow` costs time, even without Clippy.
        let may_trip_clippy =
            params.len() > 4 || params.iter().any(|param| param.name.to_string().starts_with('_'));
        let allow = may_trip_clippy
            .then(|| quote!(#[allow(clippy::too_many_arguments, clippy::used_underscore_binding)]));
        let (loaders, launchers, is_listed) = (self.loaders(lc), self.launchers(lc), self.is_listed(lc));
        let list = self.list(lc).into_iter().map(|item| quote!(#shared #item));
        quote! {
            #(#attrs)* #docs
            #vis struct #ident #generics (#lc::Kernel, #marker_field) #where_clause;

            #shared #allow
            impl #impl_generics #ident #type_generics #where_clause {
                #[doc = #PLAN]
                pub const PLAN: #lc::Plan = { #late_checks #plan };

                #[doc = #NEW]
                pub fn new(__function: #lc::CudaFunction) -> #lc::Result<Self> #is_listed {
                    #lc::bind(Self::PLAN, __function, &[#(#layouts),*], #wrap)
                }

                #[doc = #KERNEL]
                pub fn kernel(&self) -> &#lc::Kernel { &self.0 }

                #loaders
                #launchers
            }

            #shared
            impl #impl_generics ::core::clone::Clone for #ident #type_generics #where_clause {
                fn clone(&self) -> Self { Self(#lc::share(&self.0), #marker) }
            }

            #shared
            impl #impl_generics ::core::fmt::Debug for #ident #type_generics #where_clause {
                fn fmt(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result { #lc::debug(#name, &self.0, __f) }
            }

            #(#list)*
            #checks
        }
    }

    /// The bound that keeps a type that is not listed from making a launcher.
    fn is_listed(&self, lc: &Path) -> Option<TokenStream> {
        self.listed.iter().any(|types| !types.is_empty()).then(|| quote!(where Self: #lc::Listed))
    }

    /// An `impl` of `Listed` for each listed type.
    fn list(&self, lc: &Path) -> Vec<TokenStream> {
        let (ident, generics) = (&self.kernel.launcher, &self.kernel.generics);
        let entry = |(index, types): (usize, &Vec<(String, Type)>)| {
            let mut types = types.iter().map(|(_, ty)| quote!(#ty));
            let arguments = generics.params.iter().map(|param| match param {
                GenericParam::Const(param) => Some(param.ident.to_token_stream()),
                _ => types.next(),
            });
            let (arguments, constants) = (arguments.collect::<Option<Vec<_>>>()?, generics.const_params());
            let symbol = self.setup.facts.as_ref().and_then(|facts| facts.symbols.get(index));
            let name = symbol
                .map_or_else(|| self.setup.name.list[index].1.to_token_stream(), ToTokens::to_token_stream);
            Some(
                quote!(impl<#(#constants),*> #lc::Listed for #ident<#(#arguments),*> { const NAME: &'static str = #name; }),
            )
        };
        self.listed.iter().enumerate().filter(|(_, types)| !types.is_empty()).filter_map(entry).collect()
    }

    fn loaders(&self, lc: &Path) -> TokenStream {
        let (is_listed, facts) = (self.is_listed(lc), self.setup.facts.as_ref());
        let mut loaders = TokenStream::new();
        if self.has_load {
            let load = match is_listed {
                Some(_) => quote!(#lc::load_listed(__module, Self::new)),
                None => quote!(#lc::load(__module, Self::PLAN, Self::new)),
            };
            loaders.extend(quote! {
                #[doc = #LOAD]
                pub fn load(__module: &#lc::Arc<#lc::CudaModule>) -> #lc::Result<Self> #is_listed { #load }
            });
            loaders.extend(self.embedded.as_ref().map(|bytes| {
                quote! {
                    #[doc = #LOAD_EMBEDDED]
                    pub fn load_embedded(__context: &#lc::Arc<#lc::CudaContext>) -> #lc::Result<Self> #is_listed {
                        #lc::load_embedded(__context, #bytes, Self::load)
                    }
                }
            }));
        }
        if let Some(pattern) =
            self.setup.name.pattern.as_ref().filter(|_| facts.is_none_or(|facts| facts.is_family))
        {
            let symbols = facts.iter().flat_map(|facts| &facts.members).map(|member| &member.symbol);
            let symbols = symbols.filter(|symbol| !pattern::matches(pattern, symbol));
            loaders.extend(quote! {
                #[doc = #LOAD_NAMED]
                pub fn load_named(__module: &#lc::Arc<#lc::CudaModule>, __name: &str) -> #lc::Result<Self> {
                    #lc::load_named(__module, __name, #pattern, &[#(#symbols),*], Self::new)
                }
            });
        }
        loaders
    }

    fn launchers(&self, lc: &Path) -> TokenStream {
        let params = &self.kernel.params;
        let requires = self.requires.map(|conditions| guards::requires(conditions, params, lc));
        let written_work = self.work.map(|axes| guards::work(axes, params, lc));
        let declared = TokenStream::from_iter(params.iter().map(|param| param.declaration(lc)));
        let typed = |index| {
            Vec::from_iter(
                self.setup.members().iter().filter_map(|member| member.params.as_ref()?.get(index)),
            )
        };
        let args = params.iter().enumerate().map(|(index, param)| param.argument(&typed(index), lc));
        let args = quote!([#(#args),*]);
        let generic_values =
            params.iter().filter_map(Param::value_type).filter(|ty| self.around.is_generic(ty));
        let generic_values = Vec::from_iter(generic_values);
        let bounds =
            (!generic_values.is_empty()).then(|| quote!(where #(#generic_values: #lc::DeviceRepr),*));

        let work_param = self.work.is_none().then(|| quote!(__work: impl #lc::Work,));
        let work_value = written_work.clone().unwrap_or_else(|| quote!(__work));
        let launch = match self.computed {
            [None, None] => quote!(#lc::launch(&self.0, __stream, #work_value, #args)),
            computed => {
                let sizes = guards::sizes(computed, params, lc);
                quote!(#lc::launch_sized(&self.0, __stream, #work_value, #sizes, #args))
            }
        };
        let needs_work = |case: &&Setup| case.entry(Key::Index).or(case.entry(Key::CoversWork)).is_some();
        let checked_work = match (&written_work, self.setup.cases().into_iter().find(needs_work)) {
            (Some(work), Some(_)) => quote!(#lc::Some(#work)),
            _ => quote!(#lc::None),
        };
        quote! {
            #[doc = #LAUNCH]
            pub unsafe fn launch(&self, __stream: &#lc::CudaStream, #work_param #declared) -> #lc::Result<()> #bounds {
                #requires
                unsafe { #launch }
            }

            #[doc = #LAUNCH_WITH]
            pub unsafe fn launch_with(&self, __stream: &#lc::CudaStream, __config: #lc::LaunchConfig, #declared) -> #lc::Result<()> #bounds {
                #requires
                unsafe { #lc::launch_with(&self.0, __stream, __config, #checked_work, #args) }
            }
        }
    }
}
