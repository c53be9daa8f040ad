//! `from`: a kernel's facts, read from its compiled file or from the lock.

mod cache;
mod lock;
mod members;

use super::facts::{Facts, Layout};
use super::string::{self, Input};
use crate::parse::attr::{Attr, type_list};
use crate::parse::diagnostics::{At, Diagnostics};
use cache::FileCache;
use launch_config_arch::Cc;
use launch_config_arch::check::{Lint, Target, similar};
use launch_config_kernel_info::{Error, KernelFile};
use lock::Locked;
use members::typed;
use std::path::{Path, PathBuf};
use syn::ext::IdentExt;
use syn::{Expr, Ident};

static FILES: FileCache<KernelFile> = FileCache::new();

/// What the attribute asks for.
struct Request {
    /// As it is written, and as an absolute path.
    written: String,
    path: PathBuf,
    path_at: At,
    /// One, or one for each type.
    names: Vec<(String, At)>,
}

impl Request {
    fn new(
        from: &Expr,
        attr: &Attr,
        item: &Ident,
        inputs: &mut Vec<Input>,
        out: &mut Diagnostics,
    ) -> Option<Request> {
        let expected = "`from` takes a path: a string, or `concat!(env!(\"OUT_DIR\"), \"/…\")`";
        let written = string::read(from, expected, inputs, out);
        let mut read = |name: &Expr| {
            let expected = "with `from`, `name` must be a string that the macro can read";
            Some((string::read(name, expected, inputs, out)?, At::of(name)))
        };
        let names = match attr.value("name").map(|name| type_list(name).ok_or(name)) {
            Some(Ok(list)) => list.iter().map(|(_, name)| read(name)).collect::<Option<_>>()?,
            Some(Err(name)) => vec![read(name)?],
            None => vec![(item.unraw().to_string(), item.span().into())],
        };
        let (written, path_at) = (written?, At::of(from));
        Some(Request { path: lock::crate_dir().join(&written), written, path_at, names })
    }

    fn unreadable(&self, error: &Error) -> String {
        let note = "\n  = note: the path starts at the folder with the crate's `Cargo.toml`";
        let has_note = matches!(error, Error::Io(_)) && Path::new(&self.written).is_relative();
        format!("cannot read `{}`: {error}{}", self.written, if has_note { note } else { "" })
    }
}

/// The facts about the kernels that `attr` or else `item` names. No `targets` stands for all that the file has.
pub fn kernels(
    from: &Expr,
    attr: &Attr,
    item: &Ident,
    targets: &[Target],
    inputs: &mut Vec<Input>,
    out: &mut Diagnostics,
) -> Option<Facts> {
    let request = Request::new(from, attr, item, inputs, out)?;
    let ccs = Vec::from_iter(targets.iter().map(|target| target.cc));
    let cc_at = attr.value("cc").or(attr.value("gpu")).map_or(request.path_at, At::of);
    read_kernels(&request, &ccs, cc_at, inputs).map_err(|(at, message)| out.error(at, message)).ok()
}

fn read_kernels(
    request: &Request,
    ccs: &[Cc],
    cc_at: At,
    inputs: &mut Vec<Input>,
) -> Result<Facts, (At, String)> {
    let locked = Locked::find(&request.path, &request.written, inputs)
        .map_err(|message| (request.path_at, message))?;
    let (mut facts, mut all_ccs) = (Facts::default(), Vec::new());
    for (name, name_at) in &request.names {
        let blame = |error: Error| match error {
            Error::UnknownKernel { .. } if request.written.ends_with(".lock") => {
                (*name_at, format!("{error}\n  = help: if it is in a new source, {}", lock::PREPARE))
            }
            Error::UnknownKernel { .. } | Error::AmbiguousKernel { .. } => (*name_at, error.to_string()),
            Error::NoCodeFor { .. } => (cc_at, error.to_string()),
            _ => (request.path_at, request.unreadable(&error)),
        };
        let found = match &locked {
            Some(locked) => {
                let sources = locked.sources_with(name).map_err(blame)?;
                // Any source may have gained a member of a pattern.
                let watched = if name.contains('*') { locked.sources() } else { sources.clone() };
                let stale = locked.change_in(&watched, inputs);
                all_ccs.extend(sources.iter().flat_map(|source| &source.ccs));
                facts.compiler = sources.first().map(|source| source.compiler.clone());
                let found =
                    lock::require_targets(&sources, ccs).map_err(|message| (cc_at, message)).and_then(|()| {
                        let found = locked
                            .read(&sources, name, |file| members::find(file, name, ccs))
                            .map_err(blame)?;
                        lock::require_one(&sources, name, &found)
                            .map_err(|message| (*name_at, message))
                            .map(|()| found)
                    });
                facts.is_stale |= stale.is_some();
                facts.lints.extend(stale.map(|message| (Lint::StaleLock, request.path_at, message)));
                if facts.is_stale { Ok(found.unwrap_or_else(|_| members::unknown(name))) } else { found }?
            }
            None => {
                let file = FILES.get(&request.path, || KernelFile::open(&request.path)).map_err(blame)?;
                inputs.push(Input::File(request.path.clone()));
                facts.module = file.is_module().then(|| request.path.clone());
                members::find(&file, name, ccs).map_err(blame)?
            }
        };
        facts.lints.extend(
            found
                .missing
                .as_ref()
                .filter(|_| !facts.is_stale)
                .map(|message| (Lint::MissingKernel, *name_at, message.clone())),
        );
        members::add(&mut facts, found);
    }
    if locked.is_some() && request.path.extension().is_some_and(|kind| kind == "ptx") {
        facts.module =
            KernelFile::open(&request.path).is_ok_and(|file| file.is_module()).then(|| request.path.clone());
    }
    if facts.targets.is_empty() {
        all_ccs.sort();
        all_ccs.dedup();
        facts.targets =
            if ccs.is_empty() { &all_ccs[..] } else { ccs }.iter().copied().map(Target::new).collect();
    }
    members::require_one_launch(&facts).map_err(|message| (request.names[0].1, message))?;
    Ok(facts)
}

