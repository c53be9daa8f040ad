//! Finds the lock that has a source, and tells whether it is still true.

use super::package::{crate_dir, is_a_dependency};
use super::request::{Refusal, Request};
use super::{abi, members};
use crate::parse::Input;
use crate::resolve::facts::{Facts, Member, Stale};
use crate::resolve::name::Named;
use launch_config_arch::Cc;
use launch_config_arch::check::{Level, Lint, Weight, pattern, similar};
use launch_config_kernel_info::internal::{
    FILE_NAME, FileCache, Lock, Skipped, Source, TABLE, normal, split_source, strings_of,
};
use launch_config_kernel_info::{Error, KernelFile};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

static LOCKS: FileCache<Lock> = FileCache::new();

const PREPARE: &str = "run `launch-config prepare`";

pub struct Locked<'a> {
    request: &'a Request,
    pub lock: Arc<Lock>,
    /// The folder of the lock and of its `Cargo.toml`.
    dir: PathBuf,
    /// The sources that `from` names, by their places in the lock.
    chosen: Vec<usize>,
    scope: Scope,
}

/// What `from` names.
#[derive(PartialEq)]
enum Scope {
    Lock,
    File,
    String,
}

impl<'a> Locked<'a> {
    /// `None` for a file that is to be read itself. A source is looked for in the crate's own lock, and then in
    /// those of the folders around it, where another package may have prepared it.
    pub fn find(request: &'a Request, inputs: &mut Vec<Input>) -> Result<Option<Self>, String> {
        let (path, written) = (&request.path, &request.written);
        let kind = path.extension().and_then(|kind| kind.to_str());
        match kind {
            Some("lock") => return Locked::open(request, path, inputs).map(Some),
            Some("cu" | "cuh" | "ptx" | "rs") => {}
            _ => return Ok(None),
        }
        let folders = [crate_dir()].into_iter().chain(path.ancestors().skip(1).map(normal));
        let (path, mut has_a_lock) = (normal(path), false);
        for lock in folders.map(|dir| dir.join(FILE_NAME)).filter(|lock| lock.is_file()) {
            let mut locked = Locked::open(request, &lock, inputs)?;
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            locked.chosen.retain(|&index| {
                let (file, _) = split_source(&locked.lock.sources()[index].path);
                file.ends_with(&*name) && normal(&locked.dir.join(file)) == path
            });
            if !locked.chosen.is_empty() {
                return Locked { scope: Scope::File, ..locked }.narrowed().map(Some);
            }
            has_a_lock = true;
        }
        match (kind, path.is_file(), has_a_lock) {
            (Some("ptx"), ..) | (_, false, _) => Ok(None),
            (.., true) => Err(format!(
                "`{written}` is not in `{FILE_NAME}`\n  = help: add it to `sources` under `{TABLE}`, and {PREPARE}"
            )),
            (.., false) => Err(format!(
                "`{written}` is a source, and there is no `{FILE_NAME}` with its facts\n  = help: add `{TABLE}` with `cc = [\"8.6\"]` to `Cargo.toml`, and {PREPARE}"
            )),
        }
    }

    fn open(request: &'a Request, path: &Path, inputs: &mut Vec<Input>) -> Result<Self, String> {
        let shown = if path == request.path { &request.written } else { FILE_NAME };
        let lock = LOCKS.get(path, &|| Lock::open(path)).map_err(|error| match error {
            Error::Io(error) if error.kind() == io::ErrorKind::NotFound => {
                format!("there is no `{shown}`; {PREPARE}")
            }
            error => format!("cannot read `{shown}`: {error}"),
        })?;
        inputs.push(Input::File(path.into()));
        let chosen = (0..lock.sources().len()).collect();
        Ok(Locked { request, lock, dir: path.with_file_name(""), chosen, scope: Scope::Lock })
    }

    /// From all strings of a Rust file to the one that the request names, if it names one.
    fn narrowed(self) -> Result<Self, String> {
        let written = &self.request.written;
        let Some(wanted) = split_source(written).1 else { return Ok(self) };
        let name = |index: usize| split_source(&self.lock.sources()[index].path).1.unwrap_or_default();
        if let Some(&index) = self.chosen.iter().find(|&&index| name(index) == wanted) {
            return Ok(Locked { chosen: vec![index], scope: Scope::String, ..self });
        }
        let near = similar::nearest(wanted, self.chosen.iter().map(|&index| name(index)));
        let near = near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
        Err(format!("`{written}` is not in `{FILE_NAME}`{near}\n  = help: if the string is new, {PREPARE}"))
    }

