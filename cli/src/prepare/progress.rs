//! Takes one source from its first job to its tables. It is compiled for each target, and once more for the types.

use super::build::Build;
use super::compilers::Tools;
use super::job::{Failure, Goal, Job};
use super::tables::Made;
use super::unit::{Unit, read_text};
use super::{flags, headers};
use crate::package::{Package, resolved};
use crate::style::and_more;
use launch_config_arch::Cc;
use launch_config_kernel_info::internal::{DebugInfo, Ptx, Skipped, kernel_names};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::slice;
use std::time::SystemTime;

pub const A_TEMPLATE: &str = "it is no string constant, but text for `format!` or the like";
const NO_KERNEL: &str = "has no kernel; a template needs an explicit instantiation";

/// A source that has its tables.
pub struct Done {
    pub tables: String,
    /// All that the compiler has read, the machine's own headers too.
    pub headers: Vec<PathBuf>,
    /// These are repeated by each later run that leaves the source as it is.
    pub warnings: Vec<String>,
    /// What the compiler printed about a source that is skipped.
    pub printed: String,
}

/// What one job adds to its source.
pub enum Part {
    Builds(Vec<Build>, Vec<PathBuf>),
    Types(DebugInfo),
}

/// A source while it is compiled.
pub struct Progress<'a> {
    unit: &'a Unit,
    tools: &'a Tools<'a>,
    made: Made,
    headers: BTreeSet<PathBuf>,
    /// The first failure of a real build, with its target, and the first of a build for types.
    failure: Option<(Cc, Failure)>,
    types_failure: Option<String>,
}

impl<'a> Progress<'a> {
    pub fn new(unit: &'a Unit, tools: &'a Tools<'a>) -> Progress<'a> {
        let (made, headers, failure, types_failure) = Default::default();
        Progress { unit, tools, made, headers, failure, types_failure }
    }

    /// What is left to do, as far as that is known yet.
    pub fn jobs(&self) -> Vec<Job<'a>> {
        let (unit, Made { builds, types }) = (self.unit, &self.made);
        if self.failure.is_some() || unit.is_a_template {
            return Vec::new();
        }
        let (ccs, ptx) = (&unit.options.ccs, unit.options.ptx);
        let for_each = |goal: fn(Cc) -> Goal| {
            ccs.iter().map(move |cc| Job { unit, goal: goal(*cc), ccs: slice::from_ref(cc) })
        };
        let mut jobs = match ptx {
            _ if !builds.is_empty() => Vec::new(),
            Ptx::Unset | Ptx::No => for_each(Goal::Cubin).collect(),
            Ptx::ForEachTarget => for_each(|cc| Goal::Ptx(Some(cc))).collect(),
            Ptx::For(cc) => vec![Job { unit, goal: Goal::Ptx(Some(cc)), ccs }],
            Ptx::ForTheDefault => vec![Job { unit, goal: Goal::Ptx(None), ccs }],
        };
        if unit.is_ptx() {
            return jobs;
        }
        // The newest target has the most kernels. An older one may have others, or have them with other parameters.
        let mut untyped = BTreeSet::from_iter(self.made.kernels().map(|(.., typed_on)| typed_on));
        untyped.extend(ccs.last());
        if !builds.is_empty() && !matches!(ptx, Ptx::For(_) | Ptx::ForTheDefault) && self.tests_the_target() {
            untyped.extend(ccs);
        }
        for cc in ccs.iter().filter(|cc| untyped.contains(cc) && !types.contains_key(cc)) {
            let compiled_for = match ptx {
                Ptx::For(cc) => Some(cc),
                Ptx::ForTheDefault => builds.first().map(|build| build.ptx_cc),
                _ => Some(*cc),
            };
            let ccs = slice::from_ref(cc);
            jobs.extend(compiled_for.map(|target| Job { unit, goal: Goal::Types(target), ccs }));
        }
        jobs
    }

    /// Whether the user's code can give a parameter another type of the same size on another target.
    fn tests_the_target(&self) -> bool {
        let headers = self.own_headers().into_iter().filter_map(read_text);
        [self.unit.code()].into_iter().chain(headers).any(|text| text.contains("__CUDA_ARCH"))
    }

