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
mod receipts;
mod scratch;
mod skipped;
mod sources;
mod strings;
mod tables;
mod unit;

use crate::answer::Answer;
use crate::package::{Manifest, Package};
use crate::style::{ERROR, bar, paint, warn};
use crate::summary::unreadable;
use compile::{Done, Task};
use compilers::Tools;
use job::{Goal, Job};
use launch_config_arch::Cc;
use launch_config_kernel_info::Error;
use launch_config_kernel_info::internal::{END, HEADER, Lock, VERSION};
use rayon::prelude::*;
use scratch::Scratch;
use serde_json::json;
use std::collections::BTreeMap;
use std::fs;
use std::time::SystemTime;

#[derive(clap::Args)]
pub struct Query {
    /// Compile everything, write nothing, and fail if the lock would change
    #[arg(long)]
    check: bool,
    /// Name each skipped string, with what the compiler printed
    #[arg(long, short)]
    verbose: bool,
    #[command(flatten)]
    manifest: Manifest,
}

pub fn run(query: &Query) -> Result<Answer, String> {
    let (start, (scratch, _guard)) = (SystemTime::now(), Scratch::new().map_err(no_scratch)?);
    // NVRTC runs on the caller's stack, and templates take it deep.
    rayon::ThreadPoolBuilder::new().stack_size(64 << 20).build_global().map_err(|error| error.to_string())?;
    let (here, packages) = (std::env::current_dir().unwrap_or_default(), query.manifest.packages()?);
    // Mistakes in the settings come first, since they cost nothing to find.
    let units = packages.iter().map(sources::of).collect::<Result<Vec<_>, _>>()?;
    let (mut text, mut reports, mut passes) = (String::new(), Vec::new(), true);
    for (package, units) in packages.iter().zip(units) {
        let path = package.lock_path();
        let shown = pathdiff::diff_paths(&path, &here).unwrap_or(path).display().to_string();
        package.enter()?;
        flags::warn_of_a_register_limit(&units);
        let task = |unit| Ok(Task { package, unit, tools: Tools::of(unit)?, scratch: &scratch, start });
        let tasks = units.iter().map(task).collect::<Result<Vec<_>, String>>()?;
        let (status, words, compiled) = query.prepare(package, &tasks, &shown)?;
        let message = anstream::adapter::strip_str(&words).to_string();
        reports.push(json!({ "lock": shown, "status": status, "compiled": compiled, "message": message }));
        passes &= status == "unchanged" || status == "written";
        if status == "failed" { anstream::eprint!("{words}") } else { text += &words }
    }
    Ok(Answer { text, json: json!({ "packages": reports }), passes })
}

fn no_scratch(error: std::io::Error) -> String {
    format!("cannot make a temporary folder: {error}")
}

/// The PTX that a source gives for this target, with its line numbers.
pub fn ptx_of(package: &Package, path: &str, cc: Cc) -> Result<Vec<u8>, String> {
    package.enter()?;
    let unit = sources::of(package)?.into_iter().find(|unit| unit.path == path);
    let mut unit = unit.ok_or(format!("`{path}` is no longer a source"))?;
    let goal = Goal::Ptx(compile::goal(&unit, cc).target());
    let (scratch, _guard) = Scratch::new().map_err(no_scratch)?;
    // Nothing is assembled, so no ptxas is needed.
    unit.options.ptx = Default::default();
    unit.options.flags.push("-lineinfo".into());
    let output = Tools::of(&unit)?.compile(&Job { unit: &unit, goal, scratch: &scratch.dir });
    Ok(output.map_err(|failure| format!("`{path}` does not compile:\n{}", failure.printed))?.ptx)
}

/// The status of a package, the words for it, and the sources that were compiled.
type Report<'a> = (&'static str, String, Vec<&'a str>);