    pub fn sources(&self) -> Vec<&Source> {
        self.chosen.iter().map(|&index| &self.lock.sources()[index]).collect()
    }

    /// The sources that have a kernel of this name or pattern. If none has, all of them.
    fn sources_with(&self, name: &str) -> Result<Vec<&Source>, Error> {
        let (all, mut having) = (self.sources(), Vec::new());
        for &source in all.iter().filter(|_| all.len() > 1) {
            let file = KernelFile::of_lock(&self.lock, &[source], Some(name))?;
            let has_it = |&cc: &Cc| match file.find(name, cc) {
                Err(Error::UnknownKernel { .. }) => file.family(name, cc).is_ok_and(|all| !all.is_empty()),
                _ => true,
            };
            if source.ccs.iter().any(has_it) {
                having.push(source);
            }
        }
        Ok(if having.is_empty() { all } else { having })
    }

    /// Finds what one name stands for, and notes in `all` whether the lock can be trusted.
    pub fn kernels(&self, named: &Named, all: &mut Facts, inputs: &mut Vec<Input>) -> Result<Facts, Refusal> {
        let (name, at) = named;
        let sources = self.sources_with(name).map_err(|error| self.request.blame(&error, *at))?;
        let (found, is_family) = (self.read(&sources, named), name.contains('*'));
        all.compiler = sources.first().map(|source| source.compiler.clone());
        // Any source, or a new string, may have gained a member of a pattern or a kernel that the lock lacks.
        let watched = if is_family { self.sources() } else { sources };
        let params = found.iter().flat_map(|found| &found.members).flat_map(Member::params);
        let structs = Vec::from_iter(params.filter_map(|param| param.record.clone()));
        self.watch(&watched, inputs);
        let stale = self.stale(&watched, is_family || found.is_err(), &structs);
        if let Some((weight, message)) = stale.filter(|_| !all.is_stale) {
            all.lints.push((Lint::StaleLock, weight, self.request.path_at, message));
            all.is_stale = true;
        }
        match found {
            Err(_) if all.is_stale => {
                Ok(Facts { symbols: vec![name.clone()], is_family, ..Facts::default() })
            }
            found => found,
        }
    }

    /// What one of the request's names stands for in these sources.
    fn read(&self, sources: &[&Source], named: &Named) -> Result<Facts, Refusal> {
        let ((name, at), request) = (named, self.request);
        let lacks = |cc: &&Cc| sources.iter().flat_map(|source| &source.ccs).all(|own| own.sm() != cc.sm());
        if let Some((source, cc)) = sources.first().zip(request.ccs.iter().find(lacks)) {
            let (path, has) = (&source.path, Vec::from_iter(source.ccs.iter().map(Cc::to_string)).join(", "));
            let help = format!("add \"{cc}\" to `cc` under `{TABLE}`, and {PREPARE}");
            let message =
                format!("the lock has `{path}` for cc {has}, but not for cc {cc}\n  = help: {help}");
            return Err((request.cc_at, message));
        }
        // Only the kernels that the name may stand for are parsed, unless the others are needed for a hint.
        let find =
            |only| members::find(&KernelFile::of_lock(&self.lock, sources, only)?, named, &request.ccs);
        let found = find(Some(name)).or_else(|error| match (&error, find(None)) {
            (Error::UnknownKernel { .. }, Err(Error::NoCppNames)) => Err(error),
            (_, found) => found,
        });
        match (found, sources) {
            (Err(error @ Error::UnknownKernel { .. }), _) => Err((*at, self.why_unknown(name, &error))),
            (Ok(Facts { is_family: false, .. }), [first, second, ..]) => {
                let both = format!("both `{}` and `{}`", first.path, second.path);
                Err((*at, format!("{both} have a kernel `{name}`; write one of them as `from`")))
            }
            (found, _) => found.map_err(|error| request.blame(&error, *at)),
        }
    }

