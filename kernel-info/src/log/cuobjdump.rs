//! The output of `cuobjdump -res-usage`.

use super::figures::{Figures, damaged, unfinished};
use crate::{Error, Kernel};
use launch_config_arch::Cc;
use launch_config_arch::check::Compiled;

pub(super) const MARK: &str = "Resource usage:";

#[derive(Default)]
pub(super) struct Reader {
    /// The target of the fatbin's entry that is being listed. A bare cubin has none.
    cc: Option<Cc>,
    is_listing: bool,
    /// The function whose figures come next.
    function: Option<String>,
}

impl Reader {
    /// Returns whether the line is cuobjdump's.
    pub(super) fn read(&mut self, line: &str, figures: &mut Figures) -> Result<bool, Error> {
        let function = line.rsplit_once("Function ").and_then(|(_, rest)| rest.strip_suffix(':'));
        if let Some((_, target)) = line.split_once("arch = sm_") {
            self.cc = Cc::parse(target);
        } else if line.ends_with(MARK) {
            self.is_listing = true;
        } else if let Some(name) = function.filter(|name| self.is_listing && !name.contains(' ')) {
            self.finish()?;
            self.function = Some(name.into());
        } else if let Some(name) = self.function.take_if(|_| line.contains("REG:")) {
            // Bank 0 holds a kernel's parameters, so a function that is no kernel lacks it.
            if line.contains("CONSTANT[0]:") {
                let required = |label| {
                    after(line, label)
                        .ok_or_else(|| damaged(format_args!("there is no usable number after `{label}`")))
                };
                let (regs, static_smem) = (Some(required("REG:")?), required("SHARED:")?);
                // With recursion, the stack is `UNKNOWN`.
                let stack_bytes = after(line, "STACK:");
                let compiled = Compiled { regs, static_smem, stack_bytes, ..Compiled::default() };
                figures.add_linked(self.cc, Kernel::new(name, compiled));
            }
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    pub(super) fn finish(&self) -> Result<(), Error> {
        self.function.as_ref().map_or(Ok(()), |name| Err(unfinished(name)))
    }
}

fn after(line: &str, label: &str) -> Option<u32> {
    line.split_once(label)?.1.split(' ').next()?.parse().ok()
}
