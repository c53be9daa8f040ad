//! Takes one source from its first job to its tables. It is compiled for each target, and once more for the types.

use super::compilers::Tools;
use super::job::{Failure, Goal, Job};
use super::unit::Unit;
use super::{flags, headers};
use crate::package::{Package, resolved};
use launch_config_arch::Cc;
use launch_config_kernel_info::internal::{
    Build, DebugInfo, Prepared, Ptx, Skipped, hash_file, kernel_names,
};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::slice;
use std::time::SystemTime;

const NO_KERNEL: &str = "has no kernel; a template needs an explicit instantiation";

/// A source that has its tables.
pub struct Done {
    pub tables: String,
    /// All that the compiler has read, the machine's own headers too.
    pub headers: Vec<PathBuf>,
    pub warnings: Vec<Warning>,
}

pub struct Warning {
    /// This is repeated by each later run that leaves the source as it is.
    pub headline: String,
    /// What the compiler printed.
    pub detail: String,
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
    prepared: Prepared<'a>,
    headers: BTreeSet<PathBuf>,
    /// The first failure of a real build, with its target, and the first of a build for types.
    failure: Option<(Cc, Failure)>,
    types_failure: Option<String>,
}

impl<'a> Progress<'a> {
    pub fn new(unit: &'a Unit, tools: &'a Tools<'a>) -> Progress<'a> {
        let prepared = Prepared {
            path: &unit.path,
            compiler: &tools.version,
            options: &unit.options,
            is_included: unit.is_included,
            skipped: unit.skipped.clone(),
            files: unit.files.clone(),
            builds: Vec::new(),
            types: BTreeMap::new(),
        };
        Progress { unit, tools, prepared, headers: BTreeSet::new(), failure: None, types_failure: None }
    }

    /// What is left to do, as far as that is known yet.
    pub fn jobs(&self) -> Vec<Job<'a>> {
        let (unit, Prepared { builds, types, .. }) = (self.unit, &self.prepared);
        if self.failure.is_some() || unit.skipped.is_some() {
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
        let mut untyped = self.prepared.untyped_targets();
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
            jobs.extend(compiled_for.map(|target| Job {
                unit,
                goal: Goal::Types(target),
                ccs: slice::from_ref(cc),
            }));
        }
        jobs
    }

    /// Whether the user's code can give a parameter another type of the same size on another target.
    fn tests_the_target(&self) -> bool {
        let files = self.own_headers().into_iter().chain(self.unit.file());
        let mut texts = files.filter_map(|path| std::fs::read(path).ok());
        self.unit.text.as_ref().is_some_and(|text| text.code.contains("__CUDA_ARCH"))
            || texts.any(|bytes| String::from_utf8_lossy(&bytes).contains("__CUDA_ARCH"))
    }

    /// The headers that a relative path, or a folder in the flags, leads to.
    fn own_headers(&self) -> Vec<&Path> {
        let (toolkit, folders) = (self.tools.toolkit(), flags::paths(self.unit));
        let is_reached =
            |header: &&PathBuf| header.is_relative() || folders.iter().any(|dir| header.starts_with(dir));
        let is_the_toolkits = |header: &Path| toolkit.iter().any(|dir| resolved(header).starts_with(dir));
        self.headers
            .iter()
            .filter(is_reached)
            .map(PathBuf::as_path)
            .filter(|header| !is_the_toolkits(header))
            .collect()
    }

    pub fn add(&mut self, job: &Job<'_>, part: Result<Part, Failure>) {
        let cc = job.ccs[0];
        match part {
            Ok(Part::Builds(builds, headers)) => {
                self.prepared.builds.extend(builds);
                self.headers.extend(headers);
            }
            Ok(Part::Types(types)) => _ = self.prepared.types.insert(cc, types),
            // Without types a kernel is still checked by its sizes, so this fails nothing.
            Err(Failure::Code(printed) | Failure::Other(printed)) if job.is_for_types() => {
                self.prepared.types.insert(cc, DebugInfo::default());
                self.types_failure.get_or_insert(printed);
            }
            Err(failure) => _ = self.failure.get_or_insert((cc, failure)),
        }
    }