impl Query {
    fn prepare<'a>(&self, package: &Package, tasks: &[Task<'a>], shown: &str) -> Result<Report<'a>, String> {
        let old = match Lock::open(&package.lock_path()) {
            Err(error @ Error::NewerLock { .. }) => return Err(unreadable(&package.lock_path(), error)),
            old => old,
        };
        let (mut tables, mut errors, mut compiled) = (String::new(), String::new(), Vec::new());
        let mut skipped = BTreeMap::<_, Vec<_>>::new();
        for (task, outcome) in tasks.iter().zip(self.compile(tasks, old.is_ok())) {
            let path = task.unit.path.as_str();
            let done = outcome.unwrap_or_else(|message| {
                errors += &format!("{}: {message}\n", paint(ERROR, "error"));
                Done { is_new: true, ..Done::default() }
            });
            done.warnings.iter().for_each(warn);
            tables += &done.tables;
            if let Some(why) = done.skipped {
                if self.verbose {
                    warn(format!("skipped `{path}`, since {why}\n{}", done.printed).trim_end());
                }
                skipped.entry(why).or_default().push(path);
            } else if done.is_new {
                compiled.push(path);
            }
        }
        let mut counts = format!("{} of {} sources compiled", compiled.len(), tasks.len());
        if !skipped.is_empty() {
            warn(skipped::summary(package, &skipped));
            counts += &format!(", {} skipped", skipped.values().flatten().count());
        }
        let text = format!("{HEADER} Commit it, and do not edit it.\nversion = {VERSION}\n\n{tables}{END}\n");
        let tables_of =
            |old: &Lock| String::from_iter(old.sources().iter().map(|it| old.text_of(it))).replace('\r', "");
        let (status, words) = if !errors.is_empty() {
            ("failed", errors)
        } else if old.as_ref().is_ok_and(|old| old.is_of_this_version() && tables_of(old) == tables) {
            ("unchanged", format!("{shown} is up to date; {counts}\n"))
        } else if self.check {
            let new = Lock::parse(text).map_err(|error| error.to_string())?;
            let (how, error) = (differences::lines(package, old, &new), paint(ERROR, "error"));
            ("outdated", format!("{how}{error}: {shown} would change; run `launch-config prepare`\n"))
        } else {
            save(package, &text, tasks).map_err(|error| format!("cannot write `{shown}`: {error}"))?;
            ("written", format!("wrote {shown}; {counts}\n"))
        };
        Ok((status, words, compiled))
    }

    /// On every core. A source that does not compile stops none of the others.
    fn compile(&self, tasks: &[Task<'_>], has_a_lock: bool) -> Vec<Result<Done, String>> {
        let bar = bar("compiling", tasks.len() as u64);
        let compile = |task: &Task<'_>| {
            // Deleting the lock is the way to have everything compiled.
            let known = (has_a_lock && !self.check).then(|| receipts::read(task)).flatten();
            // A receipt does not keep what the compiler printed.
            if let Some(done) = known.filter(|done| !self.verbose || done.skipped.is_none()) {
                return Ok(done);
            }
            bar.set_message(task.unit.path.clone());
            let done = task.compile()?;
            if !self.check {
                receipts::write(task, &done);
            }
            Ok(done)
        };
        tasks.par_iter().with_max_len(1).map(compile).inspect(|_| bar.inc(1)).collect()
    }
}

/// A rename replaces the old lock in one step, so no reader ever sees half of one.
fn save(package: &Package, text: &str, tasks: &[Task<'_>]) -> std::io::Result<()> {
    let temporary = package.lock_path().with_extension(format!("lock.{}", std::process::id()));
    let written = fs::write(&temporary, text).and_then(|()| fs::rename(&temporary, package.lock_path()));
    written.inspect_err(|_| _ = fs::remove_file(&temporary))?;
    // `from` reads PTX without a lock too, and Cargo cannot watch a lock that is not there yet. Touching the PTX
    // makes Cargo check such a crate again.
    for ptx in tasks.iter().filter(|task| task.unit.is_ptx()).map(|task| &task.unit.path) {
        _ = fs::File::options().append(true).open(ptx).and_then(|file| file.set_modified(SystemTime::now()));
    }
    Ok(())
}
