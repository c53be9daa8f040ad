//! Runs nvcc.

use super::job::{self, Failure, Goal, Job, Output, PRELUDE_FOR_TYPES, Program};
use super::unit::TEXT_NAME;
use super::{find, flags};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const OUTPUT_FLAGS: [&str; 8] =
    ["-o", "--output-file", "-ptx", "--ptx", "-fatbin", "--fatbin", "-c", "--compile"];
/// A build's own list of headers is of no use here, and `prepare` asks for one itself.
const HEADER_LIST_VALUES: [&str; 4] = ["-MF", "--dependency-output", "-MT", "--dependency-target-name"];
const HEADER_LIST_FLAGS: [&str; 4] =
    ["-MD", "--generate-dependencies-with-compile", "-MMD", "--generate-nonsystem-dependencies-with-compile"];

pub fn compile(nvcc: &Program, job: &Job<'_>) -> Result<Output, Failure> {
    refuse_flags(job)?;
    let (folder, text_name) = (tempfile::tempdir_in(job.scratch)?, format!("{TEXT_NAME}.cu"));
    let (unit, scratch, is_for_ptx) = (job.unit, folder.path(), matches!(job.goal, Goal::Ptx(_)));
    let [made, rule, prelude, text_file] =
        ["out", "out.d", "prelude.h", &text_name].map(|it| scratch.join(it));
    let mut command = Command::new(&nvcc.path);
    command.args([if is_for_ptx { "-ptx" } else { "-cubin" }, "-o"]).arg(&made);
    command.args(flags::without(&job.flags(&nvcc.version), &HEADER_LIST_VALUES, &HEADER_LIST_FLAGS));
    if job.is_for_types() {
        fs::write(&prelude, PRELUDE_FOR_TYPES)?;
        command.args(["-G", "-w", "-include"]).arg(prelude);
    } else if !unit.is_ptx() {
        command.args(["-MD", "-MF"]).arg(&rule).args(["-MT", "out", "--keep", "--keep-dir"]).arg(scratch);
    }
    match &unit.text {
        Some(text) => {
            fs::write(&text_file, &text.code)?;
            command.args(unit.folder().map(|folder| format!("-I{}", folder.display()))).arg(&text_file)
        }
        None if unit.path.ends_with(".cuh") => command.args(["-x", "cu", &format!("./{}", unit.path)]),
        None if unit.path.starts_with('-') => command.arg(format!("./{}", unit.path)),
        None => command.arg(&unit.path),
    };
    let located = |printed: &str| unit.located(printed, &text_file.to_string_lossy());
    job::run(&mut command, scratch).map_err(|it| Failure { printed: located(&it.printed), ..it })?;

    let made = fs::read(made)?;
    if job.is_for_types() || unit.is_ptx() {
        let ptx = if unit.is_ptx() { fs::read(&unit.path)? } else { Vec::new() };
        return Ok(Output { cubin: made, ptx, headers: Vec::new() });
    }
    let mut headers = prerequisites(&String::from_utf8_lossy(&fs::read(rule)?));
    // A `#line` puts its name in the list too, whether or not there is such a file.
    headers.retain(|header| header.is_file() && !header.starts_with(scratch));
    let kept = find::files_in(scratch).into_iter().find(|path| path.extension() == Some("ptx".as_ref()));
    let (cubin, ptx) =
        if is_for_ptx { (Vec::new(), made) } else { (made, fs::read(kept.unwrap_or_default())?) };
    Ok(Output { cubin, ptx, headers })
}

fn refuse_flags(job: &Job<'_>) -> Result<(), String> {
    let (flags, file) = (&job.unit.options.flags, job.unit.file().and_then(Path::to_str));
    // nvcc hands its arguments on through a shell of its own, which would act on these.
    let mut texts = flags.iter().map(String::as_str).chain(file);
    let unsafe_text = texts.find(|text| text.contains(['$', '`'])).or(file.filter(|path| path.contains('"')));
    let output = flags.iter().find(|flag| OUTPUT_FLAGS.contains(&flag.split('=').next().unwrap_or_default()));
    Err(match (unsafe_text, output) {
        (Some(text), _) => format!(
            "nvcc would give `{text}` to a shell, so it cannot have a `$`, a backtick or a quote in it"
        ),
        (_, Some(flag)) => {
            format!("`{flag}` chooses the output, as `prepare` itself must; leave it out of `flags`")
        }
        (None, None) => return Ok(()),
    })
}

/// Reads the Makefile rule that nvcc writes: the source on its first line, and then a header on each. With `-MP`,
/// other rules follow it.
fn prerequisites(rules: &str) -> Vec<PathBuf> {
    let lines = rules.lines().zip(rules.lines().skip(1)).take_while(|(before, _)| before.ends_with('\\'));
    lines.map(|(_, line)| line.trim_end_matches('\\').trim().replace("\\ ", " ").into()).collect()
}