/// The struct that `attr` or else `item` names. The inner error is the message of `stale_lock`.
pub fn layout(
    from: &Expr,
    attr: &Attr,
    item: &Ident,
    inputs: &mut Vec<Input>,
    out: &mut Diagnostics,
) -> Option<Result<Layout, String>> {
    let request = Request::new(from, attr, item, inputs, out)?;
    read_layout(&request, inputs).map_err(|(at, message)| out.error(at, message)).ok()
}

fn read_layout(request: &Request, inputs: &mut Vec<Input>) -> Result<Result<Layout, String>, (At, String)> {
    let (at, (name, name_at)) = (request.path_at, &request.names[0]);
    let locked = Locked::find(&request.path, &request.written, inputs).map_err(|message| (at, message))?;
    let locked = locked.ok_or((
        at,
        "only a lock has the layout of a struct, so `from` must be a `.cu` source or the lock".into(),
    ))?;
    // Debug information has no namespaces.
    let own_name = &name[name.split('<').next().and_then(|path| path.rfind("::")).map_or(0, |at| at + 2)..]
        .replace(", ", ",");
    let mut structs = Vec::new();
    for source in locked.sources() {
        structs.extend(
            locked
                .structs(source)
                .map_err(|error| (at, request.unreadable(&error)))?
                .into_iter()
                .map(|record| (source, record)),
        );
    }
    let found =
        Vec::from_iter(structs.iter().filter(|(_, record)| record.name.replace(", ", ",") == *own_name));
    let sources =
        if found.is_empty() { locked.sources() } else { found.iter().map(|(source, _)| *source).collect() };
    if let Some(stale) = locked.change_in(&sources, inputs) {
        return Ok(Err(stale));
    }
    let namesakes = structs.iter().filter(|(_, record)| record.name.starts_with(&format!("{own_name}#")));
    let namesakes = String::from_iter(namesakes.map(|(_, record)| format!(", `{}`", record.name)));
    match found.as_slice() {
        _ if !namesakes.is_empty() && name.contains("::") => Err((
            *name_at,
            format!(
                "the lock has several structs `{own_name}` without their namespaces; write one of `{own_name}`{namesakes}, as `launch-config declare` prints them"
            ),
        )),
        [(_, record), rest @ ..] if rest.iter().all(|(_, other)| other == record) => {
            let fields = record.fields.iter().map(|(offset, field)| (*offset, typed(field, true)));
            Ok(Ok(Layout { size: record.size, fields: fields.collect() }))
        }
        [_, ..] => Err((
            *name_at,
            format!("several sources have a struct `{name}`, and they differ; write one of them as `from`"),
        )),
        [] => {
            let near = similar::nearest(own_name, structs.iter().map(|(_, record)| record.name.as_str()));
            let hint = near.map(|near| format!("; did you mean `name = {near:?}`?")).unwrap_or_default();
            Err((
                *name_at,
                format!(
                    "no kernel in `{}` takes a struct `{name}`, or a pointer to one{hint}",
                    request.written
                ),
            ))
        }
    }
}