    pub fn finish(mut self, package: &Package, start: SystemTime) -> Result<Done, String> {
        let (path, mut warnings, mut detail) = (&self.unit.path, Vec::new(), String::new());
        match self.failure.take() {
            Some((cc, Failure::Code(printed))) if self.unit.may_be_skipped() => {
                self.skip(format!("it does not compile for cc {cc}: {}", first_error(&printed)));
                self.headers.extend(headers::included(self.unit).headers);
                detail = format!("\n{}", printed.trim_end());
            }
            Some((cc, Failure::Code(printed) | Failure::Other(printed))) => {
                return Err(format!("`{path}` does not compile for cc {cc}:\n{}", printed.trim_end()));
            }
            None if self.unit.skipped.is_some() || !self.prepared.builds.iter().all(Build::is_empty) => {}
            None if self.unit.may_be_skipped() => self.skip(format!("it {NO_KERNEL}")),
            None => {
                warnings.push(Warning { headline: format!("`{path}` {NO_KERNEL}"), detail: String::new() })
            }
        }
        // A header that only an absolute path outside the workspace leads to is this machine's, like the toolkit's.
        let mut files = BTreeMap::new();
        for header in self.own_headers() {
            if header.is_relative() || resolved(header).starts_with(&package.workspace) {
                let header = if header.is_relative() || header.starts_with(&package.workspace) {
                    header.into()
                } else {
                    resolved(header)
                };
                let name = package.relative(&header)?;
                let mut hash =
                    hash_file(&header).map_err(|error| format!("cannot read `{name}`: {error}"))?;
                if headers::is_written_since(start, &header) {
                    let headline = format!(
                        "`{name}` was saved while `{path}` was compiled; run `launch-config prepare` again"
                    );
                    warnings.push(Warning { headline, detail: String::new() });
                    hash = "unknown".into();
                }
                files.insert(name, hash);
            }
        }
        files.append(&mut self.prepared.files);
        self.prepared.files = files;

        let (tables, untyped) = self.prepared.tables();
        if let Some(Skipped { why, kernels }) = &self.prepared.skipped {
            let headline = match path.split_once("::_").filter(|_| self.unit.skipped.is_some()) {
                Some((file, _)) => {
                    let help = "if nothing is filled in at run time, move the text into a `const`";
                    format!(
                        "skipped the text of `{}` in `{file}`, since {why}\n  = help: {help}",
                        kernels.join("`, `")
                    )
                }
                None => format!("skipped `{path}`, since {why}"),
            };
            warnings.push(Warning { headline, detail });
        } else if let Some(printed) = self.types_failure {
            let headline = format!("`{path}` does not compile with `-G`, so only its sizes are recorded");
            warnings.push(Warning { headline, detail: format!(":\n{}", printed.trim_end()) });
        } else if let Some(first) = untyped.first() {
            let more =
                if untyped.len() > 1 { format!(" and {} more", untyped.len() - 1) } else { String::new() };
            let cause = if self.unit.is_ptx() {
                "PTX has no types"
            } else {
                "the debug information lacks their types"
            };
            let headline = format!(
                "only sizes are recorded for parameters of `{first}`{more} in `{path}`, since {cause}"
            );
            warnings.push(Warning { headline, detail: String::new() });
        }
        Ok(Done { tables, headers: self.headers.into_iter().collect(), warnings })
    }

    fn skip(&mut self, why: String) {
        let in_file =
            || String::from_utf8_lossy(&std::fs::read(&self.unit.path).unwrap_or_default()).into_owned();
        let kernels = kernel_names(&self.unit.text.as_ref().map_or_else(in_file, |text| text.code.clone()));
        (self.prepared.builds, self.prepared.types) = Default::default();
        self.prepared.skipped = Some(Skipped { why, kernels });
    }
}

/// The words of a compiler's first error. The place is left out, since the lock must not change when a string moves.
fn first_error(printed: &str) -> &str {
    let words = printed.lines().find_map(|line| line.split_once("error")?.1.split_once(": "));
    words.map_or("the compiler gives no reason", |(_, words)| words.trim())
}
