//! A kernel's signature becomes a struct that launches it.
//!
//! Each name that generated code binds starts with `__`. Hygiene would not help: in a pattern, a name means the
//! user's constant wherever there is one.

use super::deferred::Checks;
use super::{guards, hover, plan};
use crate::parse::{Kernel, Param, conditions, substituted};
use crate::resolve::{Around, Setup};
use launch_config_arch::check::{Key, Lint, pattern};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Attribute, Expr, Path, Type, Visibility};

/// One string, since each line of a doc comment is an attribute that costs `cargo check` time.
const LAUNCH_DOCS: &str = "Launches the grid that covers the work. Empty work launches nothing. A kernel that was loaded as PTX first gets a dry run.

# Safety
The signature must be the kernel's, the kernel must stay within its buffers and not write to one that is not `mut`, and a raw pointer must be valid until the kernel is done.";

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

impl Launcher<'_> {
    pub fn emit(&self, attrs: &[Attribute], vis: &Visibility, mut checks: Checks) -> TokenStream {
        let (Kernel { launcher: ident, generics, params, .. }, setup) = (self.kernel, self.setup);
        let (lc, name, symbol) = (&setup.lc, ident.to_string(), self.kernel.ident.unraw().to_string());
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
        let make = marker.as_ref().map_or(quote!(Self), |marker| quote!(|__kernel| Self(__kernel, #marker)));
        let (late_checks, plan) = (std::mem::take(&mut checks.statements), plan::plan(setup, &symbol, false));
        let checks = checks.under(&conditions);
        let layouts = params.iter().map(|param| param.layout(lc));
        let names = Vec::from_iter(params.iter().map(|param| param.name.unraw().to_string())).join(" ");
        let scope = match (setup.allows(Lint::DryRun), setup.allows(Lint::UncoveredWork)) {
            (true, _) => quote!(Nothing),
            (false, true) => quote!(Partial),
            (false, false) => quote!(Whole),
        };
        let (loaders, launchers, is_listed) = (self.loaders(lc), self.launchers(lc), self.is_listed(lc));
        let list = self.list(lc).into_iter().map(|item| quote!(#shared #item));
        quote! {
            #(#attrs)* #docs
            #vis struct #ident #generics (#lc::Kernel, #marker_field) #where_clause;

            #shared
            #[allow(clippy::too_many_arguments, clippy::used_underscore_binding)]
            impl #impl_generics #ident #type_generics #where_clause {
                /// What the attribute has proved. Print it to see the occupancy and how it came about.
                pub const PLAN: #lc::Plan = { #late_checks #plan };

                /// Checks `function` and its device against the plan and the signature.
                pub fn new(__function: #lc::CudaFunction) -> #lc::Result<Self> #is_listed {
                    #lc::bind(Self::PLAN, __function, [#(#layouts),*], #names, #lc::Scope::#scope, #make)
                }

                /// The function, bound to its device.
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
                fn fmt(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    #lc::debug(#name, &self.0, __f)
                }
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
            let arguments = substituted(generics.split_for_impl().1.to_token_stream(), types);
            let symbol = self.setup.facts.as_ref().and_then(|facts| facts.symbols.get(index));
            let name =
                symbol.map_or(self.setup.name.list[index].1.to_token_stream(), |symbol| quote!(#symbol));
            let constants = generics.const_params();
            quote!(impl<#(#constants),*> #lc::Listed for #ident #arguments { const NAME: &'static str = #name; })
        };
        self.listed.iter().enumerate().filter(|(_, types)| !types.is_empty()).map(entry).collect()
    }

    fn loaders(&self, lc: &Path) -> TokenStream {
        let (is_listed, facts, mut loaders) = (self.is_listed(lc), self.setup.facts.as_ref(), quote!());
        if self.has_load {
            let name =
                is_listed.as_ref().map_or(quote!(Self::PLAN.name), |_| quote!(<Self as #lc::Listed>::NAME));
            loaders.extend(quote! {
                /// Finds the kernel in `module`, and checks it as `new` does.
                pub fn load(__module: &#lc::Arc<#lc::CudaModule>) -> #lc::Result<Self> #is_listed {
                    #lc::load_function(__module, #name).and_then(Self::new)
                }
            });
            loaders.extend(self.embedded.as_ref().map(|bytes| {
                quote! {
                    /// Loads the very file that was checked, which is part of the binary.
                    pub fn load_embedded(__context: &#lc::Arc<#lc::CudaContext>) -> #lc::Result<Self> #is_listed {
                        Self::load(&#lc::embedded_module(__context, #bytes)?)
                    }
                }
            }));
        }
        let is_family = facts.is_none_or(|facts| facts.is_family);
        if let Some(pattern) = self.setup.name.pattern.as_ref().filter(|_| is_family) {
            let symbols = facts.iter().flat_map(|facts| &facts.members).map(|member| &member.symbol);
            let symbols = symbols.filter(|symbol| !pattern::matches(pattern, symbol));
            loaders.extend(quote! {
                /// Finds one kernel of the family in `module` by its symbol, and checks it as `new` does.
                pub fn load_named(__module: &#lc::Arc<#lc::CudaModule>, __name: &str) -> #lc::Result<Self> {
                    #lc::family_member(__module, __name, #pattern, &[#(#symbols),*]).and_then(Self::new)
                }
            });
        }
        loaders
    }

    fn launchers(&self, lc: &Path) -> TokenStream {
        let params = &self.kernel.params;
        let requires = self.requires.map(|conditions| guards::requires(conditions, params, lc));
        let written_work = self.work.map(|axes| guards::work(axes, lc));
        let declared = TokenStream::from_iter(params.iter().map(|param| param.declaration(lc)));
        let members = self.setup.members();
        let typed = |index| Vec::from_iter(members.iter().filter_map(|member| member.params().get(index)));
        let args = params.iter().enumerate().map(|(index, param)| param.argument(&typed(index), lc));
        let args = quote!([#(#args),*]);
        let values = params.iter().filter_map(Param::value_type);
        let generic_values = Vec::from_iter(values.filter(|ty| self.around.is_generic(ty)));
        let bounds =
            (!generic_values.is_empty()).then(|| quote!(where #(#generic_values: #lc::DeviceRepr),*));

        let work_param = self.work.is_none().then(|| quote!(__work: impl #lc::Work,));
        let work_value = written_work.clone().unwrap_or_else(|| quote!(__work));
        let own_work = guards::own_work(self.setup, params, lc);
        let has_extras = self.computed.iter().any(Option::is_some) || !own_work.is_empty();
        let sizes = has_extras.then(|| guards::sizes(self.computed, lc));
        let extras = sizes.map_or(quote!(#lc::None), |sizes| quote!(#lc::Some((#sizes, &[#(#own_work),*]))));
        let needs_work = |case: &Setup| case.entry(Key::Index).or(case.entry(Key::CoversWork)).is_some();
        let checked_work = written_work.filter(|_| self.setup.cases().into_iter().any(needs_work));
        let checked_work = checked_work.map_or(quote!(#lc::None), |work| quote!(#lc::Some(#work)));
        quote! {
            #[doc = #LAUNCH_DOCS]
            pub unsafe fn launch(&self, __stream: &#lc::CudaStream, #work_param #declared) -> #lc::Result<()> #bounds {
                #requires
                unsafe { #lc::launch(&self.0, __stream, #work_value, #extras, #args) }
            }

            #[doc = "Checks a whole `LaunchConfig` against the plan and the device, and launches it.\n\n# Safety\nAs for `launch`."]
            pub unsafe fn launch_with(&self, __stream: &#lc::CudaStream, __config: #lc::LaunchConfig, #declared) -> #lc::Result<()> #bounds {
                #requires
                unsafe { #lc::launch_with(&self.0, __stream, __config, #checked_work, #args) }
            }
        }
    }
}
