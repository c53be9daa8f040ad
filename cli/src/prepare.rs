//! `prepare`: asks the real compiler about each source, and keeps its answers in the lock.

mod assumed;
mod build;
mod compile;
mod compilers;
mod differences;
mod find;
mod flags;
mod headers;
mod job;
mod nvcc;
#[allow(unsafe_code)]
mod nvrtc;
mod params;
mod progress;
mod receipts;
mod scratch;
mod skipped;
mod sources;
mod strings;
mod tables;
mod unit;

use crate::answer::Answer;
use crate::package::{Manifest, Package};
use crate::style::{ERROR, paint, warn};
use crate::summary::unreadable;
use compile::Run;
use compilers::Compilers;
use job::{Failure, Goal, Job};
use launch_config_arch::Cc;
use launch_config_kernel_info::Error;
use launch_config_kernel_info::internal::{Lock, Ptx};
use receipts::Receipts;
use scratch::Scratch;
use serde_json::json;
use std::collections::BTreeMap;
use std::fs;
use std::time::SystemTime;
use unit::Unit;

pub fn run(manifest: &Manifest, is_check: bool, is_verbose: bool) -> Result<Answer, String> {
    let (start, scratch) = (SystemTime::now(), Scratch::new()?);
    let run = Run { is_check, is_verbose, start, compilers: Compilers::default(), scratch };
    let (here, packages) = (std::env::current_dir().unwrap_or_default(), manifest.packages()?);
    // Mistakes in the settings come first, since they cost nothing to find.
    let units = packages.iter().map(sources::of).collect::<Result<Vec<_>, _>>()?;
    let (mut text, mut reports, mut passes) = (String::new(), Vec::new(), true);
    for (package, units) in packages.iter().zip(units) {
        let path = package.lock_path();
        let shown = pathdiff::diff_paths(&path, &here).unwrap_or(path).display().to_string();
        let Report { status, words, compiled } = prepare(package, &units, &shown, &run)?;
        let message = anstream::adapter::strip_str(&words).to_string();
        reports.push(json!({ "lock": shown, "status": status, "compiled": compiled, "message": message }));
        passes &= status == "unchanged" || status == "written";
        if status == "failed" { anstream::eprint!("{words}") } else { text += &words }
    }
    Ok(Answer { text, json: json!({ "packages": reports }), passes })
}

/// The PTX that a source gives for this target, with its line numbers.
pub fn ptx_of(package: &Package, path: &str, cc: Cc) -> Result<Vec<u8>, String> {
    package.enter()?;
    let unit = sources::of(package)?.into_iter().find(|unit| unit.path == path);
    let mut unit = unit.ok_or(format!("`{path}` is no longer a source"))?;
    let goal = match std::mem::take(&mut unit.options.ptx) {
        Ptx::For(cc) => Goal::Ptx(Some(cc)),
        Ptx::ForTheDefault => Goal::Ptx(None),
        _ => Goal::Ptx(Some(cc)),
    };
    unit.options.flags.push("-lineinfo".into());
    let (compilers, scratch) = (Compilers::default(), Scratch::new()?);
    let folder = scratch.folder().map_err(|error| error.to_string())?;
    match compilers.of(&unit)?.compile(&Job { unit: &unit, goal, ccs: &[cc] }, folder.path()) {
        Ok(output) => Ok(output.ptx),
        Err(Failure::Code(printed) | Failure::Other(printed)) => {
            Err(format!("`{path}` does not compile:\n{printed}"))
        }
    }
}

struct Report<'a> {
    status: &'static str,
    words: String,
    compiled: Vec<&'a str>,
}

