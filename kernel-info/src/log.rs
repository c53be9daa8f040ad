//! The output of `ptxas -v`, wherever it stands in a line of a build log.

use crate::image::{Image, ImageKind};
use crate::{Error, Kernel};
use launch_config_arch::Cc;
use std::collections::BTreeMap;
use std::fmt::Display;

/// A kernel whose "Used N registers" line has not come yet.
struct Open {
    cc: Cc,
    kernel: Kernel,
    /// ptxas also prints the stack of each function that a kernel calls.
    stack_is_its_own: bool,
}

pub(crate) fn images(log: &str) -> Result<Vec<Image>, Error> {
    let mut open: BTreeMap<String, Open> = BTreeMap::new();
    let mut done: BTreeMap<Cc, BTreeMap<String, Kernel>> = BTreeMap::new();
    for line in log.split(['\n', '\r']) {
        let line = strip_ansi_escapes::strip_str(line.replace('\t', " "))
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        let project = msbuild_project(&line);
        if let Some((_, entry)) = line.split_once("Compiling entry function ") {
            if let Some(unfinished) = open.insert(project.to_owned(), start(entry)?) {
                return Err(unfinished.error());
            }
        } else if let Some(current) = open.get_mut(project)
            && current.read(&line)?
            && let Some(Open { cc, kernel, .. }) = open.remove(project)
        {
            // A log can hold a kernel twice, and the figure that asks for more is the safe one.
            let kept = done.entry(cc).or_default().entry(kernel.name.clone()).or_default();
            if (kernel.regs, kernel.static_smem) >= (kept.regs, kept.static_smem) {
                *kept = kernel;
            }
        }
    }
    match open.values().next() {
        Some(unfinished) => Err(unfinished.error()),
        None if done.is_empty() => Err(Error::Foreign),
        None => Ok(done
            .into_iter()
            .map(|(cc, kernels)| Image::new(ImageKind::Log, cc, kernels.into_values().collect()))
            .collect()),
    }
}

/// MSBuild mixes the lines of its projects, and starts each with `1>`, `2>` and so on.
fn msbuild_project(line: &str) -> &str {
    match line.split_once('>') {
        Some((number, _)) if number.bytes().all(|byte| byte.is_ascii_digit()) => number,
        _ => "",
    }
}

/// Reads `'saxpy' for 'sm_86'`.
fn start(entry: &str) -> Result<Open, Error> {
    const QUOTES: [char; 3] = ['\'', '‘', '’'];
    let parsed = entry.rsplit_once(" for ").and_then(|(name, target)| {
        let cc = Cc::parse(target.split(QUOTES).nth(1)?)?;
        Some(Open { cc, kernel: Kernel::named(name.trim_matches(QUOTES)), stack_is_its_own: true })
    });
    parsed.ok_or_else(|| damaged(format_args!("`{entry}` does not name a kernel and a target")))
}

impl Open {
    /// Returns whether the line was the kernel's last.
    fn read(&mut self, line: &str) -> Result<bool, Error> {
        let kernel = &mut self.kernel;
        if let Some((_, function)) = line.split_once("Function properties for ") {
            self.stack_is_its_own = function == kernel.name;
        } else if line.contains(" bytes stack frame") && self.stack_is_its_own {
            kernel.stack_bytes = before(line, " bytes stack frame")?;
            kernel.spill_bytes =
                before(line, " bytes spill stores")?.zip(before(line, " bytes spill loads")?);
            kernel.spills = kernel.spill_bytes.map(|bytes| bytes != (0, 0));
        } else if let Some((_, usage)) = line.split_once("Used ")
            && let Some(regs) = before(usage, " registers")?
        {
            kernel.regs = Some(regs);
            kernel.barriers = before(usage, " barriers")?;
            kernel.static_smem = before(usage, " bytes smem")?.unwrap_or(0);
            return Ok(true);
        }
        Ok(false)
    }

    fn error(&self) -> Error {
        damaged(format_args!(
            "`{}` has no line with its registers; are two compilers' lines mixed?",
            self.kernel.name
        ))
    }
}

/// The number in front of `unit`, if the line has that unit.
fn before(line: &str, unit: &str) -> Result<Option<u32>, Error> {
    let Some((start, _)) = line.split_once(unit) else { return Ok(None) };
    let digits = &start[start.trim_end_matches(|c: char| c.is_ascii_digit()).len()..];
    digits
        .parse()
        .map(Some)
        .map_err(|_| damaged(format_args!("there is no usable number before `{}`", unit.trim())))
}

fn damaged(detail: impl Display) -> Error {
    Error::damaged("ptxas log", detail)
}
