//! Finds the lock that has a source, and tells whether it is still true.

use super::cache::FileCache;
use super::members::Found;
use crate::resolve::string::Input;
use launch_config_arch::Cc;
use launch_config_kernel_info::internal::{FILE_NAME, Lock, Settings, Source, Struct, TABLE, hash_file};
use launch_config_kernel_info::{Error, KernelFile};
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

static LOCKS: FileCache<Lock> = FileCache::new();
static SETTINGS: FileCache<Option<Settings>> = FileCache::new();
static HASHES: FileCache<String> = FileCache::new();

pub const PREPARE: &str = "run `launch-config prepare`";

pub struct Locked {
    lock: Arc<Lock>,
    /// The folder of the lock and of its `Cargo.toml`.
    dir: PathBuf,
    /// The source that `from` names, by its place in the lock. `None` stands for all.
    source: Option<usize>,
}

/// It is absolute, since `include_bytes!` would take a relative path from the source file.
pub fn crate_dir() -> PathBuf {
    let dir = Path::new(".").join(std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
    std::path::absolute(&dir).unwrap_or(dir)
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
    pub fn find(path: &Path, written: &str, inputs: &mut Vec<Input>) -> Result<Option<Locked>, String> {
        let mut open = |path: &Path, shown: &str| {
            let lock = LOCKS.get(path, || Lock::open(path)).map_err(|error| match error {
                Error::Io(error) if error.kind() == io::ErrorKind::NotFound => {
                    format!("there is no `{shown}`; {PREPARE}")
                }
                error => format!("cannot read `{shown}`: {error}"),
            })?;
            inputs.push(Input::File(path.into()));
            Ok::<_, String>(Locked { lock, dir: path.with_file_name(""), source: None })
        };
        let kind = path.extension().and_then(|kind| kind.to_str());
        match kind {
            Some("lock") => return open(path, written).map(Some),
            Some("cu" | "ptx") => {}
            _ => return Ok(None),
        }
        let folders = [crate_dir()].into_iter().chain(path.ancestors().skip(1).map(normal));
        let locks = folders.map(|dir| dir.join(FILE_NAME));
        let (path, mut has_a_lock) = (normal(path), false);
        for lock in locks.filter(|lock| lock.is_file()) {
            let locked = open(&lock, FILE_NAME)?;
            let source = locked
                .lock
                .sources()
                .iter()
                .position(|source| normal(&locked.dir.join(&source.path)) == path);
            if source.is_some() {
                return Ok(Some(Locked { source, ..locked }));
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

    pub fn sources(&self) -> Vec<&Source> {
        let all = self.lock.sources();
        self.source.map_or(all, |index| &all[index..=index]).iter().collect()
    }

    pub fn structs(&self, source: &Source) -> Result<Vec<Struct>, Error> {
        self.lock.structs(source)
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
    pub fn read<T>(
        &self,
        sources: &[&Source],
        name: &str,
        find: impl Fn(&KernelFile) -> Result<T, Error>,
    ) -> Result<T, Error> {
        match find(&KernelFile::of_lock(&self.lock, sources, Some(name))?) {
            Err(Error::UnknownKernel { .. }) => find(&KernelFile::of_lock(&self.lock, sources, None)?),
            found => found,
        }
    }

    /// The message of `stale_lock`, if one of these sources is not what was compiled.
    pub fn change_in(&self, sources: &[&Source], inputs: &mut Vec<Input>) -> Option<String> {
        let manifest = self.dir.join("Cargo.toml");
        let settings = SETTINGS
            .get(&manifest, || std::fs::read(&manifest).map(|bytes| Settings::read(&bytes).ok().flatten()))
            .ok();
        let files = sources.iter().flat_map(|source| &source.files).map(|(path, _)| self.dir.join(path));
        inputs.extend(files.chain([manifest.clone()]).filter(|path| path.is_file()).map(Input::File));
        let change = sources.iter().find_map(|source| {
            let options =
                settings.as_deref().and_then(Option::as_ref).map(|settings| settings.options(&source.path));
            source.change(options, |path| {
                let path = self.dir.join(path);
                HASHES.get(&path, || hash_file(&path)).map(|hash| hash.to_string())
            })
        })?;
        Some(format!(
            "{change} since the lock was written, so the kernel's own figures and types are not checked\n  = help: {PREPARE}"
        ))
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
