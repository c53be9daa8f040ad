//! `prepare`: asks the real compiler about each source, and keeps its answers in the lock.

mod compile;
mod find;
mod job;
mod nvcc;
#[allow(unsafe_code)]
mod nvrtc;

use crate::Answer;
use crate::diff::{self, Change};
use crate::package::{Manifest, Package};
use crate::style::{ERROR, paint};
use crate::summary::{Summary, unreadable};
use compile::Compilers;
use launch_config_kernel_info::internal::{Lock, Source, hash_file, lock_text};
use launch_config_kernel_info::{Error, KernelFile};
use serde_json::json;
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::time::SystemTime;

pub fn run(manifest: &Manifest, is_check: bool) -> Result<Answer, String> {
    let (compilers, mut text, mut reports) = (Compilers::default(), String::new(), Vec::new());
    let (start, packages) = (std::env::current_dir().unwrap_or_default(), manifest.packages()?);
    // Mistakes in the settings come first, since they cost nothing to find.
    let sources = packages.iter().map(Package::sources).collect::<Result<Vec<_>, _>>()?;
    for (package, sources) in packages.iter().zip(sources) {
        let path = package.lock_path();
        let shown = pathdiff::diff_paths(&path, &start).unwrap_or(path.clone()).display().to_string();
        let old = match Lock::open(&path) {
            Err(error @ Error::NewerLock { .. }) => return Err(unreadable(&path, error)),
            old => old,
        };
        let (mut tables, mut to_compile) = (BTreeMap::new(), Vec::new());
        for source in &sources {
            let compiler = compilers.version(package, source)?;
            match old
                .as_ref()
                .ok()
                .filter(|_| !is_check)
                .and_then(|old| reusable(old, package, source, &compiler))
            {
                Some(kept) => _ = tables.insert(source, kept),
                None => to_compile.push(source),
            }
        }
        let (status, words) = match compile::sources(package, &to_compile, &compilers)? {
            Err(message) => ("failed", format!("{}: {message}\n", paint(ERROR, "error"))),
            Ok(compiled) => {
                tables.extend(to_compile.iter().copied().zip(compiled));
                let new = lock_text(&Vec::from_iter(tables.into_values()));
                let counts = format!("{} of {} sources compiled", to_compile.len(), sources.len());
                if old.as_ref().is_ok_and(|old| {
                    lock_text(&Vec::from_iter(old.sources().iter().map(|source| tables_of(old, source))))
                        == new
                }) {
                    ("unchanged", format!("{shown} is up to date; {counts}\n"))
                } else if is_check {
                    let how = differences(package, old, Lock::parse(new).map_err(|error| error.to_string())?);
                    (
                        "outdated",
                        format!(
                            "{how}{}: {shown} would change; run `launch-config prepare`\n",
                            paint(ERROR, "error")
                        ),
                    )
                } else {
                    save(package, &new, &to_compile)
                        .map_err(|error| format!("cannot write `{shown}`: {error}"))?;
                    ("written", format!("wrote {shown}; {counts}\n"))
                }
            }
        };
        reports.push(json!({ "lock": shown, "status": status, "compiled": to_compile, "message": anstream::adapter::strip_str(&words).to_string() }));
        text += &words;
    }
    let passes =
        reports.iter().all(|report| report["status"] == "unchanged" || report["status"] == "written");
    Ok(Answer { text, json: json!({ "packages": reports }), passes })
}

fn tables_of(lock: &Lock, source: &Source) -> String {
    lock.text_of(source).replace('\r', "")
}

fn change_in(package: &Package, source: &Source) -> Option<String> {
    source.change(Some(package.settings.options(&source.path)), |file| hash_file(&package.dir.join(file)))
}

/// The tables of a source, if they are whole and compiling it again would give the same.
fn reusable(lock: &Lock, package: &Package, path: &str, compiler: &str) -> Option<String> {
    let source = lock.sources().iter().find(|source| source.path == path && source.compiler == compiler)?;
    let is_whole = || KernelFile::of_lock(lock, &[source], None).is_ok() && lock.structs(source).is_ok();
    // The lock has no absolute path, so it cannot tell whether the headers in such a folder have changed.
    let is_absolute = |flag: &String| {
        Path::new(flag.rsplit('=').next().unwrap_or_default().trim_start_matches("-I").trim()).is_absolute()
    };
    let sees_all = !package.settings.options(path).flags.iter().any(is_absolute);
    (sees_all && change_in(package, source).is_none() && is_whole()).then(|| tables_of(lock, source))
}

/// A rename replaces the old lock in one step, so no reader ever sees half of one.
fn save(package: &Package, text: &str, compiled: &[&String]) -> std::io::Result<()> {
    let temporary = package.lock_path().with_extension(format!("lock.{}", std::process::id()));
    let written = fs::write(&temporary, text).and_then(|()| fs::rename(&temporary, package.lock_path()));
    written.inspect_err(|_| _ = fs::remove_file(&temporary))?;
    // `from` reads PTX without a lock too, and Cargo cannot watch a lock that is not there yet. This makes it
    // check such a crate again.
    for ptx in compiled.iter().filter(|source| source.ends_with(".ptx")) {
        _ = fs::File::options()
            .append(true)
            .open(package.dir.join(ptx))
            .and_then(|file| file.set_modified(SystemTime::now()));
    }
    Ok(())
}

/// How a lock would change, a line each.
fn differences(package: &Package, old: Result<Lock, Error>, new: Lock) -> String {
    let old = match old {
        Ok(old) => old,
        Err(error) => return format!("{}\n", unreadable(&package.lock_path(), error)),
    };
    let mut lines = Vec::new();
    for source in new.sources() {
        let Some(earlier) = old.sources().iter().find(|earlier| earlier.path == source.path) else {
            lines.push(format!("`{}` is not in the lock\n", source.path));
            continue;
        };
        lines.extend(change_in(package, earlier).map(|change| change + "\n"));
        let compilers =
            format!("the lock was made with {}, and this is {}\n", earlier.compiler, source.compiler);
        lines.extend(
            (earlier.compiler != source.compiler && !lines.contains(&compilers)).then_some(compilers),
        );
        let structs = old.structs(earlier).unwrap_or_default();
        let changed =
            new.structs(source).unwrap_or_default().into_iter().filter(|record| !structs.contains(record));
        lines.extend(changed.map(|record| format!("the struct `{}` is new or has changed\n", record.name)));
    }
    let dropped =
        old.sources().iter().filter(|earlier| new.sources().iter().all(|source| source.path != earlier.path));
    lines.extend(dropped.map(|earlier| format!("`{}` is no longer a source\n", earlier.path)));
    let [old, new] =
        [&old, &new].map(|lock| KernelFile::of_lock(lock, &Vec::from_iter(lock.sources()), None));
    let [old, new] = [&old, &new]
        .map(|file| file.as_ref().ok().and_then(|file| Summary::all(file).ok()).unwrap_or_default());
    lines.into_iter().chain(diff::compare(&old, &new).iter().map(Change::line)).collect()
}
