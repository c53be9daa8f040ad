//! Checks a signature's parameters against those in the kernel's file, and against the limit on their size.

use crate::parse::diagnostics::{At, Diagnostics};
use crate::parse::signature::{Kernel, Param};
use crate::resolve::setup::Setup;
use launch_config_arch::check::{Fault, params};

/// A check that the compiler must finish, since only it knows the size of a type that is not a number.
pub enum DeferredParam {
    /// The parameter with this index must have this many bytes.
    Size(usize, usize),
    /// All parameters together must fit.
    Total,
}

pub fn check(kernel: &Kernel, setup: &Setup, out: &mut Diagnostics) -> Vec<DeferredParam> {
    let sizes = setup.facts.as_ref().and_then(|facts| facts.param_sizes.as_deref());
    let mut refuse =
        |at, fault: Option<_>| fault.into_iter().for_each(|fault| out.error(at, Fault::Param(fault)));
    let (name_at, mut deferred) = (At::from(kernel.ident.span()), Vec::new());
    if let fault @ Some(_) = sizes.and_then(|sizes| params::count_fault(kernel.params.len(), sizes.len())) {
        refuse(name_at, fault);
        return deferred;
    }
    for (index, (param, &expected)) in kernel.params.iter().zip(sizes.unwrap_or_default()).enumerate() {
        match param.known_layout() {
            Some((size, _)) => refuse(param.at, params::size_fault(index, size, expected as usize)),
            None => deferred.push(DeferredParam::Size(index, expected as usize)),
        }
    }
    match kernel.params.iter().map(Param::known_layout).collect::<Option<Vec<_>>>() {
        Some(layouts) => refuse(name_at, params::total_fault(&setup.targets, &layouts)),
        // Parameters of the kernel's own sizes have passed ptxas.
        None if sizes.is_some() => {}
        None => deferred.push(DeferredParam::Total),
    }
    deferred
}
