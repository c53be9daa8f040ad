//! The GPUs that a user has asked for: by `cc`, else by `gpu`, else by the environment. The attribute and
//! the command both resolve their targets here.

use super::target::Target;
use crate::model::{Arch, Cc, Gpu};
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

/// A capability can stand in a list with no suffix, with `a` and with `f`.
const CAPACITY: usize = 3 * Arch::all().len();

#[derive(Clone, Copy, Debug)]
pub struct Resolved {
    ccs: [Cc; CAPACITY],
    len: usize,
    /// The SMs of the product that `gpu` names.
    pub sms: Option<u32>,
}

type Report<'a> = &'a mut dyn FnMut(Problem, &dyn Display);

impl Wanted<'_> {
    /// Calls `report` for each error, and goes on.
    pub fn resolve(&self, report: Report<'_>) -> Resolved {
        let mut resolved = Resolved { ccs: [Cc::new(0, 0); CAPACITY], len: 0, sms: None };
        for (index, list) in self.cc.iter().enumerate() {
            resolved.add_list(list, &mut |error| report(Problem::CcItem(index), error));
        }
        match self.gpu.map(Gpu::find) {
            Some(Ok(gpu)) => {
                self.add_gpu(gpu.name(), gpu.arch().cc(), Some(gpu.sms()), &mut resolved, report)
            }
            // A name such as "H100" fits products that differ only in their SMs.
            Some(Err(unknown)) => match unknown.shared_cc().filter(|_| !self.needs_sms || self.sms.is_some())
            {
                Some(cc) => self.add_gpu(self.gpu.unwrap_or_default(), cc, None, &mut resolved, report),
                None => report(Problem::Gpu, &unknown),
            },
            None if self.cc.is_empty() && !self.variable.is_empty() => {
                resolved.add_list(self.variable, &mut |error| {
                    report(Problem::Variable, &format_args!("in `{CC_VARIABLE}`: {error}"))
                });
            }
            None => {}
        }
        resolved
    }

    fn add_gpu(&self, name: &str, cc: Cc, sms: Option<u32>, resolved: &mut Resolved, report: Report<'_>) {
        if resolved.len > 0 && resolved.ccs().iter().all(|other| other.sm() != cc.sm()) {
            report(Problem::Cc, &format_args!("`cc` contradicts `gpu`: the {name} is cc {cc}"));
        } else if let Some(sms) = sms.filter(|&sms| self.sms.is_some_and(|written| written != sms.into())) {
            report(Problem::Sms, &format_args!("`sms` contradicts `gpu`: the {name} has {sms} SMs"));
        }
        resolved.sms = sms;
        if self.cc.is_empty() {
            resolved.add(cc);
        }
    }
}

impl Resolved {
    /// In the order in which they were written, each once.
    pub fn ccs(&self) -> &[Cc] {
        &self.ccs[..self.len]
    }

    fn add(&mut self, cc: Cc) {
        if !self.ccs().contains(&cc) {
            self.ccs[self.len] = cc;
            self.len += 1;
        }
    }

    fn add_list(&mut self, list: &str, report: &mut dyn FnMut(&dyn Display)) {
        let mut targets = Target::parse_list(list).peekable();
        if targets.peek().is_none() {
            report(&"the list of compute capabilities is empty");
        }
        for target in targets {
            match target {
                Ok(target) => self.add(target.cc),
                Err(unknown) => report(&unknown),
            }
        }
    }
}
