//! Runs nvcc.

use super::find;
use super::job::{Job, Output, PRELUDE_FOR_TYPES};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const OUTPUT_FLAGS: [&str; 8] =
    ["-o", "--output-file", "-ptx", "--ptx", "-fatbin", "--fatbin", "-c", "--compile"];

pub struct Nvcc {
    program: PathBuf,
    /// Such as "nvcc 13.5.37".
    pub version: String,
    /// Where the toolkit's own headers are.
    pub root: Option<PathBuf>,
}

impl Nvcc {
    pub fn find() -> Result<Nvcc, String> {
        let program = find::nvcc()?;
        let output = Command::new(&program).arg("--version").output();
        let printed = output.map_err(|error| format!("cannot run `{}`: {error}", program.display()))?.stdout;
        let version = String::from_utf8_lossy(&printed)
            .split_once(", V")
            .and_then(|(_, rest)| Some(format!("nvcc {}", rest.split_whitespace().next()?)));
        let version = version
            .ok_or_else(|| format!("`{}` does not tell its version as nvcc does", program.display()))?;
        Ok(Nvcc { root: find::root_of(&program), program, version })
    }

    /// The error is what the compiler printed.
    pub fn compile(&self, job: &Job<'_>) -> Result<Output, String> {
        // nvcc hands its arguments on through a shell of its own, which would act on these.
        let mut texts = job.flags.iter().map(String::as_str).chain([job.source]);
        if let Some(text) = texts
            .find(|text| text.contains(['$', '`']))
            .or(Some(job.source).filter(|path| path.contains('"')))
        {
            return Err(format!(
                "nvcc would give `{text}` to a shell, so it cannot have a `$`, a backtick or a quote in it"
            ));
        }
        if let Some(flag) =
            job.flags.iter().find(|flag| OUTPUT_FLAGS.contains(&flag.split('=').next().unwrap_or_default()))
        {
            return Err(format!(
                "`{flag}` chooses the output, as `prepare` itself must; leave it out of `flags`"
            ));
        }
        let scratch =
            tempfile::tempdir().map_err(|error| format!("cannot make a temporary folder: {error}"))?;
        self.compile_in(scratch.path(), job)
            .map_err(|error| format!("cannot run `{}`: {error}", self.program.display()))?
    }

    fn compile_in(&self, scratch: &Path, job: &Job<'_>) -> std::io::Result<Result<Output, String>> {
        let [cubin, rules, prelude] = ["out.cubin", "out.d", "prelude.h"].map(|name| scratch.join(name));
        let (mut command, is_ptx) = (Command::new(&self.program), job.source.ends_with(".ptx"));
        command.current_dir(job.dir).args(["-cubin", &job.arch(), "-o"]).arg(&cubin).args(job.flags());
        if job.is_for_types {
            fs::write(&prelude, PRELUDE_FOR_TYPES)?;
            command.args(["-G", "-w", "-include"]).arg(prelude);
        } else if !is_ptx {
            command
                .args(["-MMD", "-MF"])
                .arg(&rules)
                .args(["-MT", "out", "--keep", "--keep-dir"])
                .arg(scratch);
        }
        let result = command
            .arg(if job.source.starts_with('-') { format!("./{}", job.source) } else { job.source.into() })
            .output()?;
        if !result.status.success() {
            return Ok(Err(String::from_utf8_lossy(&[result.stdout, result.stderr].concat()).into()));
        }
        let mut output = Output { cubin: fs::read(cubin)?, ..Output::default() };
        if is_ptx {
            output.ptx = fs::read(job.dir.join(job.source))?;
        } else if !job.is_for_types {
            let mut kept = scratch.read_dir()?.flatten().map(|entry| entry.path());
            output.ptx = fs::read(
                kept.find(|path| path.extension().is_some_and(|kind| kind == "ptx")).unwrap_or_default(),
            )?;
            output.headers = prerequisites(&String::from_utf8_lossy(&fs::read(rules)?));
        }
        Ok(Ok(output))
    }
}

/// Reads the Makefile rule that nvcc writes: the source on its first line, and then a header on each.
fn prerequisites(rule: &str) -> Vec<PathBuf> {
    let paths = rule.lines().skip(1).map(|line| line.trim_end_matches('\\').trim().replace("\\ ", " "));
    paths.filter(|path| !path.is_empty()).map(PathBuf::from).collect()
}