fn prepare<'a>(package: &Package, units: &'a [Unit], shown: &str, run: &Run) -> Result<Report<'a>, String> {
    package.enter()?;
    let old = match Lock::open(&package.lock_path()) {
        Err(error @ Error::NewerLock { .. }) => return Err(unreadable(&package.lock_path(), error)),
        old => old,
    };
    let mut old_tables = BTreeMap::new();
    if let Some(old) = old.as_ref().ok().filter(|old| old.is_of_this_version()) {
        old_tables.extend(
            old.sources().iter().map(|source| (&*source.path, old.text_of(source).replace('\r', ""))),
        );
    }
    flags::warn_of_a_register_limit(units);

    let (mut receipts, mut tables, mut to_compile) = (Receipts::open(package), BTreeMap::new(), Vec::new());
    for unit in units {
        let tools = run.compilers.of(unit)?;
        let old = old_tables.get(&*unit.path).filter(|_| !run.is_check);
        // A receipt does not keep what the compiler printed.
        let old = old.filter(|old| !(run.is_verbose && old.contains("\nskipped = ")));
        match old.and_then(|old| Some((old, receipts.warnings_if_unchanged(unit, &tools, old)?))) {
            Some((old, warnings)) => {
                warnings.iter().for_each(warn);
                tables.insert(&*unit.path, old.clone());
            }
            None => to_compile.push(unit),
        }
    }
    let mut compiled = Vec::from_iter(to_compile.iter().map(|unit| unit.path.as_str()));
    let (mut errors, mut printed) = (String::new(), BTreeMap::new());
    for (unit, outcome) in to_compile.iter().zip(run.compile(&to_compile, package)?) {
        match outcome {
            Ok(done) => {
                done.warnings.iter().for_each(warn);
                receipts.add(unit, &run.compilers.of(unit)?, &done, run.start);
                tables.insert(&unit.path, done.tables);
                printed.insert(&*unit.path, done.printed);
            }
            Err(message) => errors += &format!("{}: {message}\n", paint(ERROR, "error")),
        }
    }

    let (is_the_same, text) =
        (tables == old_tables, tables::lock_text(&Vec::from_iter(tables.into_values())));
    let new = Lock::parse(text.clone()).map_err(|error| error.to_string())?;
    let reasons = skipped::by_reason(&new);
    let skipped =
        Vec::from_iter(reasons.iter().flat_map(|(why, paths)| paths.iter().map(move |path| (*path, why))));
    for (path, why) in skipped.iter().filter(|_| run.is_verbose) {
        let errors = printed.get(path).map_or("", String::as_str);
        warn(format!("skipped `{path}`, since {why}\n{errors}").trim_end());
    }
    compiled.retain(|path| skipped.iter().all(|(other, _)| other != path));
    let mut counts = format!("{} of {} sources compiled", compiled.len(), units.len());
    if !skipped.is_empty() {
        warn(skipped::summary(package, &reasons));
        counts += &format!(", {} skipped", skipped.len());
    }
    let (status, words) = if !errors.is_empty() {
        ("failed", errors)
    } else if is_the_same {
        ("unchanged", format!("{shown} is up to date; {counts}\n"))
    } else if run.is_check {
        let how = differences::lines(package, old, &new);
        let error = paint(ERROR, "error");
        ("outdated", format!("{how}{error}: {shown} would change; run `launch-config prepare`\n"))
    } else {
        let saved = run.scratch.uninterrupted(|| save(package, &text, &compiled));
        saved.map_err(|error| format!("cannot write `{shown}`: {error}"))?;
        ("written", format!("wrote {shown}; {counts}\n"))
    };
    if !run.is_check && status != "failed" && !to_compile.is_empty() {
        receipts.save(units);
    }
    Ok(Report { status, words, compiled })
}

/// A rename replaces the old lock in one step, so no reader ever sees half of one.
fn save(package: &Package, text: &str, compiled: &[&str]) -> std::io::Result<()> {
    let temporary = package.lock_path().with_extension(format!("lock.{}", std::process::id()));
    let written = fs::write(&temporary, text).and_then(|()| fs::rename(&temporary, package.lock_path()));
    written.inspect_err(|_| _ = fs::remove_file(&temporary))?;
    // `from` reads PTX without a lock too, and Cargo cannot watch a lock that is not there yet. Touching the PTX
    // makes Cargo check such a crate again.
    for ptx in compiled.iter().filter(|source| source.ends_with(".ptx")) {
        _ = fs::File::options().append(true).open(ptx).and_then(|file| file.set_modified(SystemTime::now()));
    }
    Ok(())
}
