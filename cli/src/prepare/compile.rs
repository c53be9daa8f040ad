//! Takes one source to its tables. It is compiled for each target, and once more for the types.

use super::build::build;
use super::compilers::Tools;
use super::job::{Failure, Goal, Job};
use super::scratch::Scratch;
use super::tables::Made;
use super::unit::{Unit, read_text};
use super::{flags, headers};
use crate::package::{Package, resolved};
use crate::style::and_more;
use launch_config_arch::Cc;
use launch_config_kernel_info::internal::{DebugInfo, Ptx};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub const A_TEMPLATE: &str = "it is no string constant, but text for `format!` or the like";
const NO_KERNEL: &str = "has no kernel; a template needs an explicit instantiation";

/// A source that has its tables.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub struct Done {
    pub tables: String,
    /// All that the compiler has read, the machine's own headers too.
    pub headers: BTreeSet<PathBuf>,
    /// These are repeated by each later run that leaves the source as it is.
    pub warnings: Vec<String>,
    /// Why it is skipped, if it is.
    pub skipped: Option<String>,
    /// What the compiler printed about a source that is skipped.
    #[serde(skip)]
    pub printed: String,
    /// Whether this run has compiled it.
    #[serde(skip)]
    pub is_new: bool,
}

/// A source in one run of `prepare`.
pub struct Task<'a> {
    pub package: &'a Package,
    pub unit: &'a Unit,
    pub tools: Tools,
    pub scratch: &'a Scratch,
    pub start: SystemTime,
}

