//! The GPUs that a user has asked for: by `cc`, else by `gpu`, else by the environment. The attribute and
//! the command both resolve their targets here.

use super::target::Target;
use crate::model::{Cc, Gpu, UnknownGpu};
use crate::util::number::Number;
use core::fmt::Display;

/// The variable that gives the targets where nothing else does.
pub const CC_VARIABLE: &str = "LAUNCH_CONFIG_CC";

/// What the user has written about targets.
#[derive(Clone, Copy, Debug, Default)]
pub struct Wanted<'a> {
    /// The strings given for `cc`, each of which may be a list.
    pub cc: &'a [&'a str],
    pub gpu: Option<&'a str>,
    pub sms: Option<Number>,
    /// Whether the attribute has a key that `Key::needs_sms`.
    pub needs_sms: bool,
    /// The value of `CC_VARIABLE`, or "" where a kernel's file is to give the targets.
    pub variable: &'a str,
}

/// Which part of `Wanted` an error is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Problem {
    /// One of the strings in `cc`, by its place.
    CcItem(usize),
    Cc,
    Gpu,
    Sms,
    Variable,
}

type Report<'a> = &'a mut dyn FnMut(Problem, &dyn Display);

impl Wanted<'_> {
    /// Adds the capabilities to `ccs`, each once and in the order in which they were written, and gives the SMs of the
    /// product that `gpu` names. Calls `report` for each error, and goes on.
    pub fn resolve(&self, ccs: &mut (impl Extend<Cc> + AsRef<[Cc]>), report: Report<'_>) -> Option<u32> {
        for (index, list) in self.cc.iter().enumerate() {
            add_list(list, ccs, &mut |error| report(Problem::CcItem(index), error));
        }
        if self.cc.is_empty() && self.gpu.is_none() && !self.variable.is_empty() {
            add_list(self.variable, ccs, &mut |error| {
                report(Problem::Variable, &format_args!("in `{CC_VARIABLE}`: {error}"))
            });
        }
        let (name, cc, sms) =
            self.product(self.gpu?).map_err(|unknown| report(Problem::Gpu, &unknown)).ok()?;
        if self.cc.is_empty() {
            ccs.extend([cc]);
        }
        if !ccs.as_ref().is_empty() && ccs.as_ref().iter().all(|other| other.sm() != cc.sm()) {
            report(Problem::Cc, &format_args!("`cc` contradicts `gpu`: the {name} is cc {cc}"));
        } else if let Some(sms) = sms.filter(|&sms| self.sms.is_some_and(|written| written != sms.into())) {
            report(Problem::Sms, &format_args!("`sms` contradicts `gpu`: the {name} has {sms} SMs"));
        }
        sms
    }

    /// The name, the capability and the SMs of a product.
    fn product<'a>(&self, name: &'a str) -> Result<(&'a str, Cc, Option<u32>), UnknownGpu<'a>> {
        match Gpu::find(name) {
            Ok(gpu) => Ok((gpu.name(), gpu.arch().cc(), Some(gpu.sms()))),
            Err(unknown) if self.needs_sms && self.sms.is_none() => Err(unknown),
            // A name such as "H100" fits products that differ only in their SMs.
            Err(unknown) => Ok((name, unknown.shared_cc().ok_or(unknown)?, None)),
        }
    }
}

fn add_list(list: &str, ccs: &mut (impl Extend<Cc> + AsRef<[Cc]>), report: &mut dyn FnMut(&dyn Display)) {
    if Target::parse_list(list).next().is_none() {
        report(&"the list of compute capabilities is empty");
    }
    for target in Target::parse_list(list) {
        match target {
            Ok(target) if ccs.as_ref().contains(&target.cc) => {}
            Ok(target) => ccs.extend([target.cc]),
            Err(unknown) => report(&unknown),
        }
    }
}
