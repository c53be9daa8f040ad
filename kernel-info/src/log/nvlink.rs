//! The output of `nvlink -v`, which has the final figures of relocatable code.

use super::figures::{Figures, QUOTES, before, unfinished};
use crate::{Error, Kernel};
use launch_config_arch::Cc;
use launch_config_arch::check::Compiled;
use std::collections::BTreeMap;

pub(super) const MARK: &str = "nvlink info";

/// The kernel whose figures come next, for each MSBuild project and target. Targets can be linked side by side.
#[derive(Default)]
pub(super) struct Reader(BTreeMap<(String, Option<Cc>), String>);

impl Reader {
    /// Returns whether the line is nvlink's.
    pub(super) fn read(&mut self, project: &str, line: &str, figures: &mut Figures) -> Result<bool, Error> {
        let Some((_, line)) = line.split_once(MARK) else { return Ok(false) };
        let cc = line.split_once("(target: ").and_then(|(_, rest)| Cc::parse(rest.split(')').next()?));
        let key = (project.to_owned(), cc);
        if let Some(name) =
            line.split_once("Function properties for ").and_then(|(_, rest)| rest.split(QUOTES).nth(1))
        {
            if let Some(earlier) = self.0.insert(key, name.into()) {
                return Err(unfinished(&earlier));
            }
        } else if line.contains(" registers")
            && let Some(name) = self.0.remove(&key)
        {
            let compiled = Compiled {
                regs: before(line, " registers")?,
                barriers: before(line, " barriers")?,
                stack_bytes: before(line, " stack")?,
                static_smem: before(line, " bytes smem")?.unwrap_or(0),
                ..Compiled::default()
            };
            figures.add_linked(cc, Kernel::new(name, compiled));
        }
        Ok(true)
    }

    pub(super) fn finish(&self) -> Result<(), Error> {
        self.0.values().next().map_or(Ok(()), |name| Err(unfinished(name)))
    }
}
