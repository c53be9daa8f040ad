//! The checks of a signature's parameters that only the compiler can finish.

use super::deferred::Checks;
use super::{plan, types};
use crate::check::params::DeferredParam;
use crate::parse::{Kernel, Param};
use crate::resolve::{Around, Setup};
use quote::quote;

impl Checks {
    pub fn add_param(&mut self, deferred: &DeferredParam, kernel: &Kernel, setup: &Setup, around: &Around) {
        let lc = &setup.lc;
        let refuse = |at, fault| {
            let call = types::call_at("__refuse", at, fault);
            quote!(use #lc::{self as __lc, refuse as __refuse}; #call)
        };
        let is_generic = |param: &Param| param.value_type().is_some_and(|ty| around.is_generic(ty));
        let (code, is_generic) = match deferred {
            DeferredParam::Type(check) => {
                let is_generic = around.is_generic(&check.ty);
                (types::parameter(check, &setup.levels, is_generic, lc), is_generic)
            }
            DeferredParam::Total => {
                let (targets, layouts) =
                    (plan::targets(&setup.targets), kernel.params.iter().map(|param| param.layout(lc)));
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
