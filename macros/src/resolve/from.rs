//! `from`: a kernel's facts, read from the lock or from its compiled file.

mod abi;
mod compiled;
mod layout;
mod lock;
mod members;
mod package;
mod request;

use super::facts::{Facts, Layout, Member, Stale};
use crate::parse::{At, Attr, Diagnostics, Input};
use launch_config_arch::check::{Lint, Target};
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
pub fn lookup(from: Option<&Expr>, names: Vec<(String, At)>, out: &mut Diagnostics) -> Option<Facts> {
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
            Some(locked) => in_lock(locked, request, named, &mut facts, inputs)?,
            None => {
                let file = compiled::open(request)?;
                inputs.push(Input::File(request.path.clone()));
                facts.module = file.is_module().then(|| request.path.clone());
                members::find(&file, named, &request.ccs).map_err(|error| request.blame(&error, named.1))?
            }
        };
        facts.add(found, request.is_list);
    }
    let Some(locked) = locked else { return Ok(facts) };
    facts.is_old_lock = !locked.lock.is_of_this_version();
    facts.module = compiled::is_loadable_ptx(&request.path).then(|| request.path.clone());
    // A stale lock may lack the kernel.
    if facts.targets.is_empty() {
        let of_the_lock = locked.sources().into_iter().flat_map(|source| &source.ccs);
        let ccs = BTreeSet::from_iter(of_the_lock.filter(|_| request.ccs.is_empty()).chain(&request.ccs));
        facts.targets = ccs.into_iter().copied().map(Target::new).collect();
    }
    Ok(facts)
}

/// Finds what one name stands for, and notes in `facts` whether the lock can be trusted.
fn in_lock(
    locked: &Locked,
    request: &Request,
    named @ (name, name_at): &(String, At),
    facts: &mut Facts,
    inputs: &mut Vec<Input>,
) -> Result<Facts, Refusal> {
    let sources = locked.sources_with(name).map_err(|error| request.blame(&error, *name_at))?;
    let (found, is_family) = (locked.read(&sources, named, request), name.contains('*'));
    facts.compiler = sources.first().map(|source| source.compiler.clone());
    // Any source, or a new string, may have gained a member of a pattern or a kernel that the lock lacks.
    let watched = if is_family { locked.sources() } else { sources };
    let params = found.iter().flat_map(|found| &found.members).flat_map(Member::params);
    let structs = Vec::from_iter(params.filter_map(|param| param.record.clone()));
    let stale = locked.stale(&watched, is_family || found.is_err(), &structs, inputs);
    if let Some((weight, message)) = stale.filter(|_| !facts.is_stale) {
        facts.lints.push((Lint::StaleLock, weight, request.path_at, message));
        facts.is_stale = true;
    }
    match found {
        Err(_) if facts.is_stale => Ok(Facts { symbols: vec![name.clone()], is_family, ..Facts::default() }),
        found => found,
    }
}
