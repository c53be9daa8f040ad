//! `from`: a kernel's facts, read from the lock or from its compiled file.

mod abi;
mod cache;
mod compiled;
mod layout;
mod lock;
mod members;
mod package;
mod request;

use super::facts::{Facts, Layout};
use super::string::Input;
use crate::parse::attr::Attr;
use crate::parse::diagnostics::{At, Diagnostics};
use launch_config_arch::Cc;
use launch_config_arch::check::{Lint, Target};
use launch_config_kernel_info::Error;
use launch_config_kernel_info::internal::insert;
use lock::Locked;
use members::Found;
use request::{Refusal, Request};
use syn::{Expr, Ident};

pub use package::package_levels;

/// The facts about the kernels that `attr` or else `item` names. No `targets` stands for all that the file has.
pub fn kernels(
    from: &Expr,
    attr: &Attr,
    item: &Ident,
    targets: &[Target],
    inputs: &mut Vec<Input>,
    out: &mut Diagnostics,
) -> Option<Facts> {
    let mut request = Request::of_attribute(from, attr, item, inputs, out)?;
    request.ccs = targets.iter().map(|target| target.cc).collect();
    let facts = read_kernels(&request, inputs).and_then(|mut facts| {
        members::require_one_launch(&facts).map_err(|message| (request.names[0].1, message))?;
        if let Some(pattern) = request.list {
            members::make_one_family(&mut facts, pattern);
        }
        Ok(facts)
    });
    facts.map_err(|(at, message)| out.error(at, message)).ok()
}

/// The facts about these kernels on all targets of `from`, or else of the package's lock. Several names make one
/// family. The caller reports [`Facts::lints`].
pub fn lookup(
    from: Option<&Expr>,
    names: &[(String, At)],
    inputs: &mut Vec<Input>,
    out: &mut Diagnostics,
) -> Option<Facts> {
    let request = match from {
        Some(from) => Request::new(from, names.into(), inputs, out)?,
        None => Request::of_the_lock(names.into())?,
    };
    let facts = read_kernels(&request, inputs).map_err(|(at, message)| out.error(at, message)).ok()?;
    Some(Facts { is_family: facts.is_family || names.len() > 1, ..facts })
}

/// The struct that `attr` or else `item` names. The inner error is the message of `stale_lock`.
pub fn layout(
    from: &Expr,
    attr: &Attr,
    item: &Ident,
    inputs: &mut Vec<Input>,
    out: &mut Diagnostics,
) -> Option<Result<Layout, String>> {
    let request = Request::of_attribute(from, attr, item, inputs, out)?;
    layout::read(&request, inputs).map_err(|(at, message)| out.error(at, message)).ok()
}

fn read_kernels(request: &Request, inputs: &mut Vec<Input>) -> Result<Facts, Refusal> {
    let locked = Locked::find(request, inputs).map_err(|message| (request.path_at, message))?;
    let (mut facts, mut ccs) = (Facts::default(), request.ccs.clone());
    for (name, name_at) in &request.names {
        let mut found = match &locked {
            Some(locked) => in_lock(locked, request, (name, *name_at), &mut facts, &mut ccs, inputs)?,
            None => {
                let file = compiled::open(request)?;
                inputs.push(Input::File(request.path.clone()));
                facts.module = file.is_module().then(|| request.path.clone());
                members::find(&file, name, &request.ccs).map_err(|error| request.blame(&error, *name_at))?
            }
        };
        if let Some(message) = found.missing.take().filter(|_| !facts.is_stale) {
            facts.lints.push((Lint::MissingKernel, *name_at, message));
        }
        members::add(&mut facts, found);
    }
    if locked.is_some() && compiled::is_loadable_ptx(&request.path) {
        facts.module = Some(request.path.clone());
    }
    if facts.targets.is_empty() {
        facts.targets = ccs.into_iter().map(Target::new).collect();
    }
    Ok(facts)
}

/// Finds what one name stands for, and notes in `facts` whether the lock can be trusted. Where the request has no
/// targets, those of the kernel's sources are added to `ccs`.
fn in_lock(
    locked: &Locked,
    request: &Request,
    (name, name_at): (&str, At),
    facts: &mut Facts,
    ccs: &mut Vec<Cc>,
    inputs: &mut Vec<Input>,
) -> Result<Found, Refusal> {
    let sources = locked.sources_with(name).map_err(|error| request.blame(&error, name_at))?;
    let found = lock::require_targets(&sources, &request.ccs).map_err(|message| (request.cc_at, message));
    let found = found.and_then(|()| {
        let found = locked.read(&sources, name, &request.ccs).map_err(|error| match error {
            Error::UnknownKernel { .. } => (name_at, locked.why_unknown(name, &error)),
            _ => request.blame(&error, name_at),
        })?;
        lock::require_one(&sources, name, &found).map_err(|message| (name_at, message))?;
        Ok(found)
    });
    // Any source, or a new string, may have gained a member of a pattern or a kernel that the lock lacks.
    let is_open = name.contains('*') || found.is_err();
    let watched = if name.contains('*') { locked.sources() } else { sources.clone() };
    let stale = locked.change_in(&watched, is_open, inputs).or_else(|| {
        let taken = &found.as_ref().ok()?.structs;
        sources.iter().find_map(|source| abi::other_layout(&locked.lock, source, taken))
    });
    if let Some(message) = stale.filter(|_| !facts.is_stale) {
        facts.lints.push((Lint::StaleLock, request.path_at, message));
        facts.is_stale = true;
    }
    for cc in sources.iter().flat_map(|source| &source.ccs).filter(|_| request.ccs.is_empty()) {
        insert(ccs, *cc);
    }
    facts.is_old_lock = !locked.lock.is_of_this_version();
    facts.compiler = sources.first().map(|source| source.compiler.clone());
    facts.ptx = sources.first().and_then(|source| source.ptx);
    if facts.is_stale { Ok(found.unwrap_or_else(|_| members::unknown(name))) } else { found }
}
