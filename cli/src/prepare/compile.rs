//! Compiles sources on every core: once for each target, and once more for the types.

use super::job::{Job, Output};
use super::nvcc::Nvcc;
use super::nvrtc::Nvrtc;
use crate::package::{Package, resolved};
use indicatif::{ProgressBar, ProgressStyle};
use launch_config_arch::Cc;
use launch_config_kernel_info::internal::{Build, Compiler, DebugInfo, Prepared, hash_file};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::thread;

/// Each is looked for only once a source needs it.
#[derive(Default)]
pub struct Compilers {
    nvcc: OnceLock<Result<Nvcc, String>>,
    nvrtc: OnceLock<Result<Nvrtc, String>>,
}

enum Found<'a> {
    Nvcc(&'a Nvcc),
    Nvrtc(&'a Nvrtc),
}

impl Compilers {
    fn of(&self, package: &Package, source: &str) -> Result<Found<'_>, String> {
        // NVRTC reads no PTX.
        Ok(match package.settings.options(source).compiler {
            Compiler::Nvrtc if !source.ends_with(".ptx") => {
                Found::Nvrtc(self.nvrtc.get_or_init(Nvrtc::find).as_ref()?)
            }
            _ => Found::Nvcc(self.nvcc.get_or_init(Nvcc::find).as_ref()?),
        })
    }

    pub fn version(&self, package: &Package, source: &str) -> Result<String, String> {
        Ok(match self.of(package, source)? {
            Found::Nvcc(nvcc) => nvcc.version.clone(),
            Found::Nvrtc(nvrtc) => nvrtc.version.clone(),
        })
    }
}

/// What one job adds to its source's tables.
enum Part {
    Build(Build, Vec<PathBuf>),
    /// The error is what the compiler printed.
    Types(Result<DebugInfo, String>),
}

/// The tables for each source. The inner error is a source that does not compile.
pub fn sources(
    package: &Package,
    sources: &[&String],
    compilers: &Compilers,
) -> Result<Result<Vec<String>, String>, String> {
    // NVRTC runs in this process, and looks for relative paths from here.
    std::env::set_current_dir(&package.dir)
        .map_err(|error| format!("cannot enter `{}`: {error}", package.dir.display()))?;
    let (mut jobs, mut prepared) = (Vec::new(), BTreeMap::new());
    let versions =
        sources.iter().map(|source| compilers.version(package, source)).collect::<Result<Vec<_>, _>>()?;
    let job = |source, cc, is_for_types| Job {
        dir: &package.dir,
        source,
        cc,
        flags: &package.settings.options(source).flags,
        is_for_types,
    };
    for (&source, compiler) in sources.iter().zip(&versions) {
        let options = package.settings.options(source);
        jobs.extend(options.ccs.iter().map(|&cc| job(source, cc, false)));
        // The newest target has the most kernels.
        jobs.extend(
            options.ccs.last().filter(|_| !source.ends_with(".ptx")).map(|&cc| job(source, cc, true)),
        );
        // A source that is saved while it compiles must count as changed, so its hash is taken first.
        let files = BTreeMap::from([(source.clone(), hash(package, source)?)]);
        prepared.insert(
            source.as_str(),
            Prepared { path: source, compiler, options, files, builds: Vec::new(), types: BTreeMap::new() },
        );
    }
    while !jobs.is_empty() {
        let parts = match in_parallel(&jobs, |job| run(job, package, compilers)) {
            Ok(parts) => parts,
            Err(message) => return Ok(Err(message)),
        };
        for (job, part) in jobs.drain(..).zip(parts) {
            prepared.get_mut(job.source).map_or(Ok(()), |source| add(source, job.cc, part, package))?;
        }
        // An older target may have kernels that the newest lacks, or has with other parameters.
        for source in prepared.values().filter(|source| !source.path.ends_with(".ptx")) {
            let mut ccs = source.untyped_targets();
            if tests_the_target(source, package) {
                ccs.extend(source.options.ccs.iter().filter(|cc| !source.types.contains_key(cc)));
            }
            jobs.extend(ccs.into_iter().map(|cc| job(source.path, cc, true)));
        }
    }
    for source in prepared.values().filter(|source| source.builds.iter().all(Build::is_empty)) {
        eprintln!("warning: `{}` has no kernel; a template needs an explicit instantiation", source.path);
    }
    Ok(Ok(prepared.values().map(Prepared::tables).collect()))
}