    /// The headers that a relative path, or a folder in the flags, leads to.
    fn own_headers(&self) -> Vec<&Path> {
        let (toolkit, folders) = (self.tools.toolkit(), flags::paths(self.unit));
        let is_reached =
            |header: &&PathBuf| header.is_relative() || folders.iter().any(|dir| header.starts_with(dir));
        let is_the_toolkits = |header: &Path| toolkit.iter().any(|dir| resolved(header).starts_with(dir));
        let reached = self.headers.iter().filter(is_reached).map(PathBuf::as_path);
        reached.filter(|header| !is_the_toolkits(header)).collect()
    }

    pub fn add(&mut self, job: &Job<'_>, part: Result<Part, Failure>) {
        let cc = job.ccs[0];
        match part {
            Ok(Part::Builds(builds, headers)) => {
                self.made.builds.extend(builds);
                self.headers.extend(headers);
            }
            Ok(Part::Types(types)) => _ = self.made.types.insert(cc, types),
            // Without types a kernel is still checked by its sizes, so this fails nothing.
            Err(Failure::Code(printed) | Failure::Other(printed)) if job.is_for_types() => {
                self.made.types.insert(cc, DebugInfo::default());
                self.types_failure.get_or_insert(printed);
            }
            Err(failure) => _ = self.failure.get_or_insert((cc, failure)),
        }
    }

    pub fn finish(mut self, package: &Package, start: SystemTime) -> Result<Done, String> {
        let (unit, path, mut warnings, mut printed) = (self.unit, &self.unit.path, Vec::new(), String::new());
        let why_skipped = match self.failure.take() {
            Some((cc, Failure::Code(errors))) if unit.may_be_skipped() => {
                self.headers.extend(headers::included(unit).headers);
                printed = errors;
                Some(format!("it does not compile for cc {cc}: {}", first_error(&printed)))
            }
            Some((cc, Failure::Code(errors) | Failure::Other(errors))) => {
                return Err(format!("`{path}` does not compile for cc {cc}:\n{}", errors.trim_end()));
            }
            None if unit.is_a_template => Some(A_TEMPLATE.into()),
            None if self.made.kernels().next().is_some() => None,
            None if unit.may_be_skipped() => Some(format!("it {NO_KERNEL}")),
            None => {
                warnings.push(format!("`{path}` {NO_KERNEL}"));
                None
            }
        };
        let skipped = why_skipped.map(|why| Skipped { why, kernels: kernel_names(&unit.code()) });
        if skipped.is_some() {
            (self.made, self.types_failure) = Default::default();
        }
        // A header that only an absolute path outside the workspace leads to is this machine's, like the toolkit's.
        let (mut files, is_ours) =
            (unit.files.clone(), |path: &Path| path.is_relative() || path.starts_with(&package.workspace));
        for header in
            self.own_headers().into_iter().filter(|header| header.is_relative() || is_ours(&resolved(header)))
        {
            let header = if is_ours(header) { header.into() } else { resolved(header) };
            let name = package.relative(&header)?;
            let mut hash = package.hash(&name)?;
            if headers::is_written_since(start, &header) {
                warnings.push(format!(
                    "`{name}` was saved while `{path}` was compiled; run `launch-config prepare` again"
                ));
                hash = "unknown".into();
            }
            files.entry(name).or_insert(hash);
        }

        let (tables, untyped) = self.made.tables();
        if let Some(errors) = &self.types_failure {
            let why = first_error(errors);
            warnings
                .push(format!("`{path}` does not compile with `-G`, so only its sizes are recorded: {why}"));
        } else if let Some(first) = untyped.first() {
            let cause =
                if unit.is_ptx() { "PTX has no types" } else { "the debug information lacks their types" };
            let more = and_more(untyped.len());
            warnings.push(format!(
                "only sizes are recorded for parameters of `{first}`{more} in `{path}`, since {cause}"
            ));
        }
        let tables = self.made.head(unit, &self.tools.version, &files, skipped.as_ref()) + &tables;
        Ok(Done { tables, headers: self.headers.into_iter().collect(), warnings, printed })
    }
}

/// The words of a compiler's first error. The place is left out, since the lock must not change when a string moves.
fn first_error(printed: &str) -> &str {
    let errors =
        || printed.lines().filter_map(|line| Some(line.split_once("error")?.1.split_once(": ")?.1.trim()));
    // An unknown type in a kernel's parameters is reported after the errors that follow from it.
    let undefined = errors().find(|words| words.ends_with("is undefined"));
    undefined.or(errors().next()).unwrap_or("the compiler gives no reason")
}
