//! `from`: a kernel's facts, read from the lock or from its compiled file.

mod abi;
mod layout;
mod lock;
mod members;
mod package;
mod request;

use super::facts::{Facts, Layout, Stale};
use super::name::Named;
use crate::parse::{Attr, Diagnostics, Input};
use launch_config_arch::check::Target;
use lock::Locked;
use request::{Refusal, Request};
use std::collections::BTreeSet;
use syn::{Expr, Ident};

pub use package::package_levels;

/// The facts about the kernels that `attr` or else `item` names. No `targets` stands for all that the file has.
pub fn kernels(attr: &Attr, item: &Ident, targets: &[Target], out: &mut Diagnostics) -> Option<Facts> {
    let ccs = targets.iter().map(|target| target.cc).collect();
    let request = Request { ccs, ..Request::of_attribute(attr, item, out)? };
    let facts = read_kernels(&request, &mut out.inputs).map_err(|(at, why)| out.error(at, why)).ok()?;
    members::require_one_launch(&facts).map_err(|why| out.error(request.names[0].1, why)).ok()?;
    Some(facts)
}

/// The facts about these kernels on all targets of `from`, or else of the package's lock. Several names make one
/// family. The caller reports [`Facts::lints`].
pub fn lookup(from: Option<&Expr>, names: Vec<Named>, out: &mut Diagnostics) -> Option<Facts> {
    read_kernels(&Request::new(from, names, out)?, &mut out.inputs)
        .map_err(|(at, why)| out.error(at, why))
        .ok()
}

/// The struct that `attr` or else `item` names.
pub fn layout(attr: &Attr, item: &Ident, out: &mut Diagnostics) -> Option<Result<Layout, Stale>> {
    let request = Request::of_attribute(attr, item, out)?;
    layout::read(&request, &mut out.inputs).map_err(|(at, why)| out.error(at, why)).ok()
}

fn read_kernels(request: &Request, inputs: &mut Vec<Input>) -> Result<Facts, Refusal> {
    let locked = Locked::find(request, inputs).map_err(|message| (request.path_at, message))?;
    let mut facts = Facts::default();
    for named in &request.names {
        let found = match &locked {
            Some(locked) => locked.kernels(named, &mut facts, inputs)?,
            None => {
                let file = request::open(request)?;
                inputs.push(Input::File(request.path.clone()));
                facts.module = file.is_module().then(|| request.path.clone());
                members::find(&file, named, &request.ccs).map_err(|error| request.blame(&error, named.1))?
            }
        };
        facts.add(found, request.is_list);
    }
    let Some(locked) = locked else { return Ok(facts) };
    facts.is_old_lock = !locked.lock.is_of_this_version();
    facts.module = request::is_loadable_ptx(&request.path).then(|| request.path.clone());
    // A stale lock may lack the kernel.
    if facts.targets.is_empty() {
        let of_the_lock = locked.sources().into_iter().flat_map(|source| &source.ccs);
        let ccs = BTreeSet::from_iter(of_the_lock.filter(|_| request.ccs.is_empty()).chain(&request.ccs));
        facts.targets = ccs.into_iter().copied().map(Target::new).collect();
    }
    Ok(facts)
}