/// Whether the user's code can give a parameter another type of the same size on another target.
fn tests_the_target(source: &Prepared<'_>, package: &Package) -> bool {
    let mut files = source.files.keys().filter_map(|path| std::fs::read(package.dir.join(path)).ok());
    files.any(|bytes| String::from_utf8_lossy(&bytes).contains("__CUDA_ARCH"))
}

fn add(source: &mut Prepared<'_>, cc: Cc, part: Part, package: &Package) -> Result<(), String> {
    match part {
        Part::Types(types) => {
            // Without types a kernel is still checked by its sizes, so this fails nothing.
            let warn = |why: &String| {
                eprintln!(
                    "warning: `{}` does not compile with `-G`, so only its sizes are recorded:\n{}",
                    source.path,
                    why.trim_end()
                )
            };
            source.types.insert(cc, types.inspect_err(warn).unwrap_or_default());
        }
        Part::Build(build, headers) => {
            source.builds.push(build);
            for header in headers {
                let path = package.relative(&header)?;
                source.files.insert(path.clone(), hash(package, &path)?);
            }
        }
    }
    Ok(())
}

fn hash(package: &Package, path: &str) -> Result<String, String> {
    hash_file(&package.dir.join(path)).map_err(|error| format!("cannot read `{path}`: {error}"))
}

fn run(job: &Job<'_>, package: &Package, compilers: &Compilers) -> Result<Part, String> {
    let (output, toolkit) = match compilers.of(package, job.source)? {
        Found::Nvcc(nvcc) => (
            nvcc.compile(job),
            Vec::from_iter(nvcc.root.iter().flat_map(|root| [root.join("include"), root.join("targets")])),
        ),
        Found::Nvrtc(nvrtc) => (nvrtc.compile(job), nvrtc.includes.clone()),
    };
    if job.is_for_types {
        return Ok(Part::Types(output.map(|output| DebugInfo::read(&output.cubin))));
    }
    let failed =
        |why: &str| format!("`{}` does not compile for cc {}:\n{}", job.source, job.cc, why.trim_end());
    let Output { cubin, ptx, headers } = output.map_err(|printed| failed(&printed))?;
    let mut build = Build::new(&cubin, &ptx).map_err(|error| failed(&error.to_string()))?;
    if build.cc.sm() != job.cc.sm() {
        return Err(failed(&format!("its `flags` choose cc {}; leave the target out of them", build.cc)));
    }
    build.cc = job.cc;
    // A header that only an absolute path outside the workspace leads to is this machine's, like the toolkit's.
    let is_the_users = |(written, real): &(&PathBuf, PathBuf)| {
        (written.is_relative() || real.starts_with(&package.workspace) || is_beside_the_source(real, job))
            && !toolkit.iter().any(|dir| real.starts_with(dir))
    };
    let headers = headers.iter().map(|header| (header, resolved(&package.dir.join(header))));
    Ok(Part::Build(build, headers.filter(is_the_users).map(|(_, real)| real).collect()))
}

fn is_beside_the_source(header: &std::path::Path, job: &Job<'_>) -> bool {
    header.starts_with(resolved(&job.dir.join(job.source)).with_file_name(""))
}

/// The results in the order of the jobs, or the first error. After an error no job is started.
fn in_parallel<T: Send + Sync>(
    jobs: &[Job<'_>],
    run: impl Fn(&Job<'_>) -> Result<T, String> + Sync,
) -> Result<Vec<T>, String> {
    let style = ProgressStyle::with_template("compiling [{bar:30}] {pos}/{len} {wide_msg}")
        .unwrap_or(ProgressStyle::default_bar());
    let bar = ProgressBar::new(jobs.len() as u64).with_style(style.progress_chars("=> "));
    let (results, next, has_failed) =
        (Vec::from_iter(jobs.iter().map(|_| OnceLock::new())), AtomicUsize::new(0), AtomicBool::new(false));
    let work = || {
        while let Some((job, result)) =
            jobs.iter().zip(&results).nth(next.fetch_add(1, Relaxed)).filter(|_| !has_failed.load(Relaxed))
        {
            bar.set_message(format!("{} for cc {}", job.source, job.cc));
            has_failed.fetch_or(result.get_or_init(|| run(job)).is_err(), Relaxed);
            bar.inc(1);
        }
    };
    thread::scope(|scope| {
        // NVRTC runs on the caller's stack, and templates take it deep.
        let spawn = |_| _ = thread::Builder::new().stack_size(64 << 20).spawn_scoped(scope, work);
        (0..thread::available_parallelism().map_or(1, usize::from).min(jobs.len())).for_each(spawn);
    });
    // This is all that is left if no thread could start.
    work();
    bar.finish_and_clear();
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}