impl Task<'_> {
    pub fn compile(&self) -> Result<Done, String> {
        let (unit, path, mut done) = (self.unit, &self.unit.path, Done { is_new: true, ..Done::default() });
        let result = if unit.is_a_template { Ok(Made::default()) } else { self.make(&mut done.headers) };
        // An interrupt ends the compilers too, which must not be taken for their failure.
        self.scratch.end_if_interrupted();
        let mut made = Made::default();
        match result {
            Err((cc, Failure { printed, is_in_the_code: true })) if unit.may_be_skipped() => {
                done.headers.extend(headers::included(unit).headers);
                done.skipped = Some(format!("it does not compile for cc {cc}: {}", first_error(&printed)));
                done.printed = printed;
            }
            Err((cc, Failure { printed, .. })) => {
                return Err(format!("`{path}` does not compile for cc {cc}:\n{}", printed.trim_end()));
            }
            Ok(_) if unit.is_a_template => done.skipped = Some(A_TEMPLATE.into()),
            Ok(own) if own.kernels().next().is_some() => made = own,
            Ok(_) if unit.may_be_skipped() => done.skipped = Some(format!("it {NO_KERNEL}")),
            Ok(own) => (made, done.warnings) = (own, vec![format!("`{path}` {NO_KERNEL}")]),
        }
        let (files, (tables, untyped)) = (self.files(&mut done)?, made.tables());
        if let Some(failure) = made.types.values().find_map(|types| types.as_ref().err()) {
            // Without types a kernel is still checked by its sizes, so this fails nothing.
            let why = first_error(&failure.printed);
            done.warnings
                .push(format!("`{path}` does not compile with `-G`, so only its sizes are recorded: {why}"));
        } else if let Some(first) = untyped.first() {
            let cause =
                if unit.is_ptx() { "PTX has no types" } else { "the debug information lacks their types" };
            let place = format!("`{first}`{} in `{path}`", and_more(untyped.len()));
            done.warnings.push(format!("only sizes are recorded for parameters of {place}, since {cause}"));
        }
        done.tables = made.head(unit, &self.tools.version, &files, done.skipped.as_deref()) + &tables;
        Ok(done)
    }

    /// Adds the `headers` that were read. The error is that of the first target that fails.
    fn make(&self, headers: &mut BTreeSet<PathBuf>) -> Result<Made, (Cc, Failure)> {
        let (unit, ccs) = (self.unit, &self.unit.options.ccs);
        let job = |goal| Job { unit, goal, scratch: &self.scratch.dir };
        let build = |ccs: &[Cc]| build(&self.tools, &job(goal(unit, ccs[0])), ccs).map_err(|it| (ccs[0], it));
        // The compiler's `default` target is known only after a build.
        let types = |&cc: &Cc, default: Option<Cc>| {
            let target = goal(unit, cc).target().or(default).filter(|_| !unit.is_ptx())?;
            Some((cc, self.tools.compile(&job(Goal::Types(target))).map(|it| DebugInfo::read(&it.cubin))))
        };
        // Targets that load the same PTX share a build. The newest target has the most kernels.
        let groups = ccs.par_chunk_by(|&a, &b| goal(unit, a) == goal(unit, b));
        let (builds, newest) =
            rayon::join(|| groups.map(build).collect::<Vec<_>>(), || types(ccs.last()?, None));
        let builds = builds.into_iter().collect::<Result<Vec<_>, _>>()?;
        headers.extend(builds.iter().flat_map(|build| build.headers.clone()));
        let mut made = Made { builds, types: BTreeMap::from_iter(newest) };

        // An older target may have other kernels, or have them with other parameters.
        let mut untyped = BTreeSet::from_iter(made.kernels().map(|(_, typed_on)| typed_on));
        // The user's code can also give a parameter another type of the same size there.
        let mut texts = self.own_headers(headers).filter_map(|it| read_text(it).ok()).chain([unit.code()]);
        if made.builds.len() > 1 && texts.any(|text| text.contains("__CUDA_ARCH")) {
            untyped.extend(ccs);
        }
        untyped.retain(|cc| !made.types.contains_key(cc));
        made.types.par_extend(untyped.par_iter().filter_map(|cc| types(cc, Some(made.builds[0].ptx_cc))));
        Ok(made)
    }

    /// The headers that a relative path, or a folder in the flags, leads to.
    fn own_headers<'a>(&self, headers: &'a BTreeSet<PathBuf>) -> impl Iterator<Item = &'a PathBuf> {
        let (toolkit, folders) = (&self.tools.compiler.includes, flags::paths(self.unit));
        headers.iter().filter(move |header| {
            let is_reached = header.is_relative() || folders.iter().any(|dir| header.starts_with(dir));
            is_reached && !toolkit.iter().any(|dir| resolved(header).starts_with(dir))
        })
    }

    /// The source, its prelude and its headers as the lock has them, each with its hash.
    fn files(&self, done: &mut Done) -> Result<BTreeMap<String, String>, String> {
        let (package, path, mut files) = (self.package, &self.unit.path, self.unit.files.clone());
        // A header that only an absolute path outside the workspace leads to is this machine's, like the toolkit's.
        let is_ours = |path: &Path| path.is_relative() || path.starts_with(&package.workspace);
        for header in self.own_headers(&done.headers).filter(|it| it.is_relative() || is_ours(&resolved(it)))
        {
            let header = if is_ours(header) { header.into() } else { resolved(header) };
            let name = package.relative(&header)?;
            let mut hash = package.hash(&name)?;
            if headers::is_written_since(self.start, &header) {
                let again = "run `launch-config prepare` again";
                done.warnings.push(format!("`{name}` was saved while `{path}` was compiled; {again}"));
                hash = "unknown".into();
            }
            files.entry(name).or_insert(hash);
        }
        Ok(files)
    }
}

/// What the source ships as, for this target.
pub fn goal(unit: &Unit, cc: Cc) -> Goal {
    match unit.options.ptx {
        Ptx::Unset | Ptx::No => Goal::Cubin(cc),
        Ptx::ForEachTarget => Goal::Ptx(Some(cc)),
        Ptx::For(own) => Goal::Ptx(Some(own)),
        Ptx::ForTheDefault => Goal::Ptx(None),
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
