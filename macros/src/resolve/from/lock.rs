//! Finds the lock that has a source, and tells whether it is still true.

use super::cache::FileCache;
use super::members::{self, Found};
use super::package::crate_dir;
use super::request::Request;
use crate::resolve::string::Input;
use launch_config_arch::Cc;
use launch_config_arch::check::{pattern, similar};
use launch_config_kernel_info::internal::{
    FILE_NAME, Files, Lock, RustString, Settings, Source, TABLE, hash_file, read_strings, split_source,
};
use launch_config_kernel_info::{Error, KernelFile};
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

static LOCKS: FileCache<Lock> = FileCache::new();
static SETTINGS: FileCache<Option<Settings>> = FileCache::new();
static HASHES: FileCache<String> = FileCache::new();
static STRINGS: FileCache<Vec<RustString>> = FileCache::new();

const PREPARE: &str = "run `launch-config prepare`";

pub struct Locked {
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

/// Without `.` and `..`. The file need not exist.
fn normal(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut normal, part| {
        if part == Component::ParentDir {
            _ = normal.pop()
        } else {
            normal.push(part)
        }
        normal
    })
}

impl Locked {
    /// `None` for a file that is to be read itself. A source is looked for in the crate's own lock, and then in
    /// those of the folders around it, where another package may have prepared it.
    pub fn find(request: &Request, inputs: &mut Vec<Input>) -> Result<Option<Locked>, String> {
        let (path, written) = (&request.path, &request.written);
        let kind = path.extension().and_then(|kind| kind.to_str());
        match kind {
            Some("lock") => return Locked::open(path, written, inputs).map(Some),
            Some("cu" | "cuh" | "ptx" | "rs") => {}
            _ => return Ok(None),
        }
        let folders = [crate_dir()].into_iter().chain(path.ancestors().skip(1).map(normal));
        let (path, mut has_a_lock) = (normal(path), false);
        for lock in folders.map(|dir| dir.join(FILE_NAME)).filter(|lock| lock.is_file()) {
            let mut locked = Locked::open(&lock, FILE_NAME, inputs)?;
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            locked.chosen.retain(|&index| {
                let (file, _) = split_source(&locked.lock.sources()[index].path);
                file.ends_with(&*name) && normal(&locked.dir.join(file)) == path
            });
            if !locked.chosen.is_empty() {
                return Locked { scope: Scope::File, ..locked }.narrowed(request).map(Some);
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

    fn open(path: &Path, shown: &str, inputs: &mut Vec<Input>) -> Result<Locked, String> {
        let lock = LOCKS.get(path, &|| Lock::open(path)).map_err(|error| match error {
            Error::Io(error) if error.kind() == io::ErrorKind::NotFound => {
                format!("there is no `{shown}`; {PREPARE}")
            }
            error => format!("cannot read `{shown}`: {error}"),
        })?;
        inputs.push(Input::File(path.into()));
        let chosen = (0..lock.sources().len()).collect();
        Ok(Locked { lock, dir: path.with_file_name(""), chosen, scope: Scope::Lock })
    }

    /// From all strings of a Rust file to the one that the request names, if it names one.
    fn narrowed(self, request: &Request) -> Result<Locked, String> {
        let Some(wanted) = request.string() else { return Ok(self) };
        let name = |index: usize| split_source(&self.lock.sources()[index].path).1.unwrap_or_default();
        if let Some(&index) = self.chosen.iter().find(|&&index| name(index) == wanted) {
            return Ok(Locked { chosen: vec![index], scope: Scope::String, ..self });
        }
        let near = similar::nearest(wanted, self.chosen.iter().map(|&index| name(index)));
        let near = near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
        Err(format!(
            "`{}` is not in `{FILE_NAME}`{near}\n  = help: if the string is new, {PREPARE}",
            request.written
        ))
    }

    pub fn sources(&self) -> Vec<&Source> {
        self.chosen.iter().map(|&index| &self.lock.sources()[index]).collect()
    }

    /// The sources that have a kernel of this name or pattern. If none has, all of them.
    pub fn sources_with(&self, name: &str) -> Result<Vec<&Source>, Error> {
        let (all, mut having) = (self.sources(), Vec::new());
        for &source in all.iter().filter(|_| all.len() > 1) {
            let file = KernelFile::of_lock(&self.lock, &[source], Some(name))?;
            let matches = |&cc: &Cc| file.family(name, cc).is_ok_and(|family| !family.is_empty());
            if source
                .ccs
                .iter()
                .any(|cc| matches(cc) || !matches!(file.find(name, *cc), Err(Error::UnknownKernel { .. })))
            {
                having.push(source);
            }
        }
        Ok(if having.is_empty() { all } else { having })
    }

    /// Parses only the kernels that the name may stand for, unless the others are needed for a hint.
    pub fn read(&self, sources: &[&Source], name: &str, ccs: &[Cc]) -> Result<Found, Error> {
        let find = |only| members::find(&KernelFile::of_lock(&self.lock, sources, only)?, name, ccs);
        match find(Some(name)) {
            Err(unknown @ Error::UnknownKernel { .. }) => match find(None) {
                Err(Error::NoCppNames) => Err(unknown),
                found => found,
            },
            found => found,
        }
    }

    /// The message for a kernel that none of the sources has.
    pub fn why_unknown(&self, name: &str, error: &Error) -> String {
        let mut message = error.to_string();
        let (mut first, mut best) = (None, None::<(usize, _, _)>);
        for source in self.sources() {
            let Some(skipped) = &source.skipped else { continue };
            first = first.or(Some((source, skipped)));
            for kernel in &skipped.kernels {
                let is_it = pattern::matches(kernel, name) || pattern::matches(name, kernel);
                // A name that is all placeholder fits any misspelling too.
                if is_it && kernel != "*" && best.is_none_or(|(len, ..)| len < kernel.len()) {
                    best = Some((kernel.len(), source, skipped));
                }
            }
        }
        let shown = |source: &Source| match source.path.split_once("::_") {
            Some((file, rest)) if rest.is_empty() || rest.starts_with('#') => format!("text in `{file}`"),
            _ => format!("`{}`", source.path),
        };
        if let Some((_, source, skipped)) = best {
            return format!(
                "`{name}` is not in the lock: `prepare` skipped {}, since {}\n  = help: launch it with `checked_builder`, which checks at run time",
                shown(source),
                skipped.why
            );
        } else if let Some((source, skipped)) = first {
            message += &format!("\n  = note: `prepare` skipped {}, since {}", shown(source), skipped.why);
        }
        if self.scope == Scope::Lock {
            message += &format!(
                "\n  = help: the file is `{FILE_NAME}`; if the kernel is in a new source, {PREPARE}"
            );
        }
        message
    }

    /// The message of `stale_lock`, if one of these sources is not what was compiled. With `is_open`, a new string
    /// in one of their Rust files is a change too.
    pub fn change_in(&self, sources: &[&Source], is_open: bool, inputs: &mut Vec<Input>) -> Option<String> {
        let manifest = self.dir.join("Cargo.toml");
        let settings =
            SETTINGS.get(&manifest, &|| Ok(Settings::read(&std::fs::read(&manifest)?).ok().flatten()));
        let settings = settings.as_deref().ok().and_then(Option::as_ref);
        let mut watch = |path: PathBuf| match path.is_file() {
            true => inputs.push(Input::File(path)),
            // Cargo cannot watch a file that is gone, and would repeat the warning after it is back. It gives this
            // variable to the compiler but lacks it itself, so it takes a crate that reads it for changed.
            false if std::env::var_os("CARGO_PRIMARY_PACKAGE").is_some() => {
                inputs.push(Input::Variable("CARGO_MAKEFLAGS".into()))
            }
            false => {}
        };
        watch(manifest.clone());
        let mut change = None;
        for source in sources {
            for (path, _) in source.files.iter().filter(|(path, _)| self.has(path)) {
                watch(self.dir.join(split_source(path).0));
            }
            change = change.or_else(|| source.change(settings, self));
        }
        let change = match change {
            None if is_open && self.scope != Scope::String => self.new_string(sources)?,
            change => change?,
        };
        Some(format!(
            "{change} since the lock was written, so the kernel's own figures and types are not checked\n  = help: {PREPARE}"
        ))
    }

    fn new_string(&self, sources: &[&Source]) -> Option<String> {
        let mut last_file = "";
        for source in sources {
            let (file, Some(_)) = split_source(&source.path) else { continue };
            if std::mem::replace(&mut last_file, file) == file || !self.has(file) {
                continue;
            }
            for string in self.strings(file)?.iter().filter(|string| string.has_a_kernel()) {
                let path = format!("{file}::{}", string.name);
                if self.lock.sources().iter().all(|source| source.path != path) {
                    return Some(format!("`{path}` is new"));
                }
            }
        }
        None
    }
}

impl Files for Locked {
    fn hash(&self, file: &str) -> Option<String> {
        let path = self.dir.join(file);
        HASHES.get(&path, &|| Ok(hash_file(&path)?)).ok().map(|hash| hash.to_string())
    }

    fn strings(&self, file: &str) -> Option<Arc<Vec<RustString>>> {
        let path = self.dir.join(file);
        STRINGS.get(&path, &|| Ok(read_strings(&path)?)).ok()
    }

    /// `cargo package` leaves out the files of a sibling, and keeps the original manifest beside its own.
    fn has(&self, file: &str) -> bool {
        !(file.starts_with("../") && self.dir.join("Cargo.toml.orig").is_file())
    }
}

pub fn require_targets(sources: &[&Source], ccs: &[Cc]) -> Result<(), String> {
    let lacks = |source: &Source, cc: &Cc| source.ccs.iter().all(|other| other.sm() != cc.sm());
    let Some((source, cc)) = ccs
        .iter()
        .find(|cc| sources.iter().all(|source| lacks(source, cc)))
        .and_then(|cc| Some((sources.first()?, cc)))
    else {
        return Ok(());
    };
    Err(format!(
        "the lock has `{}` for cc {}, but not for cc {cc}\n  = help: add \"{cc}\" to `cc` under `{TABLE}`, and {PREPARE}",
        source.path,
        Vec::from_iter(source.ccs.iter().map(Cc::to_string)).join(", "),
    ))
}

/// Two sources can each have a kernel of one name, and the two need not be alike.
pub fn require_one(sources: &[&Source], name: &str, found: &Found) -> Result<(), String> {
    match sources {
        [first, second, ..] if !found.is_family => Err(format!(
            "both `{}` and `{}` have a kernel `{name}`; write one of them as `from`",
            first.path, second.path
        )),
        _ => Ok(()),
    }
}
