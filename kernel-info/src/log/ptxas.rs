//! The output of `ptxas -v`.

use super::figures::{Figures, QUOTES, before, damaged, unfinished};
use crate::{Error, Kernel};
use launch_config_arch::Cc;
use launch_config_arch::check::Compiled;
use std::collections::BTreeMap;

pub(super) const MARK: &str = "Compiling entry function ";

/// For each MSBuild project, the kernel whose "Used N registers" line has not come yet.
#[derive(Default)]
pub(super) struct Reader(BTreeMap<String, Open>);

struct Open {
    cc: Cc,
    kernel: Kernel,
    /// ptxas also prints the stack of each function that a kernel calls.
    stack_is_its_own: bool,
}

impl Reader {
    pub(super) fn read(&mut self, project: &str, line: &str, figures: &mut Figures) -> Result<(), Error> {
        if let Some((_, entry)) = line.split_once(MARK) {
            if let Some(earlier) = self.0.insert(project.into(), start(entry)?) {
                return Err(unfinished(&earlier.kernel.name));
            }
        } else if let Some(current) = self.0.get_mut(project)
            && current.read(line)?
            && let Some(Open { cc, kernel, .. }) = self.0.remove(project)
        {
            figures.add_compiled(cc, kernel);
        }
        Ok(())
    }

    pub(super) fn finish(&self) -> Result<(), Error> {
        self.0.values().next().map_or(Ok(()), |open| Err(unfinished(&open.kernel.name)))
    }
}

/// Reads `'saxpy' for 'sm_86'`.
fn start(entry: &str) -> Result<Open, Error> {
    let parsed = entry.rsplit_once(" for ").and_then(|(name, target)| {
        let cc = Cc::parse(target.split(QUOTES).nth(1)?)?;
        let kernel = Kernel::new(name.trim_matches(QUOTES), Compiled::default());
        Some(Open { cc, kernel, stack_is_its_own: true })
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
            kernel.figures.stack_bytes = before(line, " bytes stack frame")?;
            kernel.spill_bytes =
                before(line, " bytes spill stores")?.zip(before(line, " bytes spill loads")?);
            kernel.tells_spills = kernel.spill_bytes.is_some();
            kernel.figures.spills = kernel.spill_bytes.is_some_and(|bytes| bytes != (0, 0));
        } else if let Some((_, usage)) = line.split_once("Used ")
            && let Some(regs) = before(usage, " registers")?
        {
            kernel.figures.regs = Some(regs);
            kernel.figures.barriers = before(usage, " barriers")?;
            kernel.figures.static_smem = before(usage, " bytes smem")?.unwrap_or(0);
            kernel.figures.stack_bytes =
                kernel.figures.stack_bytes.max(before(usage, " bytes cumulative stack size")?);
            return Ok(true);
        }
        Ok(false)
    }
}