    /// The message for a kernel that none of the sources has.
    fn why_unknown(&self, name: &str, error: &Error) -> String {
        let sources = self.sources();
        let skipped = Vec::from_iter(sources.iter().filter_map(|&it| Some((it, it.skipped.as_ref()?))));
        let note = |(source, skipped): &(&Source, &Skipped)| match source.path.split_once("::_") {
            Some((file, rest)) if rest.is_empty() || rest.starts_with('#') => {
                format!("`prepare` skipped text in `{file}`, since {}", skipped.why)
            }
            _ => format!("`prepare` skipped `{}`, since {}", source.path, skipped.why),
        };
        // A name that is all placeholder fits any misspelling too.
        let is_it = |kernel: &&String| {
            *kernel != "*" && (pattern::matches(kernel, name) || pattern::matches(name, kernel))
        };
        let longest = |skipped: &Skipped| skipped.kernels.iter().filter(is_it).map(String::len).max();
        let fits = skipped.iter().rev().filter_map(|each| Some((longest(each.1)?, each)));
        if let Some((_, best)) = fits.max_by_key(|(len, _)| *len) {
            let help = "launch it with `checked_builder`, which checks at run time";
            return format!("`{name}` is not in the lock: {}\n  = help: {help}", note(best));
        }
        let mut message = error.to_string();
        message.extend(skipped.first().map(|first| format!("\n  = note: {}", note(first))));
        if self.scope == Scope::Lock {
            message += &format!(
                "\n  = help: the file is `{FILE_NAME}`; if the kernel is in a new source, {PREPARE}"
            );
        }
        message
    }

    /// Has Cargo check the crate again when one of these sources changes.
    pub fn watch(&self, sources: &[&Source], inputs: &mut Vec<Input>) {
        let files = sources.iter().flat_map(|source| source.files_in(&self.dir));
        for file in ["Cargo.toml"].into_iter().chain(files.map(|(path, _)| split_source(path).0)) {
            match self.dir.join(file) {
                path if path.is_file() => inputs.push(Input::File(path)),
                // Cargo cannot watch a file that is gone, and would repeat the warning after it is back. It gives this
                // variable to the compiler but lacks it itself, so it takes a crate that reads it for changed.
                _ if std::env::var_os("CARGO_PRIMARY_PACKAGE").is_none() => {}
                _ => inputs.push(Input::Variable("CARGO_MAKEFLAGS".into())),
            }
        }
    }

    /// Why the lock cannot be trusted about these sources, or about these `structs` of theirs. With `is_open`, a new
    /// string in one of their Rust files is a change too.
    pub fn stale(&self, sources: &[&Source], is_open: bool, structs: &[String]) -> Option<Stale> {
        let change = sources.iter().find_map(|source| source.change(&self.dir));
        let is_open = is_open && self.scope != Scope::String;
        let Some(change) = change.or_else(|| is_open.then(|| self.new_string(sources))?) else {
            // Running `prepare` would only make the lock wrong on the other system.
            let other_layout =
                sources.iter().find_map(|source| abi::other_layout(&self.lock, source, structs));
            return other_layout.map(|message| (Weight::Hint, message));
        };
        let message = format!(
            "{change} since the lock was written, so the kernel's own figures and types are not checked\n  = help: {PREPARE}\n  = help: to build without a CUDA compiler, set `{}=warn`",
            Level::VARIABLE
        );
        Some((if is_a_dependency() { Weight::Hint } else { Weight::Wrong }, message))
    }

    fn new_string(&self, sources: &[&Source]) -> Option<String> {
        let of_strings =
            sources.iter().map(|source| split_source(&source.path)).filter(|(_, name)| name.is_some());
        let mut files = Vec::from_iter(of_strings.map(|(file, _)| file));
        files.dedup();
        files.into_iter().find_map(|file| {
            let strings = strings_of(&self.dir.join(file)).ok()?;
            let mut paths =
                strings.iter().filter(|own| own.has_a_kernel()).map(|own| format!("{file}::{}", own.name));
            let new = paths.find(|path| self.lock.sources().iter().all(|source| source.path != *path))?;
            Some(format!("`{new}` is new"))
        })
    }
}
