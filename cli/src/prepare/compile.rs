//! Compiles sources on every core.

use super::compilers::{Compilers, Tools};
use super::job::{Failure, Goal, Job};
use super::progress::{Done, Part, Progress};
use super::scratch::Scratch;
use super::unit::Unit;
use crate::package::Package;
use crate::style::bar;
use launch_config_kernel_info::internal::DebugInfo;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::SystemTime;

pub struct Run {
    pub is_check: bool,
    pub is_verbose: bool,
    pub start: SystemTime,
    pub compilers: Compilers,
    pub scratch: Scratch,
}

impl Run {
    /// The inner error is a source that does not compile. It stops none of the others.
    pub fn compile(&self, units: &[&Unit], package: &Package) -> Result<Vec<Result<Done, String>>, String> {
        let tools = units.iter().map(|unit| self.compilers.of(unit)).collect::<Result<Vec<_>, _>>()?;
        let mut sources =
            Vec::from_iter(units.iter().zip(&tools).map(|(unit, tools)| Progress::new(unit, tools)));
        loop {
            let mut jobs = Vec::new();
            (0..)
                .zip(&sources)
                .for_each(|(index, source)| jobs.extend(source.jobs().into_iter().map(|job| (index, job))));
            if jobs.is_empty() {
                return Ok(sources.into_iter().map(|source| source.finish(package, self.start)).collect());
            }
            let parts = in_parallel(&jobs, |(index, job)| self.run(job, &tools[*index]));
            // An interrupt ends the compilers too, which must not be reported as their failure.
            self.scratch.uninterrupted(|| ());
            jobs.iter().zip(parts).for_each(|((index, job), part)| sources[*index].add(job, part));
        }
    }

    fn run(&self, job: &Job<'_>, tools: &Tools<'_>) -> Result<Part, Failure> {
        let scratch = self.scratch.folder()?;
        match job.goal {
            Goal::Types(_) => Ok(Part::Types(DebugInfo::read(&tools.compile(job, scratch.path())?.cubin))),
            _ => tools.build(job, scratch.path()).map(|(builds, headers)| Part::Builds(builds, headers)),
        }
    }
}

/// The results in the order of the jobs.
fn in_parallel<'a, T: Send + Sync>(
    jobs: &[(usize, Job<'a>)],
    run: impl Fn(&(usize, Job<'a>)) -> T + Sync,
) -> Vec<T> {
    let bar = bar("compiling", jobs.len() as u64);
    let (results, next) = (Vec::from_iter(jobs.iter().map(|_| OnceLock::new())), AtomicUsize::new(0));
    let work = || {
        while let Some((job, result)) = jobs.iter().zip(&results).nth(next.fetch_add(1, Relaxed)) {
            bar.set_message(job.1.unit.path.clone());
            result.get_or_init(|| run(job));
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
